"""Loading, identifying and running models."""
