"""How good a tree is, and the rows that hold a run's scores."""
