"""F1 against ε: a panel for each way of voting, and in it a line for each way of rewriting."""

import io
import math
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from crowdveil.sweep.smallest_epsilon import Point, varied_axes

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#a8529a", "#1c2430", "#56b4e9")
_CONTROL_DASHES = {"constant": (1, 2), "zero-shot": (5, 2), "random-public": (6, 2, 1, 2)}
_MARKERS = "osD^vP*X"
_DASHES = ("-", "--", ":", "-.")
_GREY = "#6b7685"
_MAX_PIXELS = 30_000


def plot(points: Sequence[Point], goal: float, *, measure: str, narrow: bool = False) -> bytes:
    """The figure as a PNG; `narrow` lays it out for a phone."""
    figure, image = draw(points, goal, measure=measure, narrow=narrow), io.BytesIO()
    dpi = min(280 if narrow else 160, _MAX_PIXELS / figure.get_figheight())
    figure.savefig(image, format="png", dpi=dpi)
    return image.getvalue()


def draw(points: Sequence[Point], goal: float, *, measure: str, narrow: bool = False) -> Any:
    """The Matplotlib figure."""
    from matplotlib.figure import Figure

    varied = varied_axes(points)
    voting = [axis for axis in varied if axis in ("votes", "method")]
    drawing = [axis for axis in varied if axis not in voting]
    titles = list(dict.fromkeys(p.settings(voting) for p in points if p.cell.votes is not None))
    variants = list(dict.fromkeys((p.cell.system, p.settings(drawing)) for p in points))
    systems = sorted({p.cell.system for p in points if not p.is_control})
    columns = 1 if narrow else 3
    legend = 0.4 + 0.22 * math.ceil((len(variants) + 1) / columns)
    size = (3.8, legend + 3.4 * len(titles)) if narrow else (9, legend + 3.8 * len(titles))
    figure = Figure(figsize=size, layout="constrained")
    panels = figure.subplots(len(titles), sharey=True, squeeze=False)[:, 0]
    scale, limits = _Scale(points, characters=32 if narrow else 90), _f1_limits(points, goal)
    for title, axes in zip(titles, panels, strict=True):
        lines = defaultdict(list)
        for point in points:
            if point.cell.votes is None or point.settings(voting) == title:
                lines[point.cell.system, point.settings(drawing)].append(point)
        for (system, settings), line in sorted(lines.items(), key=lambda x: x[1][0].is_control):
            label = f"{line[0].name}, {settings}" if settings else line[0].name
            if line[0].is_control:
                _draw_control(axes, line[0], floor=limits[0])
                continue
            style = [variant for name, variant in variants if name == system].index(settings)
            _draw_line(axes, line, scale, label, style, systems.index(system))
        axes.axhline(goal, color="#e0b040", linewidth=2.5, alpha=0.6, label=f"goal, {goal:g}")
        scale.label(axes)
        axes.set(ylabel=measure, ylim=limits)
        heading = title or "Label quality against privacy"
        axes.set_title(heading, loc="left", fontweight="bold", size=10 if narrow else 12)
        axes.grid(axis="y", color="#e8ebef")
        axes.spines[["top", "right"]].set_visible(False)
    handles, labels = panels[0].get_legend_handles_labels()
    entries = sorted(
        zip(labels, handles, strict=True), key=lambda e: e[0].startswith(("con", "goal"))
    )
    labels, handles = zip(*entries, strict=True)
    figure.legend(
        handles,
        [textwrap.fill(label, 38) for label in labels],
        title="Simulated workers; 95% intervals",
        loc="outside lower center",
        ncols=columns,
        frameon=False,
    )
    return figure


def _f1_limits(points: Sequence[Point], goal: float) -> tuple[float, float]:
    """Room for all but a low constant control, which would flatten the lines that matter."""
    spans = [
        (p.f1, p.f1) if p.is_control else (p.low, p.high)
        for p in points
        if p.cell.system != "constant"
    ]
    low = min([goal, *(low for low, _ in spans)])
    high = max([goal, *(high for _, high in spans), *(p.f1 for p in points)])
    margin = max(0.08 * (high - low), 0.01)
    return low - margin, high + margin


class _Scale:
    """A logarithmic axis of ε, with a place on its left for 0 and on its right for no guarantee."""

    def __init__(self, points: Sequence[Point], *, characters: int) -> None:
        """`characters` is how many fit along the axis."""
        self._characters = characters
        epsilons = {point.epsilon for point in points if not point.is_control}
        logs = {epsilon: math.log10(epsilon) for epsilon in epsilons if epsilon}
        left, right = min(logs.values(), default=0), max(logs.values(), default=0)
        self.width = max(right - left, 1)
        gap = max(0.15, 17 / characters) * self.width
        self.places: dict[float | None, float] = dict(sorted(logs.items()))
        if 0 in epsilons:
            self.places = {0: left - gap} | self.places
        if None in epsilons:
            self.places[None] = right + gap

    def label(self, axes: Any) -> None:
        """Upright, since an 8 on its side reads as infinity. Where they crowd, on two rows."""
        margin = 0.06 * self.width
        left, right = min(self.places.values()) - margin, max(self.places.values()) + margin
        ends, labels = [-math.inf, -math.inf], []
        for epsilon, place in self.places.items():
            if epsilon is None:
                labels.append("no\nguarantee")
                continue
            text = f"{epsilon:,.7g}"
            half = (len(text) + 0.7) / 2 * (right - left) / self._characters
            row = next((row for row, end in enumerate(ends) if end <= place - half), None)
            if row is not None:
                ends[row] = place + half
            labels.append("" if row is None else "\n" * row + text)
        axes.set_xticks(list(self.places.values()), labels)
        axes.set_xlim(left, right)
        axes.set_xlabel("ε (log scale; smaller is more private)")


def _draw_line(
    axes: Any, line: list[Point], scale: _Scale, label: str, style: int, system: int
) -> None:
    colour = _COLOURS[system % len(_COLOURS)]
    # Lines stand slightly apart, so that their intervals do not hide each other.
    side = (0, -1, 1)[system % 3] + style * 2.5
    axes.errorbar(
        [scale.places[point.epsilon] + side * scale.width / 200 for point in line],
        [point.f1 for point in line],
        yerr=[[p.f1 - p.low for p in line], [p.high - p.f1 for p in line]],
        label=label,
        color=colour,
        marker=_MARKERS[style % len(_MARKERS)],
        linestyle=_DASHES[style % len(_DASHES)] if len(line) > 1 else "",
        linewidth=1.8,
        elinewidth=1,
        capsize=2.5,
        zorder=3,
    )


def _draw_control(axes: Any, point: Point, *, floor: float) -> None:
    dashes: Any = (0, _CONTROL_DASHES[point.cell.system])
    label = f"control: {point.name}"
    if point.f1 < floor:
        label, dashes = f"{label}, {point.f1:.2f} (below the plot)", ""
    axes.axhline(point.f1, color=_GREY, linestyle=dashes, lw=1.2, label=label)
