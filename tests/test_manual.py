"""What the README and the docs tell a user to type."""

import ast
import asyncio
import re
import shlex
import tomllib
from collections import Counter
from importlib import import_module
from pathlib import Path
from statistics import mean

import click
import nbformat
import pytest
import tomli_w
from IPython.core.formatters import DisplayFormatter
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from corpus import read_records, write_rows
from corpus.tables.table import open_table
from crowdveil import Project
from crowdveil.demo.sample import SIZES, write_sample
from crowdveil.settings.all_tables import JobSettings
from crowdveil.settings.init_template import VOTES
from crowdveil.settings.load import known_keys
from dprewrite.active_learning import SMALLEST_ROUND
from flows.cli import cli as root_command
from tests.workspace import WordEncoder

ROOT = Path(__file__).parents[1]
README, TUTORIAL = ROOT / "README.md", ROOT / "docs" / "tutorial.md"
REFERENCE = ROOT / "docs" / "reference"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
FLAG = r"(?<![\w-])--?[a-z][\w-]*"
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(text, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(text):
    lines = "".join(blocks(text, "sh|console|bash")).replace("\\\n", " ").splitlines()
    found = (re.match(r"(?:\$ )?(?:\.venv/bin/)?crowdveil (.*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def fill_in(sheet, answers):
    rows = [row.cells for row in open_table(sheet)]
    write_rows(sheet, list(rows[0]), (row | {"label": answers[row["text"]]} for row in rows))


def steps(text):
    """The commands, and between them the edits to the task, in the page's order."""
    for block in re.findall(r"^```\w+\n.*?^```", text, re.DOTALL | re.MULTILINE):
        yield from commands(block)
        for tables in map(tomllib.loads, blocks(block, "toml")):
            if "task" in tables:
                yield "edit", tables["task"]


def follow(page, cli, rounds=3):
    """Type a page's commands in the working folder, and play the workers and the owner."""
    write_sample(Path())
    records = read_records(Path("private.csv"), gold="label")
    rows = [{"id": r.id, "customer_id": n // 2, "text": r.text} for n, r in enumerate(records)]
    write_rows(Path("tickets.csv"), list(rows[0]), rows)
    unseen = read_records(Path("reader.csv"), gold="label")
    reader = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10))
    reader.fit([r.text for r in unseen], [r.gold for r in unseen])
    unseen = list(unseen)[:200]
    write_rows(Path("new.csv"), ["id", "text"], ({"id": r.id, "text": r.text} for r in unseen))

    def vote():
        batch, offered = max(Path("run/outbox").glob("*.csv")), Project.open("project.toml").task
        votes = [
            {
                "item": row.text("item"),
                "worker": worker,
                "label": label if label in offered.labels else "orders",
            }
            for row in open_table(batch)
            for label in reader.predict([row.text("text")])
            for worker in range(VOTES)
        ]
        write_rows(Path("run/inbox", batch.name), list(votes[0]), votes)

    waits = Counter()
    for command, *options in steps(page.read_text()):
        if command == "edit":
            tables = tomllib.loads(Path("project.toml").read_text())
            tables["task"].update(*options)
            Path("project.toml").write_text(tomli_w.dumps(tables))
            continue
        while (result := cli(command, *options)).status == 3:
            waits[command] += 1
            if command == "run":
                vote()
            else:
                fill_in(Path("run", f"{command}.csv"), {r.text: r.gold for r in records})
        assert result.status == 0, result.err
    assert waits == {"run": rounds, "review": 1, "check": 1}
    guarantee = Project.open("project.toml").status().guarantee
    assert (guarantee.epsilon, guarantee.unit) == (3, "person")
    found = [row.text("label") for row in open_table(Path("new-labels.csv"))]
    return mean(label == r.gold for label, r in zip(found, unseen, strict=True))


@pytest.fixture
def empty_folder(tmp_path_factory, monkeypatch):
    """The sample stands for the manual's few thousand rows, so `init` must not find it small."""
    monkeypatch.chdir(tmp_path_factory.mktemp("manual"))
    monkeypatch.setattr("flows.cli.commands.init.FEWEST_UNITS", 0)


@pytest.mark.slow
def test_the_readme_with_its_defaults(empty_folder, cli, monkeypatch):
    """Only the people are replaced: Prefect, PII removal, the writer and the encoder all run."""
    monkeypatch.setattr("crowdveil.settings.init_template.MAX_TEXTS", 3 * SMALLEST_ROUND)
    assert follow(README, cli) > 0.8


@pytest.fixture
def stand_ins(project, quick_writer, monkeypatch):
    """No Prefect, and a writer and an encoder that load no model."""
    monkeypatch.setattr("crowdveil.exported_model.predict_files_and_frames.Encoder", WordEncoder)


@pytest.mark.slow
def test_the_tutorial(empty_folder, cli, stand_ins, monkeypatch):
    """A label is split after the third round, which brings a fourth."""
    monkeypatch.setattr("crowdveil.settings.init_template.MAX_TEXTS", 150)
    monkeypatch.setitem(SIZES, "private", 140)
    assert follow(TUTORIAL, cli, rounds=4) > 0.8
    assert Path("run/explore.html").exists()
    shown, _ = blocks(TUTORIAL.read_text(), "toml")
    written = tomllib.loads(Path("project.toml").read_text())
    assert tomllib.loads(shown)["privacy"].items() <= written["privacy"].items()
    assert Path("public-model/model.json").exists() and Path("statement.html").exists()


@pytest.mark.slow
def test_the_example_notebook(tmp_path, stand_ins, monkeypatch):
    """The test of the README runs the real writer and encoder on the same tickets."""
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    notebook = nbformat.read(ROOT / "examples" / "tickets.ipynb", as_version=4)
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    cells = [re.sub(r'(?<="max_texts": )\d+', str(SMALLEST_ROUND), cell) for cell in cells]
    names = {}

    async def run_all():  # a notebook's kernel has an event loop running
        return [DisplayFormatter().format(run_cell(cell, names))[0] for cell in cells]

    assert "<table" in asyncio.run(run_all())[-1]["text/html"]
    assert (names["tickets"]["team"] == names["tickets"]["label"]).mean() > 0.7


def run_cell(source, names):
    """The value of the cell's last line, which a notebook shows."""
    cell = ast.parse(source)
    shown = cell.body.pop().value if isinstance(cell.body[-1], ast.Expr) else ast.Constant(None)
    exec(ast.unparse(cell), names)
    return eval(ast.unparse(shown), names)


def flags(command):
    options = [option for option in command.params if isinstance(option, click.Option)]
    return {name for option in options for name in option.opts + option.secondary_opts}


@pages
def test_every_command_and_option_exists(page):
    for arguments in commands(page.read_text()):
        command = root_command
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), arguments.pop(0))
        assert {word.split("=")[0] for word in arguments if word.startswith("-")} <= flags(command)


@pages
def test_every_key_exists(page):
    for block in blocks(page.read_text(), "toml"):
        for name, value in tomllib.loads(block).items():
            keys = [f"{name}.{key}" for key in value] if isinstance(value, dict) else [name]
            assert set(keys) <= set(known_keys(JobSettings))


@pytest.mark.slow
def test_every_import_of_the_python_reference_works():
    code = "".join(blocks((REFERENCE / "python.md").read_text(), "python"))
    imports = re.findall(r"^from (\S+) import (.*)", code, re.MULTILINE)
    names = [(module, name) for module, listed in imports for name in listed.split(", ")]
    assert names and [pair for pair in names if not hasattr(import_module(pair[0]), pair[1])] == []


@pytest.mark.parametrize("package", ["aggregation", "crowdveil"])
def test_every_name_that_loads_when_first_used_is_there(package):
    module = import_module(package)
    assert all(hasattr(module, name) for name in module.__all__)


def sections(name):
    """A reference page's opening, and its sections by the code in their headings."""
    opening, *rest = re.split(r"^## `(.*)`$", (REFERENCE / name).read_text(), flags=re.MULTILINE)
    return opening, dict(zip(rest[::2], rest[1::2], strict=True))


def subcommands(group):
    context = click.Context(group)
    return {name: group.get_command(context, name) for name in group.list_commands(context)}


def test_the_reference_has_each_command_with_exactly_its_options():
    opening, described = sections("commands.md")
    assert described.keys() == subcommands(root_command).keys()
    shared = set(re.findall(FLAG, opening))
    for name, command in subcommands(root_command).items():
        parts = subcommands(command) if isinstance(command, click.Group) else {"": command}
        assert all(f"crowdveil {name} {part}".strip() in described[name] for part in parts)
        options = set().union(*map(flags, parts.values()))
        assert set(re.findall(FLAG, described[name])) - shared == options - shared, name


def test_the_reference_has_exactly_the_keys_of_the_project_file():
    opening, described = sections("project-file.md")
    documented = set(re.findall(r"`(\w+)`", opening))
    for heading, text in described.items():
        table = heading.strip("[]")
        first_cells = "".join(re.findall(r"^\| (`.*?) \|", text, re.MULTILINE))
        documented |= {table, *(f"{table}.{key}" for key in re.findall(r"\w+", first_cells))}
    assert documented == set(known_keys(JobSettings))


def test_the_map_of_the_tree_is_true():
    paths = re.findall(r"`(\w+/[\w/.]*)`", (ROOT / "docs" / "architecture.md").read_text())
    assert paths and not [path for path in paths if not (ROOT / path).exists()]


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pages
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (name, anchor)


def test_the_readme_links_to_every_page():
    linked = {ROOT / name for name in re.findall(r"\]\(([^)#\s]+)", README.read_text())}
    assert set(PAGES) - linked == {README}
