"""The door for Python programs: `evaluate` and its kin."""
