"""Run folders as released versions left them. Never rewrite these fixtures: migrate instead."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from crowdveil import load_model
from tests.workspace import write_csv

FORMATS = Path(__file__).parents[1] / "formats"


def restore(project, name):
    shutil.copytree(FORMATS / name, project.folder, dirs_exist_ok=True)


def second_job(project):
    project.file.write_text(f'run_dir = "second"\n{project.file.read_text()}')
    return project("run")


def test_a_run_of_format_1_opens_whole(project):
    """Eight records rewritten by `nearest` and voted on, one of which was then forgotten."""
    restore(project, "format-1")
    assert "24 votes from 3 workers" in project("status").out
    result = project("run")
    assert (result.status, "local ε = 30" in result.out) == (0, True)
    assert (project.outbox(), project.charges()) == ([], 1)
    labels = " ".join(f"{row['id']}={row['label']}" for row in project.labels())
    assert labels == "r1=yes r2=no r3=yes r4=no r5=yes r6=no r7=yes"
    assert "7 of 7 records would reach ε = 60" in second_job(project).err


def test_the_answers_of_a_format_1_run_are_kept_and_its_sheet_is_read(project):
    restore(project, "format-1")
    with closing(sqlite3.connect(project.run_dir / "store.sqlite")) as db, db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        rows = db.execute("SELECT handle, digest, text FROM records ORDER BY position").fetchall()
        db.execute("INSERT INTO checks VALUES (?, ?, 'no')", rows[0][:2])
        db.execute("INSERT INTO checks VALUES (?, ?, NULL)", rows[1][:2])
    sheet = [(f"k{rows[1][0][:12]}", rows[1][2], "yes")]
    write_csv(project.run_dir / "check.csv", ["key", "text", "label"], sheet)
    result = project("check", "--size", 2)
    assert (result.status, "on 2 records" in result.out) == (0, True)
    assert [(r["label"], r["source"]) for r in project.labels()[:2]] == [
        ("no", "owner"),
        ("yes", "owner"),
    ]


def test_a_run_of_format_2_opens_whole(project):
    """Seventeen records rewritten by `nearest`, with a veto, a check and a review.

    r0, r14 and r16 were forgotten. r14 said "thanks", as r15 does.
    """
    restore(project, "format-2")
    before = project.labels(), project.outbox()
    assert project("run").status == 0
    assert [(r["id"], r["label"]) for r in project.labels()] == [
        (r["id"], r["label"]) for r in before[0]
    ]
    assert (project.outbox(), project.charges()) == (before[1], 1)
    with project.store() as store:
        checks, reviews = (
            " ".join(f"{record.id}={record.label}" for record in asked.all())
            for asked in (store.checks, store.reviews)
        )
        assert (checks, reviews) == ("r5=no r9=yes r2=yes r12=no", "r13=no r7=yes r15=no")
        assert len(store.votes.all()) == 48
        assert [item.id for item in store.items.all() if item.vetoed] == ["t002c9e8e9bc806f9"]
    assert "14 of 14 records would reach ε = 60" in second_job(project).err


def test_a_run_of_format_2_without_ids_opens_whole(project):
    """Twelve records. The first was forgotten, and one of the last three, which are alike."""
    restore(project, "format-2-no-ids")
    assert project("run").status == 0
    assert [int(row["id"]) for row in project.labels()] == [*range(2, 11), 12]
    assert "10 of 10 records would reach ε = 60" in second_job(project).err


@pytest.mark.usefixtures("quick_writer")
def test_a_run_of_format_2_by_person_opens_whole(project):
    """Thirty persons with two records each. The person p0 and the record r2 were forgotten."""
    restore(project, "format-2-by-person")
    with (project.folder / "private.csv").open("a") as data:
        data.write("r60,one more from someone who was forgotten,no,p0\n")
    result = project("run")
    assert (result.status, "central ε = 8 a person" in result.out) == (0, True)
    assert [row["id"] for row in project.labels()] == [f"r{n}" for n in range(3, 60)]
    assert (len(project.outbox()), project.charges()) == (18, 1)
    assert "57 of 57 records would reach ε = 11." in second_job(project).err


@pytest.mark.parametrize(("method", "records"), [("keywords", 300), ("phrases", 600)])
def test_a_run_of_format_2_between_rounds_keeps_its_draw_and_votes(project, method, records):
    """`synthetic` at ε = 8. The first round, of 20 texts, has all its votes."""
    restore(project, f"format-2-{method}-between-rounds")
    with project.store() as store:
        [release] = store.releases.all()
        assert (release.guarantee.epsilon, release.unpaid) == (8, False)
        assert (store.releases.source(release) is None) == (method == "phrases")
        assert {item.text for item in store.items.published()} == {
            row["text"] for row in project.outbox()
        }
        assert (len(store.records.all()), len(store.votes.all())) == (records, 60)
    assert project.charges() == 1


@pytest.mark.slow
def test_an_exported_model_of_format_1_predicts_as_it_did():
    texts = ["i want a refund for the lamp", "where is the manual for the tent"]
    found = load_model(FORMATS / "model-1").predict(texts)
    assert list(found["label"]) == ["yes", "no"]
    assert list(found["confidence"]) == pytest.approx([0.9864, 0.9866], abs=0.002)
