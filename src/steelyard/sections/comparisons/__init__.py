"""Which model is better, by paired tests."""
