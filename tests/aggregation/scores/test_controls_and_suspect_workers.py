import math

import numpy as np
import pandas as pd
import pytest

from aggregation import aggregate, krippendorff_alpha


def from_grid(*workers):
    rows = [
        (item, worker, label)
        for worker, labels in enumerate(workers)
        for item, label in enumerate(labels)
        if label != "."
    ]
    return pd.DataFrame(rows, columns=["item", "worker", "label"])


def test_counts_and_agreement():
    votes = from_grid("xxy.", "xy?.", "xyy.", "...x")
    table = aggregate(votes, controls={1: "y"}).workers
    assert table["votes"].tolist() == [3, 2, 3, 1]
    assert table["abstentions"].tolist() == [0, 1, 0, 0]
    assert table["agreement"].tolist() == pytest.approx([0.6, 0.75, 0.8, math.nan], nan_ok=True)
    assert table["control_accuracy"].tolist() == pytest.approx([0, 1, 1, math.nan], nan_ok=True)
    assert table["competence"].isna().tolist() == [False, False, False, True]


def test_guessers_are_suspect_and_weak_workers_are_not(simulate_votes, one_coin):
    confusion = one_coin([0, 0, 0.4, 0.4] + [0.8] * 8)
    confusion[1] = confusion[-1, ::-1]
    table = aggregate(simulate_votes(confusion, np.arange(600) % 2)).workers
    assert table["reason"].tolist() == ["does no better than guessing"] * 2 + [""] * 10
    assert table["competence"][1] < -0.5


def test_a_flawless_worker_who_never_met_the_rare_class_is_not_suspect(simulate_votes, one_coin):
    votes = simulate_votes(one_coin([0.6] * 10), (np.arange(200) < 10).astype(int))
    flawless = pd.DataFrame({"item": range(100, 200), "worker": 10, "label": 0})
    assert not aggregate(pd.concat([votes, flawless])).workers["suspect"].any()


def test_failing_controls_is_suspect_despite_other_good_work():
    right, wrong, work = "xy" * 3, "yx" * 3, "xy" * 30
    votes = from_grid(right + work, right + work, wrong + work, "y" + right[1:] + work)
    table = aggregate(votes, controls=dict(enumerate(right))).workers
    assert table["reason"].tolist() == ["", "", "fails control items", ""]


def test_alpha_on_krippendorffs_example():
    # Four observers and twelve units; the krippendorff package gives 0.743421.
    votes = from_grid("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
    assert krippendorff_alpha(votes) == pytest.approx(0.743421, abs=1e-6)
    assert aggregate(votes, method="mv").alpha == krippendorff_alpha(votes)


def test_alpha_compares_votes_on_one_version_only():
    votes = from_grid("xyxy", "xyxy")
    assert krippendorff_alpha(votes.assign(item=votes["item"] // 2, version=votes["item"] % 2)) == 1


@pytest.mark.parametrize("workers", [("xy",), ("xx", "xx"), ("??",)])
def test_alpha_can_be_undefined(workers):
    assert math.isnan(krippendorff_alpha(from_grid(*workers)))
