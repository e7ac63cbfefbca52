"""A bank's tickets for three teams: a job in which the classifier has something to learn."""

import random

import pytest

from corpus import write_rows
from corpus.tables.table import open_table
from tests.workspace import WordEncoder, write_csv

TOPICS = {
    "cards": ["my card is blocked", "send a new card", "the card has expired"],
    "loans": ["what is the loan rate", "repay my loan early", "i want a bigger loan"],
    "fraud": ["someone stole my money", "a thief emptied the account", "i was scammed"],
}
OFF_TOPIC = {"none": ["will it rain or snow tomorrow", "play some loud jazz music for us"]}
FILLERS = [
    "today",
    "again",
    "please help",
    "since monday",
    "in town",
    "at home",
    "online",
    "abroad",
]


def tickets(count, seed, topics=TOPICS):
    every = [
        (f"{first} {phrase} {last}", label)
        for label, phrases in topics.items()
        for phrase in phrases
        for first in FILLERS
        for last in FILLERS
    ]
    return random.Random(seed).sample(every, count)


def truth(text):
    return next(label for label in TOPICS if any(phrase in text for phrase in TOPICS[label]))


def fill(sheet, answer=truth, rows=slice(None)):
    table = [
        {name: row.text(name) for name in ("key", "text", "label")} for row in open_table(sheet)
    ]
    for row in table[rows]:
        row["label"] = answer(row["text"])
    write_rows(sheet, ("key", "text", "label"), table)
    return table


def answers(project):
    """The owner's answers that are in force, by the records' texts."""
    with project.store() as store:
        given = store.answers()
        return {r.text: given[r.handle] for r in store.records.all() if r.handle in given}


def finish(project, answer=lambda text, worker: truth(text), votes=3):
    while (result := project("run")).status == 3:
        project.vote(answer, votes)
    assert result.status == 0, result.err
    return result


@pytest.fixture
def bank(project, monkeypatch):
    """Three teams, with no public text about fraud."""
    monkeypatch.setattr("crowdveil.exported_model.predict_files_and_frames.Encoder", WordEncoder)
    public = tickets(60, 1, {label: TOPICS[label] for label in ("cards", "loans")})
    write_csv(project.folder / "public.csv", ["text"], [[f"{text} thanks"] for text, _ in public])
    project.write_records((f"r{i}", *pair) for i, pair in enumerate(tickets(120, 0)))
    return project.set(
        data={"public": "public.csv", "gold": None},
        task={"question": "Which team?", "labels": list(TOPICS), "target": None},
        privacy={"rewriter": "proxy"},
        crowd={"max_texts": 60},
    )


@pytest.fixture
def blind_spot(monkeypatch):
    """Leaves the owner something to mend. Ask for it ahead of `done`.

    These tickets are so neat that a team with no text is found once the lean against it is out.
    """
    monkeypatch.setattr(
        "aggregation.transfer.fit_and_self_train.without_false_lean", lambda logits, *_: logits
    )


@pytest.fixture
def done(bank):
    finish(bank)
    return bank
