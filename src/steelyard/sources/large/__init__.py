"""Rows that do not fit in memory: on a disk, on Dask or on Spark."""
