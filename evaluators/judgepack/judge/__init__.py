"""Judging: prompts, replies, and scoring or comparing answers with them."""
