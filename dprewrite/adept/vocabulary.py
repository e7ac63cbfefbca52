"""Texts to token numbers and back. A vocabulary is always made from public material."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

END, UNKNOWN = 0, 1
SPECIAL_TOKENS = ("[END]", "[UNK]")
_MAX_WORDS = 3000
_MAX_WORD_LENGTH = 40

_PLACEHOLDER = r"<[a-z][a-z0-9_]*>"
# Thai, Chinese and Japanese are written without spaces, so each of their characters is a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Python's \w leaves out the vowel signs of the Indic scripts, Arabic and Hebrew.
_SIGNS = "".join(chr(c) for c in range(0x300, 0x2000) if unicodedata.category(chr(c))[0] == "M")
_LETTERS = rf"(?:[^\W{_UNSPACED}]|[{_SIGNS}])+"
_WORD = re.compile(rf"{_PLACEHOLDER}|{_LETTERS}(?:'{_LETTERS})?|\S")


def split_words(text: str) -> list[str]:
    """Lowercase words and signs. A placeholder such as <NAME> is one word."""
    words = _WORD.findall(unicodedata.normalize("NFKC", text).lower().replace("’", "'"))
    return [word for word in words if word.isprintable() and len(word) <= _MAX_WORD_LENGTH]


class Vocabulary:
    """Numbered words, after the two special tokens."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = tuple(tokens)
        self._numbers = {token: number for number, token in enumerate(self.tokens)}

    @classmethod
    def from_texts(cls, public_texts: Iterable[str]) -> "Vocabulary":
        """The commonest words of these texts, and every placeholder among them."""
        counts = Counter(word for text in public_texts for word in dict.fromkeys(split_words(text)))
        words = [word for word, _ in counts.most_common()]
        words.sort(key=lambda word: not re.fullmatch(_PLACEHOLDER, word))
        return cls([*SPECIAL_TOKENS, *words[:_MAX_WORDS]])

    def __len__(self) -> int:
        return len(self.tokens)

    def numbers(self, text: str) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in split_words(text)]

    def text(self, numbers: Iterable[int]) -> str:
        text = " ".join(self.tokens[number] for number in numbers)
        text = re.sub(rf" (?=[.,;:!?%)])|(?<=[($]) |(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])", "", text)
        return re.sub(_PLACEHOLDER, lambda found: found[0].upper(), text)
