"""The result as plain data, and the findings."""
