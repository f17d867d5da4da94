"""What do a few sentences of a new language give?"""
