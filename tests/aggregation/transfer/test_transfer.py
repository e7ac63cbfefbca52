import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, recall_score
from threadpoolctl import threadpool_info, threadpool_limits

from aggregation.transfer import class_weights, fit_and_self_train, learner, neighbours, transfer
from aggregation.transfer.features import Texts
from aggregation.transfer.learner import Evidence, Learner
from aggregation.transfer.softmax_solver import Features, fit_softmax
from corpus.errors import InputError


def blobs(counts, *, gap=4.0, seed=0, width=16):
    """Unit Gaussians around one axis each, and their classes."""
    classes = np.repeat(np.arange(len(counts)), counts)
    noise = np.random.default_rng(seed).normal(size=(len(classes), width))
    return noise + gap * np.eye(width)[classes], classes


def test_the_soft_label_fit_agrees_with_scikit_learn_on_weighted_copies():
    vectors, _ = blobs([20, 20, 20], gap=1)
    targets = softmax(vectors[:, :3], axis=1)
    features = Features(vectors[:, :8].astype(np.float32), sparse.csr_array(vectors[:, 8:]))
    ours = softmax(features.logits(fit_softmax(features, targets, penalty=2)), axis=1)
    peer = LogisticRegression(C=1 / 2).fit(
        np.repeat(vectors, 3, axis=0), np.tile([0, 1, 2], 60), sample_weight=targets.ravel()
    )
    assert ours == pytest.approx(peer.predict_proba(vectors), abs=0.01)


@pytest.mark.parametrize("classes", [2, 3, 12])
def test_any_number_of_classes(classes):
    vectors, labels = blobs([10] * classes, gap=6)
    private, truth = blobs([30] * classes, gap=6, seed=1)
    found = transfer(vectors, np.eye(classes)[labels], private)
    assert np.mean(found.argmax(axis=1) == truth) > 0.97
    assert found.sum(axis=1) == pytest.approx(1)


@pytest.mark.slow
def test_a_class_that_is_rare_among_published_texts_is_still_found():
    ours, plain = [], []
    for seed in range(0, 20, 2):
        vectors, labels = blobs([15, 485], gap=2, seed=seed)
        private, truth = blobs([300, 300], gap=2, seed=seed + 1)
        found = transfer(vectors, np.eye(2)[labels], private).argmax(axis=1)
        ours.append(min(recall_score(truth, found, average=None)))
        found = LogisticRegression().fit(vectors, labels).predict(private)
        plain.append(recall_score(truth, found, pos_label=0))
    assert np.mean(plain) < 0.6 and np.mean(ours) > 0.8


@pytest.mark.parametrize(
    ("counts", "style"), [([100] * 3, 2), ([240, 30, 30], 0), ([300, 0, 0], 0)]
)
def test_a_lean_towards_a_class_is_taken_out_only_if_it_is_false(counts, style):
    vectors, truth = blobs(counts, gap=3)
    features = Features(vectors.astype(np.float32), sparse.csr_array((300, 1)))
    graph, logits = neighbours.neighbour_graph(features, 15), vectors[:, :3] + [style, 0, 0]
    found = neighbours.without_false_lean(logits, graph, np.ones(3, dtype=bool))
    before, after = (np.mean(guess.argmax(axis=1) == truth) for guess in (logits, found))
    assert after > (before + 0.05 if style else before - 0.01)


def test_of_a_lean_that_is_partly_true_only_the_false_part_is_taken_out():
    vectors, truth = blobs([600, 150, 150], gap=3)
    features = Features(vectors.astype(np.float32), sparse.csr_array((900, 1)))
    graph, logits = neighbours.neighbour_graph(features, 15), vectors[:, :3] + [1.5, 0, 0]
    found = neighbours.without_false_lean(logits, graph, np.ones(3, dtype=bool))
    kept, centred, ours = (
        np.mean(guess.argmax(axis=1) == truth) for guess in (logits, logits - logits.mean(0), found)
    )
    assert ours > max(kept, centred) + 0.01


def test_a_text_that_has_one_of_two_classes_still_teaches():
    """Half of class 0 lies beside class 2, and its texts are known only to be in 0 or 1."""
    vectors, labels = blobs([30] * 4, gap=6)
    vectors[labels == 3] += 4 * np.eye(16)[2]
    posteriors = np.eye(4)[labels][:, :3]
    records = Texts(vectors[labels == 3].astype(np.float32))

    def share_in_class_2(row):
        posteriors[labels == 3] = row
        model = Learner(Evidence(Texts(vectors.astype(np.float32)), posteriors)).classifier({})
        return np.mean(model.probabilities(records).argmax(axis=1) == 2)

    assert share_in_class_2(np.nan) > 0.9
    assert share_in_class_2([np.nan, np.nan, 0]) < 0.1


def test_a_few_sure_votes_outweigh_many_unsure_ones():
    vectors, labels = blobs([100, 100])
    unsure = np.arange(200) % 4 > 0
    posteriors = np.where(unsure[:, None], 0.51 - 0.02 * np.eye(2)[labels], np.eye(2)[labels])
    private, truth = blobs([50, 50], seed=1)
    assert np.mean(transfer(vectors, posteriors, private).argmax(axis=1) == truth) > 0.9


@pytest.mark.parametrize("gap", [0, 1, 2, 4])
def test_confidence_matches_accuracy(gap):
    vectors, labels = blobs([200, 200], gap=gap)
    private, truth = blobs([1000, 1000], gap=gap, seed=1)
    found = transfer(vectors, np.eye(2)[labels], private)
    accuracy = np.mean(found.argmax(axis=1) == truth)
    assert found.max(axis=1).mean() == pytest.approx(accuracy, abs=0.07)


def test_words_decide_where_vectors_cannot():
    vectors, labels = blobs([30, 30], gap=0)
    private, truth = blobs([30, 30], gap=0, seed=1)
    texts = ["please refund me"] * 30 + ["where is my parcel"] * 30
    found = transfer(vectors, np.eye(2)[labels], private, texts=texts, private_texts=texts)
    assert np.mean(found.argmax(axis=1) == truth) == 1
    assert np.mean(transfer(vectors, np.eye(2)[labels], private).argmax(axis=1) == truth) < 0.7


def test_self_training_reaches_words_that_were_never_published(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(20, 1)) * 1e-12
    posteriors = np.eye(2)[[0, 1] * 10]
    private_texts = ["refund money", "parcel courier"] * 20 + ["money", "courier"]

    def confidence_in_the_last_two():
        found = transfer(
            vectors,
            posteriors,
            np.zeros((42, 1)),
            texts=["refund", "parcel"] * 10,
            private_texts=private_texts,
        )
        return min(found[-2, 0], found[-1, 1])

    assert confidence_in_the_last_two() > 0.7
    monkeypatch.setattr(fit_and_self_train, "SELF_TRAINING_WEIGHT", 0)
    assert confidence_in_the_last_two() == pytest.approx(0.5, abs=0.05)


def test_one_telling_word_decides_a_long_record():
    generator = np.random.default_rng(0)
    truth = np.arange(200) % 2

    def write(lengths):
        fillers = (generator.integers(100, 400, length).astype(str) for length in lengths)
        return [
            " ".join([*words, "refund" * label])
            for words, label in zip(fillers, truth, strict=True)
        ]

    vectors = generator.normal(size=(200, 1)) * 1e-12
    texts = {"texts": write([5, 5, 5, 5, 30] * 40), "private_texts": write([60] * 200)}
    found = transfer(vectors, np.eye(2)[truth], np.zeros((200, 1)), **texts)
    assert np.mean(found.argmax(axis=1) == truth) > 0.75


def test_texts_without_words_are_no_obstacle():
    vectors, labels = blobs([5, 5], gap=9)
    found = transfer(vectors, np.eye(2)[labels], vectors, texts=["!"] * 10, private_texts=[""] * 10)
    assert list(found.argmax(axis=1)) == list(labels)


def test_a_class_never_seen_keeps_its_column_and_is_reported(caplog):
    vectors, labels = blobs([20, 0, 20], gap=8)
    found = transfer(vectors, np.eye(3)[labels], vectors)
    assert list(found.argmax(axis=1)) == list(labels)
    assert 0 < found[:, 1].max() < 0.02
    assert "1 of the 3 labels" in caplog.text


def test_one_class_seen_is_given_to_all_without_certainty():
    vectors, _ = blobs([9])
    assert transfer(vectors, [[0, 1]] * 9, vectors[:2]) == pytest.approx(
        np.array([[0.05, 0.95]] * 2)
    )


def test_repeats_of_one_text_do_not_pass_for_evidence():
    vectors, labels = blobs([10, 10], gap=0)
    private, _ = blobs([200], gap=0, seed=1)
    found = transfer(vectors.repeat(30, axis=0), np.eye(2)[labels.repeat(30)], private)
    assert found.max(axis=1).mean() < 0.65


def test_texts_without_votes_are_left_out():
    vectors, labels = blobs([10, 10])
    posteriors = np.vstack([np.eye(2)[labels], [[np.nan, np.nan], [0.5, 0.5]]])
    found = transfer(np.vstack([vectors, np.ones((2, 16))]), posteriors, vectors)
    assert np.array_equal(found, transfer(vectors, posteriors[:-2], vectors))


def test_the_smallest_inputs():
    assert transfer(np.eye(2), np.eye(2), [[1, 0]]).argmax() == 0
    assert transfer(np.eye(2), np.eye(2), []).shape == (0, 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"vectors": [], "posteriors": []}, "Collect some votes"),
        ({"posteriors": np.full((2, 2), np.nan)}, "Collect some votes"),
        ({"posteriors": [[1, 0]]}, "each of the 2 vectors"),
        ({"posteriors": -np.eye(2)}, "probabilities"),
        ({"private_vectors": np.eye(3)}, "same encoder"),
        ({"private_vectors": [[np.nan, 0]]}, "NaN"),
        ({"texts": ["a", "b"]}, "or neither"),
        ({"texts": ["a", "b"], "private_texts": ["a"]}, "2 vectors but 1 texts"),
    ],
)
def test_bad_input(change, message):
    arguments = {"vectors": np.eye(2), "posteriors": np.eye(2), "private_vectors": np.eye(2)}
    with pytest.raises(InputError, match=message):
        transfer(**arguments | change)


@pytest.mark.parametrize("style", [0, 3])
def test_records_may_differ_from_the_published_texts_in_style_and_in_balance(style):
    vectors, labels = blobs([100, 100, 100], gap=3.5)
    private, truth = blobs([800, 100, 100], gap=3.5, seed=1)
    found = transfer(vectors, np.eye(3)[labels], private + style * np.eye(16)[5])
    assert np.mean(found.argmax(axis=1) == truth) > 0.9


@pytest.mark.parametrize("rest", [None, 0])
def test_a_class_that_the_owners_answers_leave_out_keeps_its_records(rest):
    """The records have a style of their own, which only the answers show to the fit."""
    vectors, labels = blobs([15] * 3, gap=2.5)
    private, truth = blobs([100] * 3, gap=2.5, seed=1)
    records = Texts((private + 5 * np.eye(16)[15]).astype(np.float32))
    evidence = Evidence(Texts(vectors.astype(np.float32)), np.eye(3)[labels], rest=rest)
    answers = {row: int(truth[row]) for row in range(100, 300, 3)}
    model = Learner(evidence, records, tuple(answers)).classifier(answers)
    assert (
        min(recall_score(truth, model.probabilities(records).argmax(axis=1), average=None)) > 0.75
    )


def test_the_owners_answers_for_a_rare_class_are_not_held_to_the_full_penalty(monkeypatch):
    """The class lies beside a common one, and its published texts are unlike its records."""
    vectors, labels = blobs([15] * 3, gap=3)
    vectors[labels == 2] += 3 * (np.eye(16)[9] - np.eye(16)[2])
    private, truth = blobs([900, 100, 30], gap=3, seed=10)
    private[truth == 2] += 2 * np.eye(16)[0]
    answers = {row: int(truth[row]) for row in [*range(0, 1000, 10), *range(1000, 1030, 5)]}
    evidence = Evidence(Texts(vectors.astype(np.float32)), np.eye(3)[labels])
    fitter = Learner(evidence, Texts(private.astype(np.float32)), tuple(range(len(truth))))

    def belief_in_rare():
        logits = fitter.logits(fitter.fit(answers), [*range(1000, 1030)])
        return softmax(logits, axis=1)[:, 2].mean()

    lighter = belief_in_rare()
    monkeypatch.setattr(fit_and_self_train, "FEW_ANSWERS", np.inf)
    assert lighter > belief_in_rare() + 0.03


def test_a_class_is_owed_what_it_lost_unless_it_has_answers_or_no_texts():
    lost, has_texts = np.array([3.0, -1, -1, -9]), np.array([True, True, True, False])
    owed = class_weights.owed_to_unanswered(lost, np.array([0, 50, 50, 2]), has_texts)
    assert owed == pytest.approx([4, 0, 0, 0])
    assert not class_weights.owed_to_unanswered(lost, np.array([0, 0, 0, 2]), has_texts).any()


def test_a_text_moves_towards_the_records_nearest_to_it():
    def features(vectors):
        return Features(np.float32(vectors), sparse.csr_array((len(vectors), 0)))

    records = features([[1, 0, 0]] * 500 + [[0, 1, 0]] * 500)
    moved = fit_and_self_train.moved_to_records(
        features([[0.6, 0, 0.8], [0, 0.6, 0.8]]), records, classes=3
    ).dense
    assert moved == pytest.approx(np.array([[2, 0, 1], [0, 2, 1]]) / 5**0.5, abs=0.01)


@pytest.mark.parametrize(
    ("records", "classes", "count"), [(4000, 10, 30), (1000, 10, 15), (4000, 2, 15), (3, 64, 1)]
)
def test_larger_classes_get_more_neighbours_unless_there_are_only_two(records, classes, count):
    assert neighbours.neighbour_count(records, classes) == count


def test_neighbours_share_their_words_as_well_as_their_meaning():
    """The vectors go by the city, which the two kinds of request share."""
    cities, kinds = np.tile(np.arange(4), 10), np.repeat([0, 1], 20)
    vectors = np.float32(np.eye(4)[cities] + 0.1 * np.random.default_rng(0).normal(size=(40, 4)))

    def alike(words):
        graph = neighbours.neighbour_graph(Features(vectors, sparse.csr_array(words)), 4)
        assert graph.sum(axis=1) == pytest.approx(1) and not graph.diagonal().any()
        return np.mean(np.where(kinds, graph @ kinds, 1 - graph @ kinds))

    assert alike(np.eye(2)[kinds]) == pytest.approx(1)
    assert alike(np.zeros((40, 2))) < 0.6


def test_a_class_that_starts_with_no_record_gets_back_its_own():
    groups = np.repeat(np.arange(5), 50)
    logits = 6.0 * np.eye(5)[groups]
    logits[groups == 0, :2] = 5.8, 6
    near = sparse.csr_array((groups[:, None] == groups) / 50)
    for is_topic, label in ((True, 0), (False, 1)):
        settled = neighbours.settle(logits, near, np.full(5, is_topic)).argmax(axis=1)
        assert list(settled) == list(np.where(groups, groups, label))


def test_classes_are_evened_only_as_far_as_neighbours_agree():
    logits, is_topic = 2.0 * np.eye(3)[np.repeat(range(3), [400, 50, 5])], np.ones(3, dtype=bool)
    none, some, full = (
        neighbours.evening_shifts(logits, is_topic, np.zeros(3), trust) for trust in (0, 0.3, 1)
    )
    assert not none.any()
    assert full[0] < some[0] < 0 < some[2] < full[2]


def test_a_class_that_no_record_has_is_given_to_almost_none():
    vectors, labels = blobs([40] * 5)
    private, _ = blobs([0, 300, 300, 300, 300], seed=1)
    assert np.mean(transfer(vectors, np.eye(5)[labels], private).argmax(axis=1) == 0) < 0.02


def test_descriptions_reach_a_part_of_a_class_that_no_published_text_covers(monkeypatch):
    vectors, labels = blobs([50, 50], gap=6)
    private, parts = blobs([200, 200, 100, 100], gap=6, seed=1)
    described = np.array([[4, 0, 4, 0], [0, 4, 0, 4]]) @ np.eye(16)[:4]

    def accuracy():
        found = transfer(vectors, np.eye(2)[labels], private, description_vectors=described)
        return np.mean((found.argmax(axis=1) == parts % 2)[parts > 1])

    leaning = accuracy()
    monkeypatch.setattr(learner, "_leaning", lambda vectors, _, n: np.zeros((len(vectors), n)))
    assert leaning > max(0.9, accuracy())


@pytest.mark.parametrize(("classes", "kept"), [(2, True), (3, False)])
def test_neighbours_that_mostly_agree_overrule_a_guess_unless_there_are_two_classes(classes, kept):
    groups = np.repeat(np.arange(classes), 20)
    near = sparse.csr_array((groups[:, None] == groups) / 20)
    guesses = np.where(np.arange(len(groups)) % 20, groups, (groups + 1) % classes)
    settled = neighbours.settle(6.0 * np.eye(classes)[guesses], near, np.ones(classes, dtype=bool))
    assert (settled[0].argmax() == 1) == kept


@pytest.mark.parametrize(("sizes", "kept"), [([160, 20, 20], True), ([20, 20, 20], False)])
def test_a_topic_that_has_most_records_does_not_swallow_a_sure_guess(sizes, kept):
    groups = np.repeat(np.arange(3), sizes)
    near = sparse.csr_array((groups[:, None] == groups) / np.array(sizes)[groups])
    settled = neighbours.settle(6.0 * np.eye(3)[[1, *groups[1:]]], near, np.ones(3, dtype=bool))
    assert (settled[0].argmax() == 1) == kept


def test_every_fit_runs_on_one_thread_and_leaves_the_callers_setting(monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def watched(*arguments, **keywords):
        seen.update(threads())
        return fit_softmax(*arguments, **keywords)

    seen = set()
    monkeypatch.setattr(fit_and_self_train, "fit_softmax", watched)
    vectors, labels = blobs([20, 20, 20])
    with threadpool_limits(2, user_api="blas"):
        before = threads()
        transfer(vectors, np.eye(3)[labels], vectors)
        assert (seen, threads()) == ({1}, before)


@pytest.mark.slow
def test_a_rare_yes_is_not_given_to_its_near_misses():
    scores = []
    for seed in range(0, 10, 2):
        vectors, labels = blobs([120, 380], gap=2.5, seed=seed)
        private, truth = blobs([80, 920], gap=2.5, seed=seed + 1)
        found = transfer(vectors, np.eye(2)[labels], private).argmax(axis=1)
        scores.append(f1_score(truth, found, pos_label=0))
    assert np.mean(scores) > 0.75  # a boundary halfway between the true means gives 0.80


@pytest.mark.slow
def test_a_large_catch_all_class_keeps_its_records(monkeypatch):
    def mean_f1(rest):
        scores = []
        for seed in range(0, 6, 2):
            vectors, labels = blobs([50, 50, 50, 300], gap=2.5, seed=seed)
            private, truth = blobs([40, 40, 40, 900], gap=2.5, seed=seed + 1)
            evidence = Evidence(Texts(vectors), np.eye(4)[labels], rest=rest)
            model = Learner(evidence, Texts(private)).classifier({})
            found = model.probabilities(Texts(private)).argmax(axis=1)
            scores.append(f1_score(truth, found, average="macro"))
        return np.mean(scores)

    assert mean_f1(3) > 0.7
    # The lean towards common classes helps this one only if it is not the rest, so compare without.
    monkeypatch.setattr(class_weights, "PRIOR_POWER", 0)
    assert mean_f1(3) > mean_f1(None)


@pytest.mark.parametrize(("rest", "leans"), [(None, True), (2, False)])
def test_the_model_leans_to_a_common_class_unless_it_takes_the_rest(monkeypatch, rest, leans):
    vectors, labels = blobs([50, 50, 50])
    evidence = learner.Evidence(Texts(np.float32(vectors)), np.eye(3)[labels], rest=rest)
    records = Texts(np.float32(blobs([50, 50, 900], seed=1)[0]))
    leaning = learner.Learner(evidence, records).fit({})[-1]
    monkeypatch.setattr(class_weights, "PRIOR_POWER", 0)
    gain = leaning - learner.Learner(evidence, records).fit({})[-1]
    assert gain[2] > 0.3 if leans else gain[2] == 0


def test_the_model_leans_to_neither_of_two_classes(monkeypatch):
    vectors, labels = blobs([50, 50])
    evidence = learner.Evidence(Texts(np.float32(vectors)), np.eye(2)[labels])
    records = Texts(np.float32(blobs([50, 900], seed=1)[0]))
    fitted = learner.Learner(evidence, records).fit({})
    monkeypatch.setattr(class_weights, "PRIOR_POWER", 0)
    assert fitted == pytest.approx(learner.Learner(evidence, records).fit({}))
