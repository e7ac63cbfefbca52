"""`crowdveil predict`."""

from pathlib import Path

import click

from flows.cli.commands._shared import PATH, encoding_option


@click.command("predict")
@click.argument("folder", metavar="MODEL", type=PATH)
@click.argument("source", metavar="FILE", type=PATH)
@click.option("-o", "--out", required=True, type=PATH, help="Where to write the labels.")
@click.option(
    "--text", multiple=True, help="A column of text; repeatable.  [default: the job's, or text]"
)
@click.option("--id", help="The column of ids.  [default: the job's, or id, or row numbers]")
@click.option("--probabilities", is_flag=True, help="Add a column p_LABEL for each label.")
@encoding_option
@click.option("--encoder", help="Another copy of the model's sentence encoder: a name or a folder.")
def command(
    folder: Path,
    source: Path,
    out: Path,
    text: tuple[str, ...],
    id: str | None,
    probabilities: bool,
    encoding: str | None,
    encoder: str | None,
) -> None:
    """Label a file, or all that a glob matches, with a model that `export` wrote."""
    from crowdveil.exported_model.predict_files_and_frames import load_model

    model = load_model(folder, encoder=encoder)
    count = model.predict_file(
        source, out, text=text, id=id, probabilities=probabilities, encoding=encoding
    )
    remark = f" (the model's votes were {model.voters})" if model.voters else ""
    click.echo(f"Wrote {count:,} labels to {out}{remark}.")
    if model.unlabelled:
        click.echo(f"{model.unlabelled:,} of them are empty, since no label fits the text.")
