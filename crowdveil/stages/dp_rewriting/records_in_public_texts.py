"""Public text is published as it is, so no guarantee covers a record that is also public text.

It is never filtered against the records, since the gaps would tell. The owner is warned instead.
"""

import logging
from collections.abc import Iterable, Sequence

from crowd import Batch
from crowdveil.inputs import Inputs
from crowdveil.settings.all_tables import JobSettings
from crowdveil.store.database import Store
from crowdveil.store.ledger.text_fingerprints import letters

logger = logging.getLogger(__name__)

_REMEDY = (
    "Public text is published as it is, and no guarantee covers those records. Unless anyone may "
    "see them, use public text from another source; deleting just those rows would give them away."
)


def count_among(records: Iterable[str], texts: Iterable[str]) -> int:
    """How many of the records are, word for word, among the texts."""
    known = set(map(letters, texts)) - {""}
    return sum(letters(record) in known for record in records) if known else 0


def notice(settings: JobSettings, inputs: Inputs) -> str | None:
    """What the owner should hear before the job's first text is published."""
    if not (_may_show_public_text(settings) and settings.crowd.leaves_machine):
        return None
    records, _ = inputs.read_records()
    if not (count := count_among((record.text for record in records), inputs.public)):
        return None
    return f"{_records(count)} also in {settings.data.public}, word for word. {_REMEDY}"


def note_public_texts(
    store: Store, settings: JobSettings, inputs: Inputs, batches: Sequence[Batch]
) -> None:
    """Before these batches go, warn of any public texts in them that are records too."""
    items = [item for batch in batches for item in batch.items]
    public = set(inputs.public) if items and _may_show_public_text(settings) else set()
    going = [item.text for item in items if item.text in public or item.text in inputs.controls]
    going += inputs.task.examples if items else ()
    if not (going and settings.crowd.leaves_machine):
        return
    if count := count_among(store.records.texts(), going):
        place = "among the public texts that go out next, word for word"
        logger.warning("%s %s. %s", _records(count), place, _REMEDY)


def _may_show_public_text(settings: JobSettings) -> bool:
    privacy = settings.privacy
    shows = privacy.needs_public or privacy.pools_public
    return shows and settings.data.public is not None


def _records(count: int) -> str:
    return "1 private record is" if count == 1 else f"{count:,} private records are"
