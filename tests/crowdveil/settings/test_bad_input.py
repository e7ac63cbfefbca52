import math
import sqlite3
from contextlib import closing

import pytest

from crowdveil.settings.load import load_settings

NEAREST = {"rewriter": "nearest", "epsilon": 8}
PUBLIC = {"public": "public.csv"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"data": {"text": "body"}}, ["private.csv", "body"]),
        ({"data": {"path": "absent.csv"}}, ["absent.csv"]),
        ({"data": {"path": None}}, ["set path"]),
        ({"data": {"path": 3}}, ["data.path", "in quotes"]),
        ({"data": {"gold": "text"}}, ["private.csv, row 2", "gold label"]),
        ({"data": {"person": "id"}}, ["data.person"]),
        ({"task": {"labels": ["yes", "YES"]}}, ["task.labels", "differ"]),
        ({"task": {"target": "maybe"}}, ["target"]),
        ({"task": {"rest": "maybe"}}, ['rest names a label, "maybe"']),
        ({"task": {"labels": [0, 1]}}, ["task.labels", "put 0 in quotes"]),
        ({"task": {"rest": "no", "multiple": True}}, ["remove rest"]),
        ({"task": {"question": None}}, ["task.question", "required"]),
        ({"task": {"target": None}, "labels": {"method": "t0"}}, ["task.target"]),
        ({"labels": {"method": "mase"}}, ["labels.method", "mace"]),
        ({"privacy": {"epsilom": 8}}, ["Did you mean privacy.epsilon?"]),
        ({"privacy": {"votes": 3}}, ["Did you mean crowd.votes?"]),
        ({"privcy": {}}, ["Did you mean privacy?"]),
        ({"privacy": {"rewriter": None}}, ["privacy.rewriter", "required"]),
        ({"privacy": {"epsilon": 8}}, ["would mean nothing"]),
        ({"privacy": {"rewriter": "adept"}}, ["needs epsilon"]),
        ({"privacy": NEAREST}, ["data.public"]),
        ({"privacy": {"rewriter": "adept", "epsilon": 8}}, ["too little to train on"]),
        ({"data": PUBLIC, "privacy": NEAREST | {"epsilon": 0}}, ["epsilon", "greater than 0"]),
        ({"data": PUBLIC, "privacy": NEAREST | {"epsilon": float("inf")}}, ["finite"]),
        ({"data": PUBLIC, "privacy": NEAREST | {"epsilon": True}}, ["privacy.epsilon"]),
        ({"data": PUBLIC, "privacy": NEAREST | {"delta": 1}}, ["delta", "less than 1"]),
        ({"data": PUBLIC, "privacy": NEAREST | {"delta": 0}}, ["delta", "greater than 0"]),
        ({"data": PUBLIC, "privacy": NEAREST | {"budget": float("nan")}}, ["privacy.budget"]),
        ({"data": PUBLIC, "privacy": NEAREST | {"budget": 4}}, ["past the budget"]),
        ({"privacy": {"rewriter": "adept", "epsilon": 8, "noise": "textbook"}}, ["textbook"]),
        ({"run_dir": "."}, ["run_dir"]),
    ],
)
def test_bad_settings_exit_2_and_publish_nothing(project, change, words):
    result = project.set(**change)("run")
    assert result.status == 2
    assert all(word in result.err for word in words), result.err
    assert "Traceback" not in result.err
    assert (project.outbox(), project.charges()) == ([], 0)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("id,text,label\n", "empty"),
        ("id,text,label\n7,a,yes\n7,b,no\n", "row 3"),
    ],
)
@pytest.mark.slow
def test_a_bad_data_file_loses_nothing(project, content, words):
    project.complete()
    labels = project.labels()
    (project.folder / "private.csv").write_text(content)
    result = project("run")
    assert (result.status, words in result.err) == (2, True)
    assert project.labels() == labels
    project.write_records(project.records)
    assert (project("run").status, len(project.outbox())) == (0, 40)


@pytest.mark.parametrize(
    ("row", "words"), [("{},w9,maybe", "unknown label"), ("x,w9,yes", "unknown item")]
)
def test_a_bad_vote_names_its_row_and_loses_no_other(project, row, words):
    project("run")
    project.vote()
    bad = project.run_dir / "inbox" / "late.csv"
    bad.write_text(f"item,worker,label\n{row.format(project.outbox()[0]['item'])}\n")
    result = project("run")
    assert (result.status, "late.csv, row 2" in result.err, words in result.err) == (2, True, True)
    bad.unlink()
    assert (project("run").status, project.accuracy()) == (0, 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.slow
def test_a_project_file_as_windows_saves_it(project, encoding):
    text = project.set(task={"question": "Réclamation ?"}).file.read_text(encoding="utf-8")
    project.file.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert project("run").status == 3
    assert "Réclamation ?" in (project.run_dir / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("text", ["[data", "a = " + "[" * 5000, "#" * 2_000_000])
def test_a_file_that_is_no_project(project, text):
    project.file.write_text(text)
    result = project("run")
    assert (result.status, "project.toml" in result.err) == (2, True)


@pytest.mark.parametrize("name", ["run/store.sqlite", "crowdveil-ledger.sqlite"])
def test_a_newer_format_is_refused_by_name(project, name):
    project.nearest()("run")
    with closing(sqlite3.connect(project.folder / name)) as db:
        db.execute("PRAGMA user_version = 99")
    result = project("run")
    assert (result.status, "format 99" in result.err, name in result.err) == (2, True, True)


def test_a_damaged_store_is_left_as_it_is(project):
    project.run_dir.mkdir()
    (project.run_dir / "store.sqlite").write_text("not a database " * 20)
    assert "damaged" in project("run").err
    assert (project.run_dir / "store.sqlite").read_text() == "not a database " * 20


def test_a_renamed_project_keeps_its_run(project):
    project("run")
    project.file = project.file.rename(project.folder / "renamed.toml")
    assert (project("run").status, len(project.outbox())) == (3, 40)


def test_a_number_in_quotes_is_that_number_and_a_text_stays_text(project):
    project.set(
        data=PUBLIC,
        task={"question": "3"},
        privacy={"rewriter": "nearest", "epsilon": "2.5", "delta": "1E-7", "budget": "inf"},
        crowd={"votes": "3"},
        labels={"probabilities": "True"},
        sweep={"epsilon": {"nearest": ["1", 2]}, "votes": "2"},
    )
    read = load_settings(project.file)
    assert (read.privacy.epsilon, read.privacy.delta, read.privacy.budget) == (2.5, 1e-7, math.inf)
    assert (read.crowd.votes, read.labels.probabilities, read.task.question) == (3, True, "3")
    assert (read.sweep.epsilon, read.sweep.votes) == ({"nearest": [1, 2]}, [2])


@pytest.mark.parametrize("number", ["1,500", "1.500", "three"])
def test_a_quoted_number_that_is_unclear_is_told_its_cause(project, number):
    result = project.set(data=PUBLIC, privacy=NEAREST | {"epsilon": number})("run")
    cause = "privacy.epsilon: should be a valid number, with no quotes"
    assert (result.status, cause in result.err) == (2, True)


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace(" = ", "\xa0=\xa0"),
        lambda text: f"```toml\n{text}```\n",
        lambda text: text.replace('"none"', '"None"').replace('"off"', '"OFF"'),
    ],
)
def test_a_project_file_that_was_pasted_or_retyped_means_the_same(project, retype):
    project.set(task={"question": "Un remboursement\xa0?"})
    meant = load_settings(project.file).model_dump()
    project.file.write_text(retype(project.file.read_text("utf-8")), "utf-8")
    assert load_settings(project.file).model_dump() == meant
