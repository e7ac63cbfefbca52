"""`crowdveil aggregate`: votes in, one label for each item out."""

from pathlib import Path

import click

_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("votes", type=_FILE)
@click.option("-o", "--out", type=_FILE, required=True, help="Format follows the extension.")
@click.option("--method", default="auto", show_default=True)
@click.option("--target", help="The label that F1 and the tx methods refer to.")
@click.option("--gold", type=_FILE, help="item,label to score against. It changes no label.")
def command(votes: Path, out: Path, method: str, target: str | None, gold: Path | None) -> None:
    """Turn crowd votes into one label for each item."""
    from aggregation import aggregate, read_votes, score
    from aggregation.files import read_labels
    from corpus import write_rows

    result = aggregate(read_votes(votes), method=method, target=target)
    table = result.table.round({"confidence": 4}).astype(object)
    write_rows(out, list(table), table.where(table.notna(), None).to_dict("records"))
    if gold:
        truth = read_labels(gold, labels=list(result.posteriors))
        click.echo(score(result.labels, truth, target=target))
