"""An exported model labels new texts."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import crowdveil
from corpus.errors import InputError
from tests.bank import OFF_TOPIC, tickets, truth
from tests.workspace import read_csv, write_csv


@pytest.mark.slow
def test_an_exported_model_gives_the_jobs_labels_with_the_project_gone(done, cli, tmp_path):
    job = crowdveil.Project.open(done.file)
    job.check(30, ask=truth)
    assert "as private as the records" in done("export", "-o", tmp_path / "model").out
    labels = done.labels()
    shutil.rmtree(done.run_dir)
    out = tmp_path / "out.csv"
    assert cli("predict", tmp_path / "model", done.folder / "private.csv", "-o", out).status == 0
    for row, own in zip(read_csv(out), labels, strict=True):
        assert own["source"] == "owner" or row == own
    card = (tmp_path / "model" / "README.md").read_text()
    assert "as private as the records" in card and "macro-F1: " in card
    assert (tmp_path / "model").stat().st_mode & 0o077 == 0


def test_predict_takes_lists_frames_and_files_in_any_number_of_chunks(done, tmp_path, monkeypatch):
    monkeypatch.setattr("crowdveil.exported_model.predict_files_and_frames.CHUNK_RECORDS", 2)
    model = crowdveil.load_model(crowdveil.Project.open(done.file).export(tmp_path / "model"))
    texts = ["send a new card", "", " ", None, "repay my loan early"]
    found = model.predict(texts, probabilities=True)
    assert list(found["label"].fillna("-")) == ["cards", "-", "-", "-", "loans"]
    assert list(found["source"]) == ["transfer", *["empty text"] * 3, "transfer"]
    assert found.iloc[0, 4:].sum() == pytest.approx(1, abs=1e-3)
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
        ("do not fit", lambda f: rewrite(f, probe=[1.0])),
        ("Upgrade crowdveil", lambda f: rewrite(f, format=3)),
        ("not the encoder", lambda f: rewrite(f, probe=[1.0] + [0.0] * 255)),
    ]
    for number, (message, spoil) in enumerate(faults):
        spoil(folder := shutil.copytree(whole, tmp_path / f"copy-{number}"))
        result = cli("predict", folder, done.folder / "private.csv", "-o", tmp_path / "out.csv")
        assert (result.status, message in result.err) == (2, True), result.err
        assert not (tmp_path / "out.csv").exists()


@pytest.fixture
def model(done, tmp_path):
    return crowdveil.load_model(crowdveil.Project.open(done.file).export(tmp_path / "model"))


CARD, LOAN = "send a new card", "repay my loan early"


def test_a_blank_row_shifts_no_id(model, tmp_path):
    files = {
        "a.txt": f"\n{CARD}\n\n{LOAN}\n",
        "a.csv": f"text\n\n{CARD}\n\n{LOAN}\n\n",
        "b.csv": f"text,n\n,\n{CARD},1\n\n{LOAN},2\n",
        "a.jsonl": f'{{}}\n{{"text": "{CARD}"}}\n\n{{"text": "{LOAN}"}}\n',
    }
    right = [("1", ""), ("2", "cards"), ("3", ""), ("4", "loans")]
    for name, content in files.items():
        (tmp_path / name).write_text(content)
        model.predict_file(tmp_path / name, tmp_path / "out.csv")
        assert [(row["id"], row["label"]) for row in read_csv(tmp_path / "out.csv")] == right
    found = model.predict(pd.DataFrame({"text": [None, CARD, "", LOAN], "n": None}))
    assert list(zip(found["id"], found["label"].fillna(""), strict=True)) == right


def test_predict_tells_of_drift(model, cli, tmp_path):
    def predict(pairs):
        write_csv(tmp_path / "new.csv", ["text"], [[text] for text, _ in pairs])
        return cli("predict", model.folder, tmp_path / "new.csv", "-o", tmp_path / "out.csv")

    assert predict(tickets(100, 5)).err == ""
    odd = predict([*tickets(60, 5), *tickets(40, 6, OFF_TOPIC)])
    assert "of 100 new texts are unlike" in odd.err and "`crowdveil review`" in odd.err


def test_predict_takes_dicts(model):
    for texts in (
        {"id": ["a", "b"], "text": [CARD, LOAN]},
        {"a": CARD, "b": LOAN},
        [{"id": "a", "text": CARD}, {"id": "b", "text": LOAN}],
        pd.DataFrame({"id": ["a", "b"], "text": [CARD, LOAN]}).to_dict(),
        {"a": {"text": CARD}, "b": {"text": LOAN}},
    ):
        found = model.predict(texts)
        assert (list(found["id"]), list(found["label"])) == (["a", "b"], ["cards", "loans"])
    assert list(model.predict({"id": 7, "text": LOAN})["label"]) == ["loans"]
    for unclear in ({"id": [1], "text": [CARD, LOAN]}, [[CARD, LOAN]], {CARD, LOAN}):
        with pytest.raises(InputError):
            model.predict(unclear)
