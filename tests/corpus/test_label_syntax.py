import numpy as np
import pytest

from corpus.errors import InputError
from corpus.label_syntax import Choices

LABELS = ("refund", "Billing", "lost, stolen", "café")
ONE, SEVERAL = Choices(LABELS), Choices(LABELS, multiple=True)


@pytest.mark.parametrize(
    "cell",
    [
        "Billing;refund",
        " REFUND ; billing;",
        "refund, billing",
        "refund|billing|refund",
        "refund；billing",
        '["refund", "Billing"]',
        "['refund' 'Billing']",
        ["refund", "billing"],
        {"refund", "billing"},
        np.array(["refund", "billing"]),
        {"choices": ["refund", "billing"]},
    ],
)
def test_several_labels_have_one_spelling(cell):
    assert SEVERAL.read(cell) == "Billing;refund"


@pytest.mark.parametrize("cell", ["none", " None", [], "[]", ["none"]])
def test_none_is_an_answer(cell):
    assert SEVERAL.read(cell) == "none"
    assert ONE.read(cell) is None


@pytest.mark.parametrize(
    "cell", ["", None, float("nan"), "?", ";", "refund;?", "refund;none", "refund;fees", [""]]
)
def test_anything_else_is_no_answer(cell):
    assert SEVERAL.read(cell) is None


def test_a_label_is_not_cut_at_its_own_comma():
    assert SEVERAL.read("lost, stolen; cafe\u0301") == "café;lost, stolen"


def test_a_single_label_task_takes_exactly_one():
    assert [ONE.read(cell) for cell in (" billing", "Billing;refund")] == ["Billing", None]
    assert Choices(("none", "a;b")).split("a;b") == ["a;b"]


def test_only_the_one_spelling_is_among_the_choices():
    answers = ["Billing;refund", "none", "refund", "refund;Billing", "billing", "", None]
    assert [answer in SEVERAL for answer in answers] == [True] * 3 + [False] * 4


def test_ticks_follow_the_tasks_order_and_lead_back():
    answers = ["Billing;refund", "none", "café"]
    assert SEVERAL.ticks(answers).tolist() == [[1, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 1]]
    assert SEVERAL.from_ticks(SEVERAL.ticks(answers)) == answers
    assert ONE.from_ticks(ONE.ticks(["café"])) == ["café"]
    assert SEVERAL.ticks([]).shape == (0, 4)


@pytest.mark.parametrize("label", ["None", "a;b"])
def test_a_label_that_would_read_as_something_else_is_refused(label):
    with pytest.raises(InputError, match=f'Rename or remove the label "{label}"'):
        Choices(("x", label), multiple=True)


@pytest.mark.parametrize("cell", ["refund.", "ｒｅｆｕｎｄ", "\xa0Refund. "])
def test_a_label_is_known_however_it_is_typed(cell):
    assert (ONE.read(cell), SEVERAL.read(f"{cell};billing")) == ("refund", "Billing;refund")


def test_a_loose_spelling_never_chooses_between_two_labels():
    close = Choices(("1", "1.0", "2", "no", "no."))
    cells = ("1", "1.0", "1.00", "2.0", "no.", "ｎｏ", ".")
    assert list(map(close.read, cells)) == ["1", "1.0", None, "2", "no.", None, None]
