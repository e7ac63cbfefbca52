"""Find and replace the spans of a text that identify someone."""

from pii.redaction import Redaction
from pii.redactor import Redactor
from pii.replacement.restoring import restore
from pii.spans import Span

__all__ = ["Redaction", "Redactor", "Span", "restore"]
