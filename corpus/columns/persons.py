"""Guess which column of a table says whose each record is."""

from collections.abc import Container, Iterable

from corpus.columns.names import ID_WORDS, fold, words

# Agents and assignees are left out: they handle the records, and are not their subjects.
_PEOPLE = (
    *("customer", "cust", "client", "user", "person", "patient", "member", "subscriber", "student"),
    *("employee", "requester", "requestor", "reporter", "author", "sender", "from", "caller"),
    *("speaker", "reviewer", "respondent", "participant", "contact", "buyer", "guest", "account"),
)
# Best first: an id tells people apart better than an address does, and that better than a name.
_HANDLES = (
    *ID_WORDS,
    *("num", "hash", "email", "emailaddress", "mail", "login", "handle", "phone", "phonenumber"),
    *("", "fullname", "name"),
)
_ALONE = ("email", "emailaddress", "phone", "phonenumber", "fullname")


def person_columns(columns: Iterable[str], *, besides: Container[str | None] = ()) -> list[str]:
    """Those named like `customer_id` or `Customer Email`, the likeliest first."""
    ranks = {name: rank for name in columns if name not in besides and (rank := _rank(name))}
    return sorted(ranks, key=ranks.__getitem__)


def _rank(name: str) -> tuple[bool, int, int] | None:
    joined = fold("".join(words(name)))
    for place, person in enumerate(_PEOPLE):
        if joined.startswith(person) and (handle := joined.removeprefix(person)) in _HANDLES:
            kind = max(_HANDLES.index(handle), len(ID_WORDS) - 1)
            return False, kind, place
    return (True, _ALONE.index(joined), 0) if joined in _ALONE else None
