"""Find and replace the spans of a text that identify someone."""

from pii.redactor import Redaction, Redactor
from pii.spans import Span

__all__ = ["Redaction", "Redactor", "Span"]
