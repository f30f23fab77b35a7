"""Building a whole result from a task and the sections, and storing it as JSON."""
