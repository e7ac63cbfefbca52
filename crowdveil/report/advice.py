"""What the owner should do next, the most pressing first."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crowdveil.report.classes import ClassRow
from crowdveil.report.summary import ALL_ABSTAIN, Private, Published
from crowdveil.report.terminal import blocked_in_words, next_step
from crowdveil.settings import Settings
from crowdveil.store import Store

NAMED_CLASSES = 3


@dataclass(frozen=True)
class Step:
    reason: str
    command: str | None = None


def steps(
    store: Store, settings: Settings, public: Published, private: Private, rows: Sequence[ClassRow]
) -> list[Step]:
    project = shlex.quote(settings.file.name) if settings.file else "PROJECT"
    found = [*_to_finish(store, settings, public, private)]
    if public.votes and rows:
        found += _to_improve(private, rows)
    if public.publications and not public.simulated:
        reason = "Write the disclosure statement, for a privacy officer."
        found.append(Step(reason, "crowdveil report PROJECT --share"))
    return [Step(s.reason, s.command and s.command.replace("PROJECT", project, 1)) for s in found]


def _to_finish(
    store: Store, settings: Settings, public: Published, private: Private
) -> Iterator[Step]:
    if not public.batches:
        yield Step("Read the texts that would leave.", "crowdveil preview PROJECT")
        yield Step("Publish them.", "crowdveil run PROJECT")
    elif step := next_step(store, public, settings.crowd):
        yield Step(f"{step[0].upper()}{step[1:]}.", "crowdveil run PROJECT")
    elif public.all_abstain:
        yield Step(ALL_ABSTAIN.replace("`", ""))
    elif not public.votes and public.guarantee and public.guarantee.epsilon and store.withdrawn:
        reason = "Publish the same texts afresh, at no cost in ε."
        yield Step(reason, "crowdveil run PROJECT --ask-again")
    elif not public.votes:
        yield Step("To ask afresh, set run_dir to a new folder.", "crowdveil run PROJECT")
    for blocked in private.blocked:
        if not blocked.set_aside:
            yield Step(blocked_in_words(blocked), "crowdveil run PROJECT")


def _to_improve(private: Private, rows: Sequence[ClassRow]) -> Iterator[Step]:
    if not (private.scores or private.check):
        reason = "Measure the labels, by labelling about 100 random records yourself."
        yield Step(reason, "crowdveil check PROJECT")
    weak = [row for row in rows if row.command]
    for row in weak[:NAMED_CLASSES]:
        yield Step(f"Teach the model “{row.label}”, which is {row.problem}.", row.command)
    if private.classes and any(source.startswith("transfer") for source in private.sources):
        if not weak:
            reason = "To improve the labels, answer the records that teach the model most."
            yield Step(reason, "crowdveil review PROJECT")
        yield Step("Keep the model, to label new texts.", "crowdveil export PROJECT -o model")
