import numpy as np
import pandas as pd
import pytest

from aggregation import Aggregator, aggregate, krippendorff_alpha
from benchmarks.aggregation.several_labels import simulate
from corpus.errors import InputError


def frame(*rows):
    return pd.DataFrame(rows, columns=["item", "worker", "label", "version"][: len(rows[0])])


VOTES = frame(
    *[("x", "ann", ["b", "a"]), ("x", "bob", "A; b"), ("x", "cy", {"a", "b", "c"})],
    *[("y", "ann", []), ("y", "bob", "None"), ("y", "cy", "?")],
    *[("z", "ann", None), ("z", "bob", ""), ("z", "cy", pd.NA)],
)


@pytest.mark.parametrize("method", ["auto", "mv", "mace", "ds", "mv_mv", "mace_mv"])
def test_lists_and_joined_labels_are_one_thing_and_no_answer_is_not_none(method):
    result = aggregate(VOTES, method=method, multiple=True)
    assert result.labels.tolist() == ["a;b", "none", None]
    assert list(result.posteriors) == ["a", "b", "c"]
    assert result.workers["abstentions"].tolist() == [1, 1, 2]


def test_confidence_is_of_the_whole_set_and_a_tie_is_flagged():
    result = Aggregator(method="mv", multiple=True).fit(VOTES).result_
    assert result.table["confidence"][:2].tolist() == pytest.approx([2 / 3, 1])
    assert result.entropies["x"] == pytest.approx(np.log(3) - 2 / 3 * np.log(2))
    assert aggregate(VOTES, method="mv", multiple=True, keep=0.5).labels["x"] is None
    tied = aggregate(frame((1, 1, "a;b"), (1, 2, "a")), method="mv", multiple=True).table
    assert tied[["label", "tie"]].to_numpy().tolist() == [["a", True]]


@pytest.mark.parametrize("method", ["t0", "t2", "mace_t0"])
def test_a_rule_for_one_target_is_refused(method):
    with pytest.raises(InputError, match=r"cannot give an item several.*auto"):
        aggregate(VOTES, method=method, target="a", multiple=True)


@pytest.mark.parametrize("label", ["a;marker", "a;none", "a;?", ["marker"]])
def test_an_unknown_or_contradictory_vote_is_named(label):
    with pytest.raises(InputError, match="Vote 2") as error:
        aggregate(frame((1, 1, "a"), (1, 2, label)), labels=["a", "b"], multiple=True)
    assert "marker" not in str(error.value)


@pytest.mark.parametrize("label", ["a;b", "c;d", "a|c", "b, a"])
def test_joined_labels_never_become_a_class_unasked(label):
    votes = frame((1, 1, "a"), (1, 2, "b"), (1, 3, label))
    with pytest.raises(InputError, match=r"Vote 3.*multiple=True"):
        aggregate(votes)
    assert label in aggregate(votes, labels=["a", "b", label]).posteriors


@pytest.mark.parametrize("votes", [VOTES[6:], VOTES[3:], VOTES[:0]])
@pytest.mark.parametrize("labels", [None, ["a", "b"]])
def test_votes_without_a_tick(votes, labels):
    result = aggregate(votes, labels=labels, multiple=True)
    assert result.labels.dropna().tolist() == ["none"] * (len(votes) > 3)
    assert not result.workers["suspect"].any() and np.isnan(result.alpha)


def test_a_lone_vote_is_believed_however_rare_its_label():
    votes, _ = simulate(0, items=200, votes=1, guessers=0)
    found = aggregate(votes, multiple=True).labels
    assert found.equals(aggregate(votes, method="mv", multiple=True).labels)


def test_who_ticks_at_random_is_flagged_and_has_no_say_on_a_rare_label():
    votes, _ = simulate(0, items=300, labels=8)  # workers 0 to 3 tick at random
    rare = [("guessed", w, ["rare"] if w < 3 else []) for w in (0, 1, 2, 10)]
    rare += [("read", w, ["rare"] if w > 3 else []) for w in (0, 1, 2, 10, 11)]
    votes = pd.concat([votes.rename(columns={"task": "item"}), frame(*rare)])
    result = aggregate(votes, multiple=True)
    assert result.labels[["guessed", "read"]].tolist() == ["none", "rare"]
    by_count = aggregate(votes, method="mv", multiple=True).labels
    assert by_count[["guessed", "read"]].tolist() == ["rare", "none"]
    workers = result.workers
    assert workers["suspect"].tolist() == [True] * 4 + [False] * 16
    assert workers["competence"][:4].max() < 0.2 < 0.5 < workers["competence"][4:].min()


def test_agreement_and_controls_give_credit_for_each_tick():
    votes = frame((1, "ann", "a;b"), (1, "bob", "a"), (2, "ann", "none"), (2, "bob", "none"))
    result = aggregate(votes, multiple=True, controls={1: ["b", "a"]})
    assert (result.labels[1], result.table["confidence"][0]) == ("a;b", 1)
    assert result.workers["agreement"].tolist() == pytest.approx([4 / 5] * 2)
    assert result.workers["control_accuracy"].tolist() == pytest.approx([1, 2 / 3])


def test_alpha_is_the_nominal_one_where_each_vote_has_one_label():
    votes = frame(*[(i, w, "abc"[(i + (w * i) % 4 // 3) % 3]) for i in range(9) for w in range(3)])
    assert 0 < krippendorff_alpha(votes) < 1
    assert krippendorff_alpha(votes, multiple=True) == pytest.approx(krippendorff_alpha(votes))


def test_a_label_that_rewriting_often_loses_is_kept_on_one_versions_word():
    random = np.random.default_rng(0)
    truth = random.random((300, 4)) < 0.2
    shown = truth[:, None] & (random.random((300, 3, 4)) < 0.6)
    places = np.ndindex(300, 3, 2)
    votes = frame(*[(i, 2 * v + w, np.flatnonzero(shown[i, v]), v) for i, v, w in places])
    found = aggregate(votes, multiple=True).posteriors.to_numpy() > 0.5
    assert (found == shown.any(axis=1)).all()
