"""A report as plain data, the options that shape it, and one model's estimates."""
