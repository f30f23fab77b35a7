"""Where to cut a score: the rule of each goal, and the bounds and searches that they use."""
