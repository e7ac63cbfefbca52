"""What the stages are handed: the open run store, and the parts that are made when first used."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import crowd
from corpus import Encoder
from crowdveil import run_files
from crowdveil.encoder_by_language import encoder_name
from crowdveil.inputs import Inputs
from crowdveil.run_folder_lock import locked, open_store, owner_of, require_begun
from crowdveil.settings.all_tables import JobSettings
from crowdveil.settings.compute import ComputeSettings
from crowdveil.settings.crowd.every_backend import Workplace
from crowdveil.settings.ledger_location import LEDGER_NAME, frames_ledger
from crowdveil.shards import Executor, ShardedEncoder
from crowdveil.stages.forget.erase import Forgetter
from crowdveil.stages.labels.aggregate_votes import Tally
from crowdveil.stages.labels.train_classifier import Trainer
from crowdveil.stages.records.redact import PiiRemoval
from crowdveil.store.database import Store
from crowdveil.store.job_spending import Account
from crowdveil.store.ledger import other_ledgers
from crowdveil.store.ledger.budget_check import Budget

logger = logging.getLogger(__name__)

OpenExecutor = Callable[[ComputeSettings, Path], AbstractContextManager[Executor]]
"""Opens the executor that the `[compute]` table describes, with a folder for its scratch files."""


class Job:
    """Not a dataclass, so that Prefect, which is handed one, neither copies nor looks into it."""

    def __init__(
        self,
        settings: JobSettings,
        store: Store,
        inputs: Inputs,
        *,
        executor: Executor | None = None,
        confirmed: bool = False,
    ) -> None:
        self.settings, self.store, self.inputs = settings, store, inputs
        self.executor, self._confirmed = executor, confirmed
        self._encoder: Encoder | None = None
        self._encoder_names: dict[tuple[str, ...], str] = {}

    @cached_property
    def account(self) -> Account:
        settings, privacy = self.settings, self.settings.privacy
        return Account(
            self.store,
            settings.ledger_path,
            Budget(privacy.budget or privacy.spend, privacy.delta_budget or privacy.delta),
            charged=settings.crowd.leaves_machine,
            neighbours=lambda: _other_ledgers(settings),
            source=settings.data.dataset or settings.data.path,
            person_column=settings.data.person,
            other_texts=lambda: self.inputs.other_texts,
        )

    @cached_property
    def pii(self) -> PiiRemoval:
        return PiiRemoval(self.store, self.settings.privacy.pii, self.settings.pii, self.executor)

    def offer(self, encoder: Encoder | None) -> None:
        """An encoder that is loaded already, which is used if it is the one to choose."""
        self._encoder = encoder

    @property
    def encoder(self) -> Encoder:
        """Chosen again after a draw, which may find the records to be in another language."""
        paid = tuple(release.id for release in self.store.releases.all() if not release.unpaid)
        if paid not in self._encoder_names:
            self._encoder_names[paid] = encoder_name(self.settings, self.inputs.task, self.store)
        name = self._encoder_names[paid]
        if self._encoder is None or self._encoder.name != name:
            cache = self.settings.labels.vector_cache or self.store.folder / run_files.VECTORS
            if self.executor is None:
                self._encoder = Encoder(name, cache=cache)
            else:
                self._encoder = ShardedEncoder(name, cache=cache, executor=self.executor)
        return self._encoder

    @cached_property
    def tally(self) -> Tally:
        method = self.settings.labels.method
        return Tally(self.store, method, self.inputs.task.choices, self.inputs.target)

    @cached_property
    def trainer(self) -> Trainer:
        return Trainer(self.store, self.inputs.task, self.tally, self.encoder)

    @property
    def forgetter(self) -> Forgetter:
        parts = (self.store, self.settings, self.account)
        return Forgetter(*parts, backend=lambda: self.backend, encoder=lambda: self.encoder)

    @property
    def workplace(self) -> Workplace:
        task, editions = self.inputs.task, self.store.editions.history().editions
        history = self.inputs.history_of(editions)
        return Workplace(
            replace(task, earlier_labels=history.besides(task.labels)),
            self.store.folder,
            journal=self.store.path,
            examples=self.inputs.labelled_public,
            seed=self.settings.privacy.seed or 0,
            confirmed=self._confirmed,
            earlier_costs=self.store.earlier_costs or {},
            encoding=self.settings.data.other_encoding,
            renamed=self.inputs.label_history.still_holds,
        )

    @cached_property
    def backend(self) -> crowd.Backend:
        return self.settings.crowd.connect(self.workplace)


@contextmanager
def open_job(
    settings: JobSettings,
    inputs: Inputs | None = None,
    *,
    open_executor: OpenExecutor | None = None,
    confirmed: bool = False,
) -> Iterator[Job]:
    """Open the job to change it. One process does so at a time, and the others wait."""
    with locked(settings), ExitStack() as stack:
        (settings.run_dir / run_files.UP_TO_DATE).unlink(missing_ok=True)
        store = stack.enter_context(open_store(settings))
        store.owner = owner_of(settings)
        executor = None
        if settings.compute.dask and open_executor:
            scratch = settings.run_dir / run_files.DASK
            executor = stack.enter_context(open_executor(settings.compute, scratch))
        elif settings.compute.dask:
            logger.warning("compute.dask takes effect only under `crowdveil run` or `flows.run`.")
        inputs = inputs or Inputs(settings)
        yield Job(settings, store, inputs, executor=executor, confirmed=confirmed)


@contextmanager
def view_job(settings: JobSettings, inputs: Inputs | None = None) -> Iterator[Job]:
    """Open a job that has begun, only to read it."""
    require_begun(settings)
    with open_store(settings) as store:
        yield Job(settings, store, inputs or Inputs(settings))


def _other_ledgers(settings: JobSettings) -> set[Path]:
    """Where the same records would have been charged, under another name or in another place."""
    if settings.privacy.ledger is not None or settings.data.dataset is not None:
        return set()
    if settings.data.path is not None:
        nearby = other_ledgers.near_files(settings.data.path, LEDGER_NAME)
        listed = other_ledgers.seen_from(settings.ledger_path, other_ledgers.remembered())
        return {frames_ledger(), *nearby, *listed}
    nearby = {folder / LEDGER_NAME for folder in (settings.folder, *settings.run_dir.parents)}
    return {*nearby, *other_ledgers.remembered()}
