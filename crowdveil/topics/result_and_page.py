"""What `explore` found, as tables, as a summary and as a page."""

import html
import os
import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any

from corpus.errors import InputError
from corpus.safe_writing import write_text
from crowd import Task
from crowdveil import run_files
from crowdveil.report.html_pages import render
from crowdveil.topics import label_coverage
from crowdveil.topics.sample import Entry
from dprewrite.label_topics_and_rest import rest_label
from dprewrite.synthetic.words.tokens import tokens

if TYPE_CHECKING:
    import pandas as pd

EXCERPT = 400  # characters
ASSORTED = 0.25  # a topic is assorted if a smaller share of its texts has any word of its name


@dataclass(frozen=True, repr=False)
class Dot:
    """One text on the map, with the sampled records that have it."""

    entries: list[Entry]
    x: float
    y: float

    @property
    def text(self) -> str:
        whole = " ".join(self.entries[0].text.split())
        return whole if len(whole) <= EXCERPT else f"{whole[:EXCERPT]}…"

    @property
    def answer(self) -> str | None:
        answers = [*(e.known for e in self.entries), *(e.label for e in self.entries)]
        return next((answer for answer in answers if answer is not None), None)

    @property
    def about(self) -> str:
        others = f" and {len(self.entries) - 1:,} like it" if self.entries[1:] else ""
        answer = "" if self.answer is None else f" · {self.answer or 'no label fits'}"
        return f"record {self.entries[0].id}{others}{answer}"


@dataclass(frozen=True, repr=False)
class Topic:
    number: int
    records: int
    share: float
    words: list[str]
    dots: list[Dot]
    typical: list[Dot]
    fit: label_coverage.Fit | None = None

    @property
    def name(self) -> str:
        words = ", ".join(self.words[:3])
        return f"(assorted) {words}" if self.is_assorted else words

    @cached_property
    def is_assorted(self) -> bool:
        """Whether its texts are together only for being unlike the others."""
        leading = {token for word in self.words[:3] for token in tokens(word)}
        having = sum(not leading.isdisjoint(tokens(dot.entries[0].text)) for dot in self.dots)
        return having < ASSORTED * len(self.dots)

    @property
    def label(self) -> str | None:
        return self.fit.label if self.fit else None


class Exploration:
    """The topics of some records. All of it is as private as they are, but for its `str`."""

    def __init__(self, name: str, total: int, topics: list[Topic], task: Task | None) -> None:
        self._name, self._total, self._topics, self._task = name, total, topics, task
        self._sampled = sum(len(dot.entries) for topic in topics for dot in topic.dots)
        self._rest = task and rest_label(task)
        self._labels = [label for label in task.labels if label != self._rest] if task else []
        self._fits = [topic.fit for topic in topics if topic.fit]
        self._uncovered = [topic for topic in topics if topic.fit and topic.label is None]
        sizes = [topic.records for topic in topics]
        self._overlaps = label_coverage.overlaps(self._fits, sizes, task) if task else []
        self._is_guessed = any(not fit.count for fit in self._fits)
        self.path: Path | None = None
        """Where the page was last written."""

    @property
    def topics(self) -> "pd.DataFrame":
        """A row for each, the largest first. `label` is missing where no label covers it."""
        import pandas as pd

        rows = [
            {"topic": t.number, "records": t.records, "share": t.share, "words": t.words}
            | {"typical": [dot.entries[0].text for dot in t.typical]}
            | ({"label": t.label, "basis": t.fit.basis} if t.fit else {})
            for t in self._topics
        ]
        return pd.DataFrame(rows).set_index("topic")

    @property
    def records(self) -> "pd.DataFrame":
        """`id`, `text`, `topic`, `x` and `y`, for each record on the map."""
        import pandas as pd

        rows = [
            (entry.id, entry.text, topic.number, dot.x, dot.y)
            for topic in self._topics
            for dot in topic.dots
            for entry in dot.entries
        ]
        return pd.DataFrame(rows, columns=["id", "text", "topic", "x", "y"])

    @property
    def overlaps(self) -> list[tuple[str, str]]:
        """The pairs of labels that share much of their topics, the closest first."""
        return [(pair.first, pair.second) for pair in self._overlaps]

    def save(self, path: "str | os.PathLike[str]") -> Path:
        """Write the page, which only its owner can read."""
        write_text(written := page_path(path), self._page)
        self.path = written
        return written

    def __str__(self) -> str:
        among = f"a sample of {self._sampled:,} of " if self._sampled < self._total else ""
        lines = [
            f"Topics in {self._name}: {len(self._topics)}, among {among}{self._total:,} records"
        ]
        if self._task:
            share = sum(topic.share for topic in self._uncovered)
            pairs = "; ".join(" and ".join(pair) for pair in self.overlaps[:5]) or "none"
            lines += [
                f"Topics under no label: {len(self._uncovered)}, with {share:.0%} of the records",
                f"Labels that overlap: {pairs}{'; and more' if self.overlaps[5:] else ''}",
            ]
        if self._is_guessed:
            lines.append("Where no record has a label yet, that is a guess from the descriptions.")
        return "\n".join(lines)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        """In a frame of its own, so that the page and the notebook cannot reach each other."""
        return (
            '<iframe sandbox="allow-scripts" style="width: 100%; height: 48rem; border: 0" '
            f'title="Topics" srcdoc="{html.escape(self._page)}"></iframe>'
        )

    @cached_property
    def _page(self) -> str:
        from plotly.offline import get_plotlyjs

        topics, least = self._topics, label_coverage.LEAST_SHARE
        present = {label for f in self._fits for label, share in f.shares.items() if share >= least}
        page = render(
            "explore.html",
            mark=run_files.TOPICS_MARK,
            nonce=secrets.token_hex(16),
            plotly=get_plotlyjs(),
            data=self._map(),
            name=self._name,
            total=self._total,
            sampled=self._sampled,
            topics=topics,
            task=self._task,
            rest=self._rest,
            least_share=least,
            uncovered=self._uncovered,
            overlaps=self._overlaps,
            unused=[label for label in self._labels if label not in present],
            is_guessed=self._is_guessed,
        )
        return page.encode(errors="replace").decode()

    def _map(self) -> dict[str, Any]:
        """What the page's script draws."""
        dots = [
            {"x": round(dot.x, 2), "y": round(dot.y, 2), "text": dot.text, "about": dot.about}
            | {"topic": row, "copies": len(dot.entries), "label": self._colouring(dot, topic)}
            for row, topic in enumerate(self._topics)
            for dot in topic.dots
        ]
        topics = [
            {"x": median(dot.x for dot in t.dots), "y": median(dot.y for dot in t.dots)}
            | {"word": "assorted" if t.is_assorted else t.words[0], "label": t.label}
            for t in self._topics
        ]
        return {"dots": dots, "topics": topics, "labels": self._labels}

    def _colouring(self, dot: Dot, topic: Topic) -> str | None:
        """The text's own label. Of several, or of none yet, that of its topic."""
        if self._task is None or dot.answer is None:
            return topic.label
        own = self._task.choices.split(dot.answer)
        return topic.label if topic.label in own else next(iter(own), None)


def page_path(path: "str | os.PathLike[str]") -> Path:
    if Path(path).suffix.lower() not in (".html", ".htm") or Path(path).is_dir():
        raise InputError(f"{path}: the topics are a web page, so name a file that ends in .html.")
    return Path(path)
