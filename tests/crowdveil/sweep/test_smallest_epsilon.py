"""The grid, and the arithmetic from rows to the smallest ε."""

from collections import defaultdict
from itertools import pairwise

import pytest

from crowdveil.settings.load import load_settings
from crowdveil.sweep.grid import Cell, cell_settings, list_cells
from crowdveil.sweep.plot import draw
from crowdveil.sweep.smallest_epsilon import Point, over_seeds, smallest_epsilon


def point(system, epsilon, f1, low):
    return Point(Cell(system), epsilon, 0, None, f1, low, 1, texts=0, unchanged=0)


def test_the_interval_adds_the_spread_of_seeds_to_that_of_records():
    assert over_seeds([(0.8, 0.7, 0.85)]) == pytest.approx((0.8, 0.7, 0.85))
    assert over_seeds([(0.8, 0.7, 0.85)] * 3) == pytest.approx((0.8, 0.7, 0.85))
    # The scores' standard deviation is 0.04 / 1.96, and (0.03, 0.04, 0.05) is a right triangle.
    scores = [0.5 + step * 0.04 / 1.96 for step in (-1, 0, 1)]
    runs = [(score, score - 0.03, score) for score in scores]
    assert over_seeds(runs) == pytest.approx((0.5, 0.45, 0.54))
    assert over_seeds([(0, 0, 0), (1, 1, 1)]) == (0.5, 0, 1)


def test_the_smallest_epsilon_is_never_a_control_nor_unprotected():
    points = [
        point("random-public", 0, 0.99, 0.98),
        point("none", None, 0.99, 0.98),
        point("nearest", 1, 0.89, 0.8),
        point("nearest", 8, 0.95, 0.91),
        point("nearest", 2, 0.9, 0.85),
        point("synthetic", 2, 0.92, 0.85),
    ]

    assert smallest_epsilon(points, 0.9) is points[5]
    assert smallest_epsilon(points, 0.9, surely=True) is points[3]
    assert smallest_epsilon(points, 0.96) is None


def test_an_axis_multiplies_only_the_rewriters_that_it_affects(project):
    grid = {
        "rewriter": ["none", "proxy", "synthetic", "adept", "adept"],
        "epsilon": {"adept": [300, 100, 300]},
        "pii": ["off", "paper"],
        "versions": [1, 3],
        "seeds": 1,
    }
    systems = [
        cell.system for cell in list_cells(load_settings(project.nearest().set(sweep=grid).file))
    ]

    assert {name: systems.count(name) for name in systems} == {
        **{"constant": 1, "zero-shot": 1, "random-public": 1},
        **{"none": 2, "proxy": 1, "synthetic": 2 * 4, "adept": 2 * 2 * 2},
    }


def test_without_a_table_the_projects_own_epsilon_is_among_the_usual_ones(project):
    cells = list_cells(load_settings(project.nearest(epsilon=3).file))

    assert {cell.epsilon for cell in cells if cell.system == "nearest"} == {1, 2, 3, 4, 8}


def test_a_cell_keeps_the_noise_for_adept_alone_and_knows_no_real_backend(project):
    project.nearest(rewriter="adept", noise="laplace", ledger="ledger.sqlite")
    real = load_settings(project.set(crowd={"backend": "mturk", "max_votes": 4}).file)
    adept, nearest = (
        cell_settings(real, Cell(name, "off", 5.0, 1, 0, 9)) for name in ("adept", "nearest")
    )

    assert (adept.privacy.noise, "noise" in nearest.tables["privacy"]) == ("laplace", False)
    assert adept.crowd.simulated and adept.privacy.ledger is None and adept.crowd.max_votes == 9


@pytest.mark.parametrize("narrow", [False, True])
def test_the_plot_is_readable_and_not_flattened_by_the_constant_control(narrow):
    def scored(system, epsilon, f1):
        cell = Cell(system, epsilon=epsilon, votes=None if system == "constant" else 5)
        return Point(cell, epsilon, 0, None, f1, f1 - 0.02, f1 + 0.02, 0, 0)

    points = [scored("adept", epsilon, 0.85) for epsilon in (1, 2, 4, 8, 30, 100, 1000, 10_000)]
    points += [scored("proxy", 0, 0.9), scored("none", None, 0.92), scored("constant", 0, 0.1)]
    figure = draw(points, 0.9, measure="F1", narrow=narrow)
    figure.draw_without_rendering()

    (axes,), (legend,) = figure.axes, figure.legends
    assert axes.get_ylim()[0] > 0.8
    assert "0.10" in legend.get_texts()[3].get_text()
    rows = defaultdict(list)
    for label in axes.get_xticklabels():
        assert label.get_rotation() == 0  # an 8 on its side reads as infinity
        for row, line in enumerate(label.get_text().split("\n")):
            if line:
                centre = label.get_window_extent().intervalx.mean()
                label.set_text(line)
                half = label.get_window_extent().width / 2
                rows[row].append((centre - half, centre + half))
    assert sum(map(len, rows.values())) == 11
    assert all(left[1] < right[0] for row in rows.values() for left, right in pairwise(row))
    assert legend.get_window_extent().width < figure.bbox.width
    if narrow:  # 358 px is what a 390 px screen leaves
        pixels = axes.get_xticklabels()[0].get_fontsize() / 72 * 358 / figure.get_figwidth()
        assert pixels >= 12
