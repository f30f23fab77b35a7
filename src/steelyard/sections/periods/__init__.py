"""Each period of `time=`, and whether anything changed over them."""
