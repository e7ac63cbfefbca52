"""What a detector returns, and how overlapping findings become one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Span:
    """The characters `text[start:end]`, their type, and the detector that found them.

    `score` is a model's probability, or a rule's fixed rank between 0 and 1.
    """

    start: int
    end: int
    type: str
    score: float = 1.0
    source: str = ""

    def moved(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by, self.type, self.score, self.source)


def coverage(length: int, spans: Iterable[Span]) -> bytearray:
    """1 at each character that lies in a span, 0 elsewhere."""
    covered = bytearray(length)
    for span in spans:
        covered[span.start : span.end] = b"\1" * (span.end - span.start)
    return covered


def outside(spans: Iterable[Span], allowed: Sequence[Span]) -> list[Span]:
    """Drop the spans that lie wholly in an allowed phrase: "Paris" spares no "Paris Hilton"."""
    if not allowed:
        return list(spans)
    covered = coverage(max(span.end for span in allowed), allowed)
    return [
        span for span in spans if span.end > len(covered) or not all(covered[span.start : span.end])
    ]


def unite(spans: Iterable[Span]) -> list[Span]:
    """Replace each chain of overlapping spans by its union, so that no fragment survives.

    The longest member gives the type and score, and `source` joins the members' sources with
    "+", the longest first. Spans that only touch stay apart.
    """
    chains: list[list[Span]] = []
    reach = 0
    for span in sorted(spans, key=lambda span: span.start):
        if span.start >= span.end:
            continue
        if chains and span.start < reach:
            chains[-1].append(span)
        else:
            chains.append([span])
        reach = max(reach, span.end)
    return [_union(chain) for chain in chains]


def _union(chain: list[Span]) -> Span:
    ranked = sorted(chain, key=lambda s: (s.start - s.end, -s.score, s.type, s.source))
    sources = dict.fromkeys(part for span in ranked for part in span.source.split("+"))
    end = max(span.end for span in chain)
    return Span(chain[0].start, end, ranked[0].type, ranked[0].score, "+".join(sources))
