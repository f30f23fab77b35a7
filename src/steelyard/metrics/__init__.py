"""scikit-learn's metrics, by the same names and arguments."""
