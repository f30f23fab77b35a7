"""Summaries of rows that come a batch at a time, where no batch need show the task, classes or slices."""
