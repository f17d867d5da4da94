"""How good a tree is, and how sure we are of that."""
