"""Detectors that run a named-entity model."""
