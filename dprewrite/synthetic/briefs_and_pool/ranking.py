"""Which briefs and texts a worker is likeliest to make sense of."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np


def clarity(cosines: np.ndarray, aims: np.ndarray) -> np.ndarray:
    """How near each text is to the label that it aims at, and how much nearer than to any other."""
    is_aim = np.arange(cosines.shape[1]) == aims[:, None]
    return 2 * cosines[is_aim] - (cosines * ~is_aim).max(axis=1)


def best_first(merits: np.ndarray, groups: Sequence[Hashable]) -> list[int]:
    """The rows, by their place in their own group, so that any cut takes as much of each group."""
    members: dict[Hashable, list[int]] = defaultdict(list)
    for row in np.argsort(-merits, kind="stable").tolist():
        members[groups[row]].append(row)
    places = {row: n / len(own) for own in members.values() for n, row in enumerate(own)}
    return sorted(places, key=places.__getitem__)
