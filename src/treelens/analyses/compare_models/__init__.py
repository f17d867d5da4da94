"""How do models of several families compare?"""
