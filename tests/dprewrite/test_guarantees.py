import math
import sys

import pytest

from corpus.errors import InputError
from dprewrite import Guarantee, explain
from dprewrite.guarantees import add_remove_budget, as_replace, compose, for_one_record


def local(epsilon, delta=0.0, **options):
    return Guarantee(epsilon, delta, model="local", relation="replace", **options)


def central(epsilon, delta=0.0, **options):
    return Guarantee(epsilon, delta, model="central", relation="add_remove", **options)


@pytest.mark.parametrize(
    "change",
    [
        *({"epsilon": value} for value in (-1, math.nan, math.inf, 10**400, "8", True, None)),
        *({"delta": value} for value in (-1e-9, 1.5, math.nan, "0")),
        {"model": "global"},
        {"relation": "swap"},
        {"unit": "word"},
        {"releasable": "no"},
    ],
)
def test_a_malformed_guarantee_is_refused_by_name(change):
    fields = {"epsilon": 1, "delta": 0, "model": "local", "relation": "replace"} | change
    with pytest.raises(InputError, match=next(iter(change))):
        Guarantee(**fields)


def test_parts_of_one_relation_add_without_conversion():
    assert compose([local(1, 0.25), local(2, 0.125)]) == local(3, 0.375)
    people = [central(1, 0.25, unit="person"), central(2, unit="person")]
    assert compose(people) == central(3, 0.25, unit="person")
    assert compose([]) == local(0)


def test_mixed_relations_become_replace():
    whole = compose([local(1, 1e-6), central(2, 1e-6)])
    assert (whole.epsilon, whole.model, whole.relation) == (5, "central", "replace")
    assert whole.delta == pytest.approx(1e-6 + (1 + math.e**2) * 1e-6)


def test_one_more_record_replaces_a_person_so_mixed_units_convert_too():
    whole = compose([central(1, unit="person"), central(1)])
    assert (whole.epsilon, whole.relation, whole.unit) == (4, "replace", "record")


def test_a_persons_guarantee_passes_to_a_record_only_as_a_replacement():
    record = for_one_record(central(3, 1e-6, unit="person", mu=0.6))
    assert (record.unit, record.relation, record.epsilon, record.mu) == (
        "record",
        "replace",
        6,
        1.2,
    )
    assert record.delta == pytest.approx((1 + math.e**3) * 1e-6)
    assert for_one_record(central(3, 1e-6)) == central(3, 1e-6)


def test_a_persons_statement_says_what_one_more_record_can_cost():
    statement = explain(central(3, 1e-6, unit="person")).statement
    assert "whole person" in statement and "ε = 6 and δ = 2.11e-05" in statement
    assert "whole person" not in explain(central(3, 1e-6)).statement


def test_the_chief_limits_lead_the_others():
    explained = explain(central(3, 1e-6, unit="person"))
    assert explained.not_covered[:3] == explained.chief_limits
    assert "other people's records" in explained.chief_limits[0]


def test_a_release_that_ignores_the_corpus_changes_nothing():
    paid = central(2, 1e-6, unit="person")
    assert compose([central(0), paid]) == paid
    assert compose([central(0), local(1)]) == local(1)


def test_a_local_release_at_zero_still_reveals_the_count():
    assert compose([local(0), central(2)]).relation == "replace"


def test_huge_parts_give_an_empty_promise_and_no_overflow():
    assert compose([local(1), central(10_000, 1e-9)]).delta == 1
    assert compose([local(1), central(10_000)]).delta == 0
    assert compose([local(sys.float_info.max)] * 2).delta == 1
    assert compose([local(1, 0.75)] * 2).delta == 1


def test_one_unreleasable_part_spoils_the_whole():
    assert not compose([local(1), central(0, releasable=False)]).releasable


@pytest.mark.parametrize("epsilon", [0.1, 8, 100])
def test_the_add_remove_budget_converts_back(epsilon):
    converted = as_replace(central(*add_remove_budget(epsilon, 1e-5)))
    assert (converted.epsilon, converted.delta) == pytest.approx((epsilon, 1e-5))


def test_the_statement_names_model_unit_relation_and_figures():
    statement = explain(central(1, 1e-6, unit="person")).statement
    for part in ("Central", "each person", "added or removed", "ε = 1 ", "δ = 1e-06", "2.72"):
        assert part in statement
    assert "replaced" in explain(local(1e6)).statement
    assert "Nothing" in explain(central(0)).statement


def test_only_the_replace_relation_gives_away_the_count():
    assert "number of records" in " ".join(explain(local(1)).not_covered)
    assert "number of records" not in " ".join(explain(central(1)).not_covered)


@pytest.mark.parametrize(
    ("guarantee", "records", "expected"),
    [
        (local(8, 1e-6), 10_000, None),
        (local(15), None, "is weak"),
        (local(10_000), None, "ε = 10,000 is too large"),
        (local(1, 1e-4), 10_000, "large for this corpus"),
        (local(1, 1), None, "δ = 1 is too large"),
        (local(1, releasable=False), None, "simulation only"),
    ],
)
def test_warnings(guarantee, records, expected):
    warnings = explain(guarantee, records=records).warnings
    assert [expected in warning for warning in warnings] == ([True] if expected else [])
