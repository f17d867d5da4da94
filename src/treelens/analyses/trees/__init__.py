"""Can trees be read from the model?"""
