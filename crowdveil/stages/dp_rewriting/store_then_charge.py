"""Stored, then charged, then shown: the one way by which a drawn text becomes visible."""

from corpus.errors import InputError
from crowd import Batch
from crowdveil.store.database import Store
from crowdveil.store.job_spending import Account
from crowdveil.store.ledger.database import OverBudget
from crowdveil.store.row_types import NewRelease, Release
from dprewrite import Guarantee


def store_and_charge(store: Store, account: Account, drawn: NewRelease | None = None) -> None:
    """Store the new draw, charge every stored draw that is unpaid, and only then let it be shown.

    A crash before the store loses noise that nobody saw, and one after it leaves the same draw to
    be charged, so one charge can never pay for two draws. After a crash this must run before the
    records are read again, while they are still the ones that were drawn on.
    """
    if drawn is not None:
        store.releases.add(drawn, unpaid=_must_pay(account, drawn.guarantee))
    for release in store.releases.all():
        if not release.unpaid:
            _require_paid(account, release)
            continue
        try:
            account.charge(release.id, store.records.covered_by(release), release.guarantee)
        except OverBudget:
            store.releases.discard(release)
            raise
        store.releases.mark_paid(release)


def clear_for_sending(store: Store, account: Account, release: Release, batch: Batch) -> None:
    """Make sure that the ledger knows of this batch.

    Texts with no guarantee are entered only now, since a look at them commits to nothing. No
    budget holds for their records afterwards.
    """
    _require_paid(account, release)
    if account.charged and release.guarantee is None:
        entry = store.hash("shown", [item.id for item in batch.items])
        account.charge(entry, store.records.shown_in(batch), None)


def _must_pay(account: Account, guarantee: Guarantee | None) -> bool:
    return account.charged and guarantee is not None and bool(guarantee.epsilon or guarantee.delta)


def _require_paid(account: Account, release: Release) -> None:
    """Refuse a draw that real workers may not see, whatever the store says of it."""
    guarantee = release.guarantee
    if guarantee is None or not _must_pay(account, guarantee):
        return
    if not (guarantee.releasable and account.has_paid(release)):
        raise InputError(
            f"{account.path} has no charge for the texts in {account.store.folder}. Restore a "
            "newer copy of it, or set run_dir to a new folder."
        )
