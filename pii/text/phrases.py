"""Find any of many phrases in one pass, as whole words, whatever their case and accents."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from pii.text.folding import UNSPACED_SCRIPTS, fold

_TOKEN = re.compile(rf"[^\W\d_{UNSPACED_SCRIPTS}]+|\d+|\S")


def plain(word: str) -> str:
    """Lower case without accents."""
    if word.isascii():
        return word.lower()
    decomposed = unicodedata.normalize("NFD", word.casefold())
    return "".join(c for c in decomposed if not unicodedata.combining(c))


def phrase_key(phrase: str) -> str:
    return " ".join(plain(token) for token in _TOKEN.findall(fold(phrase).text))


class Phrases:
    """Built from `phrase_key`s."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = frozenset(keys)
        self._prefixes: set[str] = set()
        for key in self._keys:
            while " " in key:
                key = key.rpartition(" ")[0]
                self._prefixes.add(key)

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The start, end and key of the longest phrase at each position of a folded text."""
        if not self._keys:
            return
        tokens = list(_TOKEN.finditer(text))
        words = [plain(token[0]) for token in tokens]
        for first, key in enumerate(words):
            last, longest = first, None
            while True:
                if key in self._keys:
                    longest = (tokens[first].start(), tokens[last].end(), key)
                last += 1
                if key not in self._prefixes or last == len(words):
                    break
                key = f"{key} {words[last]}"
            if longest:
                yield longest
