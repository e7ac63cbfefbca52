"""A sweep's outputs. They hold scores and settings, and no text of any record."""

import base64
import math
from typing import TYPE_CHECKING, Any

from corpus import write_rows
from corpus.safe_writing import atomic_path, write_text
from crowdveil import run_files
from crowdveil.report.html_pages import render
from crowdveil.settings.all_tables import JobSettings
from crowdveil.sweep.grid import sweep_dir
from crowdveil.sweep.plot import plot
from crowdveil.sweep.smallest_epsilon import read_points, smallest_epsilon, varied_axes, verdict

if TYPE_CHECKING:
    from crowdveil.sweep.measure_cells import CellRunner

TABLE_NAME = "sweep.csv"
PLOT_NAME = "sweep.png"
COLUMNS = (
    *("system", "pii", "epsilon", "versions", "votes", "method", "seed"),
    *("guarantee", "true_epsilon", "delta", "texts", "unchanged", "records"),
    *("f1", "f1_low", "f1_high", "precision", "recall", "accuracy"),
)


def write_outputs(
    project: JobSettings, runner: "CellRunner", rows: list[dict[str, Any]], goal: float
) -> None:
    folder, inputs = sweep_dir(project), runner.base.inputs
    write_rows(folder / TABLE_NAME, COLUMNS, (dict.fromkeys(COLUMNS) | row for row in rows))
    points = read_points(folder / TABLE_NAME)
    measure = "F1" if inputs.target else "Macro-F1"
    image, narrow = (plot(points, goal, measure=measure, narrow=phone) for phone in (False, True))
    with atomic_path(folder / PLOT_NAME) as scratch:
        scratch.write_bytes(image)
    rewriters = dict.fromkeys(
        point.cell.system for point in points if not point.is_control and point.epsilon is not None
    )
    own_points = {name: [p for p in points if p.cell.system == name] for name in rewriters}
    page = render(
        "sweep.html",
        question=inputs.task.question,
        target=inputs.target,
        goal=goal,
        verdict=verdict(points, goal),
        image=base64.b64encode(image).decode(),
        narrow_image=base64.b64encode(narrow).decode(),
        smallest={
            name: (smallest_epsilon(own, goal), smallest_epsilon(own, goal, surely=True))
            for name, own in own_points.items()
        },
        points=points,
        axes=varied_axes(points),
        records=len(runner.gold),
        seeds=project.sweep.seeds,
        private_gold=project.sweep.labelled is None and project.data.dataset is None,
        stand_in=project.sweep.labelled is not None,
        zero_shot_workers=not runner.examples,
        workers_know_public=not {row.text for row in runner.examples}.isdisjoint(inputs.public),
        textbook=any(
            p.cell.epsilon and not math.isclose(p.cell.epsilon, p.epsilon or 0) for p in points
        ),
    )
    write_text(folder / run_files.REPORT, page)
