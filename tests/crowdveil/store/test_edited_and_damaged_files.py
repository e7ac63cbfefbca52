"""What goes wrong between runs: edited votes, lost and damaged files, and other encodings."""

import errno
import os
import shutil
from collections import Counter

import pytest

pytestmark = pytest.mark.slow


def stored_votes(project):
    with project.store() as store:
        return store.votes.all()


def workers(project):
    return {vote.worker for vote in stored_votes(project)}


def answer(project, name, *names, items=slice(None)):
    rows = [f"{row['item']},{worker},no\n" for row in project.outbox()[items] for worker in names]
    path = project.run_dir / "inbox" / name
    path.write_text("item,worker,label\n" + "".join(rows))
    return path


@pytest.mark.parametrize("new_name", ["b.csv", "anna.csv"])
def test_a_renamed_worker_counts_once(project, new_name):
    project("run")
    answer(project, "a.csv", "bob")
    old = answer(project, "b.csv", "ann")
    assert project("run").status == 3
    old.unlink()
    answer(project, new_name, "anna")
    result = project("run")
    assert (result.status, workers(project)) == (3, {"anna", "bob"})
    assert "40 votes that were read from b.csv" in result.err
    answer(project, "c.csv", "ann")
    assert (project("run").status, workers(project)) == (0, {"ann", "anna", "bob"})


def test_workers_who_each_save_votes_csv_all_count(project):
    project("run")
    for worker in ("ann", "bob", "cy"):
        answer(project, "votes.csv", worker)
        result = project("run")
    assert (result.status, len(stored_votes(project))) == (0, 120)


def test_votes_outlast_a_file_that_is_removed_or_reused_for_other_items(project):
    project("run")
    path = answer(project, "votes.csv", "ann", "bob", items=slice(20))
    project("run")
    answer(project, "votes.csv", "ann", "bob", items=slice(20, None))
    project("run")
    path.unlink()
    answer(project, "cy.csv", "cy")
    assert project("run").status == 0


@pytest.mark.parametrize("cut", ["{item},an", "{item}", "t0", "{item},an\n"])
def test_a_half_written_last_line_leaves_no_worker(project, cut):
    project("run")
    path = answer(project, "votes.csv", "bob")
    whole, item = path.read_text(), project.outbox()[0]["item"]
    path.write_text(whole + cut.format(item=item))
    result = project("run")
    assert (result.status, "cut short" in result.err) == (3, not cut.endswith("\n"))
    path.write_text(f"{whole}{item},ann,yes\n")
    project("run")
    assert workers(project) == {"ann", "bob"}


def test_a_vote_can_be_changed_to_an_abstention(project):
    project("run")
    path = answer(project, "votes.csv", "bob")
    project("run")
    path.write_text(path.read_text().replace(",no", ",?", 1))
    project("run")
    assert Counter(vote.label for vote in stored_votes(project)) == {"no": 39, None: 1}


@pytest.mark.parametrize("loss", [os.unlink, lambda path: path.write_bytes(b"")])
def test_with_the_store_lost_nothing_is_drawn_or_charged(project, loss):
    project.nearest(budget=100).complete()
    before = project.outbox(), project.labels()
    loss(project.run_dir / "store.sqlite")
    for command in ("run", "preview"):
        result = project(command)
        assert (result.status, "store.sqlite has no record" in result.err) == (2, True)
    assert (project.outbox(), project.labels(), project.charges()) == (*before, 1)


@pytest.mark.parametrize("is_same", [True, False])
def test_an_older_store_takes_a_batchs_file_only_if_it_is_that_batch(project, is_same):
    project.nearest()("preview")
    store, backup = project.run_dir / "store.sqlite", project.folder / "backup"
    shutil.copy(store, backup)
    project("run")
    shutil.copy(backup, store)
    if not is_same:
        (project.run_dir / "outbox/batch-001.csv").write_text("item,text\nt1,hello\n")
    result = project("run")
    assert (result.status, "earlier batch" in result.err) == ((3, False) if is_same else (2, True))


def test_forget_removes_what_a_kill_left_half_written(project):
    project("run")
    left = [project.run_dir / name for name in ("outbox/.batch-2.csv.x1.part", ".check.csv.x.part")]
    for path in left:
        path.write_text(project.records[0][1])
    assert project("forget", "r0").status == 0
    assert not any(path.exists() for path in left)


@pytest.mark.parametrize("name", ["run/store.sqlite", "crowdveil-ledger.sqlite"])
@pytest.mark.parametrize("half", [0, 1])
def test_a_half_zeroed_file_is_named(project, name, half):
    project.nearest()("run")
    data = bytearray((project.folder / name).read_bytes())
    size = len(data) // 2
    data[half * size : half * size + size] = bytes(size)
    (project.folder / name).write_bytes(data)
    result = project("run")
    assert (result.status, f"{name} is damaged" in result.err) == (2, True), result.err


@pytest.mark.parametrize(
    ("code", "call", "words"),
    [
        (errno.ENOSPC, "os.fsync", ["batch-001.csv", "Free some space"]),
        (errno.EROFS, "os.mkdir", ["run cannot be used", "run_dir"]),
        (errno.EACCES, "corpus.sqlite.connection.os.open", ["ledger.sqlite", "privacy.ledger"]),
    ],
)
def test_a_full_or_read_only_disk_names_the_file(project, monkeypatch, code, call, words):
    real = getattr(os, call.rpartition(".")[2])

    def fail(target, *arguments, **options):
        if isinstance(target, int):
            raise OSError(code, os.strerror(code))
        if str(target).endswith(("/run", "ledger.sqlite")):
            raise OSError(code, os.strerror(code), str(target))
        return real(target, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(call, fail)
        result = project.nearest()("run")
    assert result.status == 2 and all(word in result.err for word in words), result.err
    assert (project("run").status, len(project.outbox()), project.charges()) == (3, 40, 1)


def test_the_datas_encoding_serves_every_file_that_is_not_unicode(project):
    rows = "id,text,label\n1,zwrot dla Michała Dąbrowskiego,no\n2,mieszkam w Łodzi,no\n"
    (project.folder / "private.csv").write_text(rows, encoding="cp1250")
    (project.folder / "controls.csv").write_text("text,label\nżółw,no\n", encoding="utf-8")
    project.set(crowd={"controls": "controls.csv"})
    assert "not an encoding" in project.set(data={"encoding": "polish"})("run").err
    assert project.set(data={"encoding": "cp1250"})("run").status == 3
    assert {"żółw", "mieszkam w Łodzi"} < {row["text"] for row in project.outbox()}
    votes = "".join(f"{row['item']},Michał Wałęsa,no\n" for row in project.outbox())
    (project.run_dir / "inbox/a.csv").write_text(f"item,worker,label\n{votes}", encoding="cp1250")
    project("run")
    assert workers(project) == {"Michał Wałęsa"}
