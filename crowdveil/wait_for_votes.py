"""`run --wait`: look for votes until there is something to do, and say when a service is down."""

import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from corpus.errors import Unreachable
from corpus.progress import progress
from crowdveil import pipeline
from crowdveil.job import Job

logger = logging.getLogger(__name__)

REMINDER_SECONDS = 600


class Waiter:
    """The run's lock is free between its looks, so other commands can work meanwhile."""

    def __init__(self, open_job: Callable[[], AbstractContextManager[Job]], poll: float) -> None:
        self._open, self._poll = open_job, poll
        self._down_since: float | None = None
        self._last_warning = 0.0
        self._has_vectors = False

    def wait_then(self, advance: Callable[[], None]) -> None:
        """Advance once some release has all its votes, or there are texts to send again."""
        self._wait_for_votes()
        try:
            advance()
        except Unreachable as error:
            self._note_outage(error)
            time.sleep(self._poll)
        else:
            self._note_answer()

    def _wait_for_votes(self) -> None:
        waiting: set[str] = set()
        with progress("Waiting for votes", 0, "votes") as bar:
            while True:
                with self._open() as job:
                    store = job.store
                    if store.batches.unsent():
                        return
                    answered = self._collect(job)
                    missing = {r.id: store.votes.missing(r) for r in store.releases.all()}
                    if answered and not store.closed and store.votes.owed():
                        return
                bar.set_postfix_str("" if answered else "no answer", refresh=False)
                bar.total = max(bar.total, sum(missing.values()))
                bar.update(bar.total - sum(missing.values()) - bar.n)
                waiting = waiting or {release for release, count in missing.items() if count}
                if not waiting or not all(missing.get(release) for release in waiting):
                    return
                if not self._has_vectors:
                    with self._open() as job:
                        self._has_vectors = pipeline.encode(job, self._poll)
                time.sleep(self._poll)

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
