"""The owner withdraws texts. No noise is drawn, so it costs no ε."""

import re
from collections.abc import Callable, Sequence

from corpus.errors import InputError
from crowd import Backend
from crowdveil import run_files
from crowdveil.rewriters.record_and_pool_bases import PoolRewriter
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.rounds.publish_and_collect import withdraw
from crowdveil.stages.rounds.vetoed_words import word_finder
from crowdveil.store.database import Store
from crowdveil.store.row_types import StoredItem
from pii.detection.user_lists import read_phrases


def veto_texts(
    store: Store, backend: Callable[[], Backend], items: Sequence[str], words: Sequence[str]
) -> int:
    """Withdraw these items and every text with one of these words. Counts those newly withdrawn.

    Both are kept, and hold for later draws too.
    """
    if not all(word.strip() for word in words):
        raise InputError("Nothing was withdrawn: a word to veto is empty.")
    every = {item.id: item for item in store.items.all()}
    for number, item in enumerate(items, start=1):
        if item not in every:
            raise InputError(
                f"Nothing was withdrawn: item number {number} of those you gave is unknown. Take "
                f"ids from the item column of {run_files.PREVIEW} or of a batch, or veto a word."
            )
    traces = {trace for item in items for trace in _traces(store, every[item])}
    is_vetoed = _judge(store, words, traces)
    named = {id for id, item in every.items() if is_vetoed(item)}
    store.remove_files(*run_files.SHOWN_LOCALLY)
    with store.transaction():
        store.vetoed_words = sorted({*(store.vetoed_words or ()), *words})
        store.vetoed_items = sorted({*(store.vetoed_items or ()), *traces})
        store.items.veto(named)
    # Those vetoed before are named again, so that a second try finishes one that was cut short.
    if asked := named & store.batches.asked():
        withdraw(store, backend(), sorted(asked))
    return sum(not every[id].vetoed for id in named)


def veto_denied_words(store: Store, settings: JobSettings, backend: Callable[[], Backend]) -> None:
    """A phrase that is denied after the draw was not masked, so its words may have been learnt."""
    rewriter, releases = settings.privacy, store.releases.all()
    source = store.releases.source(releases[-1]) if releases else None
    if not (source and settings.pii.deny_file and isinstance(rewriter, PoolRewriter)):
        return
    learnt = set(rewriter.learnt_words(source.text))
    denied = set(read_phrases(settings.pii.deny_file)) - set(store.vetoed_words or ())
    if found := [p for p in denied if learnt.issuperset(re.findall(r"\w+", p.casefold()) or [p])]:
        veto_texts(store, backend, [], found)


def apply_vetoes(store: Store) -> None:
    """Withdraw the texts that have been drawn since a veto, before any can be shown."""
    words, traces = store.vetoed_words or [], set(store.vetoed_items or ())
    if words or traces:
        is_vetoed = _judge(store, words, traces)
        store.items.veto([i.id for i in store.items.all() if not i.vetoed and is_vetoed(i)])


def _judge(store: Store, words: Sequence[str], traces: set[str]) -> Callable[[StoredItem], bool]:
    has_word = word_finder(words)
    return lambda item: (
        has_word(item.text)
        or _text_trace(store, item) in traces
        or f"record {item.handle}" in traces
    )


def _traces(store: Store, item: StoredItem) -> list[str]:
    """The keys under which a veto of this item is kept: a hash of its text, and perhaps its record.

    A record that is shown as it is must stay vetoed if other PII settings change its text.
    """
    is_verbatim = item.handle and not any(release.guarantee for release in store.releases.all())
    return [_text_trace(store, item), *([f"record {item.handle}"] if is_verbatim else [])]


def _text_trace(store: Store, item: StoredItem) -> str:
    return store.hash("vetoed", item.text)
