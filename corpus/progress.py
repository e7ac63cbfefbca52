"""Show how far a slow step has got: a bar at a terminal or in a notebook, and lines in a log.

All of it goes to standard error, and none to a logger, which a Prefect server may read. Give it
fixed words, and never a text. `TQDM_DISABLE=1` in the environment turns it off.
"""

import hashlib
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any, TextIO, TypeVar

from tqdm import tqdm

from corpus.cache_folder import cache_dir

QUIET_SECONDS = 2.0  # a quicker step shows no bar
LOG_SECONDS = 30.0  # before the first line of a log, and at least between two
LOG_SHARE = 0.2  # of the time so far, until the next line
LEAST_LEFT = 0.25  # of the time so far, once a step has nearly used the time that was expected
_LEFT = "{remaining} left"
_FIGURES_WIDTH = 58  # what a bar needs beside its words, to give the counts and the time so far

T = TypeVar("T")


@dataclass(eq=False)
class _Step:
    is_counted: bool
    expected: float  # seconds, apart from the steps within it. 0 if nobody can say
    began: float
    bar: tqdm
    done: int  # of the count, before it began
    in_parts: float = 0.0  # the seconds spent in steps within it
    ended: threading.Event = field(default_factory=threading.Event)

    def seconds_left(self) -> float:
        """By the count once there is one, and until then by the clock."""
        elapsed, bar = time.monotonic() - self.began, self.bar
        if self.is_counted and bar.n > self.done:
            return max(bar.total - bar.n, 0) * elapsed / (bar.n - self.done)
        paused = next((part.began for part in _within(self)), self.began + elapsed)
        own = paused - self.began - self.in_parts
        return self.expected and max(self.expected - own, LEAST_LEFT * own, 1)


_steps: dict[_Step, None] = {}
"""Those in progress, the innermost last."""
_is_estimating = ContextVar("is_estimating", default=False)


class _Bar(tqdm):
    """Where tqdm has no rate to go by, this gives the time left that its step expects."""

    step: _Step | None = None

    def refresh(self, *arguments: Any, **options: Any) -> None:
        """Around a warning, tqdm draws every bar again, even one that is too young to show."""
        if not self.disable and self.format_dict["elapsed"] >= self.delay:
            super().refresh(*arguments, **options)

    @property
    def format_dict(self) -> dict[str, Any]:
        shown, step = super().format_dict, self.step
        if step is None or (step.is_counted and self.n > step.done):
            return shown
        if not step.expected:
            return shown | {"bar_format": self.bar_format.replace(_LEFT, "time left unknown")}
        left = sum(part.seconds_left() for part in (step, *_within(step)))
        layout = self.bar_format.replace(_LEFT, f"about {self.format_interval(left)} left")
        if not step.is_counted:
            shown |= {"n": shown["elapsed"], "total": shown["elapsed"] + left}
        return shown | {"bar_format": layout}


class _NotebookBar(_Bar):
    def moveto(self, n: int) -> None:
        """There is no cursor to move, so a step within a step shares its line."""


class _LogLines(_NotebookBar):
    @staticmethod
    def status_printer(file: TextIO) -> Callable[[str], None]:
        return lambda line: print(f"crowdveil: {line}", file=file, flush=True) if line else None

    def display(self, *arguments: Any, **options: Any) -> Any:
        """Ever more seldom, since a wait for votes may take days."""
        self.mininterval = max(LOG_SECONDS, LOG_SHARE * self.format_dict["elapsed"])
        return super().display(*arguments, **options)

    def clear(self, *arguments: Any, **options: Any) -> None:
        """A line of a log stays."""

    def close(self) -> None:
        self.last_print_t = float("-inf")  # as if never shown, so that nothing is wiped or drawn
        super().close()


@contextmanager
def progress(
    doing: str,
    total: int | None = None,
    unit: str = "",
    *,
    done: int = 0,
    seconds: float = 0,
    ticks: bool = True,
    may_stop_early: bool = False,
) -> Iterator[tqdm]:
    """A bar to `update` as the work goes. If it `ticks`, its clock runs between updates too.

    `unit` is a plural, such as "texts". Without one, the bar shows only the share that is done.
    `done` is how much was done earlier. `seconds` is a guess at how long the step will take, apart
    from the steps within it, and gives the time left until the first update. Without a `total`,
    the bar follows that guess throughout, and gives way to a step within it once that shows.
    """
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    is_log = not is_notebook and not sys.stderr.isatty()
    options: dict[str, Any] = {"delay": LOG_SECONDS, "mininterval": LOG_SECONDS}
    layout = _layout(total is not None or seconds > 0, unit, may_stop_early, has_bar=not is_log)
    if not is_log:
        # Some terminals give their size as 0, where tqdm would show nothing.
        width, height = shutil.get_terminal_size()
        options = {"delay": QUIET_SECONDS, "mininterval": 0.5, "ncols": width - 1, "nrows": height}
        if total is not None and unit and len(doing) + _FIGURES_WIDTH >= width:
            layout = "{desc}: {percentage:3.0f}%|{bar}| " + _LEFT + "{postfix}"
    bar = (_NotebookBar if is_notebook else _LogLines if is_log else _Bar)(
        desc=doing,
        total=total,
        initial=done,
        bar_format=layout,
        leave=False if total is None or may_stop_early else None,  # None: if outermost
        position=sum(outer.is_counted for outer in [*_steps]),
        miniters=0,
        smoothing=0,
        **options,
    )
    step = bar.step = _Step(total is not None, seconds, time.monotonic(), bar, done)

    def tick() -> None:
        while not step.ended.wait(min(1.0, LOG_SECONDS)):
            now = time.monotonic()
            is_covered = any(now - inner.began >= options["delay"] for inner in _within(step))
            if step.is_counted or not is_covered:
                bar.update(0)

    clock = threading.Thread(target=tick, daemon=True)
    with bar:
        _steps[step] = None
        if ticks:
            clock.start()
        try:
            yield bar
        except (Exception, KeyboardInterrupt):
            # A notebook keeps the traceback, and with it any generator's bar within this one.
            for inner in _within(step):
                inner.ended.set()
                _steps.pop(inner, None)
            raise
        finally:
            step.ended.set()
            if ticks:
                clock.join()
            if outer := [*takewhile(lambda other: other is not step, [*_steps])]:
                outer[-1].in_parts += time.monotonic() - step.began
            _steps.pop(step, None)


def tracked(
    steps: Iterable[T],
    doing: str,
    unit: str,
    total: int | None = None,
    *,
    done: int = 0,
    each: float = 0,
) -> Iterator[T]:
    """The same steps, under a bar that counts them. `each` is a guess at the seconds of one."""
    if total is None and isinstance(steps, Sized):
        total = len(steps)
    with progress(doing, total, unit, done=done, seconds=each * ((total or 0) - done)) as bar:
        for step in steps:
            yield step
            bar.update()


def until_converged(most: int, doing: str) -> Iterator[int]:
    """As `range(most)`, for a loop that may break sooner. It is cheap enough for a small fit."""
    with progress(doing, most, ticks=False, may_stop_early=True) as bar:
        for step in range(most):
            yield step
            bar.update()


@contextmanager
def estimated(doing: str, seconds: int, model: str | Path = "") -> Iterator[None]:
    """A bar that follows the clock, for a step that has nothing to count and reads no record.

    The step is expected to take as long as it last did here for this `model`, or else `seconds`.
    It stands for any such step within it. Download the model first.
    """
    if _is_estimating.get():
        yield
        return
    name = hashlib.sha256(repr((doing, str(model))).encode()).hexdigest()[:24]
    with suppress(OSError, ValueError):
        seconds = max(1, int((cache_dir("times") / name).read_bytes()))
    outer, began = _is_estimating.set(True), time.monotonic()
    try:
        with progress(doing, seconds=seconds):
            yield
    finally:
        _is_estimating.reset(outer)
    # A quick time says only that the imports had been done already.
    if (taken := time.monotonic() - began) > QUIET_SECONDS:
        with suppress(OSError):
            (cache_dir("times") / name).write_bytes(b"%d" % round(taken))


def is_counting() -> bool:
    """Whether a step in progress has a bar, which one within it might only repeat."""
    return any(step.is_counted for step in [*_steps])


def _within(step: _Step) -> list[_Step]:
    return [*dropwhile(lambda other: other is not step, [*_steps])][1:]


def _layout(has_end: bool, unit: str, may_stop_early: bool, *, has_bar: bool) -> str:
    if not has_end:
        return "{desc}: " + (f"{{n}} {unit} in " if unit else "") + "{elapsed}{postfix}"
    share = "{percentage:3.0f}%|{bar}|" if has_bar else "{percentage:.0f}%,"
    count = f" {{n}} of {{total_fmt}} {unit}," if unit else ""
    left = f"at most {_LEFT}" if may_stop_early else _LEFT
    return f"{{desc}}: {share}{count} {{elapsed}} so far, {left}{{postfix}}"
