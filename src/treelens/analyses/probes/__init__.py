"""What do the hidden states hold?"""
