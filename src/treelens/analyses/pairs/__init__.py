"""Minimal pairs that test agreement, from any treebank."""
