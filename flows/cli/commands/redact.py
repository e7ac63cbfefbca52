"""`crowdveil redact`: PII removal alone."""

from pathlib import Path

import click

from corpus.decoding import fallback
from corpus.errors import InputError

_PATH = click.Path(path_type=Path)


@click.command("redact")
@click.argument("file", type=_PATH)
@click.option("-o", "--out", required=True, type=_PATH, help="The file to write, in any format.")
@click.option(
    "--text",
    multiple=True,
    default=["text"],
    metavar="COLUMN",
    help="A column to redact; repeat for more.  [default: text]",
)
@click.option(
    "--preset",
    type=click.Choice(["paper", "default", "strict", "off"]),
    default="default",
    show_default=True,
    help="The detectors. With off, only your patterns, deny list and taggers run.",
)
@click.option("--encoding", help="Such as windows-1250, for files that are not Unicode.")
@click.option("--spans", is_flag=True, help="Add a column that lists what was replaced.")
@click.option("--html", type=_PATH, help="Also write a private page with the spans highlighted.")
@click.option("--types", metavar="A,B", help="Mask only these types, such as NAME,EMAIL.")
@click.option("--pattern", multiple=True, metavar="TYPE=REGEX", help="Also mask this; repeatable.")
@click.option("--allow", type=_PATH, help="A file of phrases to leave standing, one a line.")
@click.option("--deny", type=_PATH, help="A file of phrases to mask, one a line.")
@click.option("--model", metavar="NAME", help="A token-classification model: hub name or folder.")
@click.option("--tagger", multiple=True, type=_PATH, help="A trained tagger's folder; repeatable.")
@click.option(
    "--replacement",
    type=click.Choice(["placeholder", "numbered", "surrogate", "pseudonym"]),
    default="placeholder",
    show_default=True,
    help="<NAME>, <NAME_1>, an invented name, or <NAME_…> that is the same in every record.",
)
@click.option("--key", type=_PATH, help="The file with the secret behind pseudonyms.")
def command(
    *,
    file: Path,
    out: Path,
    text: tuple[str, ...],
    preset: str,
    encoding: str | None,
    spans: bool,
    html: Path | None,
    types: str | None,
    pattern: tuple[str, ...],
    allow: Path | None,
    deny: Path | None,
    model: str | None,
    tagger: tuple[Path, ...],
    replacement: str,
    key: Path | None,
) -> None:
    """Replace names, places, dates and other identifiers in a file's text columns.

    Other columns are copied as they are. Detectors miss things, so read the result before you
    share it.
    """
    from pii import Redactor
    from pii.files import redact_file
    from pii.lists import read_phrases
    from pii.replacement import read_key

    if preset == "off" and not (pattern or deny or tagger):
        raise InputError("--preset off removes nothing without --pattern, --deny or --tagger.")
    redactor = Redactor(
        preset,
        types=None if types is None else types.replace(",", " ").split(),
        patterns=_by_type(pattern),
        allow=read_phrases(allow, encoding=fallback(encoding)),
        deny=read_phrases(deny, encoding=fallback(encoding)),
        model=model,
        taggers=tagger,
        replacement=replacement,
        key=read_key(key) if key else None,
    )
    totals = redact_file(redactor, file, out, text=text, spans=spans, html=html, encoding=encoding)
    click.echo(f"Wrote {out}. Rows: {totals.rows:,}. Spans replaced: {totals.spans:,}.")


def _by_type(options: tuple[str, ...]) -> dict[str, list[str]]:
    patterns: dict[str, list[str]] = {}
    for option in options:
        kind, equals, pattern = option.partition("=")
        if not equals:
            raise InputError(r"--pattern takes TYPE=REGEX, such as 'ORDER=ORD-\d+'.")
        patterns.setdefault(kind, []).append(pattern)
    return patterns
