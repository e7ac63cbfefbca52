"""Where an English sentence could end early."""

import re

FEWEST_WORDS = 5  # of a sentence that is stopped; one that has strayed may be cut to one fewer
_JOIN = re.compile(r"(, (and|so)| and (I|we))$")
_ANY_JOIN = re.compile(r"(, (and|so|but)| and (I|we|it|they|the|my))\b")
_SENTENCE_END = re.compile(r"[.?!:] ")
_QUESTION = re.compile(
    r"(Wh(at|ere|ich|o|y)|How|Can|Could|Do|Does|Did|Is|Are|Will|Would)\b(?! (not|an?)\b)"
)
_NEEDS_MORE = re.compile(r"^(If|When|Although|Because|Since|While|After)\b|\bmy \w+ and I$")


def first_clause(unfinished: str) -> str | None:
    """The text so far, if it has just reached a word that would join another clause to it."""
    join = _JOIN.search(unfinished.strip())
    return _ended_before(join, FEWEST_WORDS) if join else None


def split_clauses(text: str) -> tuple[str, str] | None:
    """The first clause as a sentence of its own, and the rest. None if there is only one."""
    for join in _ANY_JOIN.finditer(text):
        if first := _ended_before(join, FEWEST_WORDS - 1):
            return first, text[join.start() :].lstrip(", ")
    return None


def _ended_before(join: re.Match[str], fewest_words: int) -> str | None:
    start = join.string[: join.start()]
    sentence = _SENTENCE_END.split(start)[-1]
    if _NEEDS_MORE.search(sentence + join[0]) or len(sentence.split()) < fewest_words:
        return None
    return start + ("?" if _QUESTION.match(sentence) else ".")
