"""Does the model need those heads?"""
