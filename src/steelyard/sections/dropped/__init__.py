"""The rows that were left out for a missing value."""
