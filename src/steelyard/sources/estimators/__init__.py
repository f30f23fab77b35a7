"""Predictions from anything with scikit-learn's interface."""
