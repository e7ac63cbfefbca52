"""Send batches to the crowd and bring votes back: the only stages that reach the workers."""

import logging
import tempfile
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path

from corpus import write_rows
from corpus.errors import CrowdveilError, InputError
from crowd import Backend, Batch
from crowd.interface import Correctable, Lapsing, Moderated
from crowdveil import run_files
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.dp_rewriting.store_then_charge import clear_for_sending
from crowdveil.stages.rounds import cost_forecast
from crowdveil.stages.rounds.lost_votes import is_replacement
from crowdveil.stages.settings_change import has_paid_draw
from crowdveil.store.database import Store
from crowdveil.store.job_spending import Account

logger = logging.getLogger(__name__)

ARCHIVE_PREFIX = "earlier-"


def finish_sending(store: Store, settings: JobSettings, backend: Backend) -> int:
    """Send the rest of any batch that was cut short, and count those batches."""
    unsent = store.batches.unsent()
    for batch in unsent:
        _send(store, settings, backend, batch)
    return len(unsent)


def publish(
    store: Store,
    settings: JobSettings,
    account: Account,
    backend: Backend,
    planned: cost_forecast.Planned,
) -> None:
    """Send these batches, unless the whole job could cost more than its cap."""
    if planned and cost_forecast.payers(backend):
        ahead = cost_forecast.look_ahead(store, settings, planned)
        cost_forecast.require_within_caps(
            cost_forecast.bills(store, settings.crowd, backend, planned, ahead)
        )
    for release, batch in planned:
        backend.check(batch)
        clear_for_sending(store, account, release, batch)
        with store.transaction():
            store.batches.add(batch, release, backend.cost(batch), replaces=is_replacement(batch))
            store.batches.add_recipients(batch, _recipients(settings))
        _send(store, settings, backend, batch)
    _announce(store, settings, backend)


def collect(store: Store, backend: Backend) -> int:
    """Store the backend's votes, and count the changes: to them, and to which of them count."""
    if not store.batches.any():
        return 0
    votes = backend.collect()
    retracted = backend.retracted() if isinstance(backend, Correctable) else []
    with store.transaction():
        changes = store.votes.remove(retracted) + store.votes.add(votes)
    if changes and store.editions.history().today:
        _warn_of_outdated_votes(store)
    if isinstance(backend, Moderated):
        try:
            changes += store.votes.keep_blocked(backend.blocked())
            if surplus := store.votes.surplus():
                backend.withdraw_repeats(surplus)
        except CrowdveilError:
            # A job whose votes are all in must go on working once its market has been shut.
            logger.warning("The market did not say who is blocked, so its last answer stands.")
    if isinstance(backend, Lapsing):
        changes += store.votes.keep_lapsed(backend.lapsed())
    _keep_costs(store, backend)
    return changes


def _warn_of_outdated_votes(store: Store) -> None:
    if count := store.editions.count_outdated_votes():
        logger.warning(
            "%d votes do not count: they give a label that was split or dropped before their batch "
            "went out. Have them corrected to today's labels, which are %s.",
            *(count, ", ".join(store.editions.history().labels)),
        )


def withdraw(store: Store, backend: Backend, items: Sequence[str]) -> None:
    """Take these items out of open work. The next run asks again for what other items lose."""
    backend.forget(items)
    if isinstance(backend, Lapsing) and store.votes.keep_lapsed(backend.lapsed()):
        store.votes.add(backend.collect())
        if owed := not store.closed and len(store.votes.owed().keys() - items):
            logger.warning(
                "%d other texts were in the same HITs. The next run asks for their votes again.",
                owed,
            )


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
    The owner's answers stay.
    """
    if not store.batches.any():
        return
    if not has_paid_draw(store):
        raise InputError("This job spends no ε. To ask again, set run_dir to a new folder.")
    if not store.withdrawn:
        raise InputError("Withdraw the earlier work first, with `crowdveil cancel`.")
    archive = Path(tempfile.mkdtemp(prefix=f"{ARCHIVE_PREFIX}{date.today()}-", dir=store.folder))
    texts = {item.id: item.text for item in store.items.published()}
    votes = (
        {"item": vote.item, "text": texts[vote.item], "worker": vote.worker, "label": vote.label}
        for vote in store.votes.as_cast()
    )
    write_rows(archive / "votes.csv", ("item", "text", "worker", "label"), votes)
    for name in ("inbox", "outbox", "removed-votes.csv", run_files.LABELS, run_files.PROBABILITIES):
        if (store.folder / name).exists():
            (store.folder / name).rename(archive / name)
    logger.warning("The earlier votes, and any labels that they gave, are now in %s.", archive)
    store.remove_files(*run_files.SHOWN_LOCALLY, *run_files.RESULTS)
    with store.transaction():
        earlier = store.earlier_costs or {}
        store.earlier_costs = earlier | {
            payee: str(cost + Decimal(earlier.get(payee, 0)))
            for payee, cost in present_costs(store).items()
        }
        store.history.archive()
        store.clear_votes()
        store.items.rename()


def present_costs(store: Store) -> dict[str, Decimal]:
    """The most that the work since the last `--ask-again` can cost, by whom it pays."""
    if store.costs:
        return {payee: Decimal(cost) for payee, cost in store.costs.items()}
    costs = [batch.cost for batch in store.batches.all() if batch.cost is not None]
    return {"people": sum(costs, Decimal())} if costs else {}


def _send(store: Store, settings: JobSettings, backend: Backend, batch: Batch) -> None:
    store.batches.add_recipients(batch, _recipients(settings))
    if models := settings.crowd.beside:
        store.votes.add_extra_workers(models.workers)
    _keep_costs(store, backend, [batch])
    backend.publish(batch)
    store.batches.mark_sent(batch)


def _recipients(settings: JobSettings) -> list[str]:
    models = settings.crowd.beside
    return settings.crowd.recipients() + (models.recipients() if models else [])


def _keep_costs(store: Store, backend: Backend, unsent: Sequence[Batch] = ()) -> None:
    """What models cost stays on the record after they have left the settings."""
    if payers := cost_forecast.payers(backend):
        costs = {payee: str(payer.committed(unsent)) for payee, payer in payers.items()}
        store.costs = (store.costs or {}) | costs


def _announce(store: Store, settings: JobSettings, backend: Backend) -> None:
    """Tell a market how many votes may follow, so that its workers wait for the next round."""
    if not isinstance(backend, Moderated):
        return
    try:
        backend.expect(cost_forecast.look_ahead(store, settings).votes)
    except CrowdveilError:
        logger.warning("The market could not be told whether more rounds are coming.")
