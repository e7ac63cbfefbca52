"""Where an English sentence that is being written could end."""

import re

FEWEST_WORDS = 5
_JOIN = re.compile(r"(, (and|so)| and (I|we))$")
_QUESTION = re.compile(r"(Wh(at|ere|ich|o|y)|How|Can|Could|Do|Does|Did|Is|Are|Will|Would)\b")
_NEEDS_MORE = re.compile(r"(If|When|Although|Because|Since|While|After)\b")


def first_clause(unfinished: str) -> str | None:
    """The sentence so far, if it has just reached a word that would join another clause to it."""
    join = _JOIN.search(unfinished)
    if join is None or _NEEDS_MORE.match(unfinished.lstrip()):
        return None
    clause = unfinished[: join.start()].strip()
    if len(clause.split()) < FEWEST_WORDS:
        return None
    return clause + ("?" if _QUESTION.match(clause) else ".")
