"""Every shape holds the same votes, each with any number of labels."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

from aggregation import aggregate, read_votes, read_wide
from corpus.errors import InputError
from flows.cli.commands.aggregate import command

VOTES = [
    ("1", "ann", ["login", "fees"]),
    ("1", "bob", ["fees", "login", "card"]),
    ("1", "cy", ["fees", "login"]),
    ("2", "ann", []),
    ("2", "bob", ["fees"]),
    ("2", "cy", []),
]
EXPECTED = [[item, worker, ";".join(sorted(labels)) or "none"] for item, worker, labels in VOTES]


def save(path, rows):
    if path.suffix == ".csv":
        pd.DataFrame(rows).to_csv(path, index=False)
    else:
        path.write_text(json.dumps(rows))
    return path


def ours(spell):
    return [{"item": i, "worker": w, "label": spell(labels)} for i, w, labels in VOTES]


def joined(mark):
    return ours(lambda labels: mark.join(labels) or "None")


def annotation(worker, labels):
    result = {"type": "choices", "from_name": "tags", "value": {"choices": labels or ["none"]}}
    return {"completed_by": worker, "result": [result]}


SHAPES = {
    "lists.json": ours(list),
    "lists.csv": ours(list),
    **{f"joined{n}.csv": joined(mark) for n, mark in enumerate([";", " ; ", ", ", "|", "#"])},
    "prodigy.json": [
        {"_input_hash": i, "_annotator_id": w, "accept": labels, "answer": "accept"}
        for i, w, labels in VOTES
    ],
    "argilla.json": [
        {"id": i, "q.responses": [labels], "q.responses.users": [w]} for i, w, labels in VOTES
    ],
    "label-studio.json": [
        {"id": i, "data": {"text": "x"}, "annotations": [annotation(w, labels)]}
        for i, w, labels in VOTES
    ],
}


@pytest.mark.parametrize("name", SHAPES)
def test_each_shape_is_read_with_multiple_and_refused_without(tmp_path, name):
    path = save(tmp_path / name, SHAPES[name])
    assert read_votes(path, multiple=True).to_numpy().tolist() == EXPECTED
    with pytest.raises(InputError, match="--multiple"):
        read_votes(path)


def test_a_class_with_a_comma_is_still_one_class(tmp_path):
    rows = [{"item": n, "worker": "w", "label": v} for n, v in enumerate(["yes", "yes, but", "no"])]
    assert aggregate(read_votes(save(tmp_path / "a.csv", rows))).labels["1"] == "yes, but"


@pytest.mark.parametrize("content", ["a;b;c,a;b;c\na;b;c,c;b;a\n", '"a;b;c";"a;b;c"\n' * 2])
def test_a_wide_tables_cells_are_not_split_where_labels_are_joined(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    assert read_wide(tmp_path / "a.csv", multiple=True)[0]["label"].tolist() == ["a;b;c"] * 4


def test_a_row_for_each_tick(caplog):
    votes = pd.DataFrame(VOTES, columns=["item", "worker", "label"])
    long = votes.explode("label").fillna("none")
    found, expected = (aggregate(v, method="mv", multiple=True) for v in (long, votes))
    assert found.posteriors.equals(expected.posteriors) and not caplog.text


def test_doccanos_empty_list_is_a_text_that_nobody_opened(tmp_path, caplog):
    rows = [{"id": n, "text": "x", "label": labels} for n, labels in enumerate([["a", "b"], []])]
    save(tmp_path / "ann.json", rows)
    assert read_votes(tmp_path, multiple=True)["label"].fillna("").tolist() == ["a;b", ""]
    assert 'Write "none"' in caplog.text


def test_a_comma_may_be_part_of_a_label(tmp_path):
    def read(*cells):
        rows = [{"item": n, "worker": "w", "label": cell} for n, cell in enumerate(cells)]
        return read_votes(save(tmp_path / "a.csv", rows), multiple=True)["label"].tolist()

    assert read("late, fees;card", "late, fees", "fees") == [
        "card;late, fees",
        "late, fees",
        "fees",
    ]
    assert read("card;fees", "fees, card", "C#") == ["card;fees", "card;fees", "C#"]
    with pytest.raises(InputError, match=r"row 3: this may be one label, or several"):
        read("card;fees", "late, fees")


@pytest.mark.parametrize("stray", ["login.", "ｌｏｇｉｎ"])
def test_a_stray_spelling_never_becomes_a_label(tmp_path, stray):
    path = save(tmp_path / "a.csv", [*joined(";"), {"item": 3, "worker": "w", "label": stray}])
    assert read_votes(path, multiple=True)["label"].iloc[-1] == "login"


def test_the_command_scores_sets_and_judges_workers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "votes.csv", joined(";"))
    save(
        tmp_path / "gold.json", [{"item": 1, "label": ["Login", "fees"]}, {"item": 2, "label": []}]
    )
    options = "votes.csv -o out.csv --multiple --gold gold.json --workers w.csv"
    output = CliRunner().invoke(command, options.split()).output
    assert "On 2 gold labels" in output and "all labels right              1.000" in output
    assert pd.read_csv("out.csv")["label"].tolist() == ["fees;login", "none"]
    assert pd.read_csv("w.csv").set_index("worker")["agreement"].idxmin() == "bob"
    refused = CliRunner().invoke(command, [*options.split(), "--method", "t1"])
    assert "cannot give an item several" in str(refused.exception)
