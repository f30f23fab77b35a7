"""The interval of one model's metric, a family to a file. All read summaries, and none resamples rows."""
