"""Weak spots: searched for on one half of the rows, and tested on the other."""
