"""Each group against a reference group: the gaps in what the model does, with their intervals."""
