"""A rewriter and a backend that are defined here, and nowhere else."""

import re
from pathlib import Path

import pytest

import crowdveil
from crowd import Vote
from crowdveil import InputError
from dprewrite import Guarantee


@pytest.fixture(autouse=True)
def sent(monkeypatch):
    """Registers both for one test, and gives the batches that the backend was sent."""
    for base in (crowdveil.Rewriter, crowdveil.Backend):
        monkeypatch.setattr(base, "KINDS", dict(base.KINDS))
    batches = {}

    class Fixed(crowdveil.Rewriter):
        name = "fixed"
        phrase: str = "hello"

        def guarantee(self, *, has_public, by_person):
            return Guarantee(self.spend, 0.0, model="local", relation="replace", unit="record")

        def draw(self, material):
            cost = self.guarantee(has_public=False, by_person=False)
            return crowdveil.Draw(cost, [[self.phrase] for _ in material.to_rewrite])

    class Connection:
        def __init__(self, answer):
            self.answer = answer

        def check(self, batch):
            pass

        def cost(self, batch):
            return None

        def publish(self, batch):
            batches[batch.name] = batch

        def collect(self):
            asked = [
                (item, n) for b in batches.values() for item in b.items for n in range(b.votes)
            ]
            return [Vote(item.id, f"parrot{n}", self.answer) for item, n in asked]

    class Parrot(crowdveil.Backend):
        name = "parrot"
        simulated = True
        answer: str

        def open(self, place):
            return Connection(self.answer)

    class CagedParrot(Parrot):
        name = "caged-parrot"
        leaves_machine = False
        simulated = False

    return batches


@pytest.fixture
def toys(project):
    privacy = {"rewriter": "fixed", "epsilon": 2, "phrase": "squawk"}
    return project.set(privacy=privacy, crowd={"backend": "parrot", "answer": "no"})


@pytest.mark.parametrize(
    ("backend", "charges", "simulated"), [("parrot", 1, True), ("caged-parrot", 0, False)]
)
def test_they_run_with_their_own_settings(toys, sent, backend, charges, simulated):
    toys.set(crowd={"backend": backend}, labels={"transfer": False})
    result = crowdveil.Project.open(toys.file).run()
    assert (result.done, result.guarantee.epsilon, toys.charges()) == (True, 2, charges)
    assert {item.text for batch in sent.values() for item in batch.items} == {"squawk"}
    assert set(result.labels["label"]) == {"no"}
    assert {"simulated" in source for source in result.labels["source"]} == {simulated}


def test_their_settings_are_checked_like_any_other(toys):
    with pytest.raises(InputError, match=r"privacy\.phrase"):
        crowdveil.Project.open(toys.set(privacy={"phrase": 3}).file)
    with pytest.raises(InputError, match="phrase needs rewriter = 'fixed'"):
        toys.set(privacy={"phrase": "hi", "rewriter": "none", "epsilon": None})
        crowdveil.Project.open(toys.file)


@pytest.mark.parametrize("table", [{"privacy": {"rewriter": "x"}}, {"crowd": {"backend": "x"}}])
def test_a_name_with_no_class_runs_nothing(toys, sent, table):
    assert (toys.set(**table)("run").status, sent, toys.run_dir.exists()) == (2, {}, False)


def test_a_name_cannot_be_taken_twice():
    with pytest.raises(TypeError, match="already"):

        class Impostor(crowdveil.Rewriter):
            name = "synthetic"


def test_no_stage_knows_a_name():
    names = "|".join([*crowdveil.Rewriter.KINDS, *crowdveil.Backend.KINDS])
    comparison = re.compile(rf"(?:rewriter|backend) (?:[=!]=|in|not in) [({{\[]?\"(?:{names})\"")
    root = Path(crowdveil.__file__).parent
    files = [*root.rglob("*.py"), *(root.parent / "flows").rglob("*.py")]
    assert [file.name for file in files if comparison.search(file.read_text())] == []
