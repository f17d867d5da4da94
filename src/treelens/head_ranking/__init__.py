"""Ranking single heads by their DepAcc, and the tables that hold such a ranking."""
