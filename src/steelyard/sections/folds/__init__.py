"""Each model in each fold of a cross-validation."""
