"""Does the model get the grammar right?"""
