"""Figure 6: how many of a record's words each pipeline changes."""

from pathlib import Path

from benchmarks.paper.experiments import Findings
from benchmarks.paper.published import CORPORA
from benchmarks.paper.rewriting import REWRITINGS
from benchmarks.paper.words import BINS

PIPELINES = ("PII-only", "DP-only", "PII+DP", "DP-only, calibrated")


def draw_heatmap(findings: dict[str, Findings], path: Path) -> None:
    from matplotlib.figure import Figure

    rows = {
        f"{CORPORA[corpus]}: {_name(pipeline)}": list(found.changed(pipeline).values())
        for corpus, found in findings.items()
        for pipeline in PIPELINES
    }
    figure = Figure(figsize=(10, 1 + 0.36 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(list(rows.values()), cmap="Blues", vmin=0, vmax=50, aspect="auto")
    for y, shares in enumerate(rows.values()):
        for x, share in enumerate(shares):
            colour = "white" if share > 28 else "black"
            axes.text(x, y, f"{share:.1f}", ha="center", va="center", color=colour, size=9)
    for border in range(len(PIPELINES), len(rows), len(PIPELINES)):
        axes.axhline(border - 0.5, color="black", linewidth=0.8)
    axes.set_xticks(range(len(BINS)), BINS)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlabel="Words of the original changed or replaced", title="Per cent of records")
    figure.savefig(path, dpi=120)


def _name(pipeline: str) -> str:
    if pipeline not in REWRITINGS:
        return pipeline
    return f"{pipeline.partition(',')[0]}, true ε {REWRITINGS[pipeline].true_epsilon():,.0f}"
