"""What a model gives for a sentence: attention, states, deletions and probabilities."""
