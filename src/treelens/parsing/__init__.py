"""Methods, decoders, and the parsers that join them to a model."""
