"""Each metric, once, as a pure function of a summary, over any leading axes."""
