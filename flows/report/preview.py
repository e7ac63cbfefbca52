"""What the next run will publish, in full in a file and in brief on the terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from corpus import write_rows
from crowd import Item
from dprewrite import explain
from flows import layout
from flows.job import Job
from flows.report import summary
from flows.report.terminal import limit_in_words, printable
from flows.stages.plan import plan, pool


def preview_lines(job: Job, show: int) -> Iterator[str]:
    batches = job.store.unsent_batches() + [batch for _, batch in plan(job)]
    items = [item for batch in batches for item in batch.items]
    _write(job, layout.PREVIEW, items)
    if not items:
        yield "Until more votes or records arrive, a run has nothing to publish."
        return
    crowd = job.project.crowd
    yield f"The next run publishes {len(items):,} texts through the {crowd.backend} backend:\n"
    for item in items[:show]:
        yield f"  {textwrap.shorten(printable(item.text), 200)}"
    yield f"\nAll of them: {job.run_dir / layout.PREVIEW}"
    release = job.store.releases()[-1]
    if job.project.privacy.pooled:
        candidates = pool(job, release)
        _write(job, layout.PREVIEW_POOL, candidates)
        yield (
            f"Later rounds choose from {len(candidates):,} texts by the votes, up to "
            f"{job.project.max_texts:,} in all: {job.run_dir / layout.PREVIEW_POOL}"
        )
    yield f"Votes: {sum(len(batch.items) * batch.votes for batch in batches):,}"
    costs = [cost for batch in batches if (cost := job.backend.cost(batch)) is not None]
    if costs:
        later = "; later rounds add to it" if job.project.privacy.pooled or crowd.max_votes else ""
        yield f"Cost: at most ${sum(costs):,.2f} with fees{later}"
    if release.guarantee is None:
        yield "Guarantee: none. PII removal misses things, so read the texts before you run."
    else:
        yield f"Guarantee: {explain(release.guarantee).statement}"
        if limit := summary.published(job).limit:
            yield limit_in_words(limit)
    if job.project.simulated:
        yield "The crowd is simulated: nothing leaves this machine, and nothing is charged."


def _write(job: Job, name: str, items: Sequence[Item]) -> None:
    rows = ({"item": item.id, "text": item.text} for item in items)
    write_rows(job.run_dir / name, ("item", "text"), rows)
