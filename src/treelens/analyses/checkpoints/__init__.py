"""When in training does syntax appear?"""
