"""Edits to what a model computes, and the margins of minimal pairs under them."""
