"""`forget` erases a record, keeps it out of later runs, and touches no other."""

import csv
import gzip
import html
import io
import json
import lzma
import pickle
import shutil
import sqlite3
import zipfile
from contextlib import closing
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest

from corpus import write_rows
from crowdveil import Project
from crowdveil.store.ledger.budget_check import Spend
from crowdveil.store.ledger.database import Ledger
from crowdveil.store.ledger.match_corpus import Corpus
from crowdveil.store.ledger.spent_by_record import Subject
from tests.workspace import read, read_csv, write_csv

SECRET = 'Quillane said "zorvex, s\'il vous plaît" <b> & wants\na refund / now'


def stored_texts(project):
    with project.store() as store:
        return sorted(store.records.texts())


def renumber(project, texts):
    project.write_records((n, text, read(text, 0)) for n, text in enumerate(texts, start=1))


def assert_no_trace(folder):
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        content = path.read_bytes()
        if path.suffix == ".gz":
            content = gzip.decompress(content)
        elif zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
        assert b"zorvex" not in content.replace(b"\0", b"").lower(), path


def test_a_forgotten_record_stays_out_of_every_later_run(project):
    project.write_records(project.records, ("ticket", "text", "label"))
    project("preview")
    project("forget", "1")
    project.set(run_dir="second", data={"id": "ticket"})("run")
    assert sorted(row["text"] for row in project.outbox()) == sorted(
        r[1] for r in project.records[1:]
    )


def test_a_forgotten_record_stays_out_when_ids_are_renumbered(project):
    project("run")
    project("forget", "r3")
    forgotten = project.records[3][1]
    project.write_records((f"n{n}", *record[1:]) for n, record in enumerate(project.records))
    project("run")
    others = sorted(text for _, text, _ in project.records if text != forgotten)
    assert sorted(row["text"] for row in project.outbox()) == others
    with project.store() as store:
        assert sorted(store.records.texts()) == others


@pytest.mark.parametrize("deleted", [False, True])
def test_forgetting_a_record_spares_others_with_its_text(project, deleted):
    rows = [("cancel my order", "no")] * 5 + [("refund", "yes")]
    project.write_records(rows, ("text", "label"))
    project.complete()
    project("forget", "2")
    project.write_records(rows[deleted:], ("text", "label"))
    project.complete()
    assert "".join(row["id"] for row in project.labels()) == ("12345" if deleted else "13456")


@pytest.mark.slow
def test_forget_erases_a_record_and_keeps_its_charge(project):
    project.write_records([*project.records, ("idzorvex", "quillane wants a refund", "yes")])
    project.nearest().complete()
    assert project("forget", "nobody").status == 2
    assert [project("forget", "idzorvex").status for _ in range(2)] == [0, 0]
    assert (project("run").status, len(project.labels())) == (0, 40)
    with Ledger(project.folder / "crowdveil-ledger.sqlite") as ledger:
        data = Corpus(names=["data private.csv"], id_column="id")
        assert ledger.spent([Subject("", "", "idzorvex")], data) == Spend(8, 0)


def test_forget_works_before_the_first_run(project):
    (project.run_dir / "sweep" / "work").mkdir(parents=True)
    assert project("forget", "r0").status == 0
    assert not (project.run_dir / "sweep" / "work").exists()
    assert (project("run").status, len(project.outbox())) == (3, 39)


def test_forget_leaves_no_copy_in_the_run_folder(project):
    project.write_records([*project.records, ("idzorvex", "quillane wants a refund", "yes")])
    project("preview")
    project.complete()
    project("check", "--sheet")
    project("report", "--quote")
    assert project("forget", "idzorvex").status == 0
    assert project("run").status == 0
    for path in filter(lambda path: path.is_file(), project.run_dir.rglob("*")):
        assert b"zorvex" not in path.read_bytes() and b"quillane" not in path.read_bytes(), path


@pytest.mark.parametrize("secret", [SECRET, "zorvex ok", "=zorvex"])
@pytest.mark.slow
def test_forget_takes_the_text_out_of_the_inbox_and_keeps_its_votes(project, secret):
    project.write_records([*project.records[:5], ("gone", secret, "yes")])
    project("run")
    columns, inbox = ("item", "text", "worker", "label"), project.run_dir / "inbox"

    def votes(worker):
        return [r | {"worker": worker, "label": read(r["text"], 0)} for r in project.outbox()]

    for name in ("a.csv", "b.xlsx", "c.jsonl", "d.csv.gz", "e.tsv"):
        write_rows(inbox / name, columns, votes(name))
    for encoding in ("utf-16", "cp1252"):
        csv.writer(table := io.StringIO()).writerows(
            [columns, *(row.values() for row in votes(encoding))]
        )
        (inbox / f"{encoding}.csv").write_bytes(table.getvalue().encode(encoding))
    assert project("run").status == 0
    (copies := project.run_dir / "earlier-2026-01-01-x" / "inbox").mkdir(parents=True)
    (copies / "studio.json").write_text(json.dumps([{"data": {"text": secret}}]))
    write_rows(copies / "votes.parquet", columns, parquet := votes("parquet"))
    (copies / "page.html").write_text(f"<p>{html.escape(secret)}</p>")
    shutil.copy(inbox / "a.csv", project.run_dir / "my copy.csv")
    assert project("forget", "gone").status == 0
    assert_no_trace(project.run_dir)
    assert pd.read_parquet(copies / "votes.parquet").to_dict("records") == [
        row | {"text": "[forgotten]"} if "zorvex" in row["text"] else row for row in parquet
    ]
    assert (project("run").status, len(project.labels())) == (0, 5)
    with project.store() as store:
        assert len(store.votes.all()) == 7 * 6
    assert [row["text"] for row in read_csv(inbox / "a.csv")].count("[forgotten]") == 1


@pytest.mark.parametrize("format", ["csv", "mturk-csv", "label-studio"])
@pytest.mark.parametrize(
    "secret", [f"{SECRET} for $5 😡\r\n\x07 возврат\nمرحبا ", "-zorvex’s €5"], ids=["long", "short"]
)
def test_forget_knows_the_text_as_each_of_our_formats_writes_it(project, format, secret):
    project.write_records([*project.records[:3], ("gone", secret, "yes")])
    project.set(crowd={"format": format})("run")
    shutil.copytree(project.run_dir / "outbox", project.run_dir / "sent")
    assert project("report", "--quote", "-o", project.run_dir / "kept.html").status == 0
    assert project("forget", "gone").status == 0
    assert_no_trace(project.run_dir)
    assert project.records[0][1] in next(project.run_dir.glob("sent/batch-*")).read_text()


def test_forget_leaves_other_texts_labels_and_the_data_file_as_they_are(project):
    rows = [("a", "yes", "no"), ("b", "thanks", "no"), ("c", "thanks, a refund", "yes")]
    write_csv(data := project.run_dir / "private.csv", ("id", "text", "label"), rows)
    project.set(data={"path": "run/private.csv"}).complete()
    before = data.read_bytes(), (project.run_dir / "inbox" / "batch-001.csv").read_bytes()
    (model := project.run_dir / "model").mkdir()
    for name in ("classifier.safetensors", "vocab.txt"):
        (model / name).write_text("hello\nthanks\n")
    assert project("forget", "a", "b").status == 0
    assert (model / "vocab.txt").read_text() == "hello\nthanks\n"
    assert before == (data.read_bytes(), (project.run_dir / "inbox" / "batch-001.csv").read_bytes())
    assert [row["text"] for row in project.outbox()] == ["thanks, a refund"]


def test_forget_finds_what_was_published_under_an_earlier_id(project):
    texts = [SECRET, *(text for _, text, _ in project.records[:5])]
    renumber(project, texts)
    project.complete()
    renumber(project, texts[::-1])
    project.complete()
    assert project("forget", "6").status == 0
    assert_no_trace(project.run_dir)


def test_forget_needs_no_backend_for_records_that_it_never_had(project, monkeypatch):
    project.set(data={"public": "public.csv"}, privacy={"rewriter": "proxy"}).complete()
    monkeypatch.delattr("crowdveil.stage_context.Job.backend")
    assert (project("forget", "r0").status, len(project.labels())) == (0, 39)


@pytest.mark.slow
def test_forget_after_asking_again_reaches_the_archive(project):
    project.write_records([*project.records, ("idzorvex", SECRET, "yes")])
    project.nearest().complete()
    project("check", "--sheet", "--size", 41)
    project("cancel")
    assert project("run", "--ask-again").status == 3
    assert project("forget", "idzorvex").status == 0
    assert len(read_csv(next(project.run_dir.glob("earlier-*/labels.csv")))) == 40
    assert_no_trace(project.run_dir)


def test_forget_removes_what_a_killed_export_left(project, monkeypatch):
    project.write_records([*project.records, ("gone", SECRET, "yes")])
    project.set(labels={"transfer": True}).complete()
    models = project.folder / "models"

    def die(*_):
        raise SystemExit(137)

    with monkeypatch.context() as killed:
        killed.setattr("pathlib.Path.rename", die)
        killed.setattr("tempfile.TemporaryDirectory._rmtree", lambda *_, **__: None)
        assert project("export", "-o", models / "refunds").status == 137
    (models / ".notes.d" / "new").mkdir(parents=True)
    assert len(list(models.iterdir())) == 2
    assert project("forget", "gone").status == 0
    assert [path.name for path in models.iterdir()] == [".notes.d"]


@pytest.mark.parametrize("sheet", [b"key,text,label\nk1,%b,perhaps\n", b'nonsense\n"%b'])
def test_a_bad_sheet_does_not_block_forget(project, sheet):
    secret = "quillane zorvex wants a refund for the lamp"
    project.write_records([*project.records, ("gone", secret, "yes")])
    project.set(labels={"transfer": True}).complete()
    for name in ("review.csv", "check.csv"):
        (project.run_dir / name).write_bytes(sheet % secret.encode())
    assert project("forget", "gone").status == 0
    assert_no_trace(project.run_dir)


def test_a_workbook_loses_the_records_rows_and_keeps_all_else(project):
    project.write_records([*project.records[:5], ("gone", SECRET, "yes")])
    project.set(labels={"transfer": True}).complete()
    project("check", "--xlsx")
    workbook = openpyxl.load_workbook(path := project.run_dir / "check.xlsx")
    notes, workbook.active["D1"] = workbook.create_sheet("notes"), "note"
    notes.append(["count", "=COUNTA(C:C)"])
    for key, text, _, note in workbook.active.iter_rows(min_row=2):
        note.value = "about zorvex" if "zorvex" in text.value else "fine"
        note.comment = openpyxl.comments.Comment(note.value, "me")
        notes.append([key.value, note.value])
    workbook.save(path)
    workbook.copy_worksheet(workbook.active)
    (old := project.run_dir / "old-sheets").mkdir(exist_ok=True)
    workbook.save(old / "001-check.xlsx")
    assert project("forget", "gone").status == 0
    assert_no_trace(project.run_dir)
    sheet, notes = openpyxl.load_workbook(path).worksheets
    assert [cell.comment.text for cell in sheet["D"] if cell.comment] == ["fine"] * 5
    assert [cell.value for cell in notes["B"] if cell.value] == ["=COUNTA(C:C)", *["fine"] * 5]
    assert project("check", "--xlsx").status == 3


def test_binary_files_lose_the_text_and_still_open(project):
    project.write_records([*project.records[:3], ("gone", SECRET, "yes")])
    project("run")
    folder, both = project.run_dir, [SECRET, project.records[0][1]]
    (folder / "texts.pickle").write_bytes(pickle.dumps(both))
    (folder / "texts.json.xz").write_bytes(lzma.compress(json.dumps(both).encode()))
    (folder / "scan.png").write_bytes(b"\x89PNG\0")
    np.save(folder / "texts.npy", both)
    with closing(sqlite3.connect(folder / "tool.sqlite")) as tool, tool:
        tool.execute("CREATE TABLE tasks AS SELECT ? UNION ALL SELECT ?", both)
    runs = "".join(f"<r><t>{html.escape(word)} </t></r>" for word in SECRET.split())
    with zipfile.ZipFile(folder / "notes.docx", "w") as document:
        document.writestr("document.xml", f"<p>{runs}<r><t>{both[1]}</t></r></p>")
    said = project("forget", "gone").err
    assert_no_trace(folder)
    assert "scan.png cannot be searched" in said and "store.sqlite" not in said
    with closing(sqlite3.connect(folder / "tool.sqlite")) as tool:
        in_database = [text for (text,) in tool.execute("SELECT * FROM tasks")]
    with zipfile.ZipFile(folder / "notes.docx") as document:
        in_document = ElementTree.fromstring(document.read("document.xml")).itertext()
    for texts in (
        pickle.loads((folder / "texts.pickle").read_bytes()),
        json.loads(lzma.decompress((folder / "texts.json.xz").read_bytes())),
        np.load(folder / "texts.npy"),
        in_database,
        in_document,
    ):
        assert [text.strip() for text in texts if text.strip()] == ["[forgotten]", both[1]]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_record_that_another_job_forgets_is_erased_from_this_one_too(project, is_deleted):
    project.write_records([*project.records[:5], ("idzorvex", SECRET, "yes")])
    project.set(labels={"transfer": True}).complete()
    Project.open(project.file).check(ask=lambda text: read(text, 0))
    assert project.set(run_dir="second")("forget", "idzorvex").status == 0
    project.write_records(project.records[: 5 if is_deleted else 6])
    assert project.set(run_dir="run")("preview").status == 0
    assert_no_trace(project.run_dir)
    with project.store() as store:
        assert (len(store.checks.given()), len(project.labels())) == (5, 5)


CHANGES = {
    "deleted": lambda texts: texts[1:],
    "reversed": lambda texts: texts[::-1],
    "one new first": lambda texts: ["a new one", *texts],
    "deleted, two new first": lambda texts: ["a new one", "and another", *texts[1:]],
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("secret", [SECRET, "i have hiv"])
def test_after_renumbering_the_forgotten_record_stays_out_and_no_other(project, secret, change):
    texts = [secret, *(text for _, text, _ in project.records[:8])]
    renumber(project, texts)
    project("preview")
    project("forget", "1")
    renumber(project, later := CHANGES[change](texts))
    for _ in range(2):
        assert project("preview").status == 0
        assert stored_texts(project) == sorted(set(later) - {secret})


def test_a_short_forgotten_text_stays_out_when_it_is_tidied_and_renumbered(project):
    texts = ["I have HIV!", *(text for _, text, _ in project.records[:4])]
    renumber(project, texts)
    project("forget", "1")
    renumber(project, [*texts[1:], "i have hiv"])
    project("preview")
    assert stored_texts(project) == sorted(texts[1:])


def test_after_renumbering_as_many_copies_of_a_short_text_are_read_as_stayed(project):
    texts = ["thanks", "thanks", "thanks", *(text for _, text, _ in project.records[:4])]
    renumber(project, texts)
    project("preview")
    project("forget", "1")
    for later in (texts, texts[::-1], texts[1:]):
        renumber(project, later)
        project("preview")
        assert stored_texts(project) == sorted(texts[1:])


@pytest.mark.parametrize("later", ["wholly rewritten", "as it first was"])
def test_a_forgotten_record_stays_out_whatever_its_text_becomes(project, later):
    others = [text for _, text, _ in project.records[:5]]
    renumber(project, ["as it first was", *others, "another"])
    project("run")
    project("forget", "7")
    renumber(project, ["an edit", *others])
    project("run")
    project("forget", "1")
    renumber(project, [later, *others])
    assert "private.csv, row 2" in project("run").err
    assert stored_texts(project) == sorted(others)


def test_one_moved_record_cannot_decide_whether_a_forgotten_id_is_read(project):
    first, second, third, fourth = (text for _, text, _ in project.records[:4])
    renumber(project, [first, second, third, fourth])
    project("preview")
    project("forget", "1")
    renumber(project, ["an edit, or a new record", second, fourth])
    result = project("preview")
    assert (result.status, "row 2" in result.err, "give it a new id" in result.err) == (2, 1, 1)
