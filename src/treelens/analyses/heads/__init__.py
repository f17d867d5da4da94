"""Do single heads track a relation?"""
