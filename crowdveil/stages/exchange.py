"""Send batches to the crowd and bring votes back: the only stages that reach the workers."""

import tempfile
from collections.abc import Callable
from datetime import date
from pathlib import Path

from corpus import InputError, write_rows
from crowd import Backend, Batch
from crowdveil import layout
from crowdveil.stages.disclose import clear_for_sending
from crowdveil.stages.reconcile import has_paid_draw
from crowdveil.store import Release, Store
from crowdveil.store.account import Account


def publish(
    store: Store,
    account: Account,
    backend: Backend,
    plan: Callable[[], list[tuple[Release, Batch]]],
) -> int:
    """Finish any batch that was cut short, send those that are due, and count all that went."""
    unsent = store.batches.unsent()
    for batch in unsent:
        _send(store, backend, batch)
    planned = plan()
    for release, batch in planned:
        backend.check(batch)
        clear_for_sending(store, account, release, batch)
        store.batches.add(batch, release, backend.cost(batch))
        _send(store, backend, batch)
    return len(unsent) + len(planned)


def collect(store: Store, backend: Backend) -> int:
    """Store the backend's votes, and count those that are new or changed."""
    return store.votes.add(backend.collect()) if store.batches.any() else 0


def close(store: Store, backend: Backend) -> None:
    """Withdraw open work, and publish nothing more."""
    with store.transaction():
        store.closed = True
        for batch in store.batches.unsent():
            store.batches.mark_sent(batch)
        store.votes.waive_missing()
    backend.cancel()
    collect(store, backend)
    store.withdrawn = True


def resume(store: Store, backend: Backend) -> None:
    """Wait no longer for the votes that are missing, and let publishing go on."""
    collect(store, backend)
    with store.transaction():
        store.closed = store.withdrawn = False
        store.votes.waive_missing()


def ask_again(store: Store) -> None:
    """Set the votes aside and keep the draw, so that its texts can be published afresh.

    That is post-processing, and costs no ε. Items get new ids, since a backend knows the old.
    """
    if not store.batches.any():
        return
    if not has_paid_draw(store):
        raise InputError("This job spends no ε. To ask again, set run_dir to a new folder.")
    if not store.withdrawn:
        raise InputError("Withdraw the earlier work first, with `crowdveil cancel`.")
    archive = Path(tempfile.mkdtemp(prefix=f"earlier-{date.today()}-", dir=store.folder))
    texts = {item.id: item.text for item in store.items.published()}
    votes = (
        {"item": vote.item, "text": texts[vote.item], "worker": vote.worker, "label": vote.label}
        for vote in store.votes.all()
    )
    write_rows(archive / "votes.csv", ("item", "text", "worker", "label"), votes)
    if (store.folder / "inbox").exists():
        (store.folder / "inbox").rename(archive / "inbox")
    store.remove_files("outbox", *layout.SHOWN_LOCALLY, *layout.RESULTS)
    with store.transaction():
        store.clear_votes()
        store.items.rename()


def _send(store: Store, backend: Backend, batch: Batch) -> None:
    backend.publish(batch)
    store.batches.mark_sent(batch)
