"""Files of minimal pairs, and what a model is asked about a pair or a word."""
