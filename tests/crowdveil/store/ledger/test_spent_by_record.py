"""What the ledger charges to each record and person."""

import math
import random
from dataclasses import replace
from itertools import permutations

import pytest

from corpus.errors import InputError
from corpus.records import Record
from crowdveil.store.ledger.budget_check import Budget, Spend
from crowdveil.store.ledger.database import Ledger
from crowdveil.store.ledger.match_corpus import Corpus
from crowdveil.store.ledger.spent_by_record import Subject
from crowdveil.store.ledger.text_fingerprints import kind_of_person
from dprewrite import Guarantee

LOCAL = Guarantee(1, 0, model="local", relation="replace")
CENTRAL = Guarantee(1, 1e-6, model="central", relation="add_remove")
PERSON = Guarantee(1, 1e-6, model="central", relation="add_remove", unit="person")
DATA = Corpus(names=["tickets"], id_column="id")
AMPLE = Budget(100, 0.1)


@pytest.fixture
def ledger(tmp_path):
    with Ledger(tmp_path / "ledger.sqlite") as ledger:
        yield ledger


def test_relations_are_converted_before_they_are_added(ledger):
    ana = [Subject("text", "f:1", "ana")]
    ledger.charge("a", ana, DATA, CENTRAL, AMPLE)
    ledger.charge("b", ana, DATA, LOCAL, AMPLE)
    spent = ledger.spent(ana, DATA)
    assert (spent.epsilon, spent.delta) == pytest.approx((3, (1 + math.e) * 1e-6))


def test_delta_has_a_budget_too(ledger):
    ana = [Subject("text", "f:1", "ana")]
    ledger.charge("a", ana, DATA, CENTRAL, AMPLE)
    with pytest.raises(InputError, match="δ = 2e-06"):
        ledger.charge("b", ana, DATA, CENTRAL, Budget(100, 1e-6))


def test_a_refused_charge_charges_nobody_and_a_repeated_one_counts_once(ledger):
    ana, bo = (Subject("thanks", "f:1", id, twins=["ana", "bo"]) for id in ("ana", "bo"))
    for _ in range(2):
        ledger.charge("a", [ana], DATA, LOCAL, Budget(1, 0))
    with pytest.raises(InputError, match="1 of 2"):
        ledger.charge("b", [ana, bo], DATA, LOCAL, Budget(1, 0))
    assert ledger.spent([ana], DATA) == Spend(1, 0)
    assert ledger.spent([bo], DATA) == Spend(0, 0)


def test_a_person_pays_for_all_their_records(ledger):
    ledger.charge("a", [Subject("x", "f:1", "1", "ana")], DATA, PERSON, AMPLE)
    later = [Subject("y", "f:2", "2", "ana"), Subject("z", "f:3", "3", "bo")]
    assert ledger.affordable(later, DATA, PERSON, Budget(1, 0.1)) == [False, True]


@pytest.mark.parametrize(("before", "after"), list(permutations(["17", "17.0", "17.00"], 2)))
def test_a_person_still_pays_when_their_number_is_saved_as_a_float(ledger, before, after):
    ledger.charge("a", [Subject("x", "f:1", "1", before)], DATA, PERSON, AMPLE)
    later = [Subject("y", "f:2", "2", after), Subject("z", "f:3", "3", "170")]
    assert ledger.affordable(later, DATA, PERSON, Budget(1, 0.1)) == [False, True]
    assert ledger.affordable(later, DATA, PERSON, AMPLE) == [True, True]
    again = [Subject("x", "f:1", "1", after)]
    assert ledger.affordable(again, DATA, PERSON, AMPLE) == [True]


@pytest.mark.parametrize("first", ["17", "17.00"])
def test_a_release_that_took_a_person_for_two_gives_them_no_guarantee(ledger, monkeypatch, first):
    both = [Subject("x", "f:1", "1", first), Subject("y", "f:2", "2", "17.0")]
    with monkeypatch.context() as as_format_1:
        as_format_1.setattr("crowdveil.store.ledger.spent_by_record.plain", str)
        ledger.charge("a", both, DATA, PERSON, AMPLE)
    later = [Subject("y", "f:2", "2", "17")]
    assert ledger.affordable(later, DATA, PERSON, AMPLE) == [False]


def test_charges_for_records_do_not_add_up_to_one_for_a_person(ledger):
    ledger.charge("a", [Subject("x", "f:1", "1")], DATA, CENTRAL, AMPLE)
    with pytest.raises(InputError, match="another unit"):
        ledger.charge("b", [Subject("x", "f:1", "1", "ana")], DATA, PERSON, AMPLE)


@pytest.mark.parametrize("person", ["ana", "customer 7"])
def test_persons_cannot_be_merged_between_releases(ledger, person):
    before = [Subject("x", "f:1", "1", "ana"), Subject("y", "f:2", "2", "bo")]
    ledger.charge("a", before, DATA, PERSON, AMPLE)
    assert ledger.affordable(before, DATA, PERSON, AMPLE) == [True, True]
    merged = [Subject("x", "f:1", "1", person), Subject("y", "f:2", "2", person)]
    assert ledger.affordable(merged, DATA, PERSON, AMPLE) == [False, False]


def test_seeded_noise_cannot_be_charged(ledger):
    seeded = Guarantee(1, 0, model="local", relation="replace", releasable=False)
    with pytest.raises(InputError, match="cannot be released"):
        ledger.charge("a", [Subject("x", "f:1")], DATA, seeded, Budget(math.inf, 1))


def test_a_merged_person_is_stated_for_each_record_at_the_cost_of_a_replacement(ledger):
    before = [Subject("x", "f:1", "1", "ana"), Subject("y", "f:2", "2", "bo")]
    ledger.charge("a", before, DATA, PERSON, AMPLE)
    spent = ledger.spent([replace(subject, person="ana") for subject in before], DATA)
    assert (spent.epsilon, spent.unit, spent.relation) == (2, "record", "replace")
    assert spent.delta == pytest.approx((1 + math.e) * 1e-6)


def test_the_most_spent_by_persons_and_records_is_converted_for_a_record(ledger):
    ana, other = Subject("x", "f:1", "1", "ana"), Subject("y", "f:2", "2")
    ledger.charge("a", [ana], DATA, PERSON, AMPLE)
    ledger.charge("b", [other], DATA, CENTRAL, AMPLE)
    spent = ledger.spent([ana, other], DATA)
    assert (spent.epsilon, spent.unit) == (2, "record")


def export(name, column, persons):
    """One record for each person. No two exports share a text or an id."""
    records = [Record(f"{name}{n}", f"{name} {n}", person=str(p)) for n, p in enumerate(persons)]
    subjects = [Subject(r.text, f"{name}:1", r.id, r.person) for r in records]
    return subjects, Corpus(records, [name], "id", kind_of_person(column))


def scattered(seed, below=100_000):
    return random.Random(seed).sample(range(below), 30)


@pytest.mark.parametrize(
    ("before", "column", "after", "paying"),
    [
        ([17], "Cust No", [17, 18], 1),
        ([17], "user_id", [17, 18], 1),
        (["0017"], "customer", [17, 18], 1),
        (["Ana@Example.org"], "patient", ["ana@example.org", 18], 1),
        (["C-0042"], "Kunde", ["C-0042", "C-0043"], 1),
        (scattered(0), "Kunde", [*scattered(0)[:15], *scattered(1)], 15),
        (range(50), "patient", range(30), 0),
        (range(0, 500, 10), "patient", range(0, 300, 10), 0),
        (scattered(0, below=90), "patient", scattered(1, below=90), 0),
    ],
)
def test_a_person_pays_in_another_corpus_unless_chance_explains_their_number(
    ledger, before, column, after, paying
):
    ledger.charge("a", *export("january", "customer", before), PERSON, AMPLE)
    can_pay = ledger.affordable(*export("later", column, after), PERSON, Budget(1, 0.1))
    assert can_pay.count(False) == paying


@pytest.mark.parametrize(("ids", "spent"), [(scattered(0), 1), (range(30), 0)])
def test_scattered_ids_show_the_same_records_under_other_texts(ledger, ids, spent):
    def data(name):
        records = [Record(str(id), name) for id in ids]
        return [Subject(name, "f:1", r.id) for r in records], Corpus(records, [name], "id")

    ledger.charge("a", *data("subject"), LOCAL, AMPLE)
    assert ledger.spent(*data("body")).epsilon == spent


def test_a_telling_id_is_followed_into_another_corpus(ledger):
    uuid = "0b6f1c1e-5a53-4d0e-9b57-3f1f6f0c2a77"
    ledger.charge("a", [Subject("x", "f:1", uuid)], DATA, LOCAL, AMPLE)
    other = Corpus(names=["other"], id_column="id")
    assert ledger.spent([Subject("y", "g:1", uuid)], other) == Spend(1, 0)
