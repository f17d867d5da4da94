"""Each function here builds the table of its name."""
