"""The parts of train_consistency.py."""
