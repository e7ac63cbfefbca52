"""A language model behind an OpenAI-compatible endpoint, as a writer."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal, InvalidOperation
from functools import partial
from pathlib import Path

import numpy as np

from corpus.errors import InputError
from corpus.llm.llm_client_and_retries import KEY_VARIABLE, ChatClient
from corpus.llm.llm_prices_and_cap import Meter, Tariff
from corpus.llm.llm_replies import Reply
from corpus.progress import tracked
from corpus.safe_writing import write_text
from dprewrite.label_topics_and_rest import TaskWording, wording
from dprewrite.synthetic.briefs_and_pool.briefs import Brief, WriterKind
from dprewrite.synthetic.writers.hosted_prompt import messages

BRIEFS_A_REQUEST = 20
TOKENS_A_BRIEF = 200
REQUESTS_AT_ONCE = 4
SECONDS_A_REQUEST = 600
ASSUMED_TARIFF = Tariff(input_price=10, output_price=50, max_spend=20)
"""For a model whose prices nobody gave: a dear one's. The cap buys 400,000 tokens written."""
COST_MARGIN = Decimal("1.25")  # of a later request's cost over the trial's
_OVER_THE_CAP = (
    "Raise privacy.writer_max_spend, or give the writer's true prices in "
    "privacy.writer_input_price and writer_output_price (dollars for a million tokens; 0 if it is "
    "free)."
)
_NUMBERED = re.compile(r"\W*(\d{1,3})[.):]\**[ \t]+(.+)")


class HostedWriter:
    """A model at an OpenAI-compatible endpoint, whose key is in an environment variable.

    `spend_file` keeps the dollars spent so far, so that the tariff's cap holds over all the runs
    of a job.
    """

    kind: WriterKind = "large"

    def __init__(
        self,
        endpoint: str,
        model: str,
        key_variable: str = KEY_VARIABLE,
        *,
        tariff: Tariff = ASSUMED_TARIFF,
        spend_file: Path | None = None,
    ) -> None:
        self._client = ChatClient(
            endpoint, model, key_variable=key_variable, timeout=SECONDS_A_REQUEST
        )
        self._name = f"{model} at {self._client.endpoint}"
        self._spend_file = spend_file
        room = TOKENS_A_BRIEF * BRIEFS_A_REQUEST
        self._meter = Meter(tariff, _spent(spend_file), answer_tokens=room, remedy=_OVER_THE_CAP)

    def check(self, task: TaskWording, count: int) -> None:
        """Have it write a full request's texts about the task, which is public, and drop them.

        `count` is how many briefs the job will have. At the trial's cost they must fit the cap.
        """
        before = self._meter.spent
        with self._client:
            reply, texts = self._ask(task, _trial_briefs(task))
        if 2 * len(texts) < BRIEFS_A_REQUEST:
            raise self._no_texts([reply])
        requests = math.ceil(count / BRIEFS_A_REQUEST)
        self._meter.check(requests * COST_MARGIN * (self._meter.spent - before))

    def write(
        self, task: TaskWording, briefs: Sequence[Brief], generator: np.random.Generator
    ) -> list[str]:
        # A model that sees like briefs together words them differently.
        alike: dict[str | None, list[int]] = defaultdict(list)
        for row, brief in enumerate(briefs):
            alike[brief.label].append(row)
        order = [row for rows in alike.values() for row in rows]
        groups = [order[i : i + BRIEFS_A_REQUEST] for i in range(0, len(order), BRIEFS_A_REQUEST)]
        with self._client, ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
            requests = ([briefs[row] for row in rows] for rows in groups)
            replies = threads.map(partial(self._ask, task), requests)
            answers = list(tracked(replies, "Writing", "requests", len(groups), each=3))
        texts = [""] * len(briefs)
        for rows, (_, numbered) in zip(groups, answers, strict=True):
            for number, text in numbered.items():
                texts[rows[number - 1]] = text
        if briefs and not any(texts):
            raise self._no_texts([reply for reply, _ in answers])
        return texts

    def _ask(self, task: TaskWording, briefs: Sequence[Brief]) -> tuple[Reply, dict[int, str]]:
        reply = self._meter.ask(self._client, messages(task, briefs), record=self._record)
        return reply, _last_list(reply.text or "", len(briefs))

    def _record(self, _change: Decimal) -> None:
        if self._spend_file:
            write_text(self._spend_file, f"{self._meter.spent:f}\n")

    def _no_texts(self, replies: Sequence[Reply]) -> InputError:
        if any(reply.cut_short for reply in replies):
            fault = "ran out of tokens before it had answered. Choose a model that thinks less"
        elif all(reply.text is None for reply in replies):
            fault = "refused to write about this task. Choose another model"
        else:
            fault = "did not write its texts in the form that was asked for. Choose another model"
        return InputError(f"{self._name} {fault}, and run again.")


def _spent(file: Path | None) -> Decimal:
    if file is None or not file.exists():
        return Decimal(0)
    try:
        return max(Decimal(file.read_text(errors="replace")), Decimal(0))
    except InvalidOperation:
        raise InputError(f"{file} should hold the dollars that the writer has cost.") from None


def _trial_briefs(task: TaskWording) -> list[Brief]:
    words = sorted(dict.fromkeys(re.findall(r"\w+", wording(task))), key=len, reverse=True)
    return [
        Brief(task.labels[n % len(task.labels)], tuple(words[n % len(words) :][:3]))
        for n in range(BRIEFS_A_REQUEST)
    ]


def _last_list(reply: str, count: int) -> dict[int, str]:
    """The texts of the reply's last numbered list, by number.

    Some models think aloud with no tags, in numbered steps and drafts. So only the last list is
    the answer, and only if it ends the reply or has all `count` texts.
    """
    lines = [_NUMBERED.fullmatch(line) for line in reply.splitlines() if re.search(r"\w", line)]
    found: dict[int, str] = {}
    for line in reversed(lines):
        if found and (line is None or int(line[1]) >= min(found)):
            break
        if line:
            found[int(line[1])] = line[2].strip(' "“”')
    texts = {n: text for n, text in found.items() if 1 <= n <= count and text[:1] not in "{*"}
    return texts if found and (lines[-1] or len(found) == count) else {}
