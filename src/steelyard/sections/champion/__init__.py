"""Each challenger against the champion: the model in use, on the same rows or in a saved report."""
