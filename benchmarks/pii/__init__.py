"""Recall, precision, speed and memory of PII removal."""
