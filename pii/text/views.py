"""A changed copy of a text that knows the way back to the original's offsets."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple

from pii.spans import Span

Origin = tuple[int, int] | None  # the original's characters, or None for one that marks structure


class Edit(NamedTuple):
    """Put `text`, or the characters at `copies`, in place of `start:end`."""

    start: int
    end: int
    text: str = ""
    is_markup: bool = False  # what it replaces must outlive any span that crosses it
    copies: range = range(0)


@dataclass(frozen=True)
class View:
    """`text[i]` stands for `origins[i]`. With no origins, the text is the original."""

    text: str
    origins: list[Origin] | None = None
    markup: frozenset[int] = frozenset()  # where in the original each piece of markup starts

    def edited(self, edits: Iterable[Edit]) -> "View":
        """The edits are in order and apart."""
        if not (edits := list(edits)):
            return self
        old = self.origins or list(pairwise(range(len(self.text) + 1)))
        pieces: list[str] = []
        origins: list[Origin] = []
        markup, position = set(self.markup), 0
        for start, end, text, is_markup, copies in edits:
            pieces += [self.text[position:start], text, self.text[copies.start : copies.stop]]
            replaced = list(filter(None, old[start:end]))
            if is_markup:
                markup.update(left for left, _ in replaced)
            origin = (replaced[0][0], replaced[-1][1]) if replaced and not is_markup else None
            origins += old[position:start] + [origin] * len(text) + old[copies.start : copies.stop]
            position = end
        text = "".join(pieces) + self.text[position:]
        return View(text, origins + old[position:], frozenset(markup))

    def restore(self, span: Span) -> Iterator[Span]:
        """The span in the original: one piece for each stretch between its markup."""
        if self.origins is None:
            yield span
            return
        cuts, reach, characters = 0, None, []
        for index in range(span.start, span.end):
            if origin := self.origins[index]:
                gap = range(origin[0] if reach is None else reach, origin[0])
                moved = reach is not None and origin[1] < reach
                cuts += moved or not self.markup.isdisjoint(gap)
                characters.append((cuts, self.text[index], origin))
                reach = origin[1]
        for _, piece in groupby(characters, key=lambda character: character[0]):
            kept = [origin for _, text, origin in piece if not (cuts and text.isspace())]
            if kept:
                yield replace(span, start=kept[0][0], end=kept[-1][1])
