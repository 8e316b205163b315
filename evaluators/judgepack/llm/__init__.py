"""Reaching models and services, and the store that remembers what they said."""
