"""`crowdveil init`."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from corpus import read_records
from corpus.columns.guess_person import PersonColumn, person_columns
from corpus.columns.guess_text_and_id import guess_columns, require_header
from corpus.columns.nested_fields import field_reader
from corpus.errors import InputError
from corpus.safe_writing import write_text
from corpus.tables.cells import match_label
from corpus.tables.globs_and_gzip import find_files
from corpus.tables.table import Table, open_table
from flows.cli.commands._shared import PATH

FEWEST_UNITS = 300  # under this, a draw at the usual ε learns fewer than about 20 words


@click.command("init")
@click.argument("file", type=PATH)
@click.option(
    "-o",
    "--out",
    default="project.toml",
    type=click.Path(dir_okay=False, path_type=Path),
    show_default=True,
    help="The project file to write.",
)
@click.option("--question", help="What workers are to decide about each text.")
@click.option("--labels", help="The answers, with commas between. Of two, put the target first.")
@click.option("--multiple", is_flag=True, help="A record may have any number of the labels.")
@click.option(
    "--describe",
    multiple=True,
    metavar="LABEL=TEXT",
    help="What belongs under a label. Give one for each; with no --labels, they name the labels.",
)
@click.option("--text", multiple=True, help="The column to label. Repeat it to join several.")
@click.option("--id", help="The column that names each record.")
@click.option("--person", help='The column that says whose each record is, or "" for none.')
@click.option("--known", help="The column of labels that you have for some records.")
@click.option("--encoding", help="The file's encoding, such as cp1250, if it is guessed wrongly.")
@click.option(
    "--public",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Texts of the same kind that anyone may see.",
)
def command(
    file: Path,
    out: Path,
    question: str | None,
    labels: str | None,
    multiple: bool,
    describe: Sequence[str],
    text: Sequence[str],
    id: str | None,
    person: str | None,
    known: str | None,
    encoding: str | None,
    public: Path | None,
) -> None:
    """Write a commented project file for this data: a file, a folder or a quoted glob.

    Columns that you do not name are guessed. At a terminal, it asks for the rest of the task.
    """
    from crowdveil.settings.init_template import project_text

    if out.exists():
        raise InputError(f"{out} exists, and is left as it is. Name another file with --out.")
    expect = [*text, *filter(None, (id, person, known))]
    text, id = _text_and_id(_open(file, expect, encoding), text, id, known)
    records = read_records(file, text=text, id=id, known=known, encoding=encoding)
    encoding = records.encoding or encoding
    question, names, descriptions = _task(question, labels, describe, multiple)
    if person is None:
        tables = _open(file, [*text, "from"], encoding)  # an email has only the columns asked for
        person = _choose_person(
            tables, person_columns(tables, besides=[*text, known], labels=names)
        )
    if person:
        records = read_records(file, text=text, id=id, person=person, encoding=encoding)
    units = len({record.person or record.id for record in records})
    is_too_small = units < FEWEST_UNITS
    write_text(
        out,
        project_text(
            path=_relative(file, out),
            text=text,
            id=id,
            person=person,
            known=known,
            public=_relative(public, out) if public else None,
            encoding=encoding,
            separator=records.separator,
            question=question,
            labels=names,
            multiple=multiple,
            descriptions=descriptions,
            spends_epsilon=not (public or is_too_small),
        ),
    )
    click.echo(f"Wrote {out} for {len(records):,} records. Check the columns that it names.")
    if person:
        click.echo(f"It protects each person as a whole: column {person!r} names {units:,}.")
    elif not public:
        click.echo("It protects each record alone. If a person can have several, set data.person.")
    if is_too_small and not public:
        click.echo(
            f"With fewer than {FEWEST_UNITS} {'people' if person else 'records'}, few words would "
            'stand out from the noise, so ε would buy nothing. The file has rewriter = "proxy", '
            "which writes from your task alone, at ε = 0. Settings are public, so this one "
            "suggests that there are few. If that is a secret, choose the rewriter yourself."
        )
    if len(descriptions) < len(names):
        click.echo("Describe each label under [task.descriptions]: the labels come out far better.")
    click.echo(
        f"{'Next' if question else 'Write your question in it, then'}: crowdveil preview {out}"
    )


def _open(pattern: Path, expect: Sequence[str], encoding: str | None) -> list[Table]:
    return [open_table(path, expect=expect, encoding=encoding) for path in find_files(pattern)]


def _text_and_id(
    tables: Sequence[Table], text: Sequence[str], id: str | None, known: str | None
) -> tuple[Sequence[str], str | None]:
    if text and id:
        return text, id
    guess = guess_columns(tables[0])
    labelled = known and tables[0].column(known)
    guess = replace(guess, rivals=tuple(name for name in guess.rivals if name != labelled))
    if not text and labelled in guess.text:
        raise InputError(f"Column {known!r} holds your labels. Name the text's column with --text.")
    if not text:
        require_header(tables[0], guess.text)
    if not text and guess.rivals:
        names = [guess.text[-1], *guess.rivals]
        doubt = f"Columns {', '.join(map(repr, names))} all hold sentences"
        if not sys.stdin.isatty():
            raise InputError(f"{doubt}. Name the one to label with --text.")
        text = [click.prompt(f"{doubt}. Which is to be labelled?", type=click.Choice(names))]
    if (
        id is None
        and guess.id
        and guess.id != labelled
        and all(table.find(guess.id) for table in tables)
    ):
        ids = [row.text(table.column(guess.id)).strip() for table in tables for row in table]
        id = guess.id if all(ids) and len(set(ids)) == len(ids) else None
    return text or guess.text, id


def _choose_person(tables: Sequence[Table], found: Sequence[PersonColumn]) -> str | None:
    """Ask unless the name is sure. One with gaps is not passed over, or people would go unseen."""
    if not found:
        return None
    best = found[0]
    gap = _first_gap(tables, best.name)
    for column in found:
        is_as_good = column.is_sure and (column.most_records > 1) == (best.most_records > 1)
        if is_as_good and not _first_gap(tables, column.name):
            return column.name
    doubt = (
        f"Column {best.name!r} may say whose each record is"
        + (f": up to {best.most_records:,} records share a value" if best.most_records > 1 else "")
        + (f", though {gap} has none" if gap else "")
    )
    if not sys.stdin.isatty():
        raise InputError(
            f'{doubt}. To protect each person as a whole, give --person "{best.name}" or another '
            'column that is filled in every row. To protect each record alone, give --person "".'
        )
    choices = click.Choice([*(column.name for column in found), "none"])
    answer = click.prompt(f"{doubt}. Which column names the person?", type=choices)
    return "" if answer == "none" else answer


def _first_gap(tables: Sequence[Table], name: str) -> str | None:
    for table in tables:
        try:
            read = field_reader(table, name)
        except InputError:
            return str(table.path)
        if row := next((row for row in table if not read(row).strip()), None):
            return f"{table.path}, row {row.number}"
    return None


def _task(
    question: str | None, labels: str | None, describe: Sequence[str], multiple: bool
) -> tuple[str | None, list[str], dict[str, str]]:
    from crowd import Task

    pairs = [tuple(map(str.strip, given.partition("=")[::2])) for given in describe]
    if not all(description for _, description in pairs):
        raise InputError('Write --describe as LABEL=TEXT, such as "fraud=A payment I never made".')
    asking = sys.stdin.isatty()
    if asking and not question:
        question = click.prompt("What should workers decide about each text?", prompt_suffix=" ")
    if asking and labels is None and not pairs:
        labels = click.prompt("The answers, with commas between", None if multiple else "yes,no")
    if multiple and labels is None and not pairs:
        raise InputError("With --multiple, name the labels in --labels or --describe.")
    if labels is None and pairs:
        names = [name for name, _ in pairs]
    else:
        names = [name.strip() for name in ("yes,no" if labels is None else labels).split(",")]
    descriptions = {match_label(name, names) or name: description for name, description in pairs}
    # It refuses unusable labels.
    Task(question or "?", tuple(names), descriptions=descriptions, multiple=multiple)
    for name in names:
        if asking and name not in descriptions:
            prompt = f"In a line, what belongs under {name!r}? Workers will read it"
            if answer := click.prompt(prompt, default="", show_default=False).strip():
                descriptions[name] = answer
    return question, names, descriptions


def _relative(path: Path, project: Path) -> str:
    return Path(os.path.relpath(path.resolve(), project.resolve().parent)).as_posix()
