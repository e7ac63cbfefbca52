"""A page for checking what was replaced. It holds the original texts, so it is as private."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import TextIO

from corpus.safe_writing import atomic_path
from pii.files.review.misses import likely_misses
from pii.languages.language import language_of
from pii.replacement.values import decoded
from pii.result import Redaction
from pii.spans import Span


class ReviewPage:
    def __init__(self, page: TextIO) -> None:
        self._page = page
        self.counts: Counter[str] = Counter()

    def add(
        self, row: int, record_id: str, texts: Mapping[str, str], results: Sequence[Redaction]
    ) -> None:
        name = f"{escape(record_id)} <small>row {row}</small>" if record_id else f"Row {row}"
        unread = any(result.unread for result in results)
        if unread:
            name += ' <small class="unread">No model reads its language</small>'
        self._page.write(f"<article{' data-unread' * unread}><h2>{name}</h2>")
        for (column, text), result in zip(texts.items(), results, strict=True):
            self.counts.update(span.type for span in result.spans)
            misses = likely_misses(text, result.spans, language_of(result.language))
            if not (result.spans or misses or result is results[0] or " " in text):
                continue  # a label or a count
            self._page.write(
                f'<section><h3>Original ({escape(column)})</h3><p class="original" dir="auto">'
                f"{highlight(text, [*result.spans, *misses])}</p>"
                f'<h3>Written as</h3><p class="written" dir="auto">{escape(result.text)}</p>'
                "</section>"
            )
        self._page.write("</article>\n")


def highlight(text: str, spans: Sequence[Span]) -> str:
    """A span with no type is a likely miss."""
    pieces, position = [], 0
    for span in sorted(spans, key=lambda span: span.start):
        written = text[span.start : span.end]
        about = 'class="miss" title="Left in, and may identify someone"'
        if span.type:
            about = (
                f'data-score="{span.score:.2f}" data-type="{escape(span.type)}" '
                f'title="{escape(span.source)}, score {span.score:.2f}"'
            )
        if "deny" in span.source.split("+"):
            about = f"data-denied {about}"
        if (phrase := decoded(span.type, written)) != written:
            about = f'data-phrase="{escape(phrase)}" {about}'
        pieces += [escape(text[position : span.start]), f"<mark {about}>{escape(written)}</mark>"]
        position = span.end
    return "".join(pieces) + escape(text[position:])


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


@contextmanager
def open_review(path: Path, allow: Sequence[str], deny: Sequence[str]) -> Iterator[ReviewPage]:
    """Write the page as rows arrive. The totals come last, and the style sheet lifts them up.

    Its lists start with this run's, so that the files that it saves can replace theirs.
    """
    script = _asset("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    head, tail = map(Template, _asset("page.html").split("$records"))
    with (
        atomic_path(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="replace") as page,
    ):
        lists = {"allow": escape("\n".join(allow)), "deny": escape("\n".join(deny))}
        page.write(head.substitute(lists, style=_asset("page.css"), script_digest=digest))
        yield (review := ReviewPage(page))
        totals = ", ".join(f"{escape(kind)} {n:,}" for kind, n in review.counts.most_common())
        page.write(tail.substitute(totals=totals or "nothing", script=script))
