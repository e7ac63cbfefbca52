"""What follows the votes: labels that stay put, review, check, export and predict."""

import json
import random
import shutil

import numpy as np
import pandas as pd
import pytest

import crowdveil
from corpus import InputError, open_table, write_rows
from tests.workspace import WordEncoder, read_csv, write_csv

TOPICS = {
    "cards": ["my card is blocked", "send a new card", "the card has expired"],
    "loans": ["what is the loan rate", "repay my loan early", "i want a bigger loan"],
    "fraud": ["someone stole my money", "a thief emptied the account", "i was scammed"],
}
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


def finish(project, answer=lambda text, worker: truth(text), votes=3):
    while (result := project("run")).status == 3:
        project.vote(answer, votes)
    assert result.status == 0, result.err
    return result


@pytest.fixture
def bank(project, monkeypatch):
    """Three teams, with no public text about fraud."""
    monkeypatch.setattr("crowdveil.model.predict.Encoder", WordEncoder)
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
def done(bank):
    finish(bank)
    return bank


def test_weak_classes_are_named_with_the_command_that_mends_them(bank):
    out = finish(bank).out
    assert "fraud is thin. Workers gave it to only 0" in out or "fraud is empty" in out
    assert f"crowdveil review {bank.file} --label fraud" in out
    assert "cards is" not in out
    assert "--label fraud" in (bank.run_dir / "report.html").read_text()


def test_a_class_that_workers_split_over_is_disputed(bank):
    split = ["loans", "loans", "cards", "fraud"]
    result = finish(bank, lambda text, worker: split[worker] if "loan" in text else "cards", 4)
    assert "loans is disputed. Only 50% of the votes" in result.out


def test_the_question_finds_a_yes_that_no_published_text_has(bank):
    bank.set(task={"question": "Do they say that someone stole my money?", "labels": ["yes", "no"]})
    out = finish(bank, lambda text, worker: "no").out
    pairs = zip(bank.labels(), bank.records, strict=True)
    found = {text: team for row, (_, text, team) in pairs if row["label"] == "yes"}
    assert set(found.values()) == {"fraud"}
    assert {text for _, text, _ in bank.records if "stole" in text} <= set(found)
    assert "yes is thin. Workers gave it to only 0" in out


def test_a_description_finds_a_class_that_no_published_text_has(done):
    def found():
        pairs = zip(done.labels(), done.records, strict=True)
        return np.mean([row["label"] == "fraud" for row, r in pairs if r[2] == "fraud"])

    before = found()
    done.set(task={"descriptions": {"fraud": "; ".join(TOPICS["fraud"])}})
    assert "Changed:" in done("run").out
    assert before < 0.1 < 0.6 < found()


def test_a_sitting_in_a_sheet_mends_a_class_and_publishes_nothing(done):
    published, before = done.outbox(), [row["label"] for row in done.labels()]
    sheet = done.run_dir / "review.csv"
    assert done("review", "--sheet", "--size", 30).status == 3
    first = read_csv(sheet)
    assert (list(first[0]), {row["label"] for row in first}) == (["key", "text", "label"], {""})
    assert (done("review", "--sheet").status, read_csv(sheet)) == (3, first)
    fill(sheet)
    result = done("review", "--sheet")
    changed = sum(old != row["label"] for old, row in zip(before, done.labels(), strict=True))
    assert (result.status, f"Changed:   {changed} of" in result.out) == (0, True)
    assert done.accuracy() > 0.95
    assert sum(row["source"] == "owner" for row in done.labels()) == 30
    assert done("review", "--sheet").status == 3
    second = read_csv(sheet)
    assert len(second) == 50
    assert not {row["key"] for row in first} & {row["key"] for row in second}
    assert (done("run").status, done.outbox()) == (0, published)


def test_answers_do_not_steer_the_next_round(bank, tmp_path_factory):
    bank.set(crowd={"max_texts": 50})
    bank("run")
    bank.vote(lambda text, worker: truth(text))
    bank("run", "--finish")
    twin = tmp_path_factory.mktemp("twin") / "copy"
    shutil.copytree(bank.folder, twin)
    crowdveil.Project.open(bank.file).review(40, ask=lambda text: "fraud")
    batches = []
    for folder in (bank.folder, twin):
        assert not crowdveil.Project.open(folder / "project.toml").run(resume=True).done
        batches.append(read_csv(max(folder.glob("run/outbox/*.csv"))))
    assert batches[0] == batches[1]


def test_a_label_aims_the_sitting(bank):
    bank.set(task={"descriptions": {"fraud": "A thief"}})
    finish(bank)
    asked = {}
    for label in ("fraud", "cards"):
        bank("review", "--sheet", "--size", 8, "--label", label.upper())
        asked[label] = [row["text"] for row in read_csv(bank.run_dir / "review.csv")]
    assert [truth(text) for text in asked["fraud"]].count("fraud") >= 6
    assert asked["fraud"] != asked["cards"]
    refused = bank("review", "--label", "theft")
    assert (refused.status, "cards, loans, fraud" in refused.err) == (2, True)


def test_the_prompt_keeps_each_answer_and_never_repeats_a_skipped_record(done, monkeypatch):
    answers = iter(["3", "?", "nonsense", "Loans", "q"])
    monkeypatch.setattr("click.prompt", lambda text: next(answers))
    result = done("review", "--ask")
    assert (result.status, "Learnt:    2 answers" in result.out) == (0, True)
    assert done.query("SELECT label FROM reviews ORDER BY rowid") == [
        ("fraud",),
        ("?",),
        ("loans",),
    ]
    done("review", "--sheet", "--size", 500)
    assert len(read_csv(done.run_dir / "review.csv")) == 117


def test_a_workbook_may_be_filled_in_over_several_calls(done):
    sheet = done.run_dir / "review.xlsx"
    assert done("review", "--xlsx", "--size", 6).status == 3
    fill(sheet, rows=slice(4))
    result = done("review", "--sheet")
    assert (result.status, "Learnt:    4" in result.out, len(fill(sheet))) == (3, True, 2)
    assert (done("review", "--sheet").status, sheet.exists()) == (0, False)


def test_mistakes_in_a_sheet_are_named_and_cost_no_other_answer(done):
    sheet = done.run_dir / "review.csv"
    done("review", "--sheet", "--size", 6)
    rows = fill(sheet)
    rows[0]["label"] = "theft"
    rows[1]["key"] = "1.2E+10"  # known by its text all the same
    rows[2]["text"] = rows[3]["text"]
    rows.append({"key": "k0", "text": "a row of the owner's own", "label": "cards"})
    write_rows(sheet, list(rows[0]), rows)
    done.write_records((id, t + "!" * (t == rows[4]["text"]), g) for id, t, g in done.records)
    result = done("review", "--sheet")
    assert result.status == 2
    for message in (
        "row 2: unknown label",
        "row 4: the key is another row's",
        "row 6: the record has been edited",
        "row 8: no record has this key",
    ):
        assert message in result.err
    assert not any(row["text"] in result.err for row in rows)
    assert read_csv(sheet) == rows
    assert done.query("SELECT count(label) FROM reviews") == [(3,)]


def test_new_records_change_no_old_label(done):
    before, model = done.labels(), done.query("SELECT arrays FROM model")
    new = [(f"n{i}", f"{text} now", label) for i, (text, label) in enumerate(tickets(200, 5))]
    done.write_records([*done.records, *new])
    assert "Changed:   0 of" in done("run").out
    assert (done.labels()[:120], done.query("SELECT arrays FROM model")) == (before, model)
    assert {row["source"] for row in done.labels()} == {"transfer"}


def test_forget_takes_a_record_out_of_the_model_and_keeps_the_other_labels(bank, tmp_path):
    marked = [(f"m{i}", f"zorblax my card is blocked {i}", "cards") for i in range(2)]
    bank.write_records([*marked, *bank.records])
    finish(bank)
    job = crowdveil.Project.open(bank.file)
    job.check(122, ask=truth)
    job.review(5)
    assert b"zorblax" in (job.export(tmp_path / "a") / "classifier.safetensors").read_bytes()
    before = bank.labels()
    job.forget(["m0", "m1"])
    job.export(tmp_path / "a")
    files = [path for top in (bank.run_dir, tmp_path / "a") for path in top.rglob("*.*")]
    assert not [path for path in files if b"zorblax" in path.read_bytes()]
    assert bank.labels() == before[2:]
    assert job.check(1).estimates["size"] == 120


def test_forget_changes_no_other_label_and_loses_no_answer(done):
    job = crowdveil.Project.open(done.file)
    job.review(20, ask=truth)
    before = done.labels()
    gone = next(row["id"] for row in before if row["source"] == "owner")
    job.forget(gone)
    done("run")
    assert done.labels() == [row for row in before if row["id"] != gone]
    sheet = job.review(4).sheet
    rows = fill(sheet)
    job.forget(next(id for id, text, _ in done.records if text == rows[0]["text"]))
    write_rows(sheet, list(rows[0]), rows)  # as a spreadsheet that was still open would
    result = done("review", "--sheet")
    assert (result.status, "row 2: no record has this key" in result.err) == (0, True)
    assert sum(row["source"] == "owner" for row in done.labels()) == 22


def test_check_gives_each_class_and_learns_without_flattering(done):
    job = crowdveil.Project.open(done.file)
    check = job.check(60, ask=truth, accuracy=0.8)
    assert check.estimates["before"]["f1"] < 0.7 < 0.9 < check.estimates["after"]["f1"]
    assert list(check.classes.index) == list(TOPICS)
    assert check.classes["share"].sum() == pytest.approx(1)
    assert "macro-F1: " in repr(check) and "reach an accuracy of 0.8" in repr(check)
    cut = check.estimates["threshold"]
    assert (
        0
        < cut["covered"]
        <= sum(float(r["confidence"]) >= cut["confidence"] for r in done.labels())
    )


def test_answers_that_cannot_be_predicted_score_as_chance_however_they_were_given(done):
    job, rng = crowdveil.Project.open(done.file), random.Random(0)
    noise = {text: rng.choice(list(TOPICS)) for _, text, _ in done.records}
    job.review(120, ask=noise.get)
    found = job.check(90, ask=noise.get).estimates
    assert found["size"] == 90
    assert found["accuracy"]["value"] < 0.55
    assert found["after"] is None or found["after"]["f1"] >= found["before"]["f1"]


def test_the_sample_follows_the_records_that_came_later(done):
    job = crowdveil.Project.open(done.file)
    job.check(40, ask=truth)
    new = [(f"n{i}", f"{text} now", label) for i, (text, label) in enumerate(tickets(360, 5))]
    done.write_records([*done.records, *new])
    check = job.check(40)
    assert 15 <= check.left <= 40  # three quarters of the records are new
    assert len(read_csv(check.sheet)) == 40
    assert sum(row["source"] == "owner" for row in done.labels()) == 40


def test_probabilities_agree_with_the_labels(done):
    done.set(labels={"probabilities": True})("run")
    job = crowdveil.Project.open(done.file)
    job.review(10, ask=truth)
    table, labels = job.probabilities().set_index("id"), job.status().labels
    assert table.equals(pd.read_csv(done.run_dir / "probabilities.csv").set_index("id"))
    assert list(table.idxmax(axis=1)) == [f"p_{label}" for label in labels["label"]]
    assert list(table.max(axis=1)) == pytest.approx(list(labels["confidence"]), abs=2e-4)
    assert list(done.labels()[0]) == ["id", "label", "confidence", "source"]


def test_an_exported_model_gives_the_jobs_labels_with_the_project_gone(done, cli, tmp_path):
    job = crowdveil.Project.open(done.file)
    job.check(30, ask=truth)
    assert "as private as the records" in done("export", "-o", tmp_path / "model").out
    labels = done.labels()
    shutil.rmtree(done.run_dir)
    out = tmp_path / "out.csv"
    assert cli("predict", tmp_path / "model", done.folder / "private.csv", "-o", out).status == 0
    for row, own in zip(read_csv(out), labels, strict=True):
        assert own["source"] == "owner" or row | {"source": "transfer"} == own
    card = (tmp_path / "model" / "README.md").read_text()
    assert "as private as the records" in card and "macro-F1: " in card
    assert (tmp_path / "model").stat().st_mode & 0o077 == 0


def test_predict_takes_lists_frames_and_files_in_any_number_of_chunks(done, tmp_path, monkeypatch):
    monkeypatch.setattr("crowdveil.model.predict.CHUNK_RECORDS", 2)
    model = crowdveil.load_model(crowdveil.Project.open(done.file).export(tmp_path / "model"))
    texts = ["send a new card", "", " ", None, "repay my loan early"]
    found = model.predict(texts, probabilities=True)
    assert list(found["label"].fillna("-")) == ["cards", "-", "-", "-", "loans"]
    assert found.iloc[0, 3:].sum() == pytest.approx(1, abs=1e-3)
    frame = pd.DataFrame({"id": [7, 8, 9, None, 11], "body": texts}, index=list("vwxyz"))
    from_frame = model.predict(frame, text="body")
    assert (list(from_frame.index), from_frame["id"]["z"]) == (list("vwxyz"), 11)
    assert np.array_equal(from_frame["confidence"], found["confidence"], equal_nan=True)
    assert model.predict([]).empty
    write_csv(tmp_path / "new.csv", ["n", "body"], enumerate(texts))
    assert model.predict_file(tmp_path / "new.csv", tmp_path / "o.csv", text="body", id="n") == 5
    assert [row["label"] for row in read_csv(tmp_path / "o.csv")] == ["cards", "", "", "", "loans"]
    with pytest.raises(InputError, match="would be overwritten"):
        model.predict_file(tmp_path / "new.csv", tmp_path / "new.csv")
    with pytest.raises(InputError, match="list of texts"):
        model.predict("one text")


def rewrite(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_damaged_model_is_refused(done, cli, tmp_path):
    whole = crowdveil.Project.open(done.file).export(tmp_path / "whole")
    arrays = (whole / "classifier.safetensors").read_bytes()
    flipped = arrays[:-9] + bytes([arrays[-9] ^ 1]) + arrays[-8:]
    faults = [
        ("not a folder", shutil.rmtree),
        ("has no model.json", lambda f: (f / "model.json").unlink()),
        ("has no classifier", lambda f: (f / "classifier.safetensors").unlink()),
        ("cannot be read", lambda f: (f / "model.json").write_text("[1")),
        ("not as they were", lambda f: (f / "classifier.safetensors").write_bytes(arrays[:99])),
        ("not as they were", lambda f: (f / "classifier.safetensors").write_bytes(flipped)),
        ("not as they were", lambda f: rewrite(f, labels=["loans", "cards", "fraud"])),
        ("probe in model.json", lambda f: rewrite(f, probe=None)),
        ("Upgrade crowdveil", lambda f: rewrite(f, format=2)),
        ("not the encoder", lambda f: rewrite(f, probe=[1.0] + [0.0] * 255)),
    ]
    for number, (message, damage) in enumerate(faults):
        damage(folder := shutil.copytree(whole, tmp_path / f"copy-{number}"))
        result = cli("predict", folder, done.folder / "private.csv", "-o", tmp_path / "out.csv")
        assert (result.status, message in result.err) == (2, True), result.err
        assert not (tmp_path / "out.csv").exists()


def test_export_leaves_other_files_alone(done):
    result = done("export", "-o", done.folder)
    assert (result.status, "is in use" in result.err, done.file.exists()) == (2, True, True)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_shareable_model_owes_nothing_to_records_answers_or_vetoed_texts(bank, tmp_path):
    bank.write_records((id, f"{text} zorblax", label) for id, text, label in bank.records)
    public = [[row["text"]] for row in read_csv(bank.folder / "public.csv")]
    vetoed = [[f"quuxly card {n}"] for n in range(3)]
    write_csv(bank.folder / "public.csv", ["text"], [*public[:40], *vetoed])
    finish(bank, lambda text, worker: "cards" if "card" in text else "loans")
    job, folder = crowdveil.Project.open(bank.file), tmp_path / "model"
    assert b"quuxly" in contents(job.export(folder, shareable=True))["classifier.safetensors"]
    job.veto(words=["quuxly"])
    full = contents(job.export(folder))["classifier.safetensors"]
    assert (b"zorblax" in full, b"quuxly" in full) == (True, False)
    shared = contents(job.export(folder, shareable=True))
    assert not [name for name, data in shared.items() if b"zorblax" in data or b"quuxly" in data]
    assert (
        b"may be given to anyone" in shared["README.md"] and "ε = 0".encode() in shared["README.md"]
    )

    # With other records and with answers, not one byte differs.
    bank.write_records((f"x{i}", *pair) for i, pair in enumerate(tickets(77, 9)))
    job.run()
    job.review(20, ask=truth)
    job.check(20, ask=truth)
    assert contents(job.export(folder, shareable=True)) == shared
    assert list(crowdveil.load_model(folder).predict(["send a new card"])["label"]) == ["cards"]


@pytest.mark.parametrize("kind", ["no guarantee", "simulation"])
def test_without_a_true_guarantee_there_is_no_shareable_model(project, tmp_path, kind):
    (project if kind == "no guarantee" else project.nearest().simulate()).complete()
    result = project("export", "-o", tmp_path / "model", "--shareable")
    assert (result.status, kind in result.err, (tmp_path / "model").exists()) == (2, True, False)
    assert project("export", "-o", tmp_path / "model").status == 0
