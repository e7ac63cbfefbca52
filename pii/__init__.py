"""Find and replace the spans of a text that identify someone."""

from pii.redactor import Redaction, Redactor
from pii.spans import Span
from pii.vault import restore

__all__ = ["Redaction", "Redactor", "Span", "restore"]
