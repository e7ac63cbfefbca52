import pandas as pd
import pytest

from aggregation import aggregate
from corpus.errors import InputError


def one_item(*versions):
    """Votes on one item: a string for each version, a letter for each vote."""
    rows = [
        ("a", f"w{version}{worker}", label, version)
        for version, labels in enumerate(versions)
        for worker, label in enumerate(labels)
    ]
    return pd.DataFrame(rows, columns=["item", "worker", "label", "version"])


@pytest.mark.parametrize(
    ("method", "versions", "label", "confidence"),
    [
        ("mv", ["yyn", "nnn"], "n", 4 / 6),
        ("t0", ["ynn", "nnn"], "y", 1 / 6),
        ("t3", ["yyyynnnnn"], "y", 4 / 9),
        ("t3", ["yyynnnnnn"], "n", 6 / 9),
        ("t3", ["yyymmn"], "m", 2 / 6),
        ("t2", ["yy"], None, None),
        ("mv", ["yyn", "yyn", "nnn"], "n", 5 / 9),
        ("mv_mv", ["yyn", "yyn", "nnn"], "y", 2 / 3),
        ("mv_mv", ["yn", "yy", "yn"], "y", 2 / 3),
        ("mace_mv", ["yyn", "yyn", "nnn"], "y", 2 / 3),
        ("mace_mv", ["yyy", "nnn", "nnn"], "n", 2 / 3),
        ("mace_t0", ["yyy", "nnn", "nnn"], "y", 1 / 3),
        ("mace_t0", ["ynn", "nnn", "nnn"], "n", 1),
    ],
)
def test_rules(method, versions, label, confidence):
    row = aggregate(one_item(*versions), method=method, target="y").table.iloc[0]
    assert row["label"] == label
    assert not row["tie"]
    if confidence:
        assert row["confidence"] == pytest.approx(confidence)


def test_the_rest_can_win_without_a_vote():
    result = aggregate(one_item("yy"), method="t2", target="y", labels=["y", "n"])
    assert result.table.iloc[0].tolist() == ["a", "n", 0, False]


@pytest.mark.parametrize("method", ["t0", "mace_t0"])
def test_a_threshold_needs_a_target_that_exists(method):
    with pytest.raises(InputError, match="needs a target"):
        aggregate(one_item("yn"), method=method)
    with pytest.raises(InputError, match="not one of the labels: n, y"):
        aggregate(one_item("yn"), method=method, target="yes")
