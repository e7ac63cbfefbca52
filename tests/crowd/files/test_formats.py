import csv
import json
from xml.etree import ElementTree

import pytest

from corpus.errors import InputError
from crowd import FilesBackend, Task, Vote
from tests.crowd.pages import AWKWARD, Page


def annotation(user, *choices, **fields):
    value = {"choices": list(choices)}
    result = [{"from_name": "label", "to_name": "text", "type": "choices", "value": value}]
    return {"completed_by": user, "result": result if choices else [], **fields}


def collect(task, folder, batch, name, content):
    backend = FilesBackend(task, folder)
    backend.publish(batch)
    (folder / "inbox" / name).write_text(content)
    return backend.collect()


def test_the_batch_csv_is_ascii_and_fills_its_template_with_text(task, tmp_path, make_batch):
    texts = ["best noodles 🍜 in town", *AWKWARD]
    FilesBackend(task, tmp_path, format="mturk-csv").publish(make_batch(texts))
    template = (tmp_path / "outbox/template.html").read_text()
    lines = (tmp_path / "outbox/round-1.csv").read_text(encoding="ascii").splitlines()
    for row, text in zip(csv.DictReader(lines), texts, strict=True):
        filled = template.replace("${text}", row["text"]).replace("${item}", row["item"])
        assert Page(filled).texts == [text]
        assert row["text"][0] not in "=+-@"


def test_mturk_results_skip_rejected_work_and_may_stop_short(task, tmp_path, make_batch):
    results = (
        "AssignmentId,WorkerId,AssignmentStatus,WorkTimeInSeconds,Input.item,Answer.label,Approve\n"
        "1,A1,Approved,7,i0,yes\n2,A2,Rejected,1,i0,no\n3,,Submitted,,i1,?\n"
    )
    assert collect(task, tmp_path, make_batch(), "Batch_1_results.csv", results) == [
        Vote("i0", "A1", "yes", 7),
        Vote("i1", "anonymous-3", None),
    ]


def test_empty_and_skipped_annotations_are_not_votes(task, tmp_path, make_batch):
    annotations = [
        annotation(1),
        annotation(2, "yes", was_cancelled=True),
        annotation({"id": 3, "email": "ana@example.org"}, "no", lead_time=2.5, updated_at="2"),
        annotation(3, "yes", updated_at="1"),
        annotation(4, "? Can't tell"),
    ]
    export = json.dumps([{"id": 9, "data": {"item": "i0"}, "annotations": annotations}])
    assert set(collect(task, tmp_path, make_batch(), "export.json", export)) == {
        Vote("i0", "user-3", "no", 2.5),
        Vote("i0", "user-4", None),
    }


@pytest.mark.parametrize(
    "export",
    [
        "",
        "{}",
        "[" * 100_000,
        "[1]",
        '[{"item": "i0", "label": "yes"}]',
        json.dumps([{"data": {"item": "i0"}, "annotations": [annotation(1, "yes", "no")]}]),
        json.dumps([{"data": {"item": "i0"}, "annotations": [annotation(1, "maybe")]}]),
    ],
    ids=range(7),
)
def test_a_wrong_export_names_its_file(task, tmp_path, make_batch, export):
    with pytest.raises(InputError, match=r"export\.json"):
        collect(task, tmp_path, make_batch(), "export.json", export)


def test_an_export_past_the_limit_is_refused_with_a_remedy(task, tmp_path, make_batch):
    with pytest.raises(InputError, match=r"export\.json is over .*16,000,000.* in parts"):
        collect(task, tmp_path, make_batch(), "export.json", "[]" + " " * 16_000_000)


def test_the_label_studio_config_keeps_markup_and_prices_as_text(tmp_path, make_batch):
    task = Task('Over $5 & "<big>"?', ("$5 <up>", "less"), examples={"a 🍜": "less"})
    FilesBackend(task, tmp_path, format="label-studio").publish(make_batch(AWKWARD))
    config = ElementTree.parse(tmp_path / "outbox/config.xml")
    assert config.find("Header").get("value").replace("\u2060", "") == task.question
    tasks = json.loads((tmp_path / "outbox/round-1.json").read_text())
    assert [entry["data"]["text"] for entry in tasks] == AWKWARD
    tasks[0]["annotations"] = [annotation(1, config.find("Choices/Choice").get("value"))]
    votes = collect(task, tmp_path, make_batch(), "export.json", json.dumps(tasks[:1]))
    assert votes == [Vote("i0", "user-1", "$5 <up>")]


@pytest.mark.parametrize("format", ["csv", "label-studio", "mturk-csv"])
def test_forgetting_leaves_the_file_as_if_the_item_was_never_in(task, tmp_path, make_batch, format):
    backend = FilesBackend(task, tmp_path / "a", format=format)
    backend.publish(make_batch([*AWKWARD, "marker"]))
    backend.forget(["i4"])
    FilesBackend(task, tmp_path / "b", format=format).publish(make_batch(AWKWARD))
    (erased,), (fresh,) = (tmp_path.glob(f"{name}/outbox/round-1.*") for name in "ab")
    assert erased.read_bytes() == fresh.read_bytes()


def prodigy(answer):
    row = {"item": "i0", "_input_hash": 1, "_annotator_id": "w", "accept": ["no"], "answer": answer}
    return json.dumps(row)


def argilla(status):
    columns = {"": ["no"], ".users": ["w"], ".status": [status]}
    return json.dumps([{"id": "i0"} | {f"q.responses{c}": v for c, v in columns.items()}])


def mturk(status):
    return f"WorkerId,AssignmentStatus,Input.item,Answer.label\nw,{status},i0,no\n"


@pytest.mark.parametrize(
    ("name", "export", "given", "withdrawn"),
    [
        ("a.jsonl", prodigy, "accept", "reject"),
        ("a.jsonl", prodigy, "accept", "ignore"),
        ("a.json", argilla, "submitted", "draft"),
        ("a.json", argilla, "submitted", "discarded"),
        ("a.csv", mturk, "Submitted", "Rejected"),
    ],
)
def test_a_withdrawn_vote_stops_counting(
    task, tmp_path, make_batch, name, export, given, withdrawn
):
    vote = Vote("i0", "w", "no")
    assert collect(task, tmp_path, make_batch(), name, export(given)) == [vote]
    (tmp_path / "inbox" / name).unlink()
    assert collect(task, tmp_path, make_batch(), f"later-{name}", export(withdrawn)) == []
    assert FilesBackend(task, tmp_path).retracted() == [vote]


def test_a_rejection_holds_beside_the_earlier_download(task, tmp_path, make_batch):
    collect(task, tmp_path, make_batch(), "results (1).csv", mturk("Rejected"))
    assert collect(task, tmp_path, make_batch(), "results.csv", mturk("Submitted")) == []


@pytest.mark.parametrize("suffix", ["json", "csv"])
def test_label_studios_check_boxes(tmp_path, make_batch, suffix):
    task = Task("Which?", ("$5", "card"), examples={"Hello": "none"}, multiple=True)
    FilesBackend(task, tmp_path, format="label-studio").publish(make_batch())
    group = ElementTree.parse(tmp_path / "outbox/config.xml").find("Choices")
    assert (group.get("choice"), group.get("required")) == ("multiple", "true")
    price, card, none, unsure = (choice.get("value") for choice in group)
    given = dict(enumerate([[card, price], [none], [unsure], [card, none], [card, unsure]]))
    if suffix == "json":
        entries = [annotation(user, *choices) for user, choices in given.items()]
        export = json.dumps([{"data": {"item": "i0"}, "annotations": entries}])
    else:
        cells = [json.dumps({"choices": c}).replace('"', '""') for c in given.values()]
        rows = (f'{n},{n},i0,"{cell}"\n' for n, cell in enumerate(cells))
        export = "annotation_id,annotator,item,label\n" + "".join(rows)
    votes = collect(task, tmp_path, make_batch(), f"export.{suffix}", export)
    assert [vote.label for vote in votes] == ["$5;card", "none", None, None, None]


VOTE = '{"item": "i0", "worker": "user-1", "label": "Yes."}'
EXPORTED = json.dumps({"data": {"item": "i0"}, "annotations": [annotation(1, "yes")]})


@pytest.mark.parametrize("row", [VOTE, EXPORTED])
@pytest.mark.parametrize("shape", ["[%s,]", "```json\n[%s]\n```", "// May\n[%s]"])
def test_json_in_the_inbox_is_read_as_any_json_is(task, tmp_path, make_batch, shape, row):
    assert collect(task, tmp_path, make_batch(), "a.json", shape % row) == [
        Vote("i0", "user-1", "yes")
    ]


def export_of(*annotations):
    """Each is a user's answers, by the name of the question."""
    entries = [
        annotation(user)
        | {"result": [annotation(0, a)["result"][0] | {"from_name": q} for q, a in given.items()]}
        for user, given in enumerate(annotations)
    ]
    return json.dumps([{"data": {"item": "i0"}, "annotations": entries}])


@pytest.mark.parametrize(
    "export",
    [
        export_of({"mood": "yes"}, {"mood": "no"}),
        export_of({"label": "yes"}, {" Label": "no"}),
        export_of({"label": "yes", "rude": "no"}, {"label": "no"}, {"rude": "yes"}),
    ],
    ids=["the only question", "spelt otherwise", "beside another"],
)
def test_a_question_is_read_where_it_is_plain_which_is_ours(task, tmp_path, make_batch, export):
    votes = collect(task, tmp_path, make_batch(), "a.json", export)
    assert votes == [Vote("i0", "user-0", "yes"), Vote("i0", "user-1", "no")]


@pytest.mark.parametrize(
    ("name", "export"),
    [
        ("a.json", export_of({"label": "yes"}, {"mood": "no"})),
        ("a.json", export_of({"label": "yes"}, {"": "no"})),
        ("a.json", export_of({"mood": "yes", "rude": "no"})),
        ("a.csv", "annotation_id,annotator,item,label,mood\n1,1,i0,yes,\n2,2,i0,,no\n"),
    ],
    ids=range(4),
)
def test_answers_that_may_be_to_our_question_are_refused(task, tmp_path, make_batch, name, export):
    with pytest.raises(InputError, match=rf'{name}: some answers are to .*"(mood)?"'):
        collect(task, tmp_path, make_batch(), name, export)


def test_a_spreadsheet_may_add_units_and_respell_the_seconds(task, tmp_path, make_batch, caplog):
    rows = ["item;worker;label;seconds", ";;;s", "i0;a;yes;4,5", "i0;b;no;４．５", "i0;c;no;1,234"]
    votes = collect(task, tmp_path, make_batch(), "votes.csv", "\n".join(rows) + "\n")
    assert [vote.seconds for vote in votes] == [4.5, 4.5, None]
    assert "row 2 has no item or label" in caplog.text
