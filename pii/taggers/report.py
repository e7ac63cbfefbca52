"""Scores as rows for a file, and as a table for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pii.taggers.scoring import Counts, TaggerScores, WordLeaks

COLUMNS = (
    *("detector", "by", "name", "gold", "found"),
    *("precision", "recall", "f1", "f5", "leak_rate", "overmask_rate"),
)


def score_rows(detector: str, scores: TaggerScores) -> Iterator[dict[str, Any]]:
    def row(by: str, name: str, counts: Counts, exposure: WordLeaks | None) -> dict[str, Any]:
        shares = [counts.precision, counts.recall, counts.f1, counts.f_score(5)]
        shares += [exposure.leak_rate, exposure.overmask_rate] if exposure else []
        cells = [detector, by, name, counts.gold, counts.found, *(round(x, 4) for x in shares)]
        return dict(zip(COLUMNS, cells, strict=False))

    yield row("all", "spans", scores.spans, scores.exposure)
    yield row("all", "words", scores.words, None)
    for kind, counts in scores.by_type.items():
        yield row("type", kind, counts, None)
    for source, (counts, exposure) in scores.by_source.items():
        yield row("source", source, counts, exposure)


def format_table(columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> str:
    def show(value: Any) -> str:
        return f"{value:.3f}" if isinstance(value, float) else str(value)

    lines = [list(columns), *([show(row.get(name, "")) for name in columns] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    align = [str.ljust if isinstance(rows[0].get(name), str) else str.rjust for name in columns]
    return "\n".join(
        "  ".join(pad(c, w) for pad, c, w in zip(align, line, widths, strict=True)).rstrip()
        for line in lines
    )
