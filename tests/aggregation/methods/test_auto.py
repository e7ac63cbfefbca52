import tracemalloc

import numpy as np
import pandas as pd
import pytest

from aggregation import aggregate, read_votes, score
from aggregation.methods.auto import one_label
from aggregation.votes.gold_and_control_files import read_labels


def accuracy(votes, gold, method="auto", **options):
    return (aggregate(votes, method=method, **options).labels == gold).mean()


def test_it_learns_personal_confusions_that_mace_cannot(simulate_votes):
    random = np.random.default_rng(0)
    confusion = 0.35 * np.eye(4) + 0.65 * random.dirichlet([0.3] * 4, (8, 4))
    gold = random.integers(0, 4, 1000)
    votes = simulate_votes(confusion, gold)
    assert accuracy(votes, gold) > accuracy(votes, gold, "mace") + 0.05


def test_it_does_not_overfit_workers_with_few_votes(simulate_votes, one_coin):
    gold = np.arange(500) % 6
    votes = simulate_votes(one_coin([0.5] * 150, 6), gold)
    assert accuracy(votes, gold) > accuracy(votes, gold, "ds") + 0.02


def test_near_misses_are_not_taken_for_the_rare_class(simulate_votes):
    kind = np.random.default_rng(0).choice(3, 1500, p=[0.6, 0.15, 0.25])
    votes = simulate_votes([[[0.95, 0.05], [0.1, 0.9], [0.65, 0.35]]] * 30, kind, per_item=7)
    assert accuracy(votes, kind % 2) > accuracy(votes, kind % 2, "ds") + 0.02


@pytest.mark.slow
def test_a_small_batch_with_guessers_keeps_its_rare_class(simulate_votes, one_coin):
    gold = (np.arange(100) < 5).astype(int)
    batches = [simulate_votes(one_coin([0] * 4 + [0.8] * 16), gold, seed=n) for n in range(8)]
    f1 = {
        method: np.mean(
            [
                score(aggregate(votes, method=method).labels, pd.Series(gold), target=1).f1
                for votes in batches
            ]
        )
        for method in ("auto", "mv")
    }
    assert f1["auto"] > max(0.85, f1["mv"] + 0.05)


@pytest.mark.slow
def test_confidence_is_calibrated_and_competence_recovered(simulate_votes, one_coin):
    gold = np.random.default_rng(0).choice(3, 3000, p=[0.6, 0.25, 0.15])
    competence = np.linspace(0, 0.8, 12)
    result = aggregate(simulate_votes(one_coin(competence, 3), gold))
    right = result.table["label"] == gold
    bands = pd.qcut(result.table["confidence"], 4)
    gaps = (right - result.table["confidence"]).groupby(bands).mean()
    assert gaps.abs().max() < 0.05
    assert result.workers["competence"].to_numpy() == pytest.approx(competence, abs=0.08)


@pytest.fixture(scope="module")
def rewrite(simulate_votes, one_coin):
    def draw(kept, *, items=1200, share=0.4):
        """Each item of class 1 keeps it with one of the chances in `kept`."""
        random = np.random.default_rng(0)
        gold = (random.random(items) < share).astype(int)
        chance = np.where(gold, random.choice(kept, items), 0.03)
        seems = (random.random((items, 3)) < chance[:, None]).astype(int)
        votes = simulate_votes(one_coin([0] * 3 + [0.85] * 12), seems.ravel(), per_item=3)
        return votes.assign(item=votes["item"] // 3, version=votes["item"] % 3), pd.Series(gold)

    return draw


@pytest.fixture(scope="module")
def rewritten(rewrite):
    return rewrite([0.45])


@pytest.mark.slow
def test_when_most_rewrites_lose_the_target_it_is_chosen_for_f1(rewrite):
    votes, gold = rewrite([0.05, 0.2], items=600)
    result = aggregate(votes, target=1)
    likeliest = result.posteriors.idxmax(axis=1)
    assert score(result.labels, gold, target=1).f1 > score(likeliest, gold, target=1).f1 + 0.05


@pytest.mark.parametrize("kept", [[0.03, 0.15], [0.1, 0.3]])
@pytest.mark.slow
def test_on_versions_that_lose_the_target_it_stays_near_mace_t0(rewrite, kept):
    votes, gold = rewrite(kept, items=600, share=0.3)
    found, rule = (aggregate(votes, method=m, target=1).labels for m in ("auto", "mace_t0"))
    assert score(found, gold, target=1).f1 > score(rule, gold, target=1).f1 - 0.05


@pytest.mark.slow
def test_versions_that_do_not_agree_bring_a_warning(rewrite, caplog):
    aggregate(rewrite([0.06], items=600)[0], target=1)
    assert "hardly agree on the target" in caplog.text


@pytest.mark.slow
def test_a_rare_target_that_survives_is_not_spread(rewrite):
    votes, gold = rewrite([0.4, 0.7], share=0.04)
    assert score(aggregate(votes, target=1).labels, gold, target=1).f1 > 0.5


def test_single_precision_changes_next_to_nothing(rewritten, monkeypatch):
    votes = rewritten[0].query("item < 300")
    double = aggregate(votes).posteriors
    monkeypatch.setattr("aggregation.methods.auto.worker_model.SMALL_ARRAY", 0)
    assert 0 < (aggregate(votes).posteriors - double).abs().max(axis=None) < 1e-3


def test_an_absent_target_is_not_invented(rewrite):
    votes, _ = rewrite([0.45], items=200, share=0)
    assert (aggregate(votes, target=1).labels == 1).mean() < 0.1


@pytest.mark.parametrize(("target", "kept"), [(None, [0.45]), (1, [0.22, 0.68])])
@pytest.mark.slow
def test_it_learns_how_rewrites_flip_the_class(rewrite, target, kept):
    votes, gold = rewrite(kept)
    result = aggregate(votes, target=target)
    assert result.flips[1].tolist() == pytest.approx([0.03, 0.45], abs=0.06)
    f1 = score(result.labels, gold, target=1).f1
    for method in ("mv", "t0", "mv_mv", "mace_mv"):
        assert f1 > score(aggregate(votes, method=method, target=1).labels, gold, target=1).f1


@pytest.mark.slow
def test_a_flip_is_not_held_against_a_worker(rewritten):
    workers = aggregate(rewritten[0]).workers
    assert workers["competence"][3:].min() > 0.75
    assert workers["suspect"].tolist() == [True] * 3 + [False] * 12


@pytest.mark.slow
def test_with_two_versions_the_target_says_which_way_flips_go(rewritten):
    votes = rewritten[0].query("version < 2")
    assert accuracy(votes, rewritten[1], target=1) > accuracy(votes, rewritten[1], target=0) + 0.05


def test_one_version_is_the_same_as_none(rewritten):
    votes = rewritten[0].query("version == 0 and item < 100")
    result = aggregate(votes)
    assert result.flips is None
    assert result.posteriors.equals(aggregate(votes.drop(columns="version")).posteriors)


def test_mace_stands_in_when_classes_and_votes_are_many(simulate_votes, one_coin, monkeypatch):
    monkeypatch.setattr(one_label, "MAX_ARRAY", 1000)
    votes = simulate_votes(one_coin([0] + [0.8] * 7, 12), np.arange(120) % 12)
    result = aggregate(votes)
    assert result.posteriors.equals(aggregate(votes, method="mace").posteriors)
    assert result.workers["suspect"].tolist() == [True] + [False] * 7


def test_mace_stands_in_when_there_are_too_few_votes_for_the_classes(simulate_votes, one_coin):
    votes = simulate_votes(one_coin([0.8] * 6, 300), np.arange(600) % 300)
    assert aggregate(votes).posteriors.equals(aggregate(votes, method="mace").posteriors)


@pytest.mark.parametrize("method", ["auto", "mace", "ds"])
def test_there_is_no_matrix_of_items_by_workers(method):
    vote = np.arange(9000)
    votes = pd.DataFrame({"item": vote // 3, "worker": vote * 7 % 4001, "label": vote // 3 % 2})
    aggregate(votes[:9], method=method)
    tracemalloc.start()
    aggregate(votes, method=method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 4001 / 2  # half a byte for each place in such a matrix


@pytest.mark.parametrize("name", ["bluebird", "music", "rte"])
def test_it_beats_the_majority_on_real_votes(shared_data, name):
    votes = read_votes(shared_data / "votes" / name / "labels.csv")
    gold = read_labels(shared_data / "votes" / name / "gold.csv")
    found, majority = (score(aggregate(votes, method=m).labels, gold) for m in ("auto", "mv"))
    assert found.accuracy > majority.accuracy + 0.02
