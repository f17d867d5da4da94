"""What the methods share: gold arcs, the root's cues, and the form of a scorer."""
