"""Votes: read from files and frames, checked, and turned into arrays."""
