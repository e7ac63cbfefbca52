"""What the owner should do next, the most pressing first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crowdveil.report.job_statistics import ALL_ABSTAIN, Private, Published
from crowdveil.report.label_quality import ClassRow
from crowdveil.report.terminal_summary import blocked_in_words, next_step
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.labels.weak_classes import review_command
from crowdveil.store.database import Store

NAMED_CLASSES = 3


@dataclass(frozen=True)
class Step:
    reason: str
    command: str | None = None


def steps(
    store: Store,
    settings: JobSettings,
    public: Published,
    private: Private,
    rows: Sequence[ClassRow],
) -> list[Step]:
    found = [*_to_finish(store, settings, public, private)]
    if public.votes and rows:
        found += _to_improve(settings, private, rows)
    if public.publications and not public.simulated:
        reason = "Write the disclosure statement, for a privacy officer."
        if public.has_unnamed_recipients:
            reason += " First name who got the texts, in crowd.recipient."
        found.append(Step(reason, settings.command("report", "--share", python="share=True")))
    return found


def _to_finish(
    store: Store, settings: JobSettings, public: Published, private: Private
) -> Iterator[Step]:
    run = settings.command("run")
    if not public.batches:
        yield Step("Read the texts that would leave.", settings.command("preview"))
        yield Step("Publish them.", run)
    elif step := next_step(store, public, settings.crowd):
        yield Step(f"{step[0].upper()}{step[1:]}.", run)
    elif public.all_abstain:
        yield Step(ALL_ABSTAIN.replace("`", ""))
    elif not public.votes and public.guarantee and public.guarantee.epsilon and store.withdrawn:
        again = settings.command("run", "--ask-again", python="ask_again=True")
        yield Step("Publish the same texts afresh, at no cost in ε.", again)
    elif not public.votes:
        yield Step("To ask afresh, set run_dir to a new folder.", run)
    for blocked in private.blocked:
        if not blocked.set_aside:
            yield Step(f"{blocked_in_words(blocked)} Then run again.", run)


def _to_improve(
    settings: JobSettings, private: Private, rows: Sequence[ClassRow]
) -> Iterator[Step]:
    yield from (Step(finding, command) for _, finding, command in private.unfamiliar)
    if private.unchecked:
        reason = f"Finish the check: {private.unchecked:,} records of the sample await your answer."
        yield Step(reason, settings.command("check"))
    elif not (private.scores or private.check):
        reason = "Measure the labels, by labelling about 100 random records yourself."
        yield Step(reason, settings.command("check"))
    if not any(source.startswith("transfer") for source in private.sources):
        return  # there is no model to improve or to keep
    weak = [row for row in rows if row.problem]
    for row in weak[:NAMED_CLASSES]:
        reason = f"Label some records of “{row.label}” yourself, since that class is {row.problem}."
        yield Step(reason, review_command(settings, row.label))
    if not weak:
        reason = "To improve the labels, answer the records from which the model learns most."
        yield Step(reason, settings.command("review"))
    export = settings.command("export", "-o", "model", python="'model'")
    yield Step("Keep the model, to label new texts.", export)
