"""The ledger composes Gaussian releases exactly, and old charges keep their value."""

import math
import re
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from corpus.errors import InputError
from crowdveil.report import job_statistics
from crowdveil.rewriters.adept import AdeptRewriter
from crowdveil.rewriters.synthetic import SyntheticRewriter
from crowdveil.store.ledger.budget_check import Budget
from crowdveil.store.ledger.database import Ledger
from crowdveil.store.ledger.match_corpus import Corpus
from crowdveil.store.ledger.spent_by_record import Subject
from dprewrite.adept.mechanism import calibrate

FORMAT_1 = Path(__file__).parents[2] / "formats" / "format-1" / "crowdveil-ledger.sqlite"
DATA = Corpus(names=["tickets"], id_column="id")
ANA = [Subject("text", "f:1", "r1")]


def histogram(epsilon):
    rewriter = SyntheticRewriter(rewriter="synthetic", epsilon=epsilon)
    return rewriter.exact_guarantee(has_public=False, by_person=False)


@pytest.fixture
def ledger(tmp_path):
    with Ledger(tmp_path / "ledger.sqlite") as ledger:
        yield ledger


@pytest.mark.parametrize(("count", "epsilon", "exact"), [(2, 4, 5.76), (12, 1, 3.45)])
def test_gaussian_releases_fit_their_exact_total_and_no_more_do(ledger, count, epsilon, exact):
    budget = Budget(exact + 0.005, count * 1e-6)
    for number in range(count):
        ledger.charge(str(number), ANA, DATA, histogram(epsilon), budget)
    for spent in (ledger.spent(ANA, DATA, b) for b in (budget, None)):
        assert (round(spent.epsilon, 2), spent.delta) == (exact, pytest.approx(count * 1e-6))
        assert (spent.relation, spent.unit, spent.releases) == ("add_remove", "record", count)
    assert ledger.affordable(ANA, DATA, histogram(epsilon), budget) == [False]


def test_the_budget_that_a_refusal_names_is_enough(ledger):
    for number, epsilon in enumerate([0.7, 1.3, 2.1, 0.9, 3]):
        try:
            ledger.charge(str(number), ANA, DATA, histogram(epsilon), Budget(0.7, 1e-6))
        except InputError as error:
            named = re.search(r"reach ε = (\S+) and δ = (\S+) ", str(error)).groups()
            budget = Budget(*map(float, named))
            ledger.charge(str(number), ANA, DATA, histogram(epsilon), budget)
    assert len(ledger.release_ids()) == 5


def test_the_most_spent_is_found_behind_a_record_that_spent_less(ledger):
    both = [Subject("other", "f:2", "r2"), *ANA]
    ledger.charge("a", both, DATA, histogram(4), Budget(9, 1e-5))
    ledger.charge("b", ANA, DATA, histogram(4), Budget(9, 1e-5))
    assert round(ledger.spent(both, DATA).epsilon, 2) == 5.76
    assert ledger.spent(both[:1], DATA).epsilon == 4
    assert round(ledger.total(DATA).epsilon, 2) == 5.76


@pytest.mark.parametrize(("person", "budget", "total"), [("ana", 9, 5.76), ("bo", math.inf, None)])
def test_the_total_for_a_person_needs_persons_that_stayed_the_same(ledger, person, budget, total):
    guarantee = replace(histogram(4), unit="person")
    for release, name in enumerate(["ana", person]):
        subjects = [replace(ANA[0], person=name)]
        ledger.charge(str(release), subjects, DATA, guarantee, Budget(budget, 1e-5))
    assert round(ledger.total(DATA).epsilon, 2) == (total or math.inf)


@pytest.mark.parametrize(("delta", "is_named"), [(1e-6, False), (2e-3, True)])
def test_a_budget_with_spare_delta_is_named_beside_the_guarantee(delta, is_named):
    limit = job_statistics._limit(SimpleNamespace(budget=[4, delta]), histogram(4))
    assert limit == (Budget(4, delta) if is_named else None)


def test_a_charge_of_format_1_keeps_its_value(tmp_path):
    adept = calibrate("gaussian", 4, 1e-6).guarantee
    with Ledger(Path(shutil.copy(FORMAT_1, tmp_path))) as ledger:
        assert ledger.spent(ANA, DATA).epsilon == 30
        for name in "ab":
            ledger.charge(name, ANA, DATA, adept, Budget(36, 4e-6))
        spent = ledger.spent(ANA, DATA, Budget(36, 4e-6))
        assert round(spent.epsilon, 2) == 35.76


@pytest.mark.parametrize("noise", ["gaussian", "laplace"])
def test_adept_is_checked_for_what_its_draw_will_cost(noise):
    rewriter = AdeptRewriter(rewriter="adept", epsilon=4, versions=3, noise=noise)
    promised = rewriter.exact_guarantee(has_public=True, by_person=False)
    drawn = calibrate(noise, 4, 1e-6, versions=3).guarantee
    assert replace(promised, mu=None) == replace(drawn, mu=None)
    assert (promised.mu or 0) == pytest.approx(drawn.mu or 0, rel=1e-13)
    assert rewriter.exact_guarantee(has_public=False, by_person=False).mu is None
