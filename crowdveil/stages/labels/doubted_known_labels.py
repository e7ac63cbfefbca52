"""The owner's known labels that the votes and the other answers speak against."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from corpus import write_rows
from corpus.label_syntax import Choices
from crowdveil import run_files
from crowdveil.store.database import Store
from crowdveil.store.row_types import Label

if TYPE_CHECKING:
    import numpy as np

LEAST_DOUBT = 0.9
COLUMNS = ("id", "known", "likeliest", "doubt")
_ROWS_AT_ONCE = 3000


def alike_together(vectors: "np.ndarray") -> list[int]:
    """The rows of these unit vectors, in an order in which those that are alike are adjacent.

    Folds that are dealt in this order part them. A fold that held every answer about some subject
    would leave its fit knowing nothing of that subject, and doubting them all.
    """
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    order: list[int] = []
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        block = vectors[start : start + _ROWS_AT_ONCE]
        distances = squareform((1 - block @ block.T).clip(0), checks=False)
        leaves = leaves_list(linkage(distances, "average")) if len(block) > 1 else [0]
        order += [start + int(leaf) for leaf in leaves]
    return order


def most_doubted(
    store: Store,
    choices: Choices,
    labels: Mapping[str, Label],
    probabilities: Mapping[str, "np.ndarray"],
    unseen: Collection[str],
) -> list[tuple[str, str, str, float]]:
    """Each one's handle, its known and its likeliest answer, and the doubt; the greatest first.

    The doubt is the probability that the answer is wrong about some one label. A record's entries
    in `labels` and `probabilities` must owe nothing to its own known label. An answer with an
    `unseen` label is passed over, since the fit has too little of that label to judge it by.
    """
    found = []
    for handle, known in store.known.answers().items():
        if handle in probabilities and (likeliest := labels[handle].label) not in ("", known):
            doubt = float(abs(probabilities[handle] - choices.ticks([known])[0]).max())
            if doubt >= LEAST_DOUBT and not any(label in unseen for label in choices.split(known)):
                found.append((handle, known, likeliest, round(doubt, 4)))
    return sorted(found, key=lambda row: -row[-1])


def doubted(store: Store) -> list[dict[str, Any]]:
    """Those of the last labelling, as rows with `COLUMNS`, but for records that have since gone."""
    if not (rows := (store.results or {}).get("doubted")):
        return []
    ids = {record.handle: record.id for record in store.records.all()}
    return [dict(zip(COLUMNS, (ids[h], *rest), strict=True)) for h, *rest in rows if h in ids]


def write_doubted(store: Store) -> None:
    if rows := doubted(store):
        write_rows(store.folder / run_files.DOUBTED, COLUMNS, rows)
    else:
        store.remove_files(run_files.DOUBTED)
