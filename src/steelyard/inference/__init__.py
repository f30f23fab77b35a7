"""Intervals, paired tests, threshold choice and calibration."""
