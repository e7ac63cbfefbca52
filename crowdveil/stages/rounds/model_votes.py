"""Keep the language models' votes in step with `crowd.llm.models`."""

import logging
import random

from crowd import Backend, Batch, LLMBackend, PanelBackend
from crowdveil.inputs import Inputs
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.dp_rewriting.public_file_changes import refuse_withdrawn_texts
from crowdveil.stages.rounds.publish_and_collect import collect
from crowdveil.store.database import Store

logger = logging.getLogger(__name__)


def complete_model_votes(
    store: Store, settings: JobSettings, inputs: Inputs, backend: Backend
) -> None:
    """Have each model vote on the published texts that lack its vote, as after a change of models.

    That is post-processing, and costs no ε. The votes of a model that has left stop counting as
    the present ones' arrive.
    """
    models = backend.models if isinstance(backend, PanelBackend) else backend
    if not isinstance(models, LLMBackend) or (table := settings.crowd.llm) is None:
        return
    published = _still_published(store)
    if due := models.due(published):
        if store.closed:
            logger.warning("The job is closed, so %d votes of models are not asked for.", len(due))
            return
        refuse_withdrawn_texts(store, settings, inputs, [published])
        models.check(published)
        with store.transaction():
            for sent in store.batches.all():
                store.batches.add_recipients(Batch(sent.name, (), sent.votes), table.recipients())
            if settings.crowd.beside:
                store.votes.add_extra_workers(table.workers)
        models.publish(published)
        collect(store, backend)
    if settings.crowd.models_only and store.votes.missing():
        collect(store, backend)
        store.votes.waive_missing()  # a batch may have asked for more models than are left


def _still_published(store: Store) -> Batch:
    """In random order, since the store's may be that of the records."""
    current = [item for release in store.releases.all() for item in store.items.current(release)]
    asked = store.batches.asked()
    items = [*current, *store.items.controls()]
    shown = [item.for_crowd() for item in items if item.id in asked and not item.vetoed]
    random.SystemRandom().shuffle(shown)
    return Batch("published", tuple(shown), 1)
