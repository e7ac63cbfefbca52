"""`crowdveil aggregate`: votes in, one label for each item out."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

import aggregation
from aggregation.methods.method_names import check_method, needs_target
from corpus import write_rows
from corpus.errors import InputError
from corpus.label_syntax import Choices
from corpus.progress import progress
from corpus.safe_writing import refuse_overwriting
from corpus.tables.encodings import fallback
from flows.cli.commands._shared import PATH, encoding_option

if TYPE_CHECKING:
    import pandas as pd

    from aggregation.result import Aggregate
    from aggregation.scores.against_gold import Scores


@click.command()
@click.argument("votes", type=PATH)
@click.option("-o", "--out", type=PATH, required=True, help="Format follows the extension.")
@click.option(
    "--method",
    default="auto",
    help="auto (the default), mv, mace, ds, t0, t1, ..., mv_mv, mace_mv or mace_t0.",
)
@click.option("--multiple", is_flag=True, help="An item may have several labels, or none.")
@click.option("--target", help="The label that F1 and the methods t0, t1, ... refer to.")
@click.option("--gold", type=PATH, help="item,label to score against. It changes no label.")
@click.option("--against", type=PATH, help="Another run's labels, for a paired test on --gold.")
@click.option("--controls", type=PATH, help="item,label of control questions, to judge workers.")
@click.option("--label", "labels", multiple=True, help="A permitted label; repeat for each.")
@click.option("--keep", default=1.0, help="Label only this fraction of items, the most certain.")
@click.option("--wide", is_flag=True, help="VOTES has items as rows and workers as columns.")
@click.option("--item-column", metavar="NAME", help="If it is not item or task.")
@click.option("--worker-column", metavar="NAME", help="If it is not worker or annotator.")
@click.option("--label-column", metavar="NAME", help="If it is not label; or a question's name.")
@click.option("--version-column", metavar="NAME", help="If it is not version.")
@encoding_option
@click.option("--workers", type=PATH, help="Also write the table of workers here.")
@click.option("--posteriors", type=PATH, help="Also write entropies and probabilities here.")
def command(
    votes: Path,
    out: Path,
    method: str,
    multiple: bool,
    target: str | None,
    gold: Path | None,
    against: Path | None,
    controls: Path | None,
    labels: tuple[str, ...],
    keep: float,
    wide: bool,
    item_column: str | None,
    worker_column: str | None,
    label_column: str | None,
    version_column: str | None,
    encoding: str | None,
    workers: Path | None,
    posteriors: Path | None,
) -> None:
    """Turn crowd votes into one label for each item, or with --multiple all that apply.

    VOTES has the columns item, worker, label and, optionally, version, or is an export of Argilla,
    doccano, Label Studio, MTurk, Potato or Prodigy. It may be a folder or a quoted glob, with a
    file for each worker. An empty label or ? is an abstention, and withdrawn votes are left out.
    With --multiple, a vote is a list, labels joined by semicolons, or "none".
    The output has item, label, confidence and tie.
    """
    from aggregation.votes.gold_and_control_files import read_labels
    from aggregation.votes.vote_files import vote_files

    if needs_target(check_method(method, multiple=multiple)) and target is None:
        raise InputError(f"The method {method} needs a target label. Name one with --target.")
    if against and not gold:
        raise InputError("--against compares two runs on gold labels. Name them with --gold.")
    if wide and (item_column or worker_column or label_column or version_column):
        raise InputError("With --wide every column is a worker, so none can be named. Drop one.")
    refuse_overwriting([*vote_files(votes), gold, against, controls], [out, workers, posteriors])
    encoding = fallback(encoding)
    if wide:
        frame, items = aggregation.read_wide(
            votes, labels=labels, encoding=encoding, multiple=multiple
        )
    else:
        items = None
        frame = aggregation.read_votes(
            votes,
            labels=labels,
            item=item_column,
            worker=worker_column,
            label=label_column,
            version=version_column,
            encoding=encoding,
            multiple=multiple,
        )
    read = partial(
        read_labels, encoding=encoding, item=item_column, label=label_column, multiple=multiple
    )
    named = map(Choices((), multiple).split, frame["label"].dropna().unique())
    names = list(labels or sorted(set().union(*named)))
    known = read(controls, labels=names) if controls else {}
    if known and not frame["item"].isin(known).any():
        raise InputError(f"No item of {controls} has a vote. Use the same ids as in {votes}.")
    with progress("Aggregating the votes", seconds=2 + len(frame) / 1e6):
        result = aggregation.aggregate(
            frame,
            method=method,
            labels=names,
            target=target,
            items=items,
            controls=known,
            keep=keep,
            multiple=multiple,
        )

    lines = [_summary(result)]
    if gold:
        truth = read(gold, labels=labels, like=names)
        other = read(against, labels=labels, like=names) if against else None
        lines += _scoring(result, gold, truth, other, target, controls=known)
    _write(out, result.table)
    if workers:
        _write(workers, result.workers)
    if posteriors:
        table = result.posteriors.add_prefix("p_")
        table.insert(0, "entropy", result.entropies)
        _write(posteriors, table.reset_index())
    click.echo("\n".join(lines))


def _write(path: Path, table: "pd.DataFrame") -> None:
    columns = list(table.columns)
    rows = table.round(6).itertuples(index=False, name=None)
    write_rows(path, columns, (dict(zip(columns, row, strict=True)) for row in rows))


def _summary(result: "Aggregate") -> str:
    table = result.table
    agreement = f"{result.alpha:.3f}".replace("nan", "undefined")
    return (
        f"Items: {len(table):,}, by {result.method}. Ties: {table['tie'].sum():,}. "
        f"Without a label: {table['label'].isna().sum():,}. Krippendorff's α: {agreement}."
    )


def _scoring(
    result: "Aggregate",
    gold: Path,
    truth: dict[str, str],
    other: dict[str, str] | None,
    target: str | None,
    controls: dict[str, str],
) -> list[str]:
    # A control's label was given, not found, so scoring it would flatter the result.
    truth = {item: label for item, label in truth.items() if item not in controls}
    named = set().union(*map(Choices((), result.multiple).split, truth.values()))
    if named.isdisjoint(result.posteriors.columns) and len(named) > 1:
        raise InputError(f"{gold} shares no label with the votes. Spell the labels as they do.")
    try:
        scores = aggregation.score(result.labels, truth, target=target, multiple=result.multiple)
    except InputError as error:
        raise InputError(f"{gold}: {error}") from None
    lines = _describe(scores, "all labels right" if result.multiple else "accuracy")
    if other is not None:
        test = aggregation.compare(
            result.labels, other, truth, target=target, multiple=result.multiple
        )
        low, high = test.interval
        lines.append(
            f"F1 {test.first:.3f} against {test.second:.3f}: a difference of "
            f"{test.difference:+.3f} ({low:+.3f} to {high:+.3f}), p = {test.p_value:.4f}"
        )
    return lines


def _describe(scores: "Scores", exact: str) -> list[str]:
    of = "mean over classes" if scores.target is None else f"of {scores.target}"
    names = {"accuracy": exact, "precision": f"precision, {of}", "recall": f"recall, {of}"}
    names["f1"] = f"F1, {of}"
    if scores.target is not None:
        names["macro_f1"] = "F1, mean over classes"
    width = max(map(len, names.values()))
    lines = [f"\nOn {scores.items:,} gold labels, with 95% intervals:"]
    for measure, name in names.items():
        low, high = scores.intervals[measure]
        lines.append(f"{name:{width}}  {getattr(scores, measure):.3f}  ({low:.3f} to {high:.3f})")
    return [*lines, "", scores.confusion.to_string(max_rows=100, max_cols=30)]
