"""A number to predict for each row."""
