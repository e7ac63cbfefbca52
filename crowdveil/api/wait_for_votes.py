"""`run --wait`: look for votes until there is something to do, and say when a service is down."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from threading import Event

from tqdm import tqdm

from corpus import Encoder
from corpus.errors import Unreachable
from corpus.progress import progress
from crowdveil import pipeline
from crowdveil.stage_context import Job

logger = logging.getLogger(__name__)

REMINDER_SECONDS = 600


class Waiter:
    """A platform can time the looks, so they keep to the clock, whatever the records are.

    The run's lock is free between them, unless records are being encoded.
    """

    def __init__(self, open_job: Callable[[], AbstractContextManager[Job]], poll: float) -> None:
        self._open, self._poll = open_job, max(poll, 0.01)
        self._next_look = 0.0
        self._down_since: float | None = None
        self._last_warning = 0.0
        self._has_vectors = False
        self._encoder: Encoder | None = None

    def wait_then(self, advance: Callable[[], None]) -> None:
        """Advance once some release has all its votes, or there are texts to send again."""
        self._wait_for_votes()
        try:
            advance()
        except Unreachable as error:
            self._note_outage(error)
        else:
            self._note_answer()

    def _wait_for_votes(self) -> None:
        waiting: set[str] = set()
        self._set_next_look()
        with progress("Waiting for votes", 0, "votes") as bar:
            while True:
                time.sleep(self._seconds_left())
                with self._open() as job:
                    if self._look(job, waiting, bar) or self._encode_and_look(job, waiting, bar):
                        return

    def _encode_and_look(self, job: Job, waiting: set[str], bar: tqdm) -> bool:
        """Encode for a while, beside any looks that fall due. Whether one found something to do."""
        if self._has_vectors:
            return False
        job.offer(self._encoder)  # each look opens the job anew, and loading takes seconds
        encode = pipeline.encoding_ahead(job, min(self._poll / 2, pipeline.AHEAD_SECONDS))
        with ThreadPoolExecutor(1) as beside:
            stop = Event()
            try:
                encoding = beside.submit(encode, stop=stop)
                while wait([encoding], self._seconds_left()).not_done:
                    if self._look(job, waiting, bar):
                        return True
            finally:
                stop.set()  # so that neither the next round nor Ctrl+C waits for the encoder
        self._has_vectors = encoding.result()
        self._encoder = None if self._has_vectors else job.encoder
        return False

    def _look(self, job: Job, waiting: set[str], bar: tqdm) -> bool:
        """Whether there is something to do. The first look fills `waiting` with releases."""
        store = job.store
        if store.batches.unsent():
            return True
        answered = self._collect(job)
        self._set_next_look()
        if answered and not store.closed and store.votes.owed():
            return True
        missing = {release.id: store.votes.missing(release) for release in store.releases.all()}
        bar.set_postfix_str("" if answered else "no answer", refresh=False)
        bar.total = max(bar.total, sum(missing.values()))
        bar.update(bar.total - sum(missing.values()) - bar.n)
        if not waiting:
            waiting.update(release for release, count in missing.items() if count)
        return not waiting or not all(map(missing.get, waiting))

    def _set_next_look(self) -> None:
        self._next_look = (time.monotonic() // self._poll + 1) * self._poll

    def _seconds_left(self) -> float:
        return max(self._next_look - time.monotonic(), 0)

    def _collect(self, job: Job) -> bool:
        try:
            pipeline.collect(job)
        except Unreachable as error:
            self._note_outage(error)
            return False
        self._note_answer()
        return True

    def _note_outage(self, error: Unreachable) -> None:
        now = time.monotonic()
        if self._down_since is None:
            self._down_since = self._last_warning = now
            cause = str(error).replace(" Run again to continue.", "")
            logger.warning("%s Nothing is lost; trying again every %g s.", cause, self._poll)
        elif now - self._last_warning >= REMINDER_SECONDS:
            self._last_warning = now
            logger.warning("Still no answer after %.0f minutes.", (now - self._down_since) / 60)

    def _note_answer(self) -> None:
        if self._down_since is not None:
            self._down_since = None
            logger.warning("The service answers again.")
