import importlib.util
from pathlib import Path

import pytest

from flows.cli import main
from pii import Redactor


@pytest.fixture(scope="session")
def fast():
    return Redactor("fast")


@pytest.fixture(scope="session")
def default():
    """For the tests that concern the multilingual model, which is slow."""
    return Redactor()


@pytest.fixture(scope="session")
def spacy_model():
    if not importlib.util.find_spec("en_core_web_sm"):
        pytest.skip("en_core_web_sm is not installed: run `make spacy-model`")


@pytest.fixture(scope="session")
def masked(fast):
    """The text after a redactor, `fast` unless one is given."""
    return lambda text, redactor=fast: next(redactor.redact([text])).text


@pytest.fixture
def command(tmp_path, monkeypatch, capsys, caplog):
    """Run the command line in an empty folder. Gives its status and all that it said."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(arguments))
        return stop.value.code, "".join(capsys.readouterr()) + caplog.text

    return run


@pytest.fixture
def redact(command):
    """Run `redact` on a file with this content, and with `fast` unless a preset is named."""

    def run(content, *options, name="in.csv"):
        Path(name).write_text(content, encoding="utf-8")
        preset = () if "--preset" in options else ("--preset", "fast")
        return command("redact", name, *preset, *options)

    return run
