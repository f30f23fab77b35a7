"""Where to cut a score, and what to expect of that cut on new rows."""

from steelyard.inference.thresholds.bounds import guaranteed_bound
from steelyard.inference.thresholds.choose import choose_threshold

__all__ = ["choose_threshold", "guaranteed_bound"]
