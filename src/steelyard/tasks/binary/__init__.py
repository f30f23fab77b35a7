"""Two classes, of which one is the positive class: the one to find."""
