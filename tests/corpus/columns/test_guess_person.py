"""Which columns may say whose each record is."""

import hashlib
import random

import pandas as pd
import pytest

from corpus.columns.guess_person import person_columns
from corpus.tables.dataframes import frame_table

NAMES = ["Maria Okoro", "James Tettey", "Kwame Asante", "Anna Varnham", "Pierre Li"]
HANDLES = ["mossy_fern", "tin_kettle", "blue_heron"]


def found(name, values, **options):
    """Whether a column is reported that has each of these values in two to four rows."""
    draw = random.Random(0)
    cells = [value for value in values for _ in range(draw.randint(2, 4))]
    table = frame_table(pd.DataFrame({"text": "hello", name: cells}))
    return [column.name for column in person_columns([table], besides=["text"], **options)]


@pytest.mark.parametrize(
    "name", ["name", "owner", "created_by", "mrn", "login", "screen_name", "uid", "Last Name"]
)
def test_a_usual_name_is_enough(name):
    assert found(name, HANDLES) == [name]


@pytest.mark.parametrize(
    "values",
    [
        NAMES,
        [name.split()[0].lower() for name in NAMES],
        ["a@example.org", "Bo <b@example.org>"],
        ["+44 20 7946 0001", "202-555-0143"],
        ["@fern", "@kettle"],
        ["C9000", "C9001"],
        [48213, 90177],
        [hashlib.sha256(name.encode()).hexdigest() for name in NAMES],
        [a + b for a in ("mossy", "tin", "blue", "old", "late") for b in ("fern", "x", "y", "oak")],
        list("王李张刘陈杨黄赵周吴徐孙马朱胡郭何林高罗"),
        range(1, 300),
        HANDLES,
        ["darkwolf", "zorblax"],
        ["falcon42", "NightOwl", "anonymous"],
        ["Xiadani Oyelaran", "Thandeka Mbeki"],
        ["Smith", "Müller", "Patel"],
        ["王小梅", "陳大文"],
        ["Иванов", "Петрова"],
    ],
)
def test_so_are_the_values_under_any_name(values):
    assert found("wer", values) == ["wer"]


@pytest.mark.parametrize("name", ["app_user_id", "Hotel guest", "course.student", "ticket_author"])
def test_so_is_a_name_that_ends_as_a_persons_does(name):
    assert found(name, [3, 14, 15]) == [name]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("label", [f"intent_{a}{b}" for a in "abcdefghij" for b in "abcdefg"]),
        ("Product ID", ["B00123", "B00456"]),
        ("agent", NAMES),
        ("Assigned To", ["a@example.org", "b@example.org"]),
        ("customer_type", ["new", "returning"]),
        ("x", ["billing", "card_lost", "Late delivery", "other"]),
        ("x", ["email", "phone", "chat"]),
        ("new_customer", ["yes", "no"]),
        ("valid_from", ["2025-01-01", "2025-02-01"]),
        ("Stage", ["in_progress", "on_hold"]),
        ("x", ["Rechnung", "Lieferung", "Sonstiges"]),
        ("x", ["low", "medium", "high"]),
        ("x", ["P1", "P2", "P3"]),
        ("x", [True, False]),
        ("x", range(1, 6)),
        ("x", range(101)),
        ("x", [n / 7 for n in range(60)]),
        ("x", range(1990, 2026)),
        ("x", pd.date_range("2025-01-01", periods=60)),
        ("x", [f"{day}/3/2025 10:15" for day in range(1, 29)]),
        ("x", [f"{day} Mar 2025" for day in range(1, 29)]),
        ("x", [f"March {day}, 2025" for day in range(1, 29)]),
        ("x", [f"We have passed this to team {n}" for n in range(40)]),
        ("x", ["", "n/a"]),
    ],
)
def test_an_ordinary_column_is_not_reported(name, values):
    assert found(name, values) == []


def test_nor_is_a_column_of_the_tasks_labels():
    codes = ["E119", "J459"]
    assert (found("dx", codes), found("dx", codes, labels=codes)) == (["dx"], [])


def test_a_person_is_counted_across_files():
    tables = [frame_table(pd.DataFrame({name: ["7", "8"]})) for name in ("uid", "UID", "uid")]
    assert [(c.name, c.most_records) for c in person_columns(tables)] == [("uid", 3)]


def test_a_field_of_an_object_is_reported_by_its_path():
    cells = [{"source": "web", "about": {"user_id": n}} for n in (7, 8)]
    assert found("meta", cells) == ["meta.about.user_id"]
