"""What the README and the docs tell a user to type."""

import re
import shlex
import tomllib
from pathlib import Path

import click
import pytest

from crowdveil.settings import Settings
from crowdveil.settings.load import known_keys
from flows.cli import cli as root_command

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(text, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(text):
    lines = "".join(blocks(text, "sh|console|bash")).replace("\\\n", " ").splitlines()
    found = (re.match(r"(?:\$ )?(?:\.venv/bin/)?crowdveil (.*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def test_the_readmes_worked_example(project, cli, monkeypatch):
    section = (ROOT / "README.md").read_text().split("## On your own data")[1].split("\n## ")[0]
    monkeypatch.chdir(project.folder)
    project.file.unlink()
    Path("private.csv").rename("tickets.csv")
    statuses = []
    for arguments in commands(section):
        statuses.append(cli(*arguments).status)
        project.vote(votes=5)
    assert statuses == [0, 0, 3, 0, 3]
    assert project.accuracy() >= 0.95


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


@pages
def test_every_link_leads_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text()):
        assert (page.parent / target).exists(), target
