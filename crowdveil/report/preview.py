"""What the next run will publish, in full in a file and in brief on the terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

import crowd
from corpus import write_rows
from crowd import Item
from crowdveil import run_files
from crowdveil.report import job_statistics, notebook
from crowdveil.report.terminal_summary import cost_lines, limit_in_words, printable
from crowdveil.rewriters.record_and_pool_bases import PoolRewriter
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.dp_rewriting import consent
from crowdveil.stages.rounds.cost_forecast import Bill, Planned, bills, dollars, look_ahead
from crowdveil.stages.rounds.vetoed_words import word_finder
from crowdveil.store.database import Store
from crowdveil.store.ledger.budget_check import Budget
from dprewrite import Guarantee, explain

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Preview:
    """The next texts, their cost and their guarantee."""

    guarantee: Guarantee | None
    """None if the texts are shown with no guarantee."""
    votes: int
    cost: Decimal | None
    """The most that the next texts can cost in dollars, if the backend pays."""
    total_cost: Decimal | None
    """The same for the whole job, with later rounds and extra votes, if the backend can say."""
    words: Sequence[str]
    """Every word that was learnt from the records and not vetoed, the rarest first."""
    _bills: Sequence[Bill]
    _items: Sequence[Item]
    _pool: Sequence[Item]
    _limit: Budget | None
    _settings: JobSettings
    _writes_more: bool = False
    _waiting_writer: str | None = None

    @property
    def texts(self) -> "pd.DataFrame":
        """What the next run publishes: `item` and `text`."""
        return _frame(self._items)

    @property
    def pool(self) -> "pd.DataFrame":
        """All the texts among which the rounds choose; empty unless the rewriter makes a pool."""
        return _frame(self._pool)

    def describe(self, show: int = 10) -> str:
        """In a few lines, with the first `show` texts."""
        return "\n".join(self._lines(show))

    def __repr__(self) -> str:
        return self.describe(0)

    def _repr_html_(self) -> str:
        return notebook.html(self.describe(0), self.texts)

    def _lines(self, show: int) -> Iterator[str]:
        settings, backend = self._settings, self._settings.crowd
        if self._waiting_writer:
            yield from self._word_lines(show)
            yield (
                "No word has gone to the writer. The next `preview` or `run` sends it all that you "
                f"have not vetoed. It is {self._waiting_writer}."
            )
            return
        if not self._items:
            yield "Until more votes or records arrive, a run has nothing to publish."
            return
        count = len(self._items)
        yield f"The next run publishes {count:,} texts through the {backend.backend} backend."
        if show:
            texts = (textwrap.shorten(printable(item.text), 200) for item in self._items[:show])
            yield "".join(f"\n  {text}" for text in texts) + "\n"
        yield f"All of them: {settings.run_dir / run_files.PREVIEW}"
        if self._writes_more:
            yield (
                f"Any later round writes new texts, up to {settings.max_texts:,} published in all, "
                "so preview each. It may also take any text that is already in the pool: "
                f"{settings.run_dir / run_files.PREVIEW_POOL}"
            )
        elif self._pool:
            yield (
                f"Later rounds choose from {len(self._pool):,} texts by the votes, up to "
                f"{settings.max_texts:,} in all: {settings.run_dir / run_files.PREVIEW_POOL}"
            )
        yield from self._word_lines(show)
        yield f"Votes: {self.votes:,}"
        if self.cost is not None and not self._bills:
            yield f"Cost of these texts: at most {dollars(self.cost)} with fees"
        yield from cost_lines(backend, self._bills)
        if self.guarantee is None:
            yield "Guarantee: none. PII removal misses things, so read the texts before you run."
        else:
            yield f"Guarantee: {explain(self.guarantee).statement}"
            if self._limit:
                yield limit_in_words(self._limit)
        if backend.simulated:
            yield "The crowd is simulated."
        if not backend.leaves_machine:
            yield "Nothing leaves this machine, and nothing is charged."

    def _word_lines(self, show: int) -> Iterator[str]:
        if self.words:
            yield (
                f"Words learnt from the records, the rarest first ({len(self.words):,}). No round "
                "takes any other from them. Withdraw one with `crowdveil veto --word`: "
                f"{self._settings.run_dir / run_files.PREVIEW_WORDS}"
            )
            if show:
                listed = printable(", ".join(self.words))
                yield textwrap.indent(f"\n{textwrap.fill(listed, 96)}\n", "  ")


def write_preview(
    store: Store, settings: JobSettings, backend: crowd.Backend, planned: Planned
) -> Preview:
    """Write the batches' texts, and the pool that they come from, to the run folder."""
    release = store.releases.all()[-1]
    batches = store.batches.unsent() + [batch for _, batch in planned]
    every = bills(store, settings.crowd, backend, planned, look_ahead(store, settings, planned))
    items = [item for batch in batches for item in batch.items]
    pool = [item.for_crowd() for item in store.items.pool(release)]
    _write(store.folder / run_files.PREVIEW, items)
    if pool:
        _write(store.folder / run_files.PREVIEW_POOL, pool)
    rewriter, source, words = settings.privacy, store.releases.source(release), []
    if source and isinstance(rewriter, PoolRewriter):
        is_vetoed = word_finder(store.vetoed_words or ())
        words = [word for word in rewriter.learnt_words(source.text) if not is_vetoed(word)]
    if words:
        write_rows(store.folder / run_files.PREVIEW_WORDS, ["word"], ({"word": w} for w in words))
    costs = [cost for batch in batches if (cost := backend.cost(batch)) is not None]
    waiting_writer = rewriter.recipient() if consent.holds_words(store, settings) else None
    consent.let_words_go(store)
    return Preview(
        release.guarantee,
        sum(len(batch.items) * batch.votes for batch in batches),
        sum(costs, Decimal()) if costs else None,
        sum((bill.total for bill in every), Decimal()) if every else None,
        words,
        every,
        items,
        pool,
        job_statistics.published(store, settings).limit,
        settings,
        bool(pool) and source is not None,
        waiting_writer,
    )


def _write(path: Path, items: Sequence[Item]) -> None:
    write_rows(path, ("item", "text"), ({"item": item.id, "text": item.text} for item in items))


def _frame(items: Sequence[Item]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame([(item.id, item.text) for item in items], columns=["item", "text"])
