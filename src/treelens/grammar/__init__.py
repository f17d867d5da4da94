"""Files of minimal pairs, making pairs, and what a model is asked about a pair."""
