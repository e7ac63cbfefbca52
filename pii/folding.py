"""One plain spelling of a text for the detectors, and the way back to the original's offsets."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

from pii.spans import Span

UNSPACED_SCRIPTS = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana, Han
_CHANGE_OF_SCRIPT = re.compile(f"[{UNSPACED_SCRIPTS}][0-9A-Za-z]|[0-9A-Za-z][{UNSPACED_SCRIPTS}]")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}m")
_PLAIN = str.maketrans(
    dict.fromkeys("‐‑‒–−", "-") | dict.fromkeys("‘’ʼ´", "'") | dict.fromkeys("“”„", '"')
)
# Unicode's stream-safe limit. Sorting a longer run of marks takes quadratic time.
_MOST_MARKS = 30


@dataclass(frozen=True)
class Folded:
    """`text[i]` stands for the original's characters `starts[i]` to `ends[i]`."""

    text: str
    starts: list[int] | None = None
    ends: list[int] | None = None

    def restore(self, span: Span) -> Span:
        if self.starts is None or self.ends is None:
            return span
        return replace(span, start=self.starts[span.start], end=self.ends[span.end - 1])


def fold(text: str) -> Folded:
    """Compose accents, drop invisible characters, and make digits, spaces and dashes ASCII.

    A space goes where Latin letters or digits meet a script that is written without spaces.
    """
    if text.isascii() and "\x1b" not in text:
        return Folded(text)
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    start = 0
    while start < len(text):
        if colour := _TERMINAL_COLOUR.match(text, start):
            start = colour.end()
            continue
        end = start + 1
        while end < len(text) and unicodedata.category(text[end]).startswith("M"):
            end += 1
        piece = _fold_cluster(text[start : min(end, start + _MOST_MARKS)])
        if pieces and _CHANGE_OF_SCRIPT.match(pieces[-1][-1:] + piece):
            piece = " " + piece
        pieces.append(piece)
        starts += [start] * len(piece)
        ends += [end] * len(piece)
        start = end
    return Folded("".join(pieces), starts, ends)


@lru_cache(maxsize=4096)
def _fold_cluster(cluster: str) -> str:
    """Fold a character and its combining marks. Marks that compose with nothing are dropped."""
    if unicodedata.category(cluster[0]) == "So":  # "™" must not become two letters of a name
        return cluster[0]
    composed = unicodedata.normalize("NFKC", cluster.translate(_PLAIN)).translate(_PLAIN)
    return "".join(
        str(unicodedata.decimal(character, character))
        for character in composed
        if unicodedata.category(character) not in ("Cf", "Mn", "Me")
    )
