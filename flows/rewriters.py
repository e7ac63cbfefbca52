"""From the `[privacy]` table to the mechanisms of `dprewrite`."""

from collections.abc import Sequence

from corpus import InputError
from dprewrite import (
    Adept,
    CorpusTooSmallError,
    Guarantee,
    Nearest,
    Synthesizer,
    check_public_texts,
)
from flows import shard_work
from flows.job import Job
from flows.stages.redact import redacted
from pii.entities import TYPES

POOL_SIZE = 1500


def promised(job: Job) -> Guarantee | None:
    """What the settings say a release will cost, to refuse one before any time is spent on it.

    The charge itself is the mechanism's own guarantee.
    """
    project, privacy = job.project, job.project.privacy
    if privacy.rewriter == "none":
        return None
    if privacy.rewriter == "proxy":
        return Guarantee(0, 0, model="central", relation="add_remove")
    if privacy.rewriter == "synthetic":
        return Guarantee(
            _epsilon(job),
            privacy.delta,
            model="central",
            relation="add_remove",
            unit="person" if project.data.person else "record",
        )
    pure = privacy.rewriter == "nearest" or (privacy.noise == "laplace" and project.has_public)
    return Guarantee(
        _epsilon(job),
        0 if pure else privacy.delta,
        model="local" if project.has_public else "central",
        relation="replace",
    )


def fit(job: Job, private: Sequence[str]) -> Adept | Nearest:
    """A rewriter of single records. It sees `private` only to train by DP-SGD."""
    privacy = job.project.privacy
    if privacy.rewriter == "nearest":
        return Nearest(
            job.public,
            epsilon=_epsilon(job),
            versions=privacy.versions,
            encoder=job.encoder,
            seed=privacy.seed,
        )
    adept = Adept(
        epsilon=_epsilon(job),
        delta=privacy.delta,
        versions=privacy.versions,
        noise=privacy.noise,
        seed=privacy.seed,
        encoder=job.encoder if job.project.has_public else None,
    )
    if job.project.has_public:
        return adept.fit(redacted(job, job.public))
    return adept.fit_private(private, placeholders=[f"<{kind}>" for kind in TYPES])


def rewrite(job: Job, rewriter: Adept | Nearest, texts: Sequence[str]) -> list[tuple[str, ...]]:
    """Nearest's work is its encoder's, which shards itself; and a seed needs one stream."""
    if (
        job.project.compute.dask
        and isinstance(rewriter, Adept)
        and job.project.privacy.seed is None
    ):
        return list(job.cluster.apply(shard_work.rewrite, rewriter, texts))
    return rewriter.rewrite(texts)


def synthesize(
    job: Job, texts: Sequence[str], persons: Sequence[str] | None
) -> tuple[Guarantee, list[str]]:
    """The pool and its cost. A pool that came out empty has been paid for too."""
    privacy = job.project.privacy
    synthesizer = Synthesizer(
        epsilon=_epsilon(job),
        delta=privacy.delta,
        unit="record" if persons is None else "person",
        size=max(POOL_SIZE, 3 * (job.project.max_texts or 0)),
        language_model=privacy.language_model or None,
        seed=privacy.seed,
    )
    try:
        pool = synthesizer.generate(texts, persons=persons)
    except CorpusTooSmallError:
        pool = []
    return synthesizer.guarantee, pool


def public_pool(job: Job) -> list[str]:
    if not job.public:
        raise InputError(f"{job.project.data.public} has no text to show. Add some.")
    return job.public


def check_public(job: Job, texts: Sequence[str], name: str) -> None:
    """Refuse, or warn of, supposedly public texts that look private."""
    check_public_texts(texts, job.store.column("SELECT text FROM records"), name=name)


def _epsilon(job: Job) -> float:
    assert job.project.privacy.epsilon is not None
    return job.project.privacy.epsilon
