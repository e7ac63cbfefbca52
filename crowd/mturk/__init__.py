"""Mechanical Turk's requester protocol, as spoken to AWS or to a crowdveil market."""
