"""Where an English sentence could end early."""

import re

# The fewest words in a first clause: to stop a writer there, and to cut a text that has strayed.
FEWEST_TO_STOP, FEWEST_TO_CUT = 5, 4
# "But" is no join, since the point comes after it. "And the" is one only if a verb follows.
_JOIN = r", (and|so)| and (I|we)"
_JOIN_SO_FAR = re.compile(rf"({_JOIN})$")
_JOIN_WITHIN = re.compile(
    rf"({_JOIN}| and (it|they)| and (the|my)( \w+){{1,2}} (is|are|was|were|has|have|had))(?![\w-])"
)
_SENTENCE_END = re.compile(r"[.?!:] ")
_QUESTION = re.compile(
    r"(Wh(at|ere|ich|o|y)|How|Can|Could|Do|Does|Did|Is|Are|Will|Would|Should)\b(?! (not|an?)\b)"
)
_NEEDS_MORE = re.compile(
    r'^(If|When|Although|Because|Since|While|After|Once|Unless|Every time)\b|\bmy \w+ and I$|["“(]'
)


def first_clause(unfinished: str) -> str | None:
    """The text so far, if it has just reached a word that would join another clause to it."""
    join = _JOIN_SO_FAR.search(unfinished.strip())
    return _ended_before(join, FEWEST_TO_STOP) if join else None


def split_clauses(text: str) -> tuple[str, str] | None:
    """The first clause as a sentence of its own, and the rest. None if there is only one."""
    for join in _JOIN_WITHIN.finditer(text):
        if first := _ended_before(join, FEWEST_TO_CUT):
            return first, text[join.start() :].lstrip(", ")
    return None


def _ended_before(join: re.Match[str], fewest_words: int) -> str | None:
    start = join.string[: join.start()]
    sentence = _SENTENCE_END.split(start)[-1]
    if _NEEDS_MORE.search(sentence + join[0]) or len(sentence.split()) < fewest_words:
        return None
    return start + ("?" if _QUESTION.match(sentence) else ".")
