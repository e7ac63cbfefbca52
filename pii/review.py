"""A page of the original texts with the spans highlighted. It is as private as they are."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import TextIO

from corpus.files import atomic_path
from pii.spans import Span

_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Review of PII removal</title>
<style>
body { font: 16px/1.6 system-ui, sans-serif; margin: 2rem auto; padding: 0 1rem; max-width: 64rem;
       display: flex; flex-direction: column; color: #1c1c1c; background: #fff }
header { order: -2 } footer { order: -1; margin-bottom: 1rem }
table { border-collapse: collapse; width: 100% }
th, td { border-top: 1px solid #ddd; padding: .4rem .6rem; text-align: left; vertical-align: top }
tbody th { color: #595959; font-weight: normal; white-space: nowrap }
td { white-space: pre-wrap; overflow-wrap: anywhere; width: 100% }
mark { background: #ffe08a; border-radius: .2em; padding: 0 .15em }
mark::after { content: attr(data-type); font-size: .65em; font-weight: bold; margin-left: .4em }
</style></head><body>
<header><h1>Review of PII removal</h1>
<p><strong>This page holds the original texts. Do not share it.</strong>
Highlighted words were replaced; all others were left as they are. Point at a highlight to see
which detector found it.</p></header>
<table><thead><tr><th>Row</th><th>Column</th><th>Text</th></tr></thead><tbody>
"""


class Review:
    def __init__(self, page: TextIO) -> None:
        self._page = page
        self.counts: Counter[str] = Counter()

    def add(self, row: int, column: str, text: str, spans: Sequence[Span]) -> None:
        self.counts.update(span.type for span in spans)
        cells = f'<th>{row}</th><th>{escape(column)}</th><td dir="auto">{highlight(text, spans)}'
        self._page.write(f"<tr>{cells}</td></tr>\n")


def highlight(text: str, spans: Sequence[Span]) -> str:
    pieces, position = [], 0
    for span in spans:
        about = escape(f"{span.source}, score {span.score:.2f}")
        pieces += [
            escape(text[position : span.start]),
            f'<mark data-type="{escape(span.type)}" title="{about}">',
            escape(text[span.start : span.end]),
            "</mark>",
        ]
        position = span.end
    return "".join(pieces) + escape(text[position:])


@contextmanager
def open_review(path: Path) -> Iterator[Review]:
    """Write the page as rows arrive. The totals come last, and the style sheet lifts them up."""
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as page:
        page.write(_HEAD)
        yield (review := Review(page))
        totals = ", ".join(f"{escape(kind)} {n:,}" for kind, n in review.counts.most_common())
        page.write(
            f"</tbody></table><footer>Replaced: {totals or 'nothing'}</footer></body></html>"
        )
