"""`crowdveil init`."""

import json
import os
from pathlib import Path

import click

from corpus import InputError

TEMPLATE = """\
# Paths are relative to this file. Remove a line's "# " to set it. Next: crowdveil preview

[data]
path = {path}
text = {text}  # the column to label, or a list of columns
{id}  # without one, records are numbered from 1
# gold = "label"  # known answers, which only the scoring reads
# person = "customer"  # protect all of a person's records as one (synthetic and proxy)
{public}  # unlabelled texts of the same kind that anyone may see

[task]
{question}
labels = {labels}
target = {target}  # the class that F1 is given for
# instructions = "Read the whole message before you answer."

[privacy]
pii = "default"  # off | paper | default | strict
# What the crowd sees:
#   synthetic  sentences made from noised statistics of the records. Needs a few thousand of them.
#   proxy      public texts only, so ε = 0. The best choice if you have data.public.
#   nearest    for each record, a public text that is likely to be near it. Needs data.public.
#   adept      each record, decoded from a noised vector. Useful only at a very large ε.
#   none       each record after PII removal. No guarantee.
rewriter = {rewriter}
{epsilon}  # for synthetic, nearest and adept only. Smaller is safer.
# delta = 1e-6

[crowd]
backend = "files"  # simulated | files | market | mturk
votes = 5  # for each text, so it takes this many different people
# max_texts = 500

[labels]
method = "auto"  # auto | mv | mace | ds | t0, t1, ... | mv_mv | mace_mv | mace_t0
"""


@click.command("init")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--out",
    default="project.toml",
    type=click.Path(dir_okay=False, path_type=Path),
    show_default=True,
    help="The project file to write.",
)
@click.option("--question", help="What workers are to decide about each text.")
@click.option("--labels", default="yes,no", show_default=True, help="The answers, target first.")
@click.option(
    "--public",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Texts of the same kind that anyone may see.",
)
def command(file: Path, out: Path, question: str | None, labels: str, public: Path | None) -> None:
    """Write a commented project file for this data file."""
    from corpus import guess_columns, open_table, read_records
    from corpus.files import write_text

    if out.exists():
        raise InputError(f"{out} exists, and is left as it is. Name another file with --out.")
    columns = guess_columns(open_table(file))
    records = read_records(file, text=columns.text, id=columns.id)
    names = [name.strip() for name in labels.split(",")]
    write_text(
        out,
        TEMPLATE.format(
            path=_toml(_relative(file, out)),
            text=_toml(columns.text[0] if len(columns.text) == 1 else list(columns.text)),
            id=_setting("id", columns.id, "id"),
            public=_setting("public", public and _relative(public, out), "public.csv"),
            question=_setting("question", question, "Does this ask for a refund?"),
            labels=_toml(names),
            target=_toml(names[0]),
            rewriter=_toml("proxy" if public else "synthetic"),
            epsilon=_setting("epsilon", None if public else 8, 8),
        ),
    )
    click.echo(f"Wrote {out} for {len(records):,} records. Check the columns that it names.")
    if not public and len(records) < 2000:
        click.echo('That is few for rewriter = "synthetic": read the choices under [privacy].')
    click.echo(
        f"{'Next' if question else 'Write your question in it, then'}: crowdveil preview {out}"
    )


def _setting(key: str, value: object, example: object) -> str:
    return f"# {key} = {_toml(example)}" if value is None else f"{key} = {_toml(value)}"


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _relative(path: Path, project: Path) -> str:
    return Path(os.path.relpath(path.resolve(), project.resolve().parent)).as_posix()
