"""Find and replace the spans of a text that identify someone."""

from pii.files.vault import restore
from pii.redaction import Redaction
from pii.redactor import Redactor
from pii.spans import Span

__all__ = ["Redaction", "Redactor", "Span", "restore"]
