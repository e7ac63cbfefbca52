"""Labels that change in the middle of a job, or after it."""

import numpy as np
import pandas as pd
import pytest

from crowdveil import Project
from crowdveil.settings.load import load_settings
from crowdveil.stage_context import open_job
from tests.bank import answers, fill, finish, tickets, truth
from tests.crowd.fake_mturk import ENDPOINT, installed
from tests.crowdveil.store.test_released_formats import restore
from tests.fake_chat import FakeChat
from tests.workspace import read_csv, write_csv

pytestmark = pytest.mark.slow

SPLIT = {"labels": ["cards", "loans", "fraud"], "old_labels": {"money": ["loans", "fraud"]}}
BACK = {"loans": "money", "fraud": "money"}


def merged(text, worker=None):
    return "cards" if truth(text) == "cards" else "money"


@pytest.fixture
def job(project):
    """Workers see the 18 records themselves, and the task has one label for loans and fraud."""
    project.write_records((f"r{i}", *pair) for i, pair in enumerate(tickets(18, 0)))
    task = {"question": "Which team?", "labels": ["cards", "money"], "target": None}
    return project.set(data={"gold": None}, task=task)


def labels(job):
    return [row["label"] for row in job.labels()]


def right(job):
    return [truth(text) for _, text, _ in job.records]


def batch(job, number):
    return sorted(row["text"] for row in read_csv(job.run_dir / f"outbox/batch-{number:03}.csv"))


def about(job, *topics):
    return sorted(text for _, text, _ in job.records if truth(text) in topics)


def test_renaming_and_merging_ask_nothing_again(job):
    rows = [(id, text, label, label * (id == "r0")) for id, text, label in job.records]
    job.write_records(rows, ("id", "text", "label", "team"))
    finish(job.set(data={"gold": "label", "known": "team"}, task={"labels": SPLIT["labels"]}))
    Project.open(job.file).review(6, ask=truth)
    sheet = Project.open(job.file).review(2).sheet
    result = finish(job.set(task={"labels": ["Cards", "money"], "old_labels": BACK}))
    assert "Every vote still holds" in result.err and "F1:        1.000" in result.out
    assert labels(job) == [merged(row[1]).replace("cards", "Cards") for row in rows]
    assert (len(job.outbox()), "54 votes" in result.out) == (18, True)
    fill(sheet)  # in the old labels
    assert Project.open(job.file).review().answers == 9
    assert all(label.lower() == merged(text) for text, label in answers(job).items())


@pytest.mark.parametrize("when", ["a batch is out", "the job is done"])
@pytest.mark.parametrize("kept", [False, True], ids=["new names", "one keeps the name"])
def test_a_split_asks_again_about_the_label_alone(job, when, kept):
    name = "loans" if kept else "money"
    job.set(task={"labels": ["cards", name]})("run")

    def old(text, worker):
        return merged(text).replace("money", name)

    if when == "the job is done":
        finish(job, old)
    assert job.set(task=SPLIT | {"old_labels": {name: ["loans", "fraud"]}})("run").status == 3
    if when == "a batch is out":
        job.vote(old)
    result = finish(job)
    assert (batch(job, 2), labels(job)) == (about(job, "loans", "fraud"), right(job))
    assert "18 texts in 2 batches" in result.out
    finish(job.set(task={"instructions": "The table that stays in the file does not act again."}))
    assert len(list(job.run_dir.glob("outbox/*.csv"))) == 2


def test_changes_in_a_row_add_up_and_may_be_undone(job):
    finish(job, merged)
    job.set(task=SPLIT)("preview")
    finish(job.set(task={"labels": ["cards", "money"], "old_labels": BACK}))
    assert (len(job.outbox()), labels(job)) == (18, [merged(text) for _, text, _ in job.records])
    assert job.set(task=SPLIT)("run").status == 3
    table = SPLIT["old_labels"] | {"fraud": "theft"}
    finish(job.set(task={"labels": ["cards", "loans", "theft"], "old_labels": table}))
    assert labels(job) == [label.replace("fraud", "theft") for label in right(job)]
    assert len(job.outbox()) == 18 + len(about(job, "loans", "fraud"))
    assert (
        "theft; earlier also money, fraud)" in Project.open(job.file).report(share=True).read_text()
    )


def test_an_added_label_takes_from_the_rest_and_a_dropped_one_is_asked_again(job):
    job.set(task={"labels": ["cards", "loans", "other"]})
    finish(job, lambda text, worker: truth(text).replace("fraud", "other"))
    finish(job.set(task={"labels": ["cards", "loans", "fraud", "other"]}))
    assert set(about(job, "fraud")) <= set(batch(job, 2)) and len(batch(job, 2)) < 12
    assert labels(job) == right(job)
    job.set(task={"labels": ["cards", "fraud", "other"], "old_labels": {"loans": []}})
    finish(job, lambda text, worker: "other")
    assert batch(job, 3) == about(job, "loans")
    assert labels(job) == [label.replace("loans", "other") for label in right(job)]


def test_workers_who_were_not_told_of_a_split_can_correct_their_votes(job):
    finish(job, merged)
    result = finish(job.set(task=SPLIT), merged)
    assert f"{3 * len(about(job, 'loans', 'fraud'))} votes do not count" in result.err
    assert set(labels(job)) == {"cards", ""}
    (job.run_dir / "inbox" / "batch-002.csv").unlink()
    job.vote(lambda text, worker: truth(text))
    assert ("do not count" in finish(job).err, labels(job)) == (False, right(job))


def test_labels_change_where_a_record_has_several(job):
    rows = [(id, text, ticks("card", "loan")(text) * (id == "r0")) for id, text, _ in job.records]
    job.write_records(rows, ("id", "text", "tags"))
    job.set(data={"known": "tags"}, task={"labels": ["card", "loan", "my"], "multiple": True})
    finish(job, ticks("card", "loan", "my"))
    finish(job.set(task={"labels": ["card", "loan"], "old_labels": {"my": []}}))
    assert (len(job.outbox()), len(answers(job))) == (18, 1)
    assert labels(job) == [ticks("card", "loan")(text) for _, text, _ in rows]

    table = {"card": ["card", "blocked"]}
    finish(
        job.set(task={"labels": ["card", "blocked", "loan"], "old_labels": table}),
        ticks("card", "blocked"),
    )
    assert batch(job, 2) == about(job, "cards")
    last = ticks("card", "blocked", "loan", "online")
    finish(job.set(task={"labels": ["card", "blocked", "loan", "online"]}), last)
    assert (len(batch(job, 3)), answers(job)) == (18, {})
    assert labels(job) == [last(text) for _, text, _ in rows]


def test_a_crash_half_way_changes_nothing(job, monkeypatch):
    finish(job, merged)
    Project.open(job.file).review(18, ask=merged)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("crowdveil.stages.settings_change._shareable", lambda *_: 1 / 0)
        Project.open(job.set(task=SPLIT).file).run()
    assert len(answers(job)) == 18
    finish(job)
    assert (sorted(answers(job)), labels(job)) == (about(job, "cards"), right(job))
    saved = read_csv(min(job.run_dir.glob("old-sheets/*set-aside.csv")))
    assert sorted(row["text"] for row in saved) == about(job, "loans", "fraud")


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (None, '[task.old_labels]\n"money" = ["loans", "fraud"]'),
        ({"money": ["loans", "frod"]}, '"frod", which is not one of'),
        ({"mony": ["loans", "fraud"]}, "never had"),
        ({"money": "loans", "cards": "fraud"}, 'takes every answer away from "cards"'),
        ({"money": "cash", "cash": "money"}, "which is not one of"),
    ],
)
def test_a_table_that_would_lose_answers_changes_nothing(job, table, words):
    job("run")
    job.vote(merged)
    result = job.set(task=SPLIT | {"old_labels": table})("run")
    assert (result.status, words in result.err) == (2, True), result.err
    finish(job.set(task={"labels": ["cards", "money"], "old_labels": None}))
    assert len(job.outbox()) == 18


def test_open_work_can_be_cancelled_and_a_record_forgotten_before_a_change_is_run(job):
    finish(job, merged)
    job.set(task=SPLIT | {"old_labels": None})
    assert [job("cancel").status, job("forget", "r1").status, job("report").status] == [0, 0, 0]
    assert "run --resume" in job.set(task=SPLIT)("run").err
    assert job("run", "--resume").status == 3


def test_a_text_that_was_asked_again_is_forgotten_in_both_batches(job):
    finish(job, merged)
    job.set(task=SPLIT)("run")
    id, text, _ = next(row for row in job.records if row[2] == "fraud")
    assert job("forget", id).status == 0
    assert not any(text.encode() in file.read_bytes() for file in job.run_dir.rglob("*.*"))


def test_control_questions_may_stay_in_the_old_labels(job):
    controls = [("a card question", "plastic"), ("a loan question", "money")]
    write_csv(job.folder / "controls.csv", ["text", "label"], controls)
    job.set(crowd={"controls": "controls.csv"}, task={"labels": ["plastic", "money"]})
    finish(job, lambda text, worker: "plastic" if "card" in text else "money")
    finish(job.set(task=SPLIT | {"old_labels": SPLIT["old_labels"] | {"plastic": "cards"}}))
    with job.store() as store:
        assert sorted(item.answer for item in store.items.controls()) == ["?", "cards"]
    assert labels(job) == right(job)


def test_a_simulation_starts_again_and_its_files_may_stay_in_the_old_labels(project):
    project.write_records(project.records[:8])
    finish(project.simulate())
    finish(project.set(task={"labels": ["yes", "nope"], "old_labels": {"no": "nope"}}))
    assert labels(project) == [gold.replace("no", "nope") for *_, gold in project.records]


def test_hits_that_are_out_are_answered_in_their_own_labels(job, monkeypatch, tmp_path):
    mturk = installed(monkeypatch, tmp_path)
    job.write_records(job.records[:6])
    job.set(crowd={"backend": "mturk", "endpoint": ENDPOINT, "votes": 1, "texts_per_hit": 1})

    def work(answer, hits):
        for hit in hits:
            text = next(row[1] for row in job.records if row[1] in mturk.hits[hit]["Question"])
            mturk.submit(hit, "ann", answer(text))

    job.set(task={"labels": ["plastic", "money"]})("run")
    old = list(mturk.hits)
    table = SPLIT["old_labels"] | {"plastic": "cards"}
    assert job.set(task=SPLIT | {"old_labels": table})("run").status == 3
    work(lambda text: merged(text).replace("cards", "plastic"), old)
    assert job("run").status == 3
    new = mturk.hits.keys() - old
    work(truth, new)
    assert (job("run").status, labels(job)) == (0, right(job))
    assert 0 < len(new) == len(about(job, "loans", "fraud")) < 6


def test_a_language_model_is_asked_again_in_the_new_labels(job):
    def reply(request):
        task, text = request["messages"][0]["content"], request["messages"][-1]["content"]
        return truth(text) if "fraud" in task else merged(text)

    with FakeChat(reply) as fake:
        finish(job.set(crowd={"backend": "llm", "llm": {"endpoint": fake.url, "models": ["m"]}}))
        finish(job.set(task=SPLIT))
    assert (labels(job), len(fake.requests)) == (right(job), 18 + len(about(job, "loans", "fraud")))


def test_a_pool_of_format_2_gets_new_texts_from_its_stored_draw(project, quick_writer):
    restore(project, "format-2-by-person")
    text, before = project.file.read_text(), {row["text"] for row in project.outbox()}
    text = text.replace('"no",', '"repair", "manual",')
    project.file.write_text(f'{text}\n[task.old_labels]\nno = ["repair", "manual"]\n')
    finish(project, lambda text, worker: "repair" if "repair" in text else "manual")
    asked = batch(project, 2)
    assert set(asked) & before and set(asked) - before and len(asked) <= len(before) / 3
    assert (project.charges(), len(list(project.run_dir.glob("outbox/*.csv")))) == (1, 2)
    assert set(labels(project)) <= {"yes", "repair", "manual"}


@pytest.mark.parametrize("rounds", [1, 3])
def test_a_pool_that_ended_short_grows_by_a_third_of_what_it_published(bank, rounds):
    bank.set(privacy={"rounds": rounds})
    finish(bank.set(task={"labels": ["cards", "money"]}, crowd={"max_texts": 300}), merged)
    before = len(bank.outbox())
    finish(bank.set(task=SPLIT))
    assert 0 < len(bank.outbox()) - before <= before / 3 < 100


def test_a_written_pool_that_ended_short_does_not_fill_up_for_a_new_label(bank, quick_writer):
    write = quick_writer.write
    quick_writer.write = lambda *order: write(*order)[:10] + [""] * (len(order[1]) - 10)
    bank.set(data={"public": None}, task={"labels": ["cards", "money"]}, crowd={"max_texts": 300})
    finish(bank, lambda text, worker: ["cards", "money"][len(text) % 2])
    before, quick_writer.write = len(bank.outbox()), write
    finish(bank.set(task=SPLIT), lambda text, worker: SPLIT["labels"][len(text) % 3])
    assert 0 < len(bank.outbox()) - before <= before / 3 < 40


def ticks(*words):
    return lambda text, worker=0: ";".join(sorted(w for w in words if w in text)) or "none"


@pytest.fixture(params=["review", "check", "known"])
def tagged(job, request):
    """The owner says "vip" of every text about a card, and the crowd of none."""

    def owner(text):
        return "card;vip" if "card" in text else ticks("loan")(text)

    job.set(task={"labels": ["card", "loan", "vip"], "multiple": True})
    if request.param == "known":
        job.write_records([(i, t, owner(t)) for i, t, _ in job.records], ("id", "text", "tags"))
        job.set(data={"known": "tags"})
    finish(job, ticks("card", "loan"))
    if request.param != "known":
        getattr(Project.open(job.file), request.param)(18, ask=owner)
    return job


def test_an_answer_still_holds_for_the_labels_that_a_change_left_alone(tagged):
    def expected(*words, vip):
        rows = [(ticks(*words)(text), "card" in text) for _, text, _ in tagged.records]
        return [f"{said};{vip}" if is_vip else said for said, is_vip in rows]

    tagged.set(task={"labels": ["card", "loan", "vip", "online"]}, labels={"probabilities": True})
    finish(tagged, ticks("card", "loan", "online"))
    assert labels(tagged) == expected("card", "loan", "online", vip="vip")
    assert {row["source"] for row in tagged.labels()} == {"owner in part"}
    assert {row["p_vip"] for row in read_csv(tagged.run_dir / "probabilities.csv")} == {
        "0.0",
        "1.0",
    }

    table = {"vip": "wealthy", "card": ["card", "blocked"]}
    words = ["card", "blocked", "loan", "online"]
    tagged.write_records(
        [(f"n{id}", text, tags) for id, text, tags in tagged.records], ("id", "text", "tags")
    )
    finish(tagged.set(task={"labels": [*words, "wealthy"], "old_labels": table}), ticks(*words))
    assert labels(tagged) == expected(*words, vip="wealthy")


@pytest.mark.parametrize("tagged", ["review"], indirect=True)
def test_the_model_learns_from_such_an_answer_but_not_that_it_lacks_the_new_label(tagged):
    tagged.set(task={"labels": ["card", "loan", "vip", "online"]}, labels={"transfer": True})
    finish(tagged, ticks("card", "loan", "online"))
    with open_job(load_settings(tagged.file)) as opened:
        records = opened.store.records.all()
        found = opened.trainer.classifier().probabilities(opened.trainer.texts(records))
    for column, word in ((2, "card"), (3, "online")):
        assert list(found[:, column] > 0.5) == [word in record.text for record in records]


def test_a_text_that_is_not_asked_again_says_nothing_against_an_added_label(bank):
    """Two thirds of the texts have the new label, and at most a third are asked again."""
    public = [
        [f"{text} thanks" + " urgent" * (n % 3 > 0)] for n, (text, _) in enumerate(tickets(60, 1))
    ]
    write_csv(bank.folder / "public.csv", ["text"], public)
    rows = enumerate(bank.records[:40])
    bank.write_records((id, text + " urgent" * (n % 2), "") for n, (id, text, _) in rows)
    finish(bank.set(task={"labels": ["card", "loan"], "multiple": True}), ticks("card", "loan"))
    first = len(bank.outbox())
    finish(bank.set(task={"labels": ["card", "loan", "urgent"]}), ticks("card", "loan", "urgent"))
    with open_job(load_settings(bank.file)) as job:
        texts = job.trainer.published()
        evidence = job.trainer._evidence(texts, job.encoder.encode)
    said = zip(texts, evidence.posteriors[:, 2], strict=True)
    known = [("urgent" in item.text, chance > 0.5) for item, chance in said if not np.isnan(chance)]
    assert len(known) == len(bank.outbox()) - first > 0
    assert all(has == learnt for has, learnt in known)


@pytest.mark.parametrize("multiple", [False, True])
def test_a_text_of_a_split_label_that_is_not_asked_again_keeps_what_still_holds(bank, multiple):
    finish(bank.set(task={"labels": ["cards", "money"], "multiple": multiple}), merged)
    finish(bank.set(task=SPLIT, crowd={"max_texts": 30}))
    with open_job(load_settings(bank.file)) as job:
        texts, left = job.trainer.published(), job.store.votes.in_part()
        evidence = job.trainer._evidence(texts, job.encoder.encode)
    rows = [row for row, item in enumerate(texts) if item.id in left]
    assert len(rows) > 10 and {truth(texts[row].text) for row in rows} == {"loans"}
    np.testing.assert_equal(evidence.posteriors[rows], [[0, np.nan, np.nan]] * len(rows))


def test_votes_for_a_dropped_label_say_nothing_of_the_others(job):
    finish(job, merged)
    job.set(task=SPLIT)("run")
    with job.store() as store:
        assert {reach.possible for reach in store.votes.in_part().values()} == {
            frozenset(["loans", "fraud"])
        }
    table = SPLIT["old_labels"] | {"fraud": []}
    assert job.set(task={"labels": ["cards", "loans"], "old_labels": table})("run").status == 3
    with job.store() as store:
        assert store.votes.voided() and not store.votes.in_part()


def with_online(text):
    return ticks("card", "loan", "online")(text) + ";vip" * ("card" in text)


@pytest.mark.parametrize("tagged", ["known"], indirect=True)
def test_a_check_counts_the_answers_in_part_that_the_file_holds(tagged):
    tagged.set(task={"labels": ["card", "loan", "vip", "online"]})
    finish(tagged, ticks("card", "loan", "online"))
    found = Project.open(tagged.file).check(15, ask=with_online).estimates
    assert found["accuracy"]["value"] == 1
    assert found["before"]["f1"] == found["after"]["f1"]
    assert found["new_texts"]["accuracy"]["value"] < 1


def test_a_check_is_not_flattered_by_its_own_earlier_answers(job):
    def owner(*words):
        return lambda text: ";".join([*(word for word in words if word in text), "vip"])

    finish(job.set(task={"labels": ["card", "vip"], "multiple": True}), ticks("card"))
    Project.open(job.file).check(6, ask=owner("card"))
    finish(job.set(task={"labels": ["card", "vip", "loan"]}), ticks("card", "loan"))
    found = Project.open(job.file).check(ask=owner("card", "loan")).estimates
    assert sum("vip" in label for label in labels(job)) == 6
    assert found["accuracy"]["value"] == pytest.approx(6 / 18)


def test_a_label_that_only_an_answer_in_part_has_cannot_leave_unexplained(job):
    job.set(task={"labels": ["card", "loan"], "multiple": True})
    Project.open(job.file).add_labels(pd.DataFrame({"id": ["r0"], "label": ["card"]}))
    assert job.set(task={"labels": ["card", "loan", "vip"]})("preview").status == 0
    result = job.set(task={"labels": ["cards", "loan", "vip"]})("preview")
    assert result.status == 2 and "task.labels has lost card" in result.err
    with job.store() as store:
        assert list(store.answers_in_part().values()) == [("card", "card;vip")]
