"""The accumulator: rows go in a batch at a time, and the summaries of all the rows come out."""
