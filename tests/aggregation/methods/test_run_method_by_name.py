"""What every method promises."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aggregation
from aggregation import aggregate
from aggregation.methods.method_names import check_method, needs_target
from corpus.errors import InputError

MODELS = ["auto", "mv", "mace", "ds"]
METHODS = [*MODELS, "t0", "t1", "mv_mv", "mace_mv", "mace_t0"]


def frame(*rows):
    return pd.DataFrame(rows, columns=["item", "worker", "label"])


@pytest.mark.parametrize("method", MODELS)
def test_all_integer_input(method):
    result = aggregate(frame((1, 1, 0), (1, 2, 1), (2, 1, 1), (2, 2, 1)), method=method)
    assert result.labels[2] == 1
    assert {type(label) for label in result.labels} == {int}
    assert result.posteriors.sum(axis=1).tolist() == pytest.approx([1, 1])


@pytest.mark.parametrize("method", [*MODELS, "mv_mv", "mace_mv"])
def test_a_tie_is_flagged_and_settled_the_same_way_in_any_order(method):
    for first, second in [("spam", "ham"), ("ham", "spam")]:
        result = aggregate(frame(("a", "w1", first), ("a", "w2", second)), method=method)
        assert result.table.iloc[0].tolist() == ["a", "ham", pytest.approx(0.5), True]


@pytest.mark.parametrize("method", MODELS)
def test_two_workers_who_always_disagree_tie_throughout(method):
    rows = [(item, worker, (item + worker) % 2) for item in range(30) for worker in range(2)]
    assert aggregate(frame(*rows), method=method).table["tie"].all()


def test_a_tie_goes_to_the_commoner_class_then_to_the_first_listed():
    tied = [("a", 1, "x"), ("a", 2, "y")]
    assert aggregate(frame(*tied, ("b", 3, "y")), method="mv").labels["a"] == "y"
    assert aggregate(frame(*tied), method="mv", labels=["y", "x"]).labels["a"] == "y"


@pytest.mark.parametrize("method", ["auto", "mace", "ds"])
def test_a_worker_who_always_answers_ham_is_ignored(method):
    gold = ["spam", "ham"] * 20
    rows = [(item, "lazy", "ham") for item in range(40)]
    rows += [(item, "ann", label) for item, label in enumerate(gold)]
    rows += [(item, "bob", label) for item, label in enumerate(gold[:30])]
    result = aggregate(frame(*rows), method=method)
    assert result.labels.tolist() == gold
    assert result.workers.set_index("worker")["reason"].to_dict() == {
        "ann": "",
        "bob": "",
        "lazy": "gives one answer whatever the text",
    }


@pytest.mark.parametrize(
    "labels", [(True, False), (0.5, 2), ("a", 1), ((1, 2), (1, 3)), ("NA", "None"), ("007", "7")]
)
def test_labels_of_any_type_come_back_as_they_went_in(labels):
    votes = frame(*[(item, worker, None) for item in range(2) for worker in "ab"])
    votes["label"] = pd.Series([labels[0]] * 2 + [labels[1]] * 2, dtype=object)
    found = aggregate(votes).labels.tolist()
    assert found == list(labels)
    assert list(map(type, found)) == list(map(type, labels))


@pytest.mark.parametrize("method", MODELS)
def test_one_worker_is_believed_even_about_a_rare_class(method):
    given = ["yes" if item % 25 == 0 else "no" for item in range(1000)]
    votes = pd.DataFrame({"item": range(1000), "worker": "w", "label": given})
    assert aggregate(votes, method=method).labels.tolist() == given


@pytest.mark.parametrize("method", METHODS)
def test_one_class(method):
    result = aggregate(frame((1, 1, "x"), (1, 2, "x")), method=method, target="x")
    assert result.table.iloc[0].tolist() == [1, "x", 1, False]
    assert not result.workers["suspect"].any()


@pytest.mark.parametrize("method", METHODS)
def test_items_without_a_usable_vote_keep_their_row(method):
    votes = frame(("a", 1, "x"), ("a", 2, "X "), ("b", 1, None), ("b", 2, "?"), ("b", 3, ""))
    options = {"method": method, "labels": ["y", "x"], "target": "x", "items": ["c", "b", "a"]}
    result = aggregate(votes, **options)
    assert result.labels.to_dict() == {"c": None, "b": None, "a": "x"}
    assert result.table["confidence"].isna().tolist() == [True, True, False]
    assert list(result.posteriors) == ["y", "x"]
    assert result.workers["abstentions"].tolist() == [1, 1, 1]
    nothing = aggregate(frame(), **options)
    assert nothing.labels.tolist() == [None] * 3
    assert nothing.workers.empty


def test_repeats_count_once_and_a_changed_answer_shares_the_vote(caplog):
    votes = frame(*[("a", 1, "x")] * 3, ("a", 2, "y"), ("a", 3, "y"), ("a", 3, "z"))
    assert aggregate(votes, method="mv").posteriors.loc["a"].tolist() == pytest.approx(
        [1 / 3, 1.5 / 3, 0.5 / 3]
    )
    assert "3 votes repeat" in caplog.text


@pytest.mark.parametrize("method", ["auto", "mace", "ds"])
def test_controls_show_whom_to_trust(method):
    rows = [(item, "right", item % 2) for item in range(30)]
    rows += [(item, "wrong", 1 - item % 2) for item in range(30)]
    controls = {item: item % 2 for item in range(20)}
    result = aggregate(frame(*rows), method=method, controls=controls, items=range(20, 30))
    assert result.labels.tolist() == [0, 1] * 5
    assert result.workers["control_accuracy"].tolist() == [1, 0]


@pytest.mark.parametrize("method", METHODS)
def test_a_control_keeps_its_known_label(method):
    votes = frame((1, 1, "x"), (1, 2, "x"))
    result = aggregate(votes, method=method, target="x", controls={1: "y"})
    assert result.table.iloc[0].tolist() == [1, "y", 1, False]


@pytest.mark.parametrize(
    ("votes", "options", "message"),
    [
        (frame(("secret", 1, "x"), ("b", 1, "secret")), {"labels": ["x"]}, "Vote 2 has a label"),
        (frame(("a", 1, "x"), ("secret", 1, "x")), {"items": ["a"]}, "Vote 2 is for an unknown"),
        (frame(("secret", None, "x")), {}, "Vote 1 has no worker"),
        (frame(("secret", 1, "x")), {"items": ["secret"] * 2}, "twice"),
        (frame(("a", 1, "x")), {"labels": ["x", "x"]}, "each label once"),
        (frame(("a", 1, "x")), {"labels": ["x"], "controls": {"secret": "y"}}, "Control 1"),
        (frame(("a", 1, "x")).drop(columns="worker"), {}, "column named worker"),
        (frame(("a", 1, "x")), {"keep": 1.5}, "from 0 to 1"),
        (frame(("a", 1, "x")), {"method": "mase"}, "Did you mean mace"),
        (frame(*[(n, 1, f"secret {n}") for n in range(8000)]), {}, "not free text"),
    ],
)
def test_bad_input_is_refused_without_quoting_it(votes, options, message):
    with pytest.raises(InputError, match=message) as caught:
        aggregate(votes, **options)
    assert "secret" not in str(caught.value)


BALLOT = st.tuples(
    st.integers(0, 4), st.integers(0, 3), st.sampled_from(["x", "y", "z", None]), st.integers(0, 2)
)


@pytest.mark.slow
@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(st.lists(BALLOT, min_size=1, max_size=25), st.sampled_from(METHODS), st.data())
def test_any_votes_give_a_distribution_that_ignores_row_order(rows, method, data):
    one, other = (
        aggregate(
            pd.DataFrame(order, columns=["item", "worker", "label", "version"]),
            method=method,
            labels=["x", "y", "z"],
            target="y",
            items=range(5),
        )
        for order in (rows, data.draw(st.permutations(rows)))
    )
    pd.testing.assert_frame_equal(one.table, other.table, check_exact=True)
    pd.testing.assert_frame_equal(one.posteriors, other.posteriors, check_exact=True)
    assert np.allclose(one.posteriors.sum(axis=1), 1)
    assert set(one.labels.dropna().index) == {row[0] for row in rows if row[2]}
    for item, label in one.labels.dropna().items():
        if (method, label) != ("auto", "y"):  # which may favour the target
            assert one.posteriors.loc[item, label] == pytest.approx(one.posteriors.loc[item].max())
    assert one.workers["competence"].dropna().between(-1, 1).all()


def test_method_names():
    assert [check_method(name) for name in ("MACE_t0", " t12 ")] == ["mace_t0", "t12"]
    assert [name for name in METHODS if needs_target(name)] == ["t0", "t1", "mace_t0"]
    for name in ("t", "t-1", "t1.5", "mace_t1", ""):
        with pytest.raises(InputError, match="no method"):
            check_method(name)


@pytest.mark.slow
def test_every_public_name_loads_but_only_when_used():
    assert all(callable(getattr(aggregation, name)) for name in aggregation.__all__)
    code = "import sys, aggregation.methods; print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
