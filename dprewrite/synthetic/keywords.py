"""What a draw learnt of a corpus. It is stored as JSON, and every later release must read it."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Self

from dprewrite.synthetic.words.language import ENGLISH

OPENS = "…"  # after a word, it makes an opening: "how…" is "how" at the start of a record
USUAL_LENGTH = 10


@dataclass(frozen=True)
class Exposure:
    """The fewest units that can give a word an even chance of being learnt."""

    listed: int
    """For one of the language's common words, among which are many names and diagnoses."""
    unlisted: int
    lone_chance: float
    """The most that the chance can be for a listed word that one unit holds."""

    def in_words(self, units: str) -> str:
        """`units` is the plural, such as "records"."""
        return (
            f"How many {units} must use a word before it can have an even chance of being learnt "
            f"and published: {self.listed:,} for a common word of the language, such as a name or "
            f"a diagnosis, and {self.unlisted:,} for any other word. If just one of the {units} "
            f"uses a common word, that chance is at most {math.ceil(100 * self.lone_chance)}%. "
            "The texts also show which of the learnt words tend to occur together."
        )


@dataclass(frozen=True)
class Keywords:
    """Words and pairs of words, with noisy weights. All of it is differentially private."""

    words: dict[str, float] = field(default_factory=dict)
    openings: dict[str, float] = field(default_factory=dict)
    """How records start, which tells a question from a request or a report."""
    pairs: list[tuple[str, str, float]] = field(default_factory=list)
    """Two words, or a word and an opening, that occur in the same records."""
    language: str = ENGLISH
    length: int = USUAL_LENGTH
    """About how many words a typical record has."""
    exposure: Exposure | None = None

    def rarest_first(self) -> list[str]:
        """Every word that was learnt, the lightest first, for the owner to read."""
        opening_words = (word for start in self.openings for word in start.rstrip(OPENS).split())
        return list(
            dict.fromkeys([*sorted(self.words, key=self.words.__getitem__), *opening_words])
        )

    def without(self, is_unwanted: Callable[[str], bool]) -> Self:
        words = {word: x for word, x in self.words.items() if not is_unwanted(word)}
        openings = {start: x for start, x in self.openings.items() if not is_unwanted(start)}
        kept = words.keys() | openings.keys()
        pairs = [pair for pair in self.pairs if kept.issuperset(pair[:2])]
        return replace(self, words=words, openings=openings, pairs=pairs)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        found = json.loads(text)
        found["pairs"] = [tuple(pair) for pair in found["pairs"]]
        found["exposure"] = Exposure(**found["exposure"]) if found.get("exposure") else None
        return cls(**found)
