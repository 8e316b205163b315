"""Scores from 0 to 1 that need no judge. `base` says how to add a kind of check."""
