"""Have the rewriter draw on the records that are due, once, and within their budget."""

import logging
from collections.abc import Sequence
from functools import partial
from itertools import compress

from corpus import Encoder
from corpus.errors import CrowdveilError, InputError
from crowdveil.count_each_person_once import refuse_unclear_persons, refuse_unnamed_persons
from crowdveil.inputs import Inputs
from crowdveil.rewriters.privacy_table import Draw, Material
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.dp_rewriting import choose_records, consent
from crowdveil.stages.dp_rewriting.store_then_charge import store_and_charge
from crowdveil.stages.records.redact import PiiRemoval
from crowdveil.store.database import Store
from crowdveil.store.job_spending import Account
from crowdveil.store.row_types import NewRelease, StoredRecord
from dprewrite import Guarantee, explain
from dprewrite.check_public_file import check_public_texts

logger = logging.getLogger(__name__)


def draw_what_is_due(
    store: Store,
    settings: JobSettings,
    inputs: Inputs,
    account: Account,
    pii: PiiRemoval,
    encoder: Encoder,
) -> None:
    if consent.is_first_paid_draw(store, settings):  # a schedule comes here without `Project`
        can_protect = settings.privacy.protects_persons
        refuse_unnamed_persons(inputs.unnamed_persons(), can_protect=can_protect)
        consent.refuse_loose_default_delta(settings, store.records.units())
    _keep_controls(store, settings, inputs)
    if records := _within_budget(store, settings, account, choose_records.due(store, settings)):
        if settings.data.public and settings.guarantee is not None:
            check_public_texts(inputs.public, store.records.texts(), name=str(settings.data.public))
        drawn = _draw(store, settings, inputs, pii, encoder, records)
        store_and_charge(store, account, drawn)
        if drawn.guarantee and drawn.guarantee.epsilon and account.charged:
            _warn(store, settings, drawn.guarantee)
    if not store.releases.all():
        raise InputError(f"{inputs.name}: no record has any text. Check data.text.")
    is_written = any(map(store.releases.source, store.releases.all()))
    if settings.privacy.pooled and not (is_written or store.items.count_drawn_groups()):
        raise InputError(
            f'The draw of rewriter "{settings.privacy.rewriter}" gave no text. Any ε that it cost '
            "has been charged. Set run_dir to a new folder to draw again."
        )


def _within_budget(
    store: Store, settings: JobSettings, account: Account, records: list[StoredRecord]
) -> list[StoredRecord]:
    """A first release that the corpus cannot afford is refused whole.

    Otherwise only the records that cannot pay are left out: those that are new or changed, or that
    share their text with another corpus.
    """
    if not records or not account.charged or not settings.privacy.reads_records:
        return records
    cost = settings.privacy.exact_guarantee(
        has_public=settings.has_public, by_person=settings.data.person is not None
    )
    affordable = account.affordable(records, cost)
    if not all(affordable):
        if not store.releases.all():
            account.check(records, cost)
        logger.warning(
            "%d records are held back: another release would pass privacy.budget.",
            affordable.count(False),
        )
    return list(compress(records, affordable))


def _draw(
    store: Store,
    settings: JobSettings,
    inputs: Inputs,
    pii: PiiRemoval,
    encoder: Encoder,
    records: Sequence[StoredRecord],
) -> NewRelease:
    rewriter = settings.privacy
    read = records if rewriter.reads_records else []
    rows: Sequence[int] = [] if rewriter.pooled else range(len(read))
    if settings.is_central:
        rows = choose_records.sample(store, settings, rows)
    persons = [str(record.person) for record in read] if settings.data.person else None
    refuse_unclear_persons((f"record {r.position:,}", r.person) for r in read)
    material = Material(
        texts=pii.remove([record.text for record in read]),
        persons=persons,
        to_rewrite=rows,
        task=inputs.task,
        public=inputs.public,
        max_texts=settings.max_texts,
        encoder=encoder,
        remove_pii=pii.remove,
        executor=pii.executor,
        folder=store.folder,
    )
    draw = rewriter.draw(material)
    _check_kind(settings, draw)
    rewrites = list(zip((records[row] for row in rows), draw.rewrites, strict=True))
    return NewRelease(
        draw.guarantee,
        records,
        rewrites,
        draw.pool,
        rewriter.pii,
        rewriter.seed,
        draw.source,
        inputs.public,
    )


def _check_kind(settings: JobSettings, draw: Draw) -> None:
    """The engine acts on what a rewriter says of itself, so a draw of another kind is dropped."""

    def kind(guarantee: Guarantee | None) -> object:
        return guarantee and (guarantee.model, guarantee.relation, guarantee.unit)

    rewriter, guarantee = settings.privacy, draw.guarantee
    is_free = guarantee is not None and not (guarantee.epsilon or guarantee.delta)
    if (
        kind(guarantee) != kind(settings.guarantee)
        or ((draw.pool or draw.source is not None) and not (rewriter.pooled and guarantee))
        or (is_free and rewriter.reads_records)
    ):
        raise CrowdveilError(
            f'Rewriter "{rewriter.rewriter}" drew texts that do not fit the guarantee that it '
            "states. Nothing was stored or shown. This is a fault in that rewriter."
        )


def _warn(store: Store, settings: JobSettings, guarantee: Guarantee) -> None:
    for warning in explain(guarantee, records=store.records.units()).warnings:
        logger.warning(warning)
    if settings.pii.model_fields_set - {"types", "language", "replacement", "replacements"}:
        logger.warning(
            "The guarantee holds only if the lists, patterns and models under [pii] were made "
            "without looking at these records."
        )


def _keep_controls(store: Store, settings: JobSettings, inputs: Inputs) -> None:
    """Keep the control questions in step with their file, unless they look private."""
    controls, examples = inputs.controls, inputs.task.examples
    # They are few, and are written to be typical, so some may well equal a record.
    check = partial(check_public_texts, by_chance=3)
    if controls.keys() - {item.text for item in store.items.controls()}:
        check(list(controls), store.records.texts(), name=str(settings.crowd.controls))
    digest = store.hash(sorted(examples))
    if examples and (digest != store.examples or not store.batches.any()):
        check(list(examples), store.records.texts(), name="task.examples")
        store.examples = digest
    store.items.keep_controls(controls)
