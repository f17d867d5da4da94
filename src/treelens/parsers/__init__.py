"""Arc scorers joined to a model and a decoder: selecting, running and storing them."""
