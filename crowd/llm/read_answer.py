"""Which replies of a model count as a vote."""

import re

from corpus.label_syntax import ABSTENTION, Choices

_DECORATION = " \n\t*`\"'“”‘’."
_FENCED = re.compile(r"```\w*\n(.*)```", re.DOTALL)
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")


def read_answer(reply: str, choices: Choices) -> str | None:
    """The answer or abstention that is the whole reply. One inside a sentence does not count."""
    bare = reply.strip(_DECORATION)
    if answer := choices.read(reply) or choices.read(bare):
        return answer
    if bare == ABSTENTION:
        return ABSTENTION
    if not choices.multiple:
        return None
    if fenced := _FENCED.fullmatch(reply.strip()):
        return read_answer(fenced[1], choices)
    entries = [_BULLET.sub("", entry) for entry in re.split("[;\n]", reply)]
    spelt = [choices.read(entry) or entry.strip(_DECORATION) for entry in entries]
    # Decoration alone is no answer, though an empty list would be "none".
    return choices.read(listed) if (listed := list(filter(None, spelt))) else None
