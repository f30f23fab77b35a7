"""Each model in each of its training runs."""
