"""`crowdveil redact`: PII removal alone."""

from pathlib import Path

import click


@click.command("redact")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("-o", "--out", required=True, type=click.Path(path_type=Path), help="File to write.")
@click.option("--text", multiple=True, default=["text"], help="A column to redact; repeatable.")
@click.option("--preset", type=click.Choice(["paper", "default", "strict"]), default="default")
@click.option("--spans", is_flag=True, help="Add a column that lists what was replaced.")
def command(file: Path, out: Path, text: tuple[str, ...], preset: str, spans: bool) -> None:
    """Replace names, places, dates and other identifiers in a file's text columns."""
    from dataclasses import asdict

    from corpus import open_table, write_rows
    from pii import Redactor

    redactor = Redactor(preset)
    table = open_table(file, expect=text)
    columns = [table.column(name) for name in text]

    def redact_row(row):  # type: ignore[no-untyped-def]
        results = list(redactor.redact(row.text(column) for column in columns))
        cells = row.cells | {c: r.text for c, r in zip(columns, results, strict=True)}
        if spans:
            cells["spans"] = [asdict(span) for result in results for span in result.spans]
        return cells

    write_rows(out, table.columns + ["spans"] * spans, map(redact_row, table))
