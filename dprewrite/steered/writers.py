"""Language models that turn briefs into texts. They see the task and the briefs, and no record."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Protocol

import numpy as np

from corpus.errors import InputError
from corpus.models.chat import KEY_VARIABLE, ChatClient
from dprewrite.steered.briefs import Brief
from dprewrite.task import TaskWording, describe

DEFAULT_WRITER = "HuggingFaceTB/SmolLM2-360M-Instruct"
BRIEFS_A_REQUEST = 20
TOKENS_A_BRIEF = 200
REQUESTS_AT_ONCE = 4
_NUMBERED = re.compile(r"^\W*(\d{1,3})[.):]\**[ \t]+(.+)$", re.MULTILINE)
_INSTRUCTIONS = """\
You write example texts for people to label. They will be asked: {question}
{instructions}
The possible answers are:
{labels}

Write one text for each numbered brief, as its real author would have written it, in the language \
of its words. A text is one or two short sentences on a single topic, and has one clear answer. \
It uses the brief's words where they fit, starts with its opening if it has one, and has the \
brief's answer if it has one. Vary the wording. Never mention the question or name an answer, and \
invent no names or contact details. Reply with one line for each brief: its number, a full stop, \
and the text."""


class Writer(Protocol):
    def check(self) -> None:
        """Raise an error if it cannot write, so that the fault shows before any ε is spent."""

    def write(
        self,
        task: TaskWording,
        briefs: Sequence[Brief],
        vocabulary: Collection[str],
        generator: np.random.Generator,
    ) -> list[str]:
        """A text for each brief, or "" where it failed.

        `vocabulary` has the learnt words, commonest first, for the writer to favour.
        """


def open_writer(
    name: str = DEFAULT_WRITER, *, endpoint: str | None = None, key_variable: str = KEY_VARIABLE
) -> Writer:
    """A causal language model by its Hugging Face name or folder, or one that `endpoint` serves."""
    return _local(name) if endpoint is None else HostedWriter(endpoint, name, key_variable)


@lru_cache(maxsize=1)
def _local(name: str) -> Writer:
    from dprewrite.steered.local_writer import LocalWriter

    return LocalWriter(name)


class HostedWriter:
    """A model at an OpenAI-compatible endpoint, whose key is in an environment variable."""

    def __init__(self, endpoint: str, model: str, key_variable: str = KEY_VARIABLE) -> None:
        self._connect = partial(ChatClient, endpoint, model, key_variable=key_variable)

    def check(self) -> None:
        with self._connect() as client:
            client.complete([{"role": "user", "content": "Say OK."}], max_tokens=TOKENS_A_BRIEF)

    def write(
        self,
        task: TaskWording,
        briefs: Sequence[Brief],
        vocabulary: Collection[str],
        generator: np.random.Generator,
    ) -> list[str]:
        # A model that sees like briefs together words them differently.
        alike: dict[str | None, list[int]] = defaultdict(list)
        for row, brief in enumerate(briefs):
            alike[brief.label].append(row)
        order = [row for rows in alike.values() for row in rows]
        groups = [order[i : i + BRIEFS_A_REQUEST] for i in range(0, len(order), BRIEFS_A_REQUEST)]
        texts = [""] * len(briefs)
        with self._connect() as client, ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
            requests = ([briefs[row] for row in rows] for rows in groups)
            replies = threads.map(partial(_ask, client, task), requests)
            for rows, reply in zip(groups, replies, strict=True):
                for number, row in enumerate(rows, start=1):
                    texts[row] = reply.get(number, "")
        if briefs and not any(texts):
            raise InputError(
                f"{client.model} at {client.endpoint} wrote no text in the form that was asked "
                "for. Choose a model that follows instructions, and run again."
            )
        return texts


def _ask(client: ChatClient, task: TaskWording, briefs: Sequence[Brief]) -> dict[int, str]:
    instructions = _INSTRUCTIONS.format(
        question=task.question,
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
    reply = client.complete(
        [
            {"role": "system", "content": instructions},
            {"role": "user", "content": "\n".join(lines)},
        ],
        max_tokens=TOKENS_A_BRIEF * BRIEFS_A_REQUEST,
    )
    found = _NUMBERED.findall(reply.text or "")[: -1 if reply.cut_short else None]
    return {int(number): text.strip(' "“”\r') for number, text in found if text[0] != "{"}
