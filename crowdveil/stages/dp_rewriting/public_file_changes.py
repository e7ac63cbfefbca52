"""Keep what is to be published in step with `data.public`, which the owner may replace."""

import random

from corpus.errors import InputError
from crowd import Batch
from crowdveil import run_files
from crowdveil.inputs import Inputs
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.dp_rewriting.records_in_public_texts import count_among
from crowdveil.store.database import Store
from dprewrite.check_public_file import check_public_texts


def follow_public_texts(store: Store, settings: JobSettings, inputs: Inputs) -> None:
    """A pool loses the unpublished texts that have left the file, and gains those that are new."""
    if not settings.privacy.pools_public:
        return
    public = set(inputs.public)
    for release in store.releases.all():
        held = store.items.public_texts(release)
        gone = [item for item, text in held.items() if text not in public]
        new = sorted(public - {item.text for item in store.items.all()})
        if new and settings.data.public:
            check_public_texts(inputs.public, store.records.texts(), name=str(settings.data.public))
        random.Random(release.seed).shuffle(new)
        with store.transaction():
            if store.items.drop_unasked(gone) or new:
                store.remove_files(*run_files.SHOWN_LOCALLY)
            store.items.add_public(release, new)


def refuse_withdrawn_texts(
    store: Store, settings: JobSettings, inputs: Inputs, batches: list[Batch]
) -> None:
    """A paid choice among public texts is never made again, even if the file was a mistake."""
    if not (batches and settings.privacy.needs_public and settings.crowd.leaves_machine):
        return
    known = {*inputs.public, *inputs.controls}
    withdrawn = {item.text for batch in batches for item in batch.items} - known
    if withdrawn and (count := count_among(store.records.texts(), withdrawn)):
        raise InputError(
            f"Nothing was published: this run's texts were chosen from an earlier data.public, "
            f"and {count:,} private records are among them. Set run_dir to a new folder, whose ε "
            "adds to this one's. If anyone may see those texts, restore the earlier file."
        )
