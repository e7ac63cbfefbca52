import csv
import os
import subprocess
import sys

import pytest


def test_init_writes_a_project_that_runs(project, cli, monkeypatch):
    monkeypatch.chdir(project.folder)
    rows = [(id, "open", text) for id, text, _ in project.records]
    project.write_records(rows, ("Ticket No", "Status", "Message"))
    assert cli("init", "private.csv").status == 2
    project.file.unlink()
    question = 'Is this a "refund"?'
    assert cli("init", "private.csv", "--public", "public.csv", "--question", question).status == 0
    project("run")
    project.vote(votes=5)
    assert project("run").status == 0
    assert [row["id"] for row in project.labels()] == [id for id, _, _ in rows]


def test_init_leaves_no_made_up_question_to_be_published(project, cli):
    project.file.unlink()
    assert cli("init", project.folder / "private.csv", "-o", project.file).status == 0
    assert "task.question: is required" in project("run").err


def fill_in(sheet, answer):
    with sheet.open(newline="", encoding="utf-8") as file:
        rows = [row | {"label": answer(row["text"])} for row in csv.DictReader(file)]
    with sheet.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return rows


@pytest.mark.parametrize("rewriter", ["none", "proxy"])
@pytest.mark.slow
def test_check_measures_the_labels_against_the_owners(project, rewriter):
    project.set(data={"public": "public.csv", "gold": None}, privacy={"rewriter": rewriter})
    project.complete()
    published = project.outbox()
    assert project("check", "--size", 20).status == 3
    assert len(fill_in(project.run_dir / "check.csv", lambda text: "maybe")) == 20
    assert "row 2: unknown label" in project("check", "--size", 20).err
    fill_in(project.run_dir / "check.csv", lambda text: "YES" if "refund" in text else "no")
    result = project("check", "--size", 20)
    assert (result.status, "F1: 1.000, 95% interval 0." in result.out) == (0, True)
    assert sum(row["source"] == "owner" for row in project.labels()) == 20
    assert (project("run").status, project.outbox()) == (0, published)


def checked(project):
    with project.store() as store:
        return [record.label for record in store.checks.sample()]


def test_check_at_the_prompt_keeps_each_answer(project, monkeypatch):
    project.complete()
    answers = iter(["1", "what", "no", "q"])
    monkeypatch.setattr("click.prompt", lambda text: next(answers))
    result = project("check", "--ask", "--size", 5)
    assert (result.status, "on 2 records" in result.out) == (3, True)
    assert checked(project)[:3] == ["yes", "no", None]


def test_check_does_not_number_labels_that_are_numbers(project, monkeypatch):
    project.set(data={"gold": None}, task={"labels": ["0", "1"], "target": "1"})("run")
    project.vote(lambda text, worker: "1")
    project("run")
    prompts = []
    monkeypatch.setattr("click.prompt", lambda text: prompts.append(text) or "1")
    project("check", "--ask", "--size", 1)
    assert "[0]  [1]  [q]" in prompts[0]
    assert checked(project) == ["1"]


@pytest.mark.slow
def test_a_terminal_without_greek_gets_the_status_all_the_same(project):
    project.nearest()("run")
    command = [sys.executable, "-c", "from flows.cli import main; main()", "status", project.file]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert b"= 8" in subprocess.run(command, env=environment, capture_output=True).stdout


HEAVY = {"prefect", "torch", "transformers", "spacy", "pandas", "sklearn", "numpy", "pydantic"}


def imported_by(*args):
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
        "from flows.cli import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", code, *args], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def test_help_imports_nothing_slow():
    assert not imported_by("--help") & HEAVY


@pytest.mark.slow
def test_redact_and_aggregate_do_not_import_prefect(project):
    votes, out = project.folder / "votes.csv", project.folder / "out.csv"
    votes.write_text("item,worker,label\na,w,yes\n")
    assert "prefect" not in imported_by("aggregate", votes, "-o", out)
    assert "prefect" not in imported_by(
        "redact",
        project.folder / "private.csv",
        "--preset",
        "off",
        "--pattern",
        "X=lamp",
        "-o",
        out,
    )
