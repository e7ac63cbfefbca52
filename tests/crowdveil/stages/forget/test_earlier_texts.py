"""`forget` finds every text that a record has had, whatever became of the ids meanwhile."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from crowdveil import Project
from tests.crowdveil.stages.forget.test_forget import assert_no_trace, stored_texts
from tests.crowdveil.store.test_released_formats import restore
from tests.workspace import read, read_csv

pytestmark = pytest.mark.slow

FIRST = "zorvex is the name of my doctor in the valley"
TOUCHED_UP, REWRITTEN = "somebody is the name of my doctor in the valley", "i want a refund"
OTHERS = ["the tent broke", "where is the manual", "a refund for the lamp", "send a new kettle"]


def write(project, texts, first_id=1):
    project.write_records(enumerate(texts, first_id), ("id", "text"))


def read_each(project, *readings):
    for texts, first_id in readings:
        write(project, texts, first_id)
        assert project("run").status in (0, 3)


@pytest.fixture(autouse=True)
def no_gold(project):
    project.set(data={"gold": None})


HISTORIES = {
    "edited, then renumbered": [([REWRITTEN, *OTHERS], 1), ([*OTHERS, REWRITTEN], 7)],
    "renumbered, then edited": [([*OTHERS, FIRST], 7), ([*OTHERS, REWRITTEN], 7)],
    "both at once": [([*OTHERS, TOUCHED_UP], 7)],
    "both at once, in its place": [([REWRITTEN, *OTHERS], 11)],
    "away, and back edited": [(OTHERS, 2), ([REWRITTEN, *OTHERS], 1), ([*OTHERS, REWRITTEN], 7)],
    "edited, away, and back": [([REWRITTEN, *OTHERS], 1), (OTHERS, 7), ([*OTHERS, REWRITTEN], 7)],
}


@pytest.mark.parametrize("history", HISTORIES)
def test_an_earlier_text_is_erased_and_stays_out(project, history):
    read_each(project, ([FIRST, *OTHERS], 1), *HISTORIES[history])
    assert project("forget", "11").status == 0
    assert_no_trace(project.run_dir)
    write(project, [*OTHERS, FIRST], 21)
    project.set(run_dir="second")("run")
    assert sorted(row["text"] for row in project.outbox()) == sorted(OTHERS)


def test_an_edit_is_followed_when_every_text_and_id_is_new(project):
    texts = [f"Re: {text}" for text in (*OTHERS, TOUCHED_UP)]
    read_each(project, ([FIRST, *OTHERS], 1), (texts, 7))
    assert project("forget", "11").status == 0
    assert_no_trace(project.run_dir)
    assert len(project.outbox()) == 8


def test_where_ids_are_stable_a_similar_record_that_has_left_is_another(project):
    read_each(project, ([FIRST, *OTHERS], 1), ([*OTHERS, TOUCHED_UP], 2))
    assert project("forget", "6").status == 0
    read_each(project, ([FIRST, *OTHERS], 1))
    assert stored_texts(project) == sorted([FIRST, *OTHERS])


STRANGER = "a stranger asks about the opening hours"
ANN, BOB = (f"hello, my order has still not arrived, says {name}" for name in ("ann", "bob"))


@pytest.mark.parametrize(
    ("was", "now", "first_id", "id"),
    [
        ([STRANGER, FIRST, *OTHERS], [TOUCHED_UP, *OTHERS], 1, "1"),
        ([STRANGER, "thanks", *OTHERS], [FIRST, "news", "thanks"], 1, "1"),
        ([ANN, "thanks", *OTHERS], [*OTHERS, BOB, "thanks"], 3, "7"),
    ],
    ids=["an edit took its id", "the next month's data", "ids are stable, though a text recurs"],
)
def test_a_record_that_has_left_is_not_forgotten_with_another(project, was, now, first_id, id):
    read_each(project, (was, 1), (now, first_id))
    assert project("forget", id).status == 0
    read_each(project, (was, 21))
    assert was[0] in stored_texts(project)


def test_in_other_data_a_row_is_no_edit_of_the_row_that_was_there(project):
    for texts in ([STRANGER, *OTHERS], [FIRST, "news"]):
        project.write_records(zip(texts), ["text"])
        project("preview")
    assert project("forget", "1").status == 0
    project.write_records(zip([STRANGER, *OTHERS]), ["text"])
    project("preview")
    assert STRANGER in stored_texts(project)


def test_an_edit_that_a_store_of_format_2_has_seen_is_followed(project):
    restore(project, "format-2")
    with closing(sqlite3.connect(project.run_dir / "store.sqlite")) as db, db:
        db.execute("UPDATE records SET digest = 'other', text = 'an edit' WHERE id = 'r3'")
    published = len(project.outbox())
    (project.folder / "private.csv").unlink()
    assert project("forget", "r3").status == 0
    assert len(project.outbox()) == published - 1


def test_an_edit_is_followed_without_an_id_column(project):
    for texts in ([FIRST, *OTHERS], ["a new one", *OTHERS, TOUCHED_UP]):
        project.write_records(zip(texts), ["text"])
        project("run")
    assert project("forget", "6").status == 0
    assert_no_trace(project.run_dir)


def test_a_rows_number_never_decides_whether_a_short_earlier_text_is_read(project):
    for first in ("thanks", REWRITTEN):
        project.write_records(zip([first, *OTHERS]), ["text"])
        project("preview")
    project("forget", "1")
    for texts in (["thanks", *OTHERS], ["a new one", "thanks", *OTHERS]):
        project.write_records(zip(texts), ["text"])
        project("preview")
        assert stored_texts(project) == sorted(texts)


def test_under_a_guarantee_it_leaves_the_rewrites_sheets_reports_and_archive(project):
    write(project, [FIRST, *OTHERS])
    project.nearest(budget=100).complete()
    project("report", "--quote", "-o", project.run_dir / "kept.html")
    project("check", "--sheet")
    shutil.copy(project.run_dir / "check.csv", project.run_dir / "my copy.csv")
    project("cancel")
    project("run", "--ask-again")
    read_each(project, ([REWRITTEN, *OTHERS], 1), ([*OTHERS, REWRITTEN], 1))
    assert project("forget", "5").status == 0
    assert_no_trace(project.run_dir)
    with project.store() as store:
        assert [item.text for item in store.items.all()].count("") == 3
    archive = read_csv(next(project.run_dir.glob("earlier-*/labels.csv")))
    assert [row["id"] for row in archive] == ["2", "3", "4", "5"]
    assert [row["text"] for row in read_csv(project.run_dir / "check.csv")].count(OTHERS[3]) == 1


def test_what_was_another_records_under_that_id_stays(project):
    write(project, [OTHERS[0], FIRST, *OTHERS[1:]])
    project.set(labels={"transfer": True}).complete()
    Project.open(project.file).check(ask=lambda text: read(text, 0))
    read_each(project, ([FIRST, *OTHERS[1:]], 1))
    assert project("forget", "1").status == 0
    read_each(project, (OTHERS, 11))
    assert sorted(row["text"] for row in project.outbox()) == sorted(OTHERS)
    with project.store() as store:
        assert len(store.checks.given()) == len(store.answers()) == 4


def test_a_persons_records_that_have_left_the_data_are_erased_too(project):
    rows = [(n, text, f"{n}@example.org") for n, text in enumerate(OTHERS)]
    project.set(data={"person": "who", "public": "public.csv"}, privacy={"rewriter": "proxy"})
    project.write_records([(9, FIRST, "0@example.org"), *rows], ("id", "text", "who"))
    project.set(crowd={"max_texts": 8}).complete()
    project("check", "--sheet")
    project.write_records(rows, ("id", "text", "who"))
    project("run")
    assert "Erased 2 records" in project("forget", "--person", "0@example.org").out
    assert_no_trace(project.run_dir)


def test_a_text_that_has_left_is_erased_when_another_job_forgets_it(project):
    read_each(project, ([FIRST, *OTHERS], 1), (OTHERS, 2))
    write(project, [FIRST, *OTHERS])
    assert project.set(run_dir="second")("forget", "1").status == 0
    project.set(run_dir="run")("run")
    assert_no_trace(project.run_dir)


def test_a_text_that_leaves_the_data_unquoted_leaves_the_store(project):
    project.set(data={"public": "public.csv"}, privacy={"rewriter": "proxy"})
    read_each(project, ([FIRST, *OTHERS], 1), ([REWRITTEN, *OTHERS], 1))
    assert_no_trace(project.run_dir)


@pytest.mark.parametrize("is_copied", [False, True])
def test_a_quoted_text_that_leaves_the_data_is_kept_only_while_a_file_has_it(project, is_copied):
    write(project, [FIRST, *OTHERS])
    project.set(data={"public": "public.csv"}, privacy={"rewriter": "proxy"})
    project.set(crowd={"max_texts": 8}).complete()
    project("check", "--sheet")
    (project.run_dir / "check.csv").rename(project.run_dir / ("mine.csv" if is_copied else "../x"))
    read_each(project, (OTHERS, 2))
    if is_copied:
        assert project("forget", "1").status == 0
    assert_no_trace(project.run_dir)


def test_the_run_folder_is_searched_again_only_once_a_quoting_file_changes(project, monkeypatch):
    write(project, [FIRST, *OTHERS])
    project.set(data={"public": "public.csv"}, privacy={"rewriter": "proxy"})
    project.set(crowd={"max_texts": 8}).complete()
    project("check", "--sheet")
    sheet = (project.run_dir / "check.csv").rename(project.run_dir / "mine.csv")
    read_each(project, (OTHERS, 2))
    with monkeypatch.context() as patch:
        patch.delattr("crowdveil.stages.forget.scrub_files.TextEraser.found_in")
        assert project("run", "--finish").status == 0
    sheet.unlink()
    assert project("run", "--finish").status == 0
    assert_no_trace(project.run_dir)


def test_the_id_of_a_deleted_record_that_an_unread_edit_has_taken_is_ambiguous(project):
    read_each(project, ([STRANGER, FIRST, *OTHERS], 1))
    write(project, [TOUCHED_UP, *OTHERS])
    assert "either of two records" in project("forget", "1").err
    assert stored_texts(project) == sorted([TOUCHED_UP, *OTHERS])


def test_an_id_that_has_moved_since_the_last_run_erases_no_other_record(project):
    read_each(project, ([*OTHERS, FIRST], 1))
    write(project, [FIRST, *OTHERS])
    assert "either of two records" in project("forget", "1").err
    assert project("forget", "1").status == 0
    assert stored_texts(project) == sorted(OTHERS)


@pytest.mark.parametrize("was", [[], [REWRITTEN]], ids=["added", "edited"])
def test_a_text_that_no_run_has_read_can_be_forgotten(project, was):
    read_each(project, ([*OTHERS, *was], 1))
    write(project, [*OTHERS, FIRST])
    assert project("forget", "5").status == 0
    read_each(project, ([FIRST, *OTHERS], 1))
    assert_no_trace(project.run_dir)


def test_the_id_of_a_record_that_was_just_deleted_still_means_it(project):
    read_each(project, ([FIRST, *OTHERS], 1))
    write(project, OTHERS)
    assert project("forget", "1").status == 0
    assert stored_texts(project) == sorted(OTHERS)
