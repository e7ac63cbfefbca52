"""What to ask next. A function of the store alone, so a preview shows just what will be sent.

Nothing here reads a private text or a transferred label: only releasable texts and votes.
"""

import math
import random
from collections import Counter, defaultdict

import numpy as np

from crowd import Batch, Item
from dprewrite import next_batch
from flows.job import Job
from flows.stages.tally import text_posteriors
from flows.store import Release

MAX_ROUNDS = 10
CONTROL_SHARE = 0.1
EXTRA_VOTES = 2


def plan(job: Job) -> list[tuple[Release, Batch]]:
    """The next batch of each release that has one and is not waiting for votes."""
    store = job.store
    rounds = Counter(store.column("SELECT release FROM batches"))
    controls = _items(job, "answer IS NOT NULL AND id NOT IN (SELECT item FROM asked)")
    planned: list[tuple[Release, Batch]] = []
    for release in store.releases():
        if store.get("closed") or release.unpaid or rounds[release.id] >= MAX_ROUNDS:
            continue
        if store.missing_answers(release):
            continue
        items, votes = _fresh_items(job, release), job.project.crowd.votes
        if items:
            share = math.ceil(CONTROL_SHARE * len(items))
            items, controls = items + controls[:share], controls[share:]
        else:
            items, votes = _contested_items(job, release)
        if items:
            random.Random(release.seed + rounds[release.id]).shuffle(items)
            name = f"batch-{rounds.total() + len(planned) + 1:03}"
            planned.append((release, Batch(name, tuple(items), votes)))
    return planned


def pool(job: Job, release: Release) -> list[Item]:
    """The public or synthetic texts among which the rounds choose."""
    return _items(job, "release = ? AND handle IS NULL", release.id)


def _fresh_items(job: Job, release: Release) -> list[Item]:
    if job.project.privacy.pooled:
        return _from_pool(job, release)
    items = _items(
        job,
        "release = ? AND id NOT IN (SELECT item FROM asked) "
        "AND (handle, digest) IN (SELECT handle, digest FROM records)",
        release.id,
    )
    if job.project.max_texts is None:
        return items
    sent = {item.group for item in _items(job, "handle > '' AND id IN (SELECT item FROM asked)")}
    room = max(job.project.max_texts - len(sent), 0)
    groups = set(list(dict.fromkeys(item.group for item in items))[:room])
    return [item for item in items if item.group in groups]


def _from_pool(job: Job, release: Release) -> list[Item]:
    items, total = pool(job, release), job.project.max_texts
    sent = set(job.store.column("SELECT item FROM asked"))
    asked = [row for row, item in enumerate(items) if item.id in sent]
    assert total is not None
    if len(asked) >= min(total, len(items)):
        return []
    posteriors = text_posteriors(job, [items[row].id for row in asked]) if asked else np.empty(0)
    scope = release.id if job.project.privacy.rewriter == "synthetic" else None
    vectors = job.encoder.encode([item.text for item in items], scope=scope)
    return [items[row] for row in next_batch(vectors, asked, posteriors, total=total)]


def _contested_items(job: Job, release: Release) -> tuple[list[Item], int]:
    """Items whose two leading labels are within a vote of each other, and how many more to ask."""
    most = job.project.crowd.max_votes
    if most is None:
        return [], 0
    counts: dict[str, list[int]] = defaultdict(list)
    for item, count in job.store.db.execute(
        "SELECT item, count(*) FROM votes WHERE label IS NOT NULL GROUP BY item, label "
        "ORDER BY count(*) DESC"
    ):
        counts[item].append(count)
    room = {
        item: most - wanted
        for item, wanted in job.store.db.execute("SELECT item, wanted FROM progress")
        if wanted < most and len(counts[item]) > 1 and counts[item][0] - counts[item][1] <= 1
    }
    still_ours = "(handle IS NULL OR (handle, digest) IN (SELECT handle, digest FROM records))"
    items = [i for i in _items(job, f"release = ? AND {still_ours}", release.id) if i.id in room]
    return items, min([EXTRA_VOTES, *(room[item.id] for item in items)])


def _items(job: Job, condition: str, *parameters: str) -> list[Item]:
    query = f"SELECT id, text, grp FROM items WHERE {condition} ORDER BY rowid"
    return [Item(*row) for row in job.store.db.execute(query, parameters)]
