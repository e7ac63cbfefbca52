"""Tell, without running the stages, that a run would find nothing to do.

A run that ends leaves a mark: a hash of all that it read and all that it wrote. Whoever next opens
the job to change it removes the mark first, so a mark that is there and still matches is true.
"""

from importlib.metadata import version

from corpus.safe_writing import write_text
from crowd import Unreachable
from crowdveil import run_files
from crowdveil.file_digests import stamp
from crowdveil.inputs import Inputs
from crowdveil.run_folder_lock import locked, open_store
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stage_context import Job
from crowdveil.stages.rounds.publish_and_collect import collect


def inputs_digest(job: Job) -> str:
    """Take this before the stages read anything, so that an edit made meanwhile is not missed."""
    forgotten = []
    if job.account.exists():
        with job.account.open() as ledger:
            forgotten = sorted(ledger.erasures.all())
    return job.store.hash(
        version("crowdveil"),
        repr(job.settings.model_dump()),
        job.inputs.digests(),
        job.pii.fingerprint,
        job.settings.crowd.votes_digest(job.store.folder),
        forgotten,
    )


def mark_up_to_date(job: Job, inputs: str) -> None:
    write_text(job.store.folder / run_files.UP_TO_DATE, _mark(job, inputs))


def is_up_to_date(settings: JobSettings, inputs: Inputs) -> bool:
    """A backend that cannot tell from here whether it has new votes is asked for them."""
    path = settings.run_dir / run_files.UP_TO_DATE
    if not path.is_file():
        return False
    with locked(settings), open_store(settings) as store:
        job = Job(settings, store, inputs)
        digest = inputs_digest(job)
        if not path.is_file() or path.read_bytes() != _mark(job, digest).encode():
            return False
        if settings.crowd.votes_digest(store.folder) is None:
            path.unlink()
            try:
                if collect(store, job.backend):
                    return False
            except Unreachable:
                return False  # the run will try again, and report it
            mark_up_to_date(job, digest)
        return True


def _mark(job: Job, inputs: str) -> str:
    store = job.store
    written = [store.path, job.account.path, store.folder / run_files.LABELS]
    return store.hash(inputs, [stamp(path) for path in (*written, store.folder / run_files.REPORT)])
