"""A project with its run store open, and what the stages need from its other files."""

import logging
import os
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from corpus import Encoder, InputError, Record, load_dataset, match_label, read_records, read_texts
from crowd import Backend, Task
from flows import layout
from flows.backends import open_backend
from flows.cluster import Cluster, ShardedEncoder, open_cluster
from flows.ledger import Budget, Ledger, Subject
from flows.settings.project import Project
from flows.store import STORE_NAME, Store

if TYPE_CHECKING:
    from corpus.datasets import Dataset

logger = logging.getLogger(__name__)


@dataclass
class Job:
    project: Project
    store: Store
    confirmed: bool = False
    """Whether the user has agreed to spend real money on MTurk."""
    resources: ExitStack = field(default_factory=ExitStack)

    @cached_property
    def dataset(self) -> "Dataset | None":
        data = self.project.data
        return load_dataset(data.dataset, source=data.path) if data.dataset else None

    @cached_property
    def task(self) -> Task:
        if (task := self.project.task) is not None:
            labels = tuple(task.labels)
            return Task(task.question, labels, task.instructions, task.descriptions, task.examples)
        assert self.dataset is not None
        return Task(self.dataset.question, tuple(self.dataset.labels))

    @property
    def target(self) -> str | None:
        source = self.project.task or self.dataset
        return source.target if source else None

    @cached_property
    def public(self) -> list[str]:
        """The distinct texts that anyone may see, if there are any."""
        data = self.project.data
        if self.dataset is not None:
            texts = [record.text for record in (*self.dataset.pretrain, *self.dataset.validation)]
        else:
            texts = read_texts(data.public, text=data.text_columns) if data.public else []
        return [text for text in dict.fromkeys(texts) if text.strip()]

    @cached_property
    def controls(self) -> dict[str, str]:
        """The owner's control questions: public texts, and their right answers."""
        path = self.project.crowd.controls
        answers = {}
        for number, row in enumerate(_labelled(path), start=1):
            answer = match_label(row.gold or "", self.task.labels)
            if answer is None or not row.text.strip():
                raise InputError(
                    f"{path}, record {number}: a control question needs a text and one of the "
                    f"labels {', '.join(self.task.labels)}."
                )
            answers[row.text] = answer
        return answers

    @cached_property
    def pii_fingerprint(self) -> str:
        """Changes whenever PII removal might give another result."""
        preset = self.project.privacy.pii
        return preset if preset == "off" else f"{preset} {self.project.pii.fingerprint()}"

    @cached_property
    def encoder(self) -> Encoder:
        labels = self.project.labels
        cache = labels.vector_cache or self.run_dir / layout.VECTORS
        if self.project.compute.dask:
            return ShardedEncoder(labels.encoder, cache=cache, cluster=lambda: self.cluster)
        return Encoder(labels.encoder, cache=cache)

    @cached_property
    def cluster(self) -> Cluster:
        """The project's Dask cluster, started or joined when first needed."""
        cluster = open_cluster(self.project.compute, self.run_dir / layout.DASK)
        return self.resources.enter_context(cluster)

    @cached_property
    def reader_rows(self) -> Sequence[Record]:
        """The labelled texts from which simulated workers learn to read; none if zero-shot."""
        pretraining = self.dataset.pretrain if self.dataset else ()
        return _labelled(self.project.crowd.reader) or pretraining

    @cached_property
    def backend(self) -> Backend:
        return open_backend(
            self.project.crowd,
            self.task,
            run_dir=self.run_dir,
            journal=self.store.path,
            reader_rows=self.reader_rows if self.project.simulated else (),
            seed=self.project.privacy.seed,
            confirmed=self.confirmed,
        )

    @property
    def run_dir(self) -> Path:
        return self.project.run_dir

    @property
    def budget(self) -> Budget:
        privacy = self.project.privacy
        epsilon = privacy.budget or privacy.epsilon or 0.0
        return Budget(epsilon, privacy.delta_budget or privacy.delta)

    @property
    def id_column(self) -> str | None:
        return self.store.get("id_column")

    def ledger(self) -> Ledger:
        """Open the ledger, which once the run has written to one must be that one."""
        path, identity = self.project.ledger_path, self.store.get("ledger")
        if identity is None or path.exists():
            try:
                ledger = Ledger(path)
            except (PermissionError, FileNotFoundError):
                remedy = "Set privacy.ledger to a lasting place that you can write to."
                raise InputError(
                    f"The privacy ledger at {path} cannot be written. "
                    + ("Get access to it: it holds what was spent." if path.exists() else remedy)
                ) from None
            if identity in (None, ledger.identity):
                return ledger
            ledger.db.close()
        raise InputError(
            f"{path} is not the ledger that this run was charged to. Put that file there (it "
            "moves with the data), or name it in privacy.ledger."
        )

    def subjects(self, records: Sequence[sqlite3.Row]) -> list[Subject]:
        source, has_ids = self.store.get("source"), self.id_column is not None
        twins = defaultdict(list)
        for digest, name in self.store.db.execute(
            "SELECT digest, id FROM records WHERE ?", (has_ids,)
        ):
            twins[digest].append(name)
        return [
            Subject(
                row["text"],
                f"{source}:{row['position']}",
                row["id"] if has_ids else None,
                row["person"],
                twins[row["digest"]],
            )
            for row in records
        ]

    def remove(self, *names: str) -> None:
        """Delete these files and folders from the run folder, if they are there."""
        for path in (self.run_dir / name for name in names):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)

    def start_over(self) -> None:
        self.remove(*layout.SHOWN_LOCALLY, *layout.RESULTS)
        self.store.start_over()


@contextmanager
def open_job(project: Project, *, confirmed: bool = False) -> Iterator[Job]:
    """Open the job to change it. One process does so at a time, and the others wait."""
    folder = project.run_dir
    if folder.resolve() in project.file.resolve().parents or folder.is_file():
        raise InputError(f"{project.file}: run_dir must be a folder that is the run's alone.")
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    lock = FileLock(folder / ".lock", mode=0o600)
    with ExitStack() as stack:
        try:
            stack.enter_context(lock.acquire(timeout=0))
        except Timeout:
            logger.warning("Another crowdveil is working in %s; waiting for it.", folder)
            stack.enter_context(lock.acquire())
        store = stack.enter_context(Store(folder / STORE_NAME))
        _check_owner(project, store)
        store.put("project", _owner(project))
        yield Job(project, store, confirmed, stack)


@contextmanager
def view_job(project: Project) -> Iterator[Job]:
    """Open a job that has begun, only to read it."""
    require_begun(project)
    with Store(project.run_dir / STORE_NAME) as store:
        _check_owner(project, store)
        yield Job(project, store)


def require_begun(project: Project) -> None:
    if not (project.run_dir / STORE_NAME).is_file():
        raise InputError(f"{project.file} has not been run. Start with `crowdveil preview`.")


def _owner(project: Project) -> str:
    return Path(os.path.relpath(project.file.resolve(), project.run_dir.resolve())).as_posix()


def _check_owner(project: Project, store: Store) -> None:
    """Refuse another project's store. One whose project file is gone has only been renamed."""
    owner = store.get("project")
    if owner not in (None, _owner(project)) and (project.run_dir / owner).exists():
        raise InputError(
            f"{project.run_dir} belongs to {(project.run_dir / owner).resolve()}. Put "
            f'run_dir = "another-folder" on the first line of {project.file}.'
        )


def _labelled(path: Path | None) -> Sequence[Record]:
    return read_records(path, gold="label") if path else ()
