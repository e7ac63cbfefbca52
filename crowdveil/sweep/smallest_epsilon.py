"""From a sweep's rows to one point for each setting, and the smallest ε that is good enough."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from corpus.tables.table import open_table
from crowdveil.sweep.grid import CONTROLS, Cell

_NORMAL_95 = 1.96
_NUMBERS = {"epsilon", "true_epsilon", "delta", "f1", "f1_low", "f1_high"}
_COUNTS = {"versions", "seed", "votes", "texts", "unchanged", "records"}
CONTROL_NAMES = {
    "constant": "always the same answer",
    "zero-shot": "zero-shot model, no crowd",
    "random-public": "random public texts",
}


@dataclass(frozen=True)
class Point:
    """One setting over all its seeds. `epsilon` is the true one, or None with no guarantee."""

    cell: Cell
    epsilon: float | None
    delta: float | None
    guarantee: str | None
    f1: float
    low: float
    high: float
    texts: int
    unchanged: int

    @property
    def is_control(self) -> bool:
        return self.cell.system in CONTROLS

    @property
    def name(self) -> str:
        return CONTROL_NAMES.get(self.cell.system, self.cell.system)

    def settings(self, axes: Iterable[str]) -> str:
        """Its values on these axes, such as "pii paper, votes 3"."""
        values = ((axis, getattr(self.cell, axis)) for axis in axes)
        return ", ".join(f"{axis} {value}" for axis, value in values if value is not None)


def read_points(path: Path) -> list[Point]:
    table = open_table(path)
    by_setting = defaultdict(list)
    for cells in table:
        row = {name: _value(name, cells.text(name)) for name in table.columns}
        setting = {field.name: row[field.name] for field in fields(Cell) if field.name != "seed"}
        by_setting[Cell(**setting)].append(row)
    return [_point(cell, rows) for cell, rows in by_setting.items()]


def _value(column: str, text: str) -> Any:
    if not text:
        return None
    return float(text) if column in _NUMBERS else int(text) if column in _COUNTS else text


def _point(cell: Cell, rows: list[dict[str, Any]]) -> Point:
    f1, low, high = over_seeds([(row["f1"], row["f1_low"], row["f1_high"]) for row in rows])
    return Point(
        cell,
        epsilon=rows[0]["true_epsilon"],
        delta=rows[0]["delta"],
        guarantee=rows[0]["guarantee"],
        f1=f1,
        low=low,
        high=high,
        texts=round(fmean(row["texts"] for row in rows)),
        unchanged=round(fmean(row["unchanged"] for row in rows)),
    )


def over_seeds(runs: Sequence[tuple[float, float, float]]) -> tuple[float, float, float]:
    """The mean of (score, low, high) runs, and an interval for the score of one more run.

    The runs' own intervals and the spread between them add as independent errors do. The spread is
    not divided by √seeds, because a real job gets one draw and not their mean.
    """
    mean = fmean(score for score, _, _ in runs)
    spread = _NORMAL_95 * stdev(score for score, _, _ in runs) if len(runs) > 1 else 0.0
    below = math.sqrt(fmean((score - low) ** 2 for score, low, _ in runs) + spread**2)
    above = math.sqrt(fmean((high - score) ** 2 for score, _, high in runs) + spread**2)
    return mean, max(mean - below, 0.0), min(mean + above, 1.0)


def smallest_epsilon(points: Iterable[Point], goal: float, *, surely: bool = False) -> Point | None:
    """The most private setting whose mean F1, or `surely` its whole interval, reaches the goal."""
    reaching = [
        point
        for point in points
        if not point.is_control
        and point.epsilon is not None
        and (point.low if surely else point.f1) >= goal - 1e-12
    ]
    return min(reaching, key=lambda point: (point.epsilon, -point.f1), default=None)


def varied_axes(points: Sequence[Point]) -> list[str]:
    """The settings besides the rewriter and ε that the sweep gave more than one value."""
    return [
        axis
        for axis in ("pii", "versions", "votes", "method")
        if len({getattr(point.cell, axis) for point in points} - {None}) > 1
    ]


def describe(point: Point, axes: Sequence[str]) -> str:
    """Such as "ε = 4 with nearest (votes 3): F1 0.912 (0.880 to 0.941)"."""
    name = f"{point.name} ({settings})" if (settings := point.settings(axes)) else point.name
    if not point.is_control and point.epsilon is not None:
        name = f"ε = {point.epsilon:,.7g} with {name}"
    return f"{name}: F1 {point.f1:.3f} ({point.low:.3f} to {point.high:.3f})"


def verdict(points: Sequence[Point], goal: float) -> list[str]:
    """The sweep's answer, in a sentence or two."""
    axes = varied_axes(points)
    if (best := smallest_epsilon(points, goal)) is not None:
        lines = [f"The smallest ε that reaches F1 {goal:g} is {describe(best, axes)}."]
    else:
        lines = [f"No setting with a guarantee reaches F1 {goal:g}."]
        private = [p for p in points if not p.is_control and p.epsilon is not None]
        if private:
            lines.append(f"The closest is {describe(max(private, key=lambda p: p.f1), axes)}.")
    if controls := [point for point in points if point.is_control and point.f1 >= goal]:
        control = describe(max(controls, key=lambda point: point.f1), axes)
        lines.append(f"A control, which spends no ε, reaches that goal with {control}.")
    return lines
