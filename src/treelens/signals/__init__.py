"""What a model gives: word-level attention and reducibility. Only this package imports torch."""
