"""How a list of briefs is put to a hosted language model."""

import json
from collections.abc import Sequence

from dprewrite.label_topics_and_rest import TaskWording, describe
from dprewrite.synthetic.briefs_and_pool.briefs import Brief

_INSTRUCTIONS = """\
You write example texts for people to label. They will be asked: {question}
{instructions}
The possible answers are:
{labels}

Write one text for each numbered brief, as its real author would have written it, in the language \
of its words. A text has about {length} words on a single topic, and one clear answer. \
It uses the brief's words, starts with its opening if it has one, and has the \
brief's answer if it has one. Vary the wording. Never mention the question or name an answer, and \
invent no names or contact details. Reply with one line for each brief: its number, a full stop, \
and the text."""


def messages(task: TaskWording, briefs: Sequence[Brief]) -> list[dict[str, str]]:
    instructions = _INSTRUCTIONS.format(
        question=task.question,
        length=briefs[0].length,
        instructions=task.instructions,
        labels="\n".join(f"- {describe(task, label)}" for label in task.labels),
    )
    if like := dict.fromkeys([*task.examples, *(text for brief in briefs for text in brief.like)]):
        instructions += "\n\nTexts of the right kind:\n" + "\n".join(like)
    lines = []
    for number, brief in enumerate(briefs, start=1):
        parts = {"words": brief.words, "opening": brief.opening, "answer": brief.label}
        given = {name: value for name, value in parts.items() if value}
        lines.append(f"{number}. {json.dumps(given, ensure_ascii=False)}")
    return [
        {"role": "system", "content": instructions},
        {"role": "user", "content": "\n".join(lines)},
    ]
