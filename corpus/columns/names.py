"""Compare column names, and tell a name from the private text of a file that has no header."""

import difflib
import re
import unicodedata
from collections.abc import Sequence

TEXT_WORDS = (
    *("text", "body", "message", "content", "comment", "description", "review", "utterance"),
    *("sentence", "transcript", "feedback", "complaint", "narrative", "question", "query"),
    *("note", "notes", "comments", "response", "answer", "summary", "subject", "title"),
)
ID_WORDS = ("id", "uuid", "guid", "key", "ref", "reference", "number", "no", "nr")
RECORD_WORDS = ("ticket", "record", "case", "row", "item", "document", "doc", "post", "issue")
# The staff handle the records, and are neither their authors nor their subjects.
STAFF_WORDS = {
    *("agent", "assignee", "assigned", "assistant", "bot", "staff", "team", "operator", "rep"),
    *("annotator", "worker", "labeler", "labeller", "moderator", "doctor", "physician", "admin"),
    *("clinician", "resolved", "closed", "updated", "to", "internal"),
}
_OTHER_WORDS = (
    *("label", "gold", "class", "category", "intent", "sentiment", "rating", "score", "tag"),
    *("worker", "annotator", "task", "vote", "version", "seconds", "status", "type", "priority"),
    *("user", "customer", "person", "author", "agent", "account", "name", "email", "phone"),
    *("date", "time", "created", "updated", "at", "channel", "source", "language", "full"),
)
_COMMON_WORDS = frozenset((*TEXT_WORDS, *ID_WORDS, *RECORD_WORDS, *_OTHER_WORDS))


def fold(name: str) -> str:
    """A name without its case, spaces and underscores."""
    return re.sub(r"[\s_\ufeff\u200b]", "", unicodedata.normalize("NFKC", name).casefold())


def words(name: str) -> list[str]:
    """The words of `Ticket ID`, `ticket_id` or `ticketId`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return [word for word in re.split(r"[\s_.#-]+", spaced) if word]


def is_common(name: str) -> bool:
    """Whether this is made only of words that columns are often called, and so tells no secret."""
    return len(name) < 40 and 0 < len(parts := words(name)) <= 3 and set(parts) <= _COMMON_WORDS


def names_text(name: str) -> bool:
    """True of `body` and `Review Text`."""
    return any(word in TEXT_WORDS for word in words(name)[-1:])


def names_a_record(name: str) -> bool:
    """True of `id` and `Ticket No`, and not of `customer_id`, which names a person."""
    allowed = {*ID_WORDS, *RECORD_WORDS, *TEXT_WORDS}
    parts = words(name)
    return name == "#" or (
        bool(parts) and set(parts) <= allowed and parts[-1] in (*ID_WORDS, *RECORD_WORDS)
    )


def describe_columns(columns: Sequence[str], wanted: str) -> str:
    """Help to find the column that was meant.

    Without a header, `columns` is the first record. So a name is quoted only if it is a common one,
    or all but the name that the user gave.
    """
    plain = [name for name in columns if fold(name).isalpha() and len(name) <= len(wanted) + 2]
    spellings = {fold(name): name for name in plain}
    if close := difflib.get_close_matches(fold(wanted), spellings, n=1, cutoff=0.75):
        return f"Did you mean {spellings[close[0]]!r}?"
    count = f"It has {len(columns)} column{'s' * (len(columns) != 1)}"
    common = [repr(name) for name in columns if is_common(name)][:12]
    if len(common) == len(columns):
        return f"{count}: {', '.join(common)}."
    among = f", among them {', '.join(common)}" if common else ""
    return f"{count}{among}; unusual names are not shown, in case they are data."
