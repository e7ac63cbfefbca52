"""Labels and votes that the owner has in hand."""

import shutil

import pandas as pd
import pytest

from crowdveil import InputError, Project
from tests.bank import TOPICS, answers, finish, truth
from tests.workspace import read_csv

HEADER = ("id", "text", "team")
WRONG = {"cards": "loans", "loans": "cards", "fraud": "cards"}


def know(project, labels):
    """Write these labels, by row, in the column data.known."""
    rows = [(id, text, labels.get(row, "")) for row, (id, text, _) in enumerate(project.records)]
    project.write_records(rows, HEADER)
    return project.set(data={"known": "team", "gold": None})


def first(project, count):
    return {row: truth(text) for row, (_, text, _) in enumerate(project.records[:count])}


def owned(project):
    return {row["id"]: row["label"] for row in project.labels() if row["source"] == "owner"}


def accuracy(project):
    pairs = zip(project.labels(), project.records, strict=True)
    return sum(row["label"] == truth(text) for row, (_, text, _) in pairs) / len(project.records)


@pytest.fixture
def nearest(bank):
    """The crowd sees no text about fraud."""
    return bank.nearest(1000).set(
        crowd={"max_texts": 30}, task={"labels": ["cards", "loans", "fraud"]}
    )


@pytest.mark.slow
def test_known_labels_teach_the_model_and_follow_the_file(blind_spot, nearest):
    finish(nearest)
    before, known = accuracy(nearest), first(nearest, 45)
    finish(know(nearest, known))
    assert before < 0.9 < accuracy(nearest)
    assert owned(nearest) == {f"r{row}": label for row, label in known.items()}
    assert not (nearest.run_dir / "doubted.csv").exists()

    mistaken = next(row for row in known if known[row] == "cards")
    result = finish(know(nearest, known | {mistaken: "loans"}))
    (doubted,) = read_csv(nearest.run_dir / "doubted.csv")
    assert list(doubted.values())[:3] == [f"r{mistaken}", "loans", "cards"]
    assert f"r{mistaken} is known as loans, and looks like cards" in result.out
    assert f"<bdi>r{mistaken}</bdi>" in (nearest.run_dir / "report.html").read_text()

    assert nearest("forget", f"r{mistaken}").status == 0
    assert (len(answers(nearest)), (nearest.run_dir / "doubted.csv").exists()) == (44, False)
    nearest.records.pop(mistaken)
    finish(know(nearest, {}))
    assert (owned(nearest), accuracy(nearest) < 0.9) == ({}, True)


@pytest.mark.slow
@pytest.mark.parametrize("counts", [(1, 0, 0), (1, 1, 1), (9, 3, 3)])
def test_right_labels_of_a_class_that_the_crowd_never_saw_are_not_doubted(nearest, counts):
    """So many of each wording of fraud are known."""
    known = {row: label for row, label in first(nearest, 45).items() if label != "fraud"}
    for wording, count in zip(TOPICS["fraud"], counts, strict=True):
        rows = [row for row, (_, text, _) in enumerate(nearest.records) if wording in text]
        known |= dict.fromkeys(rows[:count], "fraud")
    finish(know(nearest, known))
    assert len(owned(nearest)) == 30 + sum(counts)
    assert not (nearest.run_dir / "doubted.csv").exists()


@pytest.mark.slow
def test_known_records_are_not_asked_again_and_the_check_stays_true(nearest):
    """The known records are no fair sample: they are all those of one class."""
    known = {row: label for row, label in first(nearest, 120).items() if label == "cards"}
    finish(know(nearest, known))
    job, asked = Project.open(nearest.file), []
    job.review(3, ask=lambda text: asked.append(text) or truth(text))
    assert job.check(120).estimates is None
    assert len(read_csv(nearest.run_dir / "check.csv")) == 120 - len(known)
    check = job.check(ask=lambda text: asked.append(text) or truth(text))
    assert asked and "cards" not in map(truth, asked)
    assert (check.left, check.estimates["accuracy"]["value"]) == (0, accuracy(nearest))
    assert check.estimates["new_texts"]["classes"][0]["sampled"] == len(known)


@pytest.mark.slow
def test_what_leaves_is_the_same_whatever_the_known_labels(bank, quick_writer, monkeypatch):
    """From one stored draw, through three rounds and a change of labels."""
    monkeypatch.setattr("dprewrite.synthetic.briefs_and_pool.pool.Noise", seeded_noise)
    know(bank, {}).set(privacy={"rewriter": "synthetic", "epsilon": 50})("preview")
    shutil.copytree(bank.run_dir, bank.folder / "second")
    right, outboxes = first(bank, 60), []
    for folder, known in (("run", {}), ("second", {n: WRONG[right[n]] for n in right})):
        task = {"labels": ["cards", "loans", "fraud"], "old_labels": None}
        finish(know(bank, known).set(run_dir=folder, task=task), by_word)
        bank.set(task={"labels": ["cards", "loans", "fraud", "money"]})
        assert bank("run").status == 3
        outboxes.append([row["text"] for row in bank.outbox()])
    assert len(outboxes[0]) > 60 and outboxes[0] == outboxes[1]


def seeded_noise(seed):
    from dprewrite.noise import Noise

    return Noise(0)


def by_word(text, worker):
    return "cards" if "card" in text else "loans" if "loan" in text else "fraud"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({}, "private.csv, row 3: the known label must be one of yes, no"),
        ({"known": "Text"}, "column of the text"),
        ({"known": "id"}, "column of the id"),
        ({"known": "absent"}, "no column 'absent'"),
    ],
)
def test_a_bad_column_is_refused_before_anything_is_spent(project, data, words):
    result = know(project, {0: "yes", 1: "secret"}).nearest().set(data=data)("run")
    assert (result.status, words in result.err, "secret" in result.err) == (2, True, False)
    assert (project.outbox(), project.charges()) == ([], 0)


def test_a_column_is_read_as_programs_write_it(project):
    cells = ["1.0", " 0", "NA", "?", "nan", "ONE"]
    task = {"labels": ["0", "1"], "target": None, "old_labels": {"one": "1"}}
    assert know(project, dict(enumerate(cells))).set(task=task)("run").status == 3
    assert list(answers(project).values()) == ["1", "0", "1"]


@pytest.fixture
def frame_job(project):
    frame = pd.DataFrame({"text": [text for _, text, _ in project.records]}, index=range(100, 140))
    tables = {name: project.tables[name] for name in ("task", "privacy")}
    return Project(frame, project.run_dir, crowd={"votes": 1}, **tables)


def test_a_job_takes_labels_and_votes_as_dataframes(frame_job, project):
    assert frame_job.add_labels(pd.DataFrame({"label": ["NO", None]}, index=[103, 104])) == 1
    frame_job.run()
    votes = pd.DataFrame(project.outbox()).assign(worker="ann", label="yes")
    assert frame_job.add_votes(votes) == 40
    labels = frame_job.run().labels
    assert (labels.loc[103, "source"], list(labels.index[labels["label"] == "no"])) == (
        "owner",
        [103],
    )

    frame_job.add_labels(pd.DataFrame({"id": [4, 6], "label": ["?", "no"]}))
    labels = frame_job.status().labels
    assert list(labels.index[labels["label"] == "no"]) == [105]
    frame_job.add_votes(votes.assign(label="no"))
    assert not frame_job.status().done
    assert set(frame_job.run().labels["label"]) == {"no"}


@pytest.mark.parametrize("stay_in_the_inbox", [40, 1])
def test_added_votes_outlast_the_next_reading_of_the_inbox(frame_job, project, stay_in_the_inbox):
    frame_job.run()
    votes = pd.DataFrame(project.outbox()).assign(worker="ann", label="yes")
    votes.to_csv(inbox := project.run_dir / "inbox" / "ann.csv", index=False)
    frame_job.run()
    votes[:stay_in_the_inbox].to_csv(inbox, index=False)
    added = "no" if stay_in_the_inbox == 40 else "yes"
    frame_job.add_votes(votes.assign(label=added))
    frame_job.run()
    with project.store() as store:
        assert [vote.label for vote in store.votes.all()] == [added] * 40


def test_forget_erases_a_doubted_label_while_a_change_of_labels_waits(project):
    job = know(project, {0: "yes"})
    finish(job, lambda text, worker: "no")
    with job.store() as store:
        handle = (record := store.records.all()[0]).handle
        store.results = store.results | {"doubted": [[handle, "yes", "no", 0.99]]}
    assert job.set(task={"labels": ["yes", "no", "maybe"]})("forget", record.id).status == 0
    with job.store() as store:
        assert store.results["doubted"] == []


@pytest.mark.parametrize(
    ("method", "second", "words"),
    [
        ("add_labels", {"id": 2, "label": "maybe"}, "must be one of yes, no"),
        ("add_labels", {"id": 99}, "no such record"),
        ("add_labels", {"label": "no"}, "another label"),
        ("add_votes", {"worker": "bob", "label": "maybe"}, "must be one of yes, no"),
        ("add_votes", {"item": "1"}, "has not been published"),
        ("add_votes", {"worker": None}, "worker is empty"),
        ("add_votes", {"label": "no"}, "another label"),
    ],
)
def test_a_bad_row_adds_nothing(frame_job, project, method, second, words):
    frame_job.run()
    good = {"id": 1, "item": project.outbox()[0]["item"], "worker": "ann", "label": "yes"}
    with pytest.raises(InputError, match=f"row 2: .*{words}"):
        getattr(frame_job, method)(pd.DataFrame([good, good | second]))
    with project.store() as store:
        assert (store.answers(), store.votes.all()) == ({}, [])
