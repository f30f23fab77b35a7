"""The confidence interval of one model's metric, with one method to a file.

Every function reads summaries, and none resamples rows. A summary may have a leading axis of groups, and the
estimate then holds arrays with one value for each group.
"""
