import hashlib
import io
import re
import threading
from contextlib import contextmanager, suppress
from itertools import chain, repeat
from types import SimpleNamespace

import pytest
from tqdm import tqdm

from corpus.progress import estimated, is_counting, progress, tracked, until_converged
from corpus.tables.table import open_table, write_rows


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


@pytest.mark.parametrize("stream", [Log, Terminal, Notebook])
def test_a_warning_does_not_bring_out_a_quick_steps_bar(stream, monkeypatch):
    monkeypatch.setattr("corpus.progress.QUIET_SECONDS", 600)
    monkeypatch.setattr("sys.stderr", shown := stream())
    with progress("Reading", seconds=5):
        tqdm.write("Take care", file=shown)
    assert shown.getvalue().lstrip("" if stream is Log else "\r") == "Take care\n"


@pytest.mark.parametrize("stream", [Terminal, Notebook])
def test_a_bar_gives_the_time_left_and_no_text(stream, shown_at_once, monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr", shown := stream())
    list(tracked(["zorvex"] * 1200, "Reading", "texts"))
    last = shown.getvalue().split("\r")[-1]
    assert re.match(r"Reading: 100%\|.+\| 1200 of 1200 texts, \S+ so far, 00:00 left", last)
    assert "zorvex" not in shown.getvalue()
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("stream", [Terminal, Notebook])
def test_a_long_name_does_not_push_the_time_left_off_the_line(stream, shown_at_once, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for length in range(15, 55):
        monkeypatch.setattr("sys.stderr", shown := stream())
        with progress("x" * length, 50_000, "records", ticks=False) as bar:
            bar.update(50_000)
        assert shown.getvalue().rstrip().endswith("00:00 left")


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


def test_a_stage_shows_that_it_is_alive_while_the_steps_within_it_are_too_quick_to(monkeypatch):
    monkeypatch.setattr("corpus.progress.LOG_SECONDS", 0.05)
    monkeypatch.setattr("corpus.progress.time", SimpleNamespace(monotonic=lambda: 0))
    monkeypatch.setattr("sys.stderr", shown := Log())
    with progress("Drawing"), progress("Counting", 2, ticks=False):
        assert shown.written.wait(60)
    assert shown.getvalue().startswith("crowdveil: Drawing: 00:")


@pytest.fixture
def clock(monkeypatch):
    """It moves only when `now` is set."""
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr("corpus.progress.time", clock)
    return clock


@pytest.mark.parametrize("stream", [Log, Terminal, Notebook])
def test_a_guess_gives_the_time_left_until_something_is_counted(stream, clock, monkeypatch):
    monkeypatch.setattr("sys.stderr", stream())
    with progress("Encoding", 100, done=5, seconds=60, ticks=False) as bar:
        clock.now = 20
        assert str(bar).endswith("about 00:40 left")
        clock.now = 120
        assert str(bar).endswith("about 00:30 left")
        bar.update(10)
        assert "about" not in str(bar)
    with progress("Waiting for votes", 100, "votes") as bar:
        assert str(bar).endswith("time left unknown")


def test_a_stage_counts_the_time_left_in_its_steps_and_not_the_time_spent_there(clock):
    with progress("Labelling", seconds=30, ticks=False) as stage:
        clock.now = 10
        assert str(stage).endswith("about 00:20 left")
        with progress("Encoding", 4, ticks=False) as part:
            clock.now = 110
            part.update()
            assert str(stage).endswith("about 05:20 left")
        clock.now = 115
        assert str(stage).endswith("about 00:15 left")


@pytest.fixture
def totals(monkeypatch, tmp_path):
    """The seconds that each bar expects, as it opens."""
    monkeypatch.setenv("CROWDVEIL_CACHE", str(tmp_path))
    opened = []

    def noted(doing, seconds):
        opened.append(seconds)
        return progress(doing, seconds=seconds)

    monkeypatch.setattr("corpus.progress.progress", noted)
    return opened


@pytest.mark.parametrize("stream", [Log, Terminal, Notebook])
def test_a_late_estimate_still_gives_some_time_left(stream, shown_at_once, totals, monkeypatch):
    monkeypatch.setattr("corpus.progress.LOG_SECONDS", 0.05)
    monkeypatch.setattr("sys.stderr", shown := stream())
    with estimated("Loading", 1):
        while not re.search(r"00:01 so far, about 00:0\d left", shown.getvalue()):
            assert shown.written.wait(60)
            shown.written.clear()
    assert "100%" not in shown.getvalue()


def test_a_step_is_expected_to_take_as_long_as_it_last_did(totals, monkeypatch, tmp_path):
    def load(model, seconds, error=None):
        times = chain([0], repeat(seconds))
        monkeypatch.setattr("corpus.progress.time", SimpleNamespace(monotonic=times.__next__))
        with suppress(KeyError), estimated("Loading", 10, model), estimated("Its part", 3):
            if error:
                raise error

    load("a", 40)
    load("a", 0.1)  # as when everything has been imported
    load("a", 7, KeyError())
    load("a", 1)
    load("b", 1)
    assert totals == [10, 40, 40, 40, 10]
    (kept,) = (tmp_path / "times").iterdir()
    kept.write_text("damaged")
    load("a", 1)
    monkeypatch.setenv("CROWDVEIL_CACHE", str(kept))  # no folder can be made there
    load("a", 40)
    assert totals[5:] == [10, 10]


def test_a_fit_that_converges_early_leaves_no_bar(shown_at_once, monkeypatch):
    monkeypatch.setattr("sys.stderr", shown := Terminal())
    assert next(step for step in until_converged(60, "Weighing") if step == 5)
    assert "so far, at most " in shown.getvalue()
    assert "\n" not in shown.getvalue() and not is_counting()


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.csv.gz", "a.xlsx"])
def test_a_large_files_bar_follows_its_reader(name, tmp_path, monkeypatch):
    texts = [hashlib.sha256(b"%d" % number).hexdigest() for number in range(3000)]
    write_rows(tmp_path / name, ["text"], ({"text": text} for text in texts))
    table, bars = open_table(tmp_path / name), []

    @contextmanager
    def noted(*arguments, **options):
        with progress(*arguments, **options) as bar:
            bars.append(bar)
            yield bar

    monkeypatch.setattr("corpus.tables.globs_and_gzip._LARGE", 0)
    monkeypatch.setattr("corpus.tables.globs_and_gzip.progress", noted)
    shares = [bars[-1].n / bars[-1].total for _ in table]
    assert shares[0] < shares[1500] < shares[-1] <= 1
    assert len(list(tracked(table, "Predicting", "records", 3000))) == 3000
    assert len(bars) == 1  # a step that counts the rows itself gets no second bar


def test_an_interrupted_step_leaves_no_bar_running():
    with pytest.raises(KeyboardInterrupt), progress("Drawing"):
        next(kept := tracked("abc", "Charging", "records"))
        assert is_counting()
        raise KeyboardInterrupt
    assert not is_counting()
    kept.close()
