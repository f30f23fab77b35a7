"""What a metric is, and the families of metrics that share their intervals and tests."""
