"""Each function here draws the figure of its name."""
