"""The regions of other columns where a model does worse than its outputs imply, or the best one loses."""
