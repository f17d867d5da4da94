"""Do the published figures reproduce?"""
