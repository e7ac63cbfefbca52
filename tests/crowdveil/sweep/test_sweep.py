"""`crowdveil sweep` from the command line, with the real stages and a stand-in encoder."""

import csv
import sqlite3
import stat
from collections import Counter
from contextlib import closing

import pytest

from crowdveil.settings.load import load_settings
from crowdveil.sweep import measure_cells, run_sweep
from pii.result import Redaction

pytestmark = pytest.mark.slow


class KeywordReader:
    """In place of the zero-shot model. It misses one way of asking for a refund."""

    def __init__(self, task):
        pass

    def read(self, texts):
        return ["yes" if "refund me" in text or "refund my" in text else "no" for text in texts]


@pytest.fixture
def work(monkeypatch):
    """Counts the calls of the stages that a sweep should share or skip."""
    calls = Counter()

    def counted(name):
        stage = getattr(measure_cells, name)
        return lambda job: calls.update([name]) or stage(job)

    for name in ("release", "collect", "label"):
        monkeypatch.setattr(measure_cells, name, counted(name))
    monkeypatch.setattr(measure_cells, "ZeroShotReader", KeywordReader)
    return calls


@pytest.fixture
def swept(project, work, monkeypatch):
    """A project with a real crowd, swept without Prefect and with a blank plot, to save time."""
    run = lambda path, goal: run_sweep.sweep(load_settings(path), goal)  # noqa: E731
    monkeypatch.setattr("flows.cli.commands.sweep._run_flow", run)
    monkeypatch.setattr("crowdveil.sweep.report.plot", lambda *_, **__: b"")
    return small(project)


def small(project):
    return project.nearest().set(
        crowd={"reader": "reader.csv"},
        labels={"method": "mv", "transfer": False},
        sweep={"epsilon": [8], "seeds": 1, "controls": []},
    )


def table(project):
    with (project.run_dir / "sweep" / "sweep.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def sweep(project, *options):
    result = project("sweep", *options)
    assert result.status == 0, result.err
    return table(project)


def bytes_under(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_sweep_through_prefect_finds_the_smallest_epsilon(prefect_project, work, prefect_home):
    project = small(prefect_project).set(
        task={"question": "Is <b>this</b> a refund?"},
        crowd={"backend": "market", "endpoint": "http://127.0.0.1:9", "votes": 7},
        sweep={"epsilon": [0.01, 20, 40], "controls": ["constant", "zero-shot"], "f1": 0.85},
    )
    result = project("sweep")

    assert result.status == 0, result.err
    assert "The smallest ε that reaches F1 0.85 is ε = 20 with nearest" in result.out
    f1 = {(row["system"], row["epsilon"]): float(row["f1"]) for row in table(project)}
    golds = [gold for _, _, gold in project.records]
    yes, missed = golds.count("yes"), sum("want a refund" in r[1] for r in project.records)
    assert f1["constant", ""] == pytest.approx(2 * yes / (yes + len(golds)))
    assert f1["zero-shot", ""] == pytest.approx(2 * (yes - missed) / (2 * yes - missed))
    assert f1["nearest", "0.01"] < 0.75

    folder = project.run_dir / "sweep"
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "Is &lt;b&gt;this" in page and "outside the" in page
    assert (folder / "sweep.png").read_bytes().startswith(b"\x89PNG")
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert [path.name for path in project.run_dir.iterdir()] == ["sweep"]
    assert not list(project.folder.rglob("*ledger*"))
    outside = bytes_under(prefect_home) + b"".join(p.read_bytes() for p in folder.glob("*.*"))
    assert b"cell 3" in outside
    assert not any(text.encode() in outside for _, text, _ in project.records)


def test_a_cell_scores_what_a_run_with_its_settings_does(swept):
    swept.set(sweep={"epsilon": [2], "votes": [1, 3], "method": ["t0", "mv"]})
    cell = sweep(swept)[-1]
    swept.set(privacy={"epsilon": 2, "seed": 0}, crowd={"backend": "simulated"})

    assert f"F1:        {float(cell['f1']):.3f} " in swept("run").out
    assert float(cell["f1"]) < 1


def test_every_axis_has_an_effect_and_work_is_shared(swept, work):
    axes = {"versions": [1, 3], "votes": [1, 5], "method": ["mv", "t0"]}
    rows = sweep(swept.set(sweep={"epsilon": [3], "seeds": 2, **axes}))

    assert len(rows) == 16
    assert work == {"release": 4, "collect": 8, "label": 16}
    for axis in (*axes, "seed"):
        scores = {}
        for row in rows:
            scores.setdefault(row[axis], []).append(row["f1"])
        first, second = scores.values()
        assert first != second, axis


def test_presets_are_swept_and_each_text_is_redacted_once(swept, monkeypatch):
    redacted = []

    def remove_pii(self, texts):
        redacted.extend(texts)
        return (Redaction("<NAME>", ()) for _ in texts)

    monkeypatch.setattr("crowdveil.stages.records.redact.PiiRemoval._redact", remove_pii)
    grid = {"rewriter": ["none", "nearest"], "pii": ["off", "paper"], "seeds": 2}
    rows = sweep(swept.set(pii={"allow": ["kettle"]}, privacy={"pii": "paper"}, sweep=grid))

    assert sorted(redacted) == sorted(text for _, text, _ in swept.records)
    shown = {r["pii"]: (r["unchanged"], r["true_epsilon"]) for r in rows if r["system"] == "none"}
    assert shown == {"off": ("40", ""), "paper": ("0", "")}


def test_a_killed_sweep_resumes_with_the_same_results(swept, work, monkeypatch):
    swept.set(sweep={"epsilon": [1, 2], "votes": [1, 3]})
    expected = sweep(swept)
    swept.set(run_dir="second")
    work.clear()
    collect = measure_cells.collect

    def killed(job):
        if work["collect"] == 3:
            raise KeyboardInterrupt
        collect(job)

    monkeypatch.setattr(measure_cells, "collect", killed)
    assert swept("sweep").status == 1
    monkeypatch.setattr(measure_cells, "collect", collect)

    assert sweep(swept) == expected
    assert work == {"release": 2, "collect": 4, "label": 4}


def test_a_rerun_does_only_what_is_new_or_changed(swept, work):
    def cells_run():
        work.clear()
        sweep(swept)
        return work["label"]

    assert cells_run() == 1
    swept.set(crowd={"backend": "mturk"}, privacy={"budget": 100})
    assert cells_run() == 0
    swept.set(sweep={"epsilon": [4, 8]})
    assert cells_run() == 1
    swept.set(sweep={"epsilon": [8]}, crowd={"max_texts": 30})
    assert cells_run() == 1
    swept.set(task={"target": "no"})
    assert cells_run() == 1
    for name, row in {"public.csv": "one more", "reader.csv": "one more,no"}.items():
        with (swept.folder / name).open("a", encoding="utf-8") as file:
            file.write(f"{row}\n")
        assert cells_run() == 1
    for text in ("zorvex wants a refund", "an edited text"):
        swept.write_records([("r0", text, "no"), *swept.records[1:]])
        assert cells_run() == 1
        assert (b"zorvex" in bytes_under(swept.run_dir)) == ("zorvex" in text)


def test_the_goal_can_change_without_any_work(swept, work):
    sweep(swept.set(sweep={"epsilon": [1], "controls": ["constant"]}))
    work.clear()

    assert "No setting with a guarantee reaches F1 1." in swept("sweep", "--f1", "1").out
    assert "A control, which spends no ε, reaches" in swept("sweep", "--f1", "0.1").out
    assert not work


def test_pools_get_their_labels_by_transfer(swept, messages, quick_writer):
    swept.write_records((f"r{n}", *pair) for n, pair in enumerate(messages(120)))
    swept.set(
        crowd={"max_texts": 40},
        sweep={"rewriter": ["proxy", "synthetic"], "epsilon": 0.01, "controls": ["random-public"]},
    )
    control, proxy, synthetic = sweep(swept)

    for row in (control, proxy):
        assert (row["texts"], row["true_epsilon"]) == ("40", "0.0")
        assert float(row["f1"]) > 0.8
    assert synthetic["texts"] == "40"


def test_textbook_noise_is_reported_at_its_true_epsilon(swept, monkeypatch, tmp_path):
    monkeypatch.setenv("CROWDVEIL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("dprewrite.adept.pretraining._MAX_EPOCHS", 2)
    privacy = {"rewriter": "adept", "noise": "textbook", "delta": 1e-4}
    result = swept.simulate().set(privacy=privacy, sweep={"epsilon": 10_000})("sweep", "--f1", "1")

    assert "ε = 2,658,695 with adept" in result.out
    assert table(swept)[0]["epsilon"] == "10000.0"


def test_a_real_run_is_left_alone_and_what_it_forgot_stays_out(swept):
    swept.write_records([("gone", "zorvex wants a refund", "yes"), *swept.records[1:]])
    swept.set(privacy={"ledger": "elsewhere.sqlite"}).complete()
    sweep(swept)
    assert b"zorvex" in bytes_under(swept.run_dir / "sweep")
    assert swept("forget", "gone").status == 0
    files = [swept.run_dir / "store.sqlite", swept.folder / "elsewhere.sqlite"]
    before = [path.read_bytes() for path in files]

    assert sweep(swept)[0]["records"] == "39"
    assert [path.read_bytes() for path in files] == before
    assert b"zorvex" not in bytes_under(swept.run_dir / "sweep")


def test_without_gold_labelled_public_text_stands_in(swept):
    swept.set(data={"gold": None})
    refused = swept("sweep")
    assert refused.status == 2 and 'labelled = "FILE"' in refused.err

    (swept.folder / "private.csv").unlink()
    (row,) = sweep(swept.set(sweep={"labelled": "reader.csv"}))

    assert (row["records"], row["unchanged"]) == ("75", "0")
    work = swept.run_dir / "sweep" / "work"
    for_reader, held_out = ((work / f"{name}.jsonl").read_text() for name in ("reader", "records"))
    assert len({*for_reader.splitlines(), *held_out.splitlines()}) == 150
    assert "stood in for your records" in (work.parent / "report.html").read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sweep": {"epsilons": [1]}}, "Did you mean sweep.epsilon?"),
        ({"sweep": {"epsilon": [0]}}, "sweep.epsilon: should be greater than 0"),
        ({"sweep": {"epsilon": {"proxy": [1]}}}, "sweep.epsilon: should be 'adept'"),
        ({"sweep": {"epsilon": {"adept": [1]}}}, "none of the rewriters that are swept"),
        ({"sweep": {"votes": []}}, "sweep.votes"),
        ({"sweep": {"votes": [0]}}, '[sweep] cells of "nearest"'),
        ({"sweep": {"method": ["mase"]}}, "Did you mean mace?"),
        ({"sweep": {"method": "t0"}, "task": {"target": None}}, "set task.target"),
        ({"sweep": {"seeds": 100, "votes": list(range(1, 200))}}, "over 10,000 cells"),
        ({"sweep": {"labelled": "public.csv"}}, "label"),
        ({"task": {"labels": ["yes", "no", "?!"], "target": "?!"}}, "no gold label is the target"),
    ],
)
def test_bad_settings_are_refused_before_any_cell_runs(swept, work, settings, message):
    result = swept.set(**settings)("sweep")

    assert (result.status, work) == (2, {})
    assert message in result.err


def test_a_newer_sweep_store_is_refused(swept):
    sweep(swept)
    with closing(sqlite3.connect(swept.run_dir / "sweep/work/results.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")

    assert "sweep store of format 99" in swept("sweep").err
