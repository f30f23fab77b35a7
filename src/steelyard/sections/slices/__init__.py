"""Each model on each slice of the rows, and the slices where it is weak."""
