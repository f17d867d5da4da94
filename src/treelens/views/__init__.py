"""Queries and drawings of a run that several analyses share."""
