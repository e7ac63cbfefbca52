"""Texts in, out and as vectors."""

from corpus.errors import CrowdveilError, InputError

__all__ = ["CrowdveilError", "InputError"]
