"""Each kind of prediction problem in a folder of its own."""
