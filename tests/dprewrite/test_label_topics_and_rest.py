import json

import pytest

from crowd import Task
from dprewrite.label_topics_and_rest import rest_label, topic


@pytest.mark.parametrize(
    ("label", "description", "is_rest"),
    [
        ("other", "", True),
        ("Other", "None of the others", True),
        ("other", "Alles andere", True),
        ("None_of_these", "", True),
        ("nein", "", True),
        ("no", "It doesn't ask for a refund", True),
        ("0", "", True),
        ("0", "Card not working", False),
        ("unknown", "A call from a withheld number", False),
        ("other_bank", "", False),
    ],
)
def test_a_name_is_taken_for_the_rest_unless_it_has_a_topic(label, description, is_rest):
    descriptions = {label: description} if description else {}
    task = Task("Which?", ("cards", label), descriptions=descriptions)
    assert rest_label(task) == (label if is_rest else None)
    assert (topic(task, label) is None) == is_rest


@pytest.mark.parametrize(("setting", "rest"), [(None, "other"), ("chat", "chat"), ("", None)])
def test_the_setting_overrules_the_names(setting, rest):
    described = {"other": "Other banks' cards", "chat": "Small talk"}
    task = Task("Which?", ("no", "chat", "other"), descriptions=described, rest=setting)
    assert rest_label(task) == rest
    assert [label for label in described if topic(task, label) is None] == [rest] * bool(rest)


def test_of_the_benchmark_tasks_only_that_with_strays_has_a_rest(shared_data):
    for path in [shared_data / "triage" / "strays.json", *shared_data.glob("triage/*.json")]:
        file = json.loads(path.read_text(encoding="utf-8"))
        task = Task(file["question"], file["descriptions"], descriptions=file["descriptions"])
        assert rest_label(task) == file.get("rest")
