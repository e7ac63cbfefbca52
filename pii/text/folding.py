"""One plain spelling of a text for the detectors, and the way back to the original's offsets."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from pii.text.markup import decode
from pii.text.views import Edit, View

UNSPACED_SCRIPTS = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana, Han
OTHER_SCRIPT = r"[^\W\0-\u02ff\u1e00-\u1eff]"  # a letter that is not Latin
_ATTACHING = f"[{UNSPACED_SCRIPTS}\uac00-\ud7a3]"  # and Korean, whose particles follow a value
_CHANGE_OF_SCRIPT = re.compile(f"(?<={_ATTACHING})(?=[0-9A-Za-z])|(?<=[0-9A-Za-z])(?={_ATTACHING})")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}m")
_MAY_CHANGE = re.compile(r"\x1b|[^\0-\x7f]|.(?=[^\0-\x7f])", re.DOTALL)  # a mark may follow
_PLAIN = str.maketrans(
    dict.fromkeys("‐‑‒–−", "-") | dict.fromkeys("‘’ʼ´", "'") | dict.fromkeys("“”„", '"')
)
# Unicode's stream-safe limit. Sorting a longer run of marks takes quadratic time.
_MOST_COMBINING = 30


def fold(text: str) -> View:
    """Compose accents, drop invisible characters, and make digits, spaces and dashes ASCII.

    A space goes where Latin letters or digits meet a script that is written without spaces.
    """
    return _folded(View(text))


def readable(text: str) -> View:
    """The text decoded and then folded, as the detectors read it."""
    return _folded(decode(text))


def _folded(view: View) -> View:
    if view.text.isascii() and "\x1b" not in view.text:
        return view
    view = view.edited(_changes(view.text))
    return view.edited(Edit(*gap.span(), " ") for gap in _CHANGE_OF_SCRIPT.finditer(view.text))


def _changes(text: str) -> Iterator[Edit]:
    start = 0
    while unusual := _MAY_CHANGE.search(text, start):
        start = unusual.start()
        if colour := _TERMINAL_COLOUR.match(text, start):
            yield Edit(*colour.span())
            start = colour.end()
            continue
        end = start + 1
        while end < len(text) and unicodedata.category(text[end]).startswith("M"):
            end += 1
        piece = _fold_cluster(text[start : min(end, start + _MOST_COMBINING)])
        if piece != text[start:end] or end > start + 1:
            yield Edit(start, end, piece)
        start = end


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
