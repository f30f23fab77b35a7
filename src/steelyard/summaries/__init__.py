"""One pass from rows to something mergeable."""
