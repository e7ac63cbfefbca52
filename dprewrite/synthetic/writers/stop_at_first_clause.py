"""Where an English sentence that is being written could end."""

import re

FEWEST_WORDS = 5
_JOIN = re.compile(r"(, (and|so)| and (I|we))$")
_SENTENCE_END = re.compile(r"[.?!:] ")
_QUESTION = re.compile(
    r"(Wh(at|ere|ich|o|y)|How|Can|Could|Do|Does|Did|Is|Are|Will|Would)\b(?! (not|an?)\b)"
)
_NEEDS_MORE = re.compile(r"^(If|When|Although|Because|Since|While|After)\b|\bmy \w+ and I$")


def first_clause(unfinished: str) -> str | None:
    """The text so far, if it has just reached a word that would join another clause to it."""
    sentence = _SENTENCE_END.split(unfinished.strip())[-1]
    join = _JOIN.search(sentence)
    if not join or _NEEDS_MORE.search(sentence):
        return None
    if len(sentence[: join.start()].split()) < FEWEST_WORDS:
        return None
    return _JOIN.sub("?" if _QUESTION.match(sentence) else ".", unfinished.strip())
