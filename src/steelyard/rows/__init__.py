"""Validate and encode users' columns, once: labels to small integers, numbers to plain arrays."""
