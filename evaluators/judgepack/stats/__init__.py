"""Statistics as plain functions on arrays, with no input or output."""
