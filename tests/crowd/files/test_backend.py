import csv
import sqlite3
from contextlib import closing

import pytest

from corpus.errors import InputError
from crowd import FilesBackend, Task, Vote


@pytest.fixture
def backend(task, tmp_path, make_batch):
    backend = FilesBackend(task, tmp_path)
    backend.publish(make_batch(["first", 'a "quoted",\nbroken line', "=1+1"]))
    return backend


def put(folder, name, *rows):
    (folder / "inbox" / name).write_text("\n".join(["item,worker,label", *rows]), encoding="utf-8")


def test_the_outbox_holds_ids_and_texts_and_no_formula(backend, tmp_path):
    with (tmp_path / "outbox/round-1.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert rows[:3] == [["item", "text"], ["i0", "first"], ["i1", 'a "quoted",\nbroken line']]
    assert not rows[3][1].startswith("=")


def test_publishing_again_leaves_an_edited_file_alone(backend, tmp_path, make_batch):
    path = tmp_path / "outbox/round-1.csv"
    path.write_text("someone is labelling in here")
    backend.publish(make_batch())
    assert path.read_text() == "someone is labelling in here"


def test_votes_are_read_without_the_outbox(backend, task, tmp_path):
    (tmp_path / "outbox/round-1.csv").unlink()
    put(tmp_path, "a.csv", "i0,007, YES ", "i1,007,?", "i2,007,")
    assert FilesBackend(task, tmp_path).collect() == [
        Vote("i0", "007", "yes"),
        Vote("i1", "007", None),
        Vote("i2", "007", None),
    ]


def test_a_file_saved_twice_counts_once_and_a_label_beats_a_blank(backend, tmp_path):
    put(tmp_path, "a.csv", "i0,w,yes", "i1,w,", "i2,w,no")
    put(tmp_path, "a (copy).csv", "i0,w,yes", "i1,w,no", "i2,w,")
    assert [vote.label for vote in backend.collect()] == ["yes", "no", "no"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("i1,w,marker", "unknown label"),
        ("marker,w,yes", "unknown item"),
        ("i1,w,['yes' 'no']", "several labels"),
        ("i1,,yes", "worker is empty"),
        ("i0,w,no", "another label"),
        ("i0,W,yes", "nearly the same"),
        ("i1,w,yes;no", "unknown label"),
    ],
)
def test_a_bad_vote_names_its_file_and_row(backend, tmp_path, row, cause):
    put(tmp_path, "votes.csv", "i0,w,yes", row)
    with pytest.raises(InputError, match=rf"votes\.csv, row 3: .*{cause}") as error:
        backend.collect()
    assert "marker" not in str(error.value)


def test_a_label_may_come_in_a_list(backend, tmp_path):
    put(tmp_path, "a.csv", "i0,w,['yes']", "i1,w,[]")
    assert [vote.label for vote in backend.collect()] == ["yes", None]


def test_forgetting_erases_the_text_and_keeps_its_votes_valid(backend, tmp_path):
    put(tmp_path, "a.csv", "i0,w,yes")
    backend.forget(["i0"])
    left = (tmp_path / "outbox/round-1.csv").read_text()
    assert "first" not in left
    assert "broken line" in left
    assert backend.collect() == [Vote("i0", "w", "yes")]


def test_a_journal_of_a_newer_format_is_refused_by_name(backend, tmp_path):
    with closing(sqlite3.connect(tmp_path / "crowd.sqlite")) as journal, journal:
        journal.execute("UPDATE crowd_format SET version = 2")
    with pytest.raises(InputError, match="format 2"):
        backend.collect()


def counted(backend, *saves, folder):
    """Save each list of rows as votes.csv in turn, and keep the votes as a job would."""
    votes = set()
    for rows in saves:
        put(folder, "votes.csv", *rows)
        for _ in range(2):
            votes = {*backend.collect(), *votes} - set(backend.retracted())
    return {f"{vote.item},{vote.worker},{vote.label or '?'}" for vote in votes}


@pytest.mark.parametrize(("one", "other"), [("ann", "bob"), ("w1", "w10"), ("crew a", "crew b")])
def test_votes_outlast_another_workers_file_of_the_same_name(backend, tmp_path, one, other):
    first, second = ([f"i0,{name},yes", f"i1,{name},no"] for name in (one, other))
    longer = [*second, f"i2,{other},no"]
    assert counted(backend, first, second, longer, folder=tmp_path) == {*first, *longer}


def test_a_workers_second_part_leaves_their_first_part_standing(backend, tmp_path):
    parts = (["i0,ann,yes", "i1,ann,"], ["i0,ann,", "i1,ann,no"])
    assert counted(backend, *parts, folder=tmp_path) >= {"i0,ann,yes", "i1,ann,no"}


@pytest.mark.parametrize("mended", ["i0,ann,no", "i0,ann,?", "i0,Ann Lee,yes", "i0,Ann,no"])
def test_a_mended_vote_replaces_the_old_one(backend, tmp_path, mended):
    assert counted(backend, ["i0,ann,yes"], [mended], folder=tmp_path) == {mended}


def test_deleted_rows_stop_counting_and_can_be_put_back(backend, tmp_path):
    both = ["i0,ann,yes", "i0,bob,no"]
    assert counted(backend, both, both[:1], folder=tmp_path) == {both[0]}
    (tmp_path / "removed-votes.csv").rename(tmp_path / "inbox/back.csv")
    assert counted(backend, both[:1], folder=tmp_path) == set(both)


def test_a_file_copied_or_moved_between_readings_counts_once(backend, tmp_path):
    rows = ["i0,ann,yes", "i1,ann,no"]
    counted(backend, rows, folder=tmp_path)
    put(tmp_path, "copy.csv", *rows)
    copied = backend.collect()
    (tmp_path / "inbox/votes.csv").unlink()
    assert (len(copied), backend.collect(), backend.retracted()) == (2, copied, [])


@pytest.mark.parametrize("between", [[], [["i12,cy,no"]]], ids=["at once", "later"])
def test_a_whole_file_under_a_new_name_that_was_not_asked_for_counts_once(
    task, make_batch, tmp_path, between
):
    (backend := FilesBackend(task, tmp_path)).publish(make_batch(13))
    old, new = ([f"i{n},{name},yes" for n in range(12)] for name in ("ann", "reviewer 7"))
    others = {row for rows in between for row in rows}
    assert counted(backend, old, *between, new, folder=tmp_path) == {*new, *others}
    (tmp_path / "removed-votes.csv").rename(tmp_path / "inbox/ann.csv")  # they were two after all
    assert counted(backend, new, folder=tmp_path) == {*old, *new}


def test_a_file_that_differs_in_one_answer_is_another_workers(task, make_batch, tmp_path):
    (backend := FilesBackend(task, tmp_path)).publish(make_batch(13))
    first, second = ([f"i{n},{name},yes" for n in range(12)] for name in ("ann", "bob"))
    saves = [*first, "i12,ann,yes"], [*second, "i12,bob,no"]
    assert len(counted(backend, *saves, folder=tmp_path)) == 26


def test_a_sheet_of_several_labels(make_batch, tmp_path):
    task = Task("Which?", ("login", "card"), descriptions={"card": "Plastic"}, multiple=True)
    (backend := FilesBackend(task, tmp_path)).publish(make_batch(6))
    told = (tmp_path / "outbox/instructions.txt").read_text()
    assert all(words in told for words in ("Which?", "card: Plastic", "card;login", '"none"'))
    cells = ["Login; card;", '"login, card"', "NONE", "[]", "", "?"]
    put(tmp_path, "a.csv", *(f"i{n},w,{cell}" for n, cell in enumerate(cells)))
    assert [v.label for v in backend.collect()] == ["card;login"] * 2 + ["none"] * 2 + [None] * 2
    for wrong in ("card;none", "card;?", "card;marker"):
        put(tmp_path, "a.csv", f"i0,w,{wrong}")
        with pytest.raises(InputError, match=r"row 2: unknown label.*any of login, card"):
            backend.collect()


@pytest.mark.parametrize(("others_say", "counts"), [("no", False), ("yes", True)])
def test_a_new_name_is_found_out_by_the_same_mistakes(
    task, make_batch, tmp_path, others_say, counts
):
    (backend := FilesBackend(task, tmp_path)).publish(make_batch(12, votes=5))
    old, new = ([f"i{n},{name},yes" for n in range(12)] for name in ("ann", "reviewer 7"))
    assert counted(backend, old, new, folder=tmp_path) == {*old, *new}
    put(tmp_path, "others.csv", *(f"i{n},{name},{others_say}" for n in (0, 1) for name in "xy"))
    backend.collect()
    assert len(backend.retracted()) == (0 if counts else 12)
