"""Which label each topic falls to, which topics none covers, and which labels overlap."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from crowd import Task
from dprewrite.label_topics_and_rest import rest_label

NEAR = 0.07  # the least score of a description that covers a topic
AS_NEAR = 0.8  # of the best score, for a second description to share the topic
LEAST_SHARE = 0.2  # of a topic, for a label to be present in it
OVERLAP = 0.25  # of a label's records, for it to overlap with another


@dataclass(frozen=True)
class Fit:
    """How one topic stands to the labels."""

    label: str | None
    """The label that it falls to. None if it is under none, or under the rest label."""
    shares: Mapping[str, float]
    """Each label's share of it, the largest first."""
    basis: str
    count: int = 0
    """How many labelled records this rests on; 0 for a guess from the descriptions."""


class Overlap(NamedTuple):
    first: str
    second: str
    topics: list[int]
    """Where they meet, the most records first."""


def by_answers(answers: Sequence[str], task: Task, basis: str) -> Fit:
    """From the answers for a topic's records. An empty one says that no label fits."""
    rest, named = rest_label(task), [task.choices.split(answer) for answer in answers]
    counts = Counter(label for labels in named for label in labels).most_common()
    is_covered = 2 * sum(labels not in ([], [rest]) for labels in named) >= len(answers)
    best = next(label for label, _ in counts if label != rest) if is_covered else None
    return Fit(best, {label: n / len(answers) for label, n in counts}, basis, len(answers))


def by_descriptions(centres: np.ndarray, described: Mapping[str, np.ndarray]) -> list[Fit]:
    """For each topic's mean vector. The corpus's mean has been taken from all the vectors.

    A score is a cosine, times its share of the label's best cosine. So a label covers the topics
    that are nearly as close to it as any is, and not all those that lean its way.
    """
    cosines = (normalize(centres) @ normalize(list(described.values())).T).clip(1e-9)
    fits = []
    for scores in cosines**2 / cosines.max(axis=0):
        least = max(NEAR, AS_NEAR * scores.max())
        ranked = sorted(zip(scores, described, strict=True), reverse=True)
        near = [label for score, label in ranked if score >= least]
        shares = {label: 1 / len(near) for label in near}
        fits.append(Fit(next(iter(near), None), shares, "by description"))
    return fits


def overlaps(fits: Sequence[Fit], sizes: Sequence[float], task: Task) -> list[Overlap]:
    """The pairs of labels that share the most of their topics, the closest first.

    Where a record may have several, a common label meets all the others, so there the shared
    records must be much of both labels. Elsewhere they must be much of the rarer one.
    """
    labels = [label for label in task.labels if label != rest_label(task)]
    shares = np.array([[fit.shares.get(label, 0) for fit in fits] for label in labels])
    # One record is no evidence.
    least = [max(LEAST_SHARE, 1.5 / fit.count if fit.count else 0) for fit in fits]
    found = []
    for a, b in combinations(range(len(labels)), 2):
        both = np.minimum(shares[a], shares[b])
        shared = np.where(both >= least, both * sizes, 0)
        whole = (max if task.multiple else min)(shares[[a, b]] @ sizes)
        if shared.any() and (part := shared.sum() / whole) >= OVERLAP:
            topics = [int(topic) for topic in np.argsort(-shared) if shared[topic]]
            found.append((part, shared.sum(), Overlap(labels[a], labels[b], topics)))
    return [overlap for *_, overlap in sorted(found, reverse=True)]
