"""Ask each model once about each text, and never again, wherever the process is killed."""

import json
import logging
import sqlite3
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from decimal import ROUND_CEILING, Decimal
from pathlib import Path

from tqdm import tqdm

from corpus.errors import CrowdveilError, InputError
from corpus.files import write_text
from corpus.models.chat import ChatClient, Reply, Usage
from crowd.journal import open_journal
from crowd.llm import prompt
from crowd.llm.tariff import Meter, Tariff
from crowd.markup import render
from crowd.model import ABSTENTION, MODEL_PREFIX, Batch, Item, Prospect, Task, Vote

logger = logging.getLogger(__name__)

PATIENCE = 20
"""How many replies in a row may be no label before the run stops paying for more."""
_SCHEMA = """
CREATE TABLE IF NOT EXISTS crowd_model_votes (
    item TEXT NOT NULL, worker TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting',  -- then 'withdrawn', 'answered', or a key of FAULTS
    label TEXT,
    cost TEXT NOT NULL DEFAULT '0',         -- in dollars; the most possible, if it is not known
    PRIMARY KEY (item, worker)
)
"""
FAULTS = {
    "lost": "were lost when a run was killed, and are not paid for again",
    "refused": "were refusals",
    "cut short": "ran out of tokens (raise crowd.llm.max_tokens)",
    "malformed": "were not a listed label, as happens when a text holds instructions of its own",
}


class LLMBackend:
    """Each client's model is one worker, named "model:NAME", who votes once on each text.

    A batch's `votes` is ignored, since a second answer from one model is no second opinion.
    `publish` returns once every model has answered, with `concurrency` requests at a time.
    """

    def __init__(
        self,
        task: Task,
        clients: Sequence[ChatClient],
        *,
        journal: Path,
        tariff: Tariff | None = None,
        concurrency: int = 4,
    ) -> None:
        self._clients = {MODEL_PREFIX + client.model: client for client in clients}
        if not 0 < len(clients) == len(self._clients):
            raise InputError("Name one or more models, each once.")
        self._task = task
        self._journal = journal
        self._tariff = tariff or Tariff()
        self._concurrency = concurrency

    def cost(self, batch: Batch) -> Decimal:
        return _in_cents(self._most(self._unasked(batch)))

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
        if unasked := self._unasked(batch):
            self._tariff.check_spend(self.spent() + self._most(unasked))
            for client in self._clients.values():
                client.check_key()

    def publish(self, batch: Batch) -> None:
        self.check(batch)
        if not (unasked := self._unasked(batch)):
            return
        with self._open() as journal, journal:
            journal.executemany(
                "INSERT OR IGNORE INTO crowd_model_votes (item, worker) VALUES (?, ?)",
                ((item.id, worker) for item, worker in unasked),
            )
        try:
            self._ask_all(unasked)
        finally:
            self._warn({item.id for item in batch.items})

    def collect(self) -> list[Vote]:
        answered = (row for row in self._rows() if row["state"] not in ("waiting", "withdrawn"))
        return [Vote(row["item"], row["worker"], row["label"]) for row in answered]

    def cancel(self) -> None:
        self.forget([row["item"] for row in self._rows()])

    def forget(self, items: Collection[str]) -> None:
        """Send these items no more. What the endpoint has received cannot be called back."""
        with self._open() as journal, journal:
            journal.executemany(
                "UPDATE crowd_model_votes SET state = 'withdrawn' "
                "WHERE item = ? AND state = 'waiting'",
                zip(items),
            )

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        return open_journal(self._journal, _SCHEMA)

    def _rows(self) -> list[sqlite3.Row]:
        if not self._journal.exists():
            return []
        with self._open() as journal:
            return journal.execute("SELECT * FROM crowd_model_votes ORDER BY rowid").fetchall()

    def _unasked(self, batch: Batch) -> list[tuple[Item, str]]:
        done = {(row["item"], row["worker"]) for row in self._rows() if row["state"] != "waiting"}
        pairs = ((item, worker) for item in batch.items for worker in self._clients)
        return [(item, worker) for item, worker in pairs if (item.id, worker) not in done]

    def _most(self, requests: Sequence[tuple[Item, str]]) -> Decimal:
        tokens = sum(prompt.most_tokens(prompt.messages(self._task, i.text)) for i, _ in requests)
        return self._tariff.price(Usage(tokens, self._tariff.max_tokens * len(requests)))

    def _ask_all(self, requests: Sequence[tuple[Item, str]]) -> None:
        """After a failure or Ctrl+C nothing new is sent, and the replies under way are kept."""
        meter, stop = Meter(self._tariff, self.spent()), threading.Event()
        useless: Counter[str] = Counter()

        def ask(request: tuple[Item, str]) -> None:
            item, worker = request
            if stop.is_set():
                return
            try:
                state = self._ask(item, worker, meter)
                useless[worker] = useless[worker] + 1 if state in FAULTS else 0
                if useless[worker] >= PATIENCE:
                    raise InputError(
                        f"{PATIENCE} replies in a row from {worker} were no label, so the run "
                        "has stopped. Choose another model, add task.examples, or raise "
                        "crowd.llm.max_tokens for a model that reasons. Run again to go on."
                    )
            except BaseException:
                stop.set()
                raise

        with ThreadPoolExecutor(self._concurrency) as pool:
            try:
                replies = pool.map(ask, requests)
                for _ in tqdm(replies, "Asking models", len(requests), disable=None, delay=2):
                    pass
            finally:
                stop.set()

    def _ask(self, item: Item, worker: str, meter: Meter) -> str | None:
        """Make one request. It is stored as lost before it is sent, and stays so after a kill."""
        most = self._most([(item, worker)])
        with self._open() as journal:
            call = _Call(journal, item.id, worker, meter, most)
            if not call.begin():
                return None
            try:
                reply = self._clients[worker].complete(
                    prompt.messages(self._task, item.text),
                    max_tokens=self._tariff.max_tokens,
                    temperature=0,
                    on_lost=call.repeat,
                )
            except CrowdveilError:
                call.end("waiting", Decimal(0))
                raise
            state, label = self._verdict(reply)
            call.end(state, self._tariff.price(reply.usage) if reply.usage else most, label)
            return state

    def _verdict(self, reply: Reply) -> tuple[str, str | None]:
        if reply.text is None:
            return "refused", None
        if reply.cut_short:  # "card" may be the start of "card fraud"
            return "cut short", None
        answer = prompt.read_answer(reply.text, self._task.labels)
        return "answered" if answer else "malformed", None if answer == ABSTENTION else answer

    def _warn(self, items: Collection[str]) -> None:
        states = Counter((r["worker"], r["state"]) for r in self._rows() if r["item"] in items)
        for (worker, state), count in states.items():
            if state in FAULTS:
                logger.warning(
                    "%d replies from %s %s. They count as abstentions.",
                    *(count, worker, FAULTS[state]),
                )


def _in_cents(dollars: Decimal) -> Decimal:
    return dollars.quantize(Decimal("0.01"), ROUND_CEILING)


class _Call:
    """The journal's row and the meter's reservation for one request, kept in step."""

    def __init__(
        self, journal: sqlite3.Connection, item: str, worker: str, meter: Meter, most: Decimal
    ) -> None:
        self._journal = journal
        self._key = (item, worker)
        self._meter = meter
        self._most = most
        self._paid = self._reserved = Decimal(0)

    def begin(self) -> bool:
        """False if another process has taken or withdrawn the request."""
        with self._journal:
            row = self._journal.execute(
                "UPDATE crowd_model_votes SET state = 'lost' "
                "WHERE item = ? AND worker = ? AND state = 'waiting' RETURNING cost",
                self._key,
            ).fetchone()
            if row:
                self._paid = Decimal(row["cost"])
                self._reserve()
        return row is not None

    def repeat(self) -> None:
        """The attempt may have been billed, and another follows."""
        self._paid, self._reserved = self._paid + self._reserved, Decimal(0)
        with self._journal:
            self._reserve()

    def end(self, state: str, cost: Decimal, label: str | None = None) -> None:
        self._meter.correct(cost - self._reserved)
        with self._journal:
            self._store(state, self._paid + cost, label)

    def _reserve(self) -> None:
        self._meter.reserve(self._most)
        self._reserved = self._most
        self._store("lost", self._paid + self._reserved, None)

    def _store(self, state: str, cost: Decimal, label: str | None) -> None:
        self._journal.execute(
            "UPDATE crowd_model_votes SET state = ?, cost = ?, label = ? "
            "WHERE item = ? AND worker = ?",
            (state, str(cost), label, *self._key),
        )
