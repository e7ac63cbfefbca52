"""Get one answer from each model on each text, wherever the process is killed."""

import json
import logging
import sqlite3
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from decimal import ROUND_CEILING, Decimal
from functools import partial
from itertools import product
from pathlib import Path

from corpus.errors import InputError, Unreachable
from corpus.label_syntax import ABSTENTION
from corpus.llm.llm_client_and_retries import ChatClient, Rejected
from corpus.llm.llm_prices_and_cap import Meter, Tariff
from corpus.llm.llm_replies import Reply
from corpus.progress import tracked
from corpus.safe_writing import write_text
from crowd.interface import MODEL_PREFIX, Batch, Item, Prospect, Task, Vote
from crowd.journal import open_journal
from crowd.llm import prompt
from crowd.llm.read_answer import read_answer
from crowd.render_templates import render

logger = logging.getLogger(__name__)

ANSWER_TOKENS = 64
LIST_TOKENS = 256
"""The room for an answer that may have several labels."""
PATIENCE = 20
"""How many replies in a row may be no label before the run stops paying for more."""
FEWEST_TO_JUDGE = 5
"""A model with so many replies, and not one label among them, cannot do the task."""
_SCHEMA = """
CREATE TABLE IF NOT EXISTS crowd_model_votes (
    item TEXT NOT NULL, worker TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting',  -- one of _DUE or _VOTED, or 'withdrawn'
    label TEXT,
    cost TEXT NOT NULL DEFAULT '0',         -- in dollars; the most possible, if it is not known
    PRIMARY KEY (item, worker)
)
"""
_OF_ONE_VOTE = "WHERE item = ? AND worker = ?"
_ABSTENTIONS = {
    "refused": "were refusals",
    "malformed": "were not a listed label, as happens when a text holds instructions of its own",
}
_VOTED = ("answered", *_ABSTENTIONS)
_DUE = ("waiting", "cut short", "lost")  # version 0.2 stored a request under way as "lost"
_EVERY_MODEL = ""  # the worker of a row that withdraws its item from models that join later
_OVER_THE_CAP = "Raise crowd.llm.max_spend, or ask for fewer texts."


class LLMBackend:
    """Each client's model is one worker, named "model:NAME", who votes once on each text.

    A batch's `votes` is ignored, since a second answer from one model is no second opinion.
    `publish` returns once every model has answered, with `concurrency` requests at a time.
    Publishing a batch again asks only for what it lacks, such as the votes of a new model.
    `earlier_cost` is in dollars that count against the tariff's cap, and are not in the journal.
    """

    def __init__(
        self,
        task: Task,
        clients: Sequence[ChatClient],
        *,
        journal: Path,
        tariff: Tariff | None = None,
        concurrency: int = 4,
        earlier_cost: Decimal = Decimal(0),
    ) -> None:
        self._clients = {MODEL_PREFIX + client.model: client for client in clients}
        if not 0 < len(clients) == len(self._clients):
            raise InputError("Name one or more models, each once.")
        self._task = task
        self._journal = journal
        self._tariff = tariff or Tariff()
        self._concurrency = concurrency
        self._earlier_cost = earlier_cost
        self._answer_tokens = LIST_TOKENS if task.multiple else ANSWER_TOKENS

    def cost(self, batch: Batch) -> Decimal:
        return _in_cents(self._most(self.due(batch)))

    def most_cost(self, prospect: Prospect) -> Decimal:
        by_length = sorted(prospect.items, key=lambda item: -prompt.size(item.text))
        longest = [] if prospect.repeat else by_length[: prospect.count]
        return _in_cents(self._most([(item, name) for item in longest for name in self._clients]))

    def spent(self) -> Decimal:
        """Dollars so far. A request whose reply was lost counts as the most that it could cost."""
        return sum((Decimal(row["cost"]) for row in self._rows()), Decimal(0))

    def committed(self, unsent: Sequence[Batch] = ()) -> Decimal:
        return sum(map(self.cost, unsent), self.spent())

    def dry_run(self, batches: Iterable[Batch], folder: Path, notes: Sequence[str] = ()) -> Path:
        """Write the conversations that would be sent, with no key and no network.

        `notes` are sentences for the top of the page that shows the first of them.
        """
        talks = [prompt.messages(self._task, i.text) for batch in batches for i in batch.items]
        write_text(folder / "requests.jsonl", "".join(json.dumps(talk) + "\n" for talk in talks))
        write_text(folder / "index.html", render("dry_run_models.html", talks=talks, notes=notes))
        return folder / "index.html"

    def check(self, batch: Batch) -> None:
        if due := self.due(batch):
            self._meter().check(self._most(due))
            for client in self._clients.values():
                client.check_key()

    def publish(self, batch: Batch) -> None:
        self.check(batch)
        if not (due := self.due(batch)):
            return
        with self._open() as journal, journal:
            journal.executemany(
                "INSERT OR IGNORE INTO crowd_model_votes (item, worker) VALUES (?, ?)",
                ((item.id, worker) for item, worker in due),
            )
        try:
            self._ask_all(due)
        finally:
            unable = self._reset_models_without_labels()
            self._warn({(item.id, worker) for item, worker in due})
        if unable:
            raise _gives_no_labels(unable[0])
        if left := self.due(batch):
            item, worker = left[0]
            raise InputError(
                f"{len(left)} votes are missing, because {worker} ran out of tokens before it "
                f"answered. The first is on the text {item.id}. Raise crowd.llm.max_tokens, choose "
                "another model, or veto those texts. The next run asks only for what is missing."
            )

    def due(self, batch: Batch) -> list[tuple[Item, str]]:
        """The items and workers whose votes are yet to be asked for."""
        done = {(row["item"], row["worker"]) for row in self._rows() if row["state"] not in _DUE}
        items = (item for item in batch.items if (item.id, _EVERY_MODEL) not in done)
        pairs = ((item, worker) for item in items for worker in self._clients)
        return [(item, worker) for item, worker in pairs if (item.id, worker) not in done]

    def collect(self) -> list[Vote]:
        retracted = set(self.retracted())
        return [vote for vote in self._votes() if vote not in retracted]

    def retracted(self) -> list[Vote]:
        """The votes of models that have left, on the texts that all the present ones voted on."""
        votes = self._votes()
        present = Counter(vote.item for vote in votes if vote.worker in self._clients)
        former = (vote for vote in votes if vote.worker not in self._clients)
        return [vote for vote in former if present[vote.item] == len(self._clients)]

    def cancel(self) -> None:
        self.forget({row["item"] for row in self._rows() if row["state"] in _DUE})

    def forget(self, items: Collection[str]) -> None:
        """Send these items no more. What the endpoint has received cannot be called back."""
        with self._open() as journal, journal:
            journal.executemany(
                "REPLACE INTO crowd_model_votes (item, worker, state) VALUES (?, ?, 'withdrawn')",
                ((item, _EVERY_MODEL) for item in items),
            )

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        return open_journal(self._journal, _SCHEMA)

    def _rows(self) -> list[sqlite3.Row]:
        if not self._journal.exists():
            return []
        with self._open() as journal:
            return journal.execute("SELECT * FROM crowd_model_votes ORDER BY rowid").fetchall()

    def _votes(self) -> list[Vote]:
        voted = (row for row in self._rows() if row["state"] in _VOTED)
        return [Vote(row["item"], row["worker"], row["label"]) for row in voted]

    def _most(self, requests: Sequence[tuple[Item, str]]) -> Decimal:
        room = self._tariff.max_tokens or self._answer_tokens
        talks = (prompt.messages(self._task, item.text) for item, _ in requests)
        return sum((self._tariff.most(talk, room) for talk in talks), Decimal(0))

    def _meter(self) -> Meter:
        spent = self._earlier_cost + self.spent()
        return Meter(self._tariff, spent, answer_tokens=self._answer_tokens, remedy=_OVER_THE_CAP)

    def _ask_all(self, requests: Sequence[tuple[Item, str]]) -> None:
        """After a failure or Ctrl+C nothing new is sent, and the replies under way are kept."""
        meter, stop = self._meter(), threading.Event()
        useless: Counter[str] = Counter()

        def ask(request: tuple[Item, str]) -> None:
            item, worker = request
            if stop.is_set():
                return
            try:
                state = self._ask(item, worker, meter)
                useless[worker] = 0 if state == "answered" else useless[worker] + 1
                if useless[worker] >= PATIENCE:
                    raise _gives_no_labels(worker)
            except BaseException:
                stop.set()
                raise

        with ThreadPoolExecutor(self._concurrency) as pool:
            try:
                replies = pool.map(ask, requests)
                for _ in tracked(replies, "Asking models", "requests", len(requests), each=0.5):
                    pass
            finally:
                stop.set()

    def _ask(self, item: Item, worker: str, meter: Meter) -> str:
        """Ask for one vote, and return the state that it is stored in."""
        row = (item.id, worker)
        with self._open() as journal:
            record = partial(_add_cost, journal, row)
            ask = partial(meter.ask, self._clients[worker], record=record, temperature=0)
            talk = prompt.messages(self._task, item.text)
            try:
                try:
                    reply = ask(talk)
                except Rejected:
                    # If it takes a harmless text and rejects this one again, that is a refusal.
                    ask(prompt.messages(self._task, "Good morning."))
                    reply = Reply(None, None)
                    with suppress(Rejected):
                        reply = ask(talk)
            except Unreachable as error:
                remedy = f"If it stops at the text {item.id} every time, veto that text."
                raise Unreachable(f"{error} {remedy}") from None
            state, label = self._verdict(reply)
            with journal:
                query = f"UPDATE crowd_model_votes SET state = ?, label = ? {_OF_ONE_VOTE}"
                journal.execute(query, (state, label, *row))
            return state

    def _verdict(self, reply: Reply) -> tuple[str, str | None]:
        if reply.text is None:
            return "refused", None
        if reply.cut_short:
            return "cut short", None
        answer = read_answer(reply.text, self._task.choices)
        return "answered" if answer else "malformed", None if answer == ABSTENTION else answer

    def _reset_models_without_labels(self) -> list[str]:
        """Return the models that never gave a label, and have the next run ask them afresh."""
        states = Counter((row["worker"], row["state"]) for row in self._rows())
        unable = [
            worker
            for worker in self._clients
            if not states[worker, "answered"]
            and sum(states[worker, state] for state in _ABSTENTIONS) >= FEWEST_TO_JUDGE
        ]
        with self._open() as journal, journal:
            journal.executemany(
                "UPDATE crowd_model_votes SET state = 'waiting' WHERE worker = ? AND state = ?",
                product(unable, _ABSTENTIONS),
            )
        return unable

    def _warn(self, asked: Collection[tuple[str, str]]) -> None:
        rows = (row for row in self._rows() if (row["item"], row["worker"]) in asked)
        for (worker, state), count in Counter((r["worker"], r["state"]) for r in rows).items():
            if state in _ABSTENTIONS:
                logger.warning(
                    "%d replies from %s %s. They count as abstentions.",
                    *(count, worker, _ABSTENTIONS[state]),
                )


def _add_cost(journal: sqlite3.Connection, row: tuple[str, str], dollars: Decimal) -> None:
    """Commit at once, so that a request is counted even if the process is killed."""
    [(cost,)] = journal.execute(f"SELECT cost FROM crowd_model_votes {_OF_ONE_VOTE}", row)
    with journal:
        query = f"UPDATE crowd_model_votes SET cost = ? {_OF_ONE_VOTE}"
        journal.execute(query, (str(Decimal(cost) + dollars), *row))


def _in_cents(dollars: Decimal) -> Decimal:
    return dollars.quantize(Decimal("0.01"), ROUND_CEILING)


def _gives_no_labels(worker: str) -> InputError:
    return InputError(
        f"Too many replies in a row from {worker} were no label, so the run has stopped. Choose "
        "another model, add task.examples, or check crowd.llm.max_tokens. Run again to go on."
    )
