"""Getting a model's features for some sentences: from the cache, a stored file or the model."""
