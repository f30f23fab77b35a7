"""The sizes past which input is refused, each well above what real jobs bring."""

MAX_CLASSES = 10_000
MAX_SLICES = 5_000
MAX_MODELS = 100
# The search tries every pair of these columns.
MAX_EXPLORED = 500
MAX_REPLICATES = 100_000
# Intervals need the eighth power of a regression error, which must fit in a float.
MAX_MAGNITUDE = 1e30
