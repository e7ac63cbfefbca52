"""Which sentence encoder a job uses."""

from corpus.models.encoder_with_cache import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from crowd import Task
from crowdveil.rewriters.record_and_pool_bases import PoolRewriter
from crowdveil.settings.all_tables import JobSettings
from crowdveil.store.database import Store


def encoder_name(settings: JobSettings, task: Task, store: Store) -> str:
    """The one that the settings name, or else one that knows the job's language.

    The encoder steers what is published, so the language is never taken from the records
    themselves: only from the settings, a draw that has been charged, or the task.
    """
    if settings.labels.encoder:
        return settings.labels.encoder
    from dprewrite.synthetic.words.language import ENGLISH, language_of_task

    language = None
    if isinstance(settings.privacy, PoolRewriter):
        source = next(filter(None, map(store.releases.source, store.releases.all())), None)
        drawn = source.text if source and settings.privacy.reads_records else None
        language = settings.privacy.language_of(drawn)
    if language is None and settings.pii.language != "auto":
        language = settings.pii.language
    is_english = (language or language_of_task(task)) == ENGLISH
    return DEFAULT_ENCODER if is_english else MULTILINGUAL_ENCODER
