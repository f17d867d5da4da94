"""Recipes that were each trained with several seeds."""
