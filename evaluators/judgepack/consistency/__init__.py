"""Tournaments between systems, and audits of the judge that decides them."""
