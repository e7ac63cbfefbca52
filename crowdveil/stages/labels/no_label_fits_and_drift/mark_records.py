"""Which of a job's records fit no label, and whether new ones are unlike those it learnt from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import TYPE_CHECKING

from crowdveil.settings.all_tables import JobSettings
from crowdveil.store.database import Store
from crowdveil.store.row_types import NO_FIT, Label, StoredItem, StoredRecord

if TYPE_CHECKING:
    import numpy as np

    from crowdveil.exported_model.runtime.no_label_fits_and_drift import Familiarity


def by_verdict(store: Store, published: Sequence[StoredItem]) -> tuple[list[str], list[str]]:
    """The texts that most of their workers gave a label, and those for which most could not."""
    lead: Counter[str] = Counter()
    for vote in store.votes.all():
        lead[vote.item] += -1 if vote.label is None else 1
    labelled = [item.text for item in published if lead[item.id] > 0]
    return labelled, [item.text for item in published if lead[item.id] < 0]


def stored_map(store: Store) -> "Familiarity | None":
    import safetensors.numpy

    from crowdveil.exported_model.runtime.no_label_fits_and_drift import Familiarity

    try:
        return Familiarity.from_arrays(safetensors.numpy.load(store.model.familiarity() or b""))
    except safetensors.SafetensorError:
        return None


def keep_map(store: Store, familiarity: "Familiarity | None") -> None:
    import safetensors.numpy

    if familiarity is not None:
        store.model.keep_familiarity(safetensors.numpy.save(familiarity.arrays()))


def mark_strays(
    store: Store, by: "Familiarity | None", records: Sequence[StoredRecord], vectors: "np.ndarray"
) -> None:
    if by is not None:
        store.model.mark("is_stray", compress((r.handle for r in records), by.strays(vectors)))


def note_arrivals(
    store: Store, by: "Familiarity | None", records: Sequence[StoredRecord], vectors: "np.ndarray"
) -> None:
    """Test these new records for drift: alone, and with those before them, which may add up."""
    if by is None or not records:
        return
    is_unlike, before = by.unlike(vectors), store.model.arrivals
    store.model.mark("is_unlike", compress((record.handle for record in records), is_unlike))
    by_text = dict(zip((record.digest for record in records), is_unlike.tolist(), strict=True))
    unlike, texts = sum(by_text.values()), len(by_text)
    total = {"unlike": before["unlike"] + unlike, "texts": before["texts"] + texts}
    drift = by.drift(unlike, texts) or by.drift(**total)
    store.model.arrivals = total | {"drift": drift and str(drift)}


def describe_strays(
    store: Store, settings: JobSettings, labels: Mapping[str, Label]
) -> list[tuple[str, str, str]]:
    """A heading, a finding and the command that follows from it, for each thing to be said."""
    found = []
    if count := sum(label.source == NO_FIT for label in labels.values()):
        finding = (
            f"{count:,} of the {len(labels):,} records ({count / len(labels):.0%}) fit no label, "
            "and have none. See what they are about, and add a label or set task.rest."
        )
        found.append(("No label", finding, settings.command("explore")))
    if drift := store.model.arrivals["drift"]:
        finding = f"{drift} Answer some of them, and the model learns from them all."
        found.append(("Drift", finding, settings.command("review")))
    return found
