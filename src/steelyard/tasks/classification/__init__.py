"""What the binary and the multiclass task share."""
