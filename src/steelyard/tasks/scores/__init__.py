"""Scored answers: one number for each item, such as a pass mark or a rating, and no truth."""
