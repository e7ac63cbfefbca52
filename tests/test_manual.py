"""What the README and the docs tell a user to type."""

import re
import shlex
import tomllib
from collections import Counter
from pathlib import Path
from statistics import mean

import click
import nbclient
import nbformat
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from corpus import open_table, read_records, write_rows
from crowdveil import Project
from crowdveil.demo.sample import write_sample
from crowdveil.settings import Settings
from crowdveil.settings.load import known_keys
from crowdveil.settings.template import VOTES
from flows.cli import cli as root_command

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(text, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(text):
    lines = "".join(blocks(text, "sh|console|bash")).replace("\\\n", " ").splitlines()
    found = (re.match(r"(?:\$ )?(?:\.venv/bin/)?crowdveil (.*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def fill_in(sheet, answers):
    rows = [row.cells for row in open_table(sheet)]
    write_rows(sheet, list(rows[0]), (row | {"label": answers[row["text"]]} for row in rows))


def test_the_readmes_own_path_with_its_defaults(tmp_path, cli, monkeypatch):
    """Only the people are replaced: Prefect, PII removal, the writer and the encoder all run."""
    monkeypatch.chdir(tmp_path)
    write_sample(tmp_path)
    records = read_records(Path("private.csv"), gold="label")
    rows = [{"id": r.id, "customer_id": n // 2, "text": r.text} for n, r in enumerate(records)]
    write_rows(Path("tickets.csv"), list(rows[0]), rows)
    unseen = read_records(Path("reader.csv").rename("new.csv"), gold="label")
    reader = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10))
    reader.fit([r.text for r in unseen], [r.gold for r in unseen])

    def vote():
        batch = max(Path("run/outbox").glob("*.csv"))
        votes = [
            {"item": row.text("item"), "worker": worker, "label": label}
            for row in open_table(batch)
            for label in reader.predict([row.text("text")])
            for worker in range(VOTES)
        ]
        write_rows(Path("run/inbox", batch.name), list(votes[0]), votes)

    section = (ROOT / "README.md").read_text().split("## On your own data")[1].split("\n## ")[0]
    waits = Counter()
    for command, *options in commands(section):
        while (result := cli(command, *options)).status == 3:
            waits[command] += 1
            if command == "run":
                vote()
            else:
                fill_in(Path("run", f"{command}.csv"), {r.text: r.gold for r in records})
        assert result.status == 0, result.err
    assert waits == {"run": 3, "review": 1, "check": 1}
    guarantee = Project.open("project.toml").status().guarantee
    assert (guarantee.epsilon, guarantee.unit) == (3, "person")
    found = [row.text("label") for row in open_table(Path("new-labels.csv"))]
    assert mean(label == r.gold for label, r in zip(found, unseen, strict=True)) > 0.8


def test_the_example_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(ROOT / "examples" / "tickets.ipynb", as_version=4)
    check = 'assert (tickets["team"] == tickets["label"]).mean() > 0.7'
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    nbclient.execute(notebook, cwd=tmp_path)
    assert "<table" in notebook.cells[-2].outputs[0].data["text/html"]


@pages
def test_every_command_and_option_exists(page):
    for arguments in commands(page.read_text()):
        command = root_command
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), arguments.pop(0))
        known = {name for option in command.params for name in option.opts + option.secondary_opts}
        assert {word.split("=")[0] for word in arguments if word.startswith("-")} <= known


@pages
def test_every_key_exists(page):
    for block in blocks(page.read_text(), "toml"):
        for name, value in tomllib.loads(block).items():
            keys = [f"{name}.{key}" for key in value] if isinstance(value, dict) else [name]
            assert set(keys) <= set(known_keys(Settings))


def test_every_key_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    names = {key.split(".")[-1] for key in known_keys(Settings)}
    assert not {name for name in names if not re.search(rf"[`\[.\n]{name}\b", manual)}


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pages
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (name, anchor)
