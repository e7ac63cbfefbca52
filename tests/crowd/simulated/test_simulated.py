import os
import subprocess
import sys
from collections import defaultdict
from statistics import mean

import pytest

from corpus.errors import InputError
from crowd import Batch, LearntReader, SimulatedBackend, Task


class Parity:
    calls = 0

    def read(self, texts):
        self.calls += 1
        return ["yes" if text[-1] in "02468" else "no" for text in texts]


@pytest.fixture
def votes_on(task, tmp_path_factory):
    def run(*batches, seed=0):
        journal = tmp_path_factory.mktemp("run") / "run.sqlite"
        for batch in batches:
            SimulatedBackend(task, Parity(), journal=journal, seed=seed).publish(batch)
        return SimulatedBackend(task, Parity(), journal=journal).collect()

    return run


def test_workers_vary_in_skill_and_four_in_twenty_spam(votes_on, make_batch):
    right = defaultdict(list)
    for vote in votes_on(make_batch(400, votes=20)):
        right[vote.worker].append(vote.label == Parity().read([vote.item])[0])
    accuracy = sorted(map(mean, right.values()))
    assert len(accuracy) == 20
    assert accuracy[3] < 0.6 < 0.8 < accuracy[4] < accuracy[-1] - 0.05


def test_votes_follow_the_seed_and_not_the_ids(votes_on, make_batch):
    def answers(prefix, seed):
        votes = votes_on(make_batch(30, votes=5, prefix=prefix), seed=seed)
        return [(vote.worker, vote.label) for vote in votes]

    assert answers("a", 1) == answers("b", 1) != answers("a", 2)


@pytest.mark.slow
def test_votes_are_the_same_in_another_process(tmp_path):
    script = """
import pathlib, sys
from crowd import *
reader = LearntReader(["a", "b"], ["yes", "no"])
backend = SimulatedBackend(Task("Q?", ("yes", "no")), reader, journal=pathlib.Path(sys.argv[1]))
backend.publish(Batch("b", (Item("i", "a", "g"),), 9))
print(backend.collect())
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script, tmp_path / salt],
            env=os.environ | {"PYTHONHASHSEED": salt},
        )
        for salt in "12"
    )
    assert first == second
    assert first.count(b"Vote(") == 9


def test_nobody_sees_a_text_twice_or_two_versions(votes_on, make_batch):
    first = make_batch(6, votes=7, versions=3)
    votes = votes_on(first, first, Batch("extra", first.items[:2], 4))
    assert votes[:42] == votes_on(first)
    assert len({(int(vote.item[1:]) // 3, vote.worker) for vote in votes}) == len(votes) == 50


def test_equal_texts_get_different_workers(votes_on, make_batch):
    assert len({vote.worker for vote in votes_on(make_batch(["same 1"] * 20))}) > 5


def test_a_rerun_does_not_read_again(task, make_batch, tmp_path):
    reader = Parity()
    for _ in range(2):
        SimulatedBackend(task, reader, journal=tmp_path / "run.sqlite").publish(make_batch())
    assert reader.calls == 1


def test_a_learnt_reader_generalises_and_reads_known_texts_as_labelled():
    texts = ["refund my order", "i want a refund", "where is my parcel", "parcel late", "a refund"]
    reader = LearntReader(texts, ["yes", "yes", "no", "no", "no"])
    assert reader.read(["i want my refunds", "late parcels", "A refund!"]) == ["yes", "no", "no"]


def test_a_reader_needs_two_labels():
    with pytest.raises(InputError, match="two labels"):
        LearntReader(["a", "b"], ["yes", "yes"])


def test_workers_tick_a_set_that_the_reader_has_never_seen(make_batch, tmp_path):
    task = Task("Which?", ("login", "card", "fee", "unused"), multiple=True)
    known = {"my card": "card", "card lost": "card", "my login": "login", "login lost": "login"}
    known |= {"card fee": "card;fee", "login fee": "fee;login", "my day": "none", "lost": "none"}
    reader = LearntReader(list(known), list(known.values()), task.choices)
    backend = SimulatedBackend(task, reader, journal=tmp_path / "run.sqlite")
    backend.publish(make_batch(["card login"] * 10, votes=20))
    answers = [vote.label for vote in backend.collect()]
    assert all(answer in task.choices for answer in answers)
    assert 0.5 < answers.count("card;login") / len(answers) < 0.8
