"""`crowdveil redact`: PII removal alone."""

import sys
from importlib import import_module
from pathlib import Path

import click

from corpus.errors import InputError
from corpus.safe_writing import refuse_overwriting
from corpus.tables.encodings import fallback
from flows.cli.commands._option_once import option_once
from flows.cli.commands._shared import PATH, encoding_option

_PATTERN_FORM = r"--pattern takes TYPE=REGEX, such as 'ORDER=ORD-\d+'."
_REPLACE_FORM = "--replace takes TYPE=HOW, such as DATE=year or NAME=surrogate."


@click.command("redact")
@click.argument("file", type=PATH)
@click.option("-o", "--out", required=True, type=PATH, help="The file to write, in any format.")
@click.option(
    "--text",
    multiple=True,
    metavar="COLUMN",
    help="A column of prose; repeatable.  [default: text, or those with names such as body]",
)
@click.option("--keep", multiple=True, metavar="COLUMN", help="Copy this as it is; repeatable.")
@option_once(
    "--preset",
    type=click.Choice(["default", "fast", "strict", "paper", "off"]),
    default="default",
    help="The detectors. With off, only your patterns, deny list and taggers run.  "
    "[default: default]",
)
@encoding_option
@click.option("--spans", is_flag=True, help="Add a column that lists what was replaced.")
@option_once("--html", type=PATH, help="Also write a private page with the spans highlighted.")
@click.option("--types", multiple=True, metavar="A,B", help="Mask only these types; repeatable.")
@click.option("--pattern", multiple=True, metavar="TYPE=REGEX", help="Also mask this; repeatable.")
@click.option(
    "--allow",
    multiple=True,
    type=PATH,
    help="A file of phrases to leave standing, one a line; repeatable.",
)
@click.option(
    "--deny", multiple=True, type=PATH, help="A file of phrases to mask, one a line; repeatable."
)
@option_once("--model", metavar="NAME", help="A token-classification model: hub name or folder.")
@click.option("--tagger", multiple=True, type=PATH, help="A trained tagger's folder; repeatable.")
@option_once(
    "--replacement",
    type=click.Choice(["placeholder", "numbered", "surrogate", "pseudonym"]),
    help="<NAME>, <NAME_1>, an invented name, or <NAME_…> that is the same in every record.  "
    "[default: placeholder; with --vault, numbered and tagged]",
)
@click.option(
    "--replace",
    multiple=True,
    metavar="TYPE=HOW",
    help="Another replacement for one type; repeatable. DATE also takes shift and year.",
)
@option_once("--person", metavar="COLUMN", help="Shift all of one person's dates alike.")
@option_once("--key", type=PATH, help="The file with the secret behind pseudonyms and shifts.")
@option_once("--vault", type=PATH, help="Also keep what was replaced, for `crowdveil restore`.")
@option_once("--id", metavar="COLUMN", help="Names records in --vault and --html.  [default: id]")
@option_once(
    "--language",
    default="auto",
    metavar="CODE",
    help="Every record's language, such as en, de, es or fr. With auto, each is detected.  "
    "[default: auto]",
)
def command(
    *,
    file: Path,
    out: Path,
    text: tuple[str, ...],
    keep: tuple[str, ...],
    preset: str,
    encoding: str | None,
    spans: bool,
    html: Path | None,
    types: tuple[str, ...],
    pattern: tuple[str, ...],
    allow: tuple[Path, ...],
    deny: tuple[Path, ...],
    model: str | None,
    tagger: tuple[Path, ...],
    replacement: str | None,
    replace: tuple[str, ...],
    person: str | None,
    key: Path | None,
    vault: Path | None,
    id: str | None,
    language: str,
) -> None:
    """Replace names, places, dates and other identifiers in FILE, which may be a folder or a glob.

    Every column is cleaned, but for the ids and those that you --keep. Detectors miss things, so
    read the result before you share it.
    """
    from pii import Redactor
    from pii.detection.user_lists import read_phrases
    from pii.files.redact_file import redact_file
    from pii.replacement.replacer import read_key

    if preset == "off" and not (pattern or deny or tagger):
        raise InputError("--preset off removes nothing without --pattern, --deny or --tagger.")
    refuse_overwriting([file, *allow, *deny, key], [out, html, vault])
    ways = {}
    for kind, (way, *others) in _by_type(replace, _REPLACE_FORM).items():
        if set(others) - {way}:
            raise InputError(f"--replace gives {kind} several replacements. Drop all but one.")
        ways[kind] = way
    if person and ways.get("DATE") != "shift":
        raise InputError("--person only says whose dates to shift. Add --replace DATE=shift.")
    redactor = Redactor(
        preset,
        types=",".join(types).replace(",", " ").split() if types else None,
        patterns=_by_type(pattern, _PATTERN_FORM),
        allow=[
            phrase for path in allow for phrase in read_phrases(path, encoding=fallback(encoding))
        ],
        deny=[
            phrase for path in deny for phrase in read_phrases(path, encoding=fallback(encoding))
        ],
        model=model,
        taggers=tagger,
        replacement=replacement or ("numbered" if vault else "placeholder"),
        replacements=ways,
        language=language,
        key=read_key(key) if key else None,
    )
    _import_spacy_without_torch()
    totals = redact_file(
        redactor,
        file,
        out,
        text=text,
        keep=keep,
        spans=spans,
        html=html,
        vault=vault,
        id=id,
        person=person,
        encoding=encoding,
    )
    click.echo(f"Wrote {out}. Rows: {totals.rows:,}. Spans replaced: {totals.spans:,}.")


def _by_type(options: tuple[str, ...], form: str) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for option in options:
        kind, equals, value = option.partition("=")
        if not equals:
            raise InputError(form)
        values.setdefault(kind.strip().upper(), []).append(value)
    return values


def _import_spacy_without_torch() -> None:
    """spaCy imports PyTorch if it can, which takes seconds, and none of our pipelines needs it.

    Only a command may do this: it leaves spaCy unable to wrap PyTorch models in this process.
    """
    if "torch" not in sys.modules:
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            import_module("spacy")
        finally:
            del sys.modules["torch"]
