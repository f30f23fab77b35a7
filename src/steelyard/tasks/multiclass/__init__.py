"""Any number of classes, none of which is singled out as positive."""
