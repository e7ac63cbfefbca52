"""Find and replace the spans of a text that identify someone."""

from pii.redactor import Redactor
from pii.replacement.restoring import restore

__all__ = ["Redactor", "restore"]
