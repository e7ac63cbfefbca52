"""`crowdveil.Project`, used from Python."""

import subprocess
import sys

import pandas as pd
import pytest

from crowdveil import InputError, Project

TASK = {"question": "Is this a refund?", "labels": ["yes", "no"]}
NEAREST = {"pii": "off", "rewriter": "nearest", "epsilon": 8}


@pytest.fixture
def frame(project, monkeypatch):
    """The workspace's records, with an index and ids that are not their positions."""
    monkeypatch.chdir(project.folder)
    table = pd.DataFrame(project.records, columns=["id", "text", "label"])
    return table.assign(id=range(900, 860, -1)).set_axis([f"row{i}" for i in range(40)])


def plain(records, folder="run", **tables):
    tables = {"privacy": {"pii": "off", "rewriter": "none"}, "crowd": {"votes": 3}} | tables
    return Project(records, folder, task=TASK, **tables)


def nearest(records, folder, **privacy):
    return plain(records, folder, data={"public": "public.csv"}, privacy=NEAREST | privacy)


def test_a_frame_goes_in_and_labels_that_line_up_with_it_come_out(project, frame):
    before, job = frame.copy(), plain(frame)
    assert not job.status().done
    assert sorted(job.preview().texts["text"]) == sorted(frame["text"])
    waiting = job.run()
    assert (waiting.done, waiting.missing_votes, waiting.labels.empty) == (False, 120, True)
    project.vote()
    result = job.run()
    assert (result.done, result.guarantee) == (True, None)
    assert list(result.labels) == ["id", "label", "confidence", "source"]
    pd.testing.assert_frame_equal(result.labels[["id", "label"]], frame[["id", "label"]])
    pd.testing.assert_frame_equal(frame, before)


def test_a_changed_frame_is_not_lined_up_with_stale_labels(project, frame):
    plain(frame).run()
    project.vote()
    plain(frame).run()
    labels = plain(frame[::-1]).status().labels
    assert list(labels.index) == list(range(40))
    assert list(labels["id"]) == [str(id) for id in frame["id"]]


def test_a_path_and_a_project_file_make_the_same_job(project, frame):
    project.complete()
    by_file = Project.open(project.file).status().labels
    job = plain("private.csv", "other")
    job.run()
    project.run_dir = project.folder / "other"
    project.vote()
    pd.testing.assert_frame_equal(job.run().labels, by_file)


@pytest.mark.parametrize(
    "again",
    [
        lambda frame: frame,
        lambda frame: frame.sample(frac=1, random_state=0).reset_index(drop=True),
        lambda frame: frame.drop(columns="id"),
        lambda frame: frame.assign(id=range(40)),
    ],
    ids=["same", "shuffled", "without ids", "renumbered"],
)
@pytest.mark.slow
def test_a_new_folder_gives_a_frame_no_fresh_budget(project, frame, monkeypatch, again):
    assert nearest(frame, "first").preview().guarantee.epsilon == 8
    elsewhere = project.folder / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "public.csv").write_bytes((project.folder / "public.csv").read_bytes())
    monkeypatch.chdir(elsewhere)
    with pytest.raises(InputError, match="budget"):
        nearest(again(frame), "second").run()
    assert not list(elsewhere.glob("second/outbox/*"))
    assert nearest(again(frame), "second", budget=16).run().missing_votes == 120


@pytest.mark.parametrize("first_as_file", [True, False])
def test_neither_does_the_other_form_of_the_same_records(project, frame, first_as_file):
    first, second = ("private.csv", frame)[:: 1 if first_as_file else -1]
    nearest(first, "first").preview()
    with pytest.raises(InputError, match=r"another ledger\. Set privacy\.ledger"):
        nearest(second, "second").preview()


def test_a_file_is_found_wherever_it_lies_and_however_few_of_the_rows_it_gave(project, frame):
    (project.folder / "data").mkdir()
    frame[:5].to_csv("data/some.csv", index=False)
    nearest("data/some.csv", "first").preview()
    with pytest.raises(InputError, match=r"5 of these 40 texts have been charged in another"):
        plain(frame, "second").run()


def test_a_record_forgotten_in_a_file_is_not_published_from_a_frame(project, frame):
    plain("private.csv", "first").forget(["r3"])
    with pytest.raises(InputError, match=r"1 of these 40 texts have been forgotten in another"):
        plain(frame, "second").run()
    named = {"pii": "off", "rewriter": "none", "ledger": "."}
    assert plain(frame, "second", privacy=named).run().missing_votes == 3 * 39


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("folder", ["mail", "mail/2024"])
@pytest.mark.slow
def test_a_folder_and_a_glob_of_its_files_share_one_budget(project, frame, folder, order):
    (project.folder / folder).mkdir(parents=True)
    for name, text in frame["text"].items():
        (project.folder / folder / f"{name}.eml").write_text(
            f"From: {name}@example.org\n\n{text}\n"
        )
    first, second = ("mail", f"{folder}/*.eml")[::order]
    nearest(first, "first").preview()
    with pytest.raises(InputError, match="another ledger"):
        nearest(second, "second").preview()


def test_data_that_is_copied_with_its_ledger_is_not_refused_for_the_original(project, frame):
    nearest("private.csv", "first").preview()
    (project.folder / "copy").mkdir()
    for name in ("private.csv", "crowdveil-ledger.sqlite"):
        (project.folder / "copy" / name).write_bytes((project.folder / name).read_bytes())
    assert nearest("copy/private.csv", "second", budget=16).preview().votes == 120


def test_keywords_get_the_project_files_errors(project, frame):
    expected = project.set(crowd={"vots": 3})("run").err.split("project.toml")[1].strip()
    with pytest.raises(InputError) as error:
        plain(frame, crowd={"vots": 3})
    assert "crowd.vots" in expected and str(error.value).endswith(expected)
    with pytest.raises(InputError, match="DataFrame or a path, not a list"):
        plain(list(frame["text"]))


def test_results_show_as_tables_in_which_text_stays_text(project, frame):
    job = plain(frame.assign(text="<script>" + frame["text"]))
    shown = job.preview()._repr_html_()
    assert ("<table" in shown, "&lt;script&gt;" in shown, "<script" in shown) == (True, True, False)


def test_forget_takes_ids_in_their_own_type(project, frame):
    job = plain(frame)
    job.run()
    project.vote()
    assert job.forget(frame["id"][:2]) == 2
    assert list(job.run().labels.index) == list(frame.index[2:])


def run_python(folder, program):
    done = subprocess.run([sys.executable, "-c", program], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.slow
def test_the_engine_works_beside_a_package_called_flows(project):
    (project.folder / "flows").mkdir()
    (project.folder / "flows" / "__init__.py").write_text("raise SystemExit('imported')")
    run_python(
        project.folder,
        "import sys, crowdveil\n"
        "assert crowdveil.Project.open('project.toml').run().missing_votes == 120\n"
        "assert 'prefect' not in sys.modules",
    )


@pytest.mark.slow
def test_our_flows_and_a_users_both_import_and_leave_the_environment_alone(tmp_path):
    (tmp_path / "flows").mkdir()
    (tmp_path / "flows" / "nightly.py").write_text("HOUR = 3")
    run_python(
        tmp_path,
        "import os\n"
        "before = dict(os.environ)\n"
        "import flows.nightly, flows.orchestration, flows.scheduling, flows.sweep_flow\n"
        "assert flows.nightly.HOUR == 3 and callable(flows.run)\n"
        "assert dict(os.environ) == before, os.environ.keys() ^ before.keys()",
    )
