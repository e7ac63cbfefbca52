import io
import re
import threading

import pytest

from corpus.progress import progress, tracked


class Log(io.StringIO):
    def __init__(self):
        super().__init__()
        self.written = threading.Event()

    def write(self, text):
        self.written.set()
        return super().write(text)


class Terminal(Log):
    def isatty(self):
        return True


class Notebook(Log):
    __module__ = "ipykernel.iostream"


@pytest.fixture
def shown_at_once(monkeypatch):
    monkeypatch.setattr("corpus.progress.QUIET_SECONDS", 0)
    monkeypatch.setattr("corpus.progress.LOG_SECONDS", 0)
    monkeypatch.setattr("corpus.progress.LOG_SHARE", 0)


@pytest.mark.parametrize("stream", [Log, Terminal, Notebook])
def test_a_quick_step_shows_nothing(stream, monkeypatch):
    monkeypatch.setattr("corpus.progress.QUIET_SECONDS", 600)
    monkeypatch.setattr("sys.stderr", shown := stream())
    assert list(tracked("abc", "Reading", "texts")) == ["a", "b", "c"]
    assert not list(tracked([], "Reading", "texts"))
    assert shown.getvalue() == ""


@pytest.mark.parametrize("stream", [Terminal, Notebook])
def test_a_bar_gives_the_time_left_and_no_text(stream, shown_at_once, monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr", shown := stream())
    list(tracked(["zorvex"] * 1200, "Reading", "texts"))
    last = shown.getvalue().split("\r")[-1]
    assert re.match(r"Reading: 100%\|.+\| 1200 of 1200 texts, \S+ so far, 00:00 left", last)
    assert "zorvex" not in shown.getvalue()
    assert capsys.readouterr().out == ""


def test_a_log_gets_whole_lines(shown_at_once, monkeypatch):
    monkeypatch.setattr("sys.stderr", shown := Log())
    list(tracked(iter("ab"), "Reading", "texts", 4))
    list(tracked([], "Reading", "texts"))
    list(tracked("abc", "Reading", "texts", 1))  # more than were foreseen
    assert re.search(r"(?m)^crowdveil: Reading: 50%, 2 of 4 texts, .+ left$", shown.getvalue())
    assert "\r" not in shown.getvalue()
    assert all(shown.getvalue().splitlines())


def test_a_step_that_cannot_be_counted_gives_its_line_to_one_within_it(shown_at_once, monkeypatch):
    monkeypatch.setattr("sys.stderr", Terminal())
    with progress("Labelling"), progress("Sweeping", 2) as outer, progress("Encoding", 2) as inner:
        assert (abs(outer.pos), abs(inner.pos)) == (0, 1)


def test_a_step_that_cannot_be_counted_shows_that_it_is_alive(monkeypatch):
    monkeypatch.setattr("corpus.progress.LOG_SECONDS", 0.01)
    monkeypatch.setattr("sys.stderr", shown := Log())
    with progress("Loading"):
        assert shown.written.wait(60)
    assert shown.getvalue().startswith("crowdveil: Loading: 00:")
