"""A test set from logs."""
