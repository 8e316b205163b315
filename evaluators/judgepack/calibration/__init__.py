"""Agreement between a judge and people, and the review that collects their labels."""
