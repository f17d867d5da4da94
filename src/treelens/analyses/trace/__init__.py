"""Which heads make the model choose the good sentence?"""
