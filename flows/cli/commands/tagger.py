"""`crowdveil tagger`: train detectors of your own, and score any detector."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from corpus.errors import InputError
from corpus.progress import tracked
from corpus.safe_writing import refuse_overwriting
from corpus.tables.encodings import fallback
from flows.cli.commands._option_once import option_once
from flows.cli.commands._shared import PATH

if TYPE_CHECKING:
    from pii.taggers.examples import Example

_COUNT = click.IntRange(min=1)
_tag_names = click.option(
    "--tag-names",
    multiple=True,
    metavar="[FILE=]O,B-X,…",
    help="The tags that integers stand for, in every file or in the one named.",
)
_carrier = option_once("--carrier", type=PATH, help="Ordinary text to put the disclosures in.")
_patterns = option_once("--patterns", type=PATH, help="Your own topics, in place of ours (TOML).")
_size = click.option("--size", type=_COUNT, help="How many examples to generate.  [default: 7000]")
_text = option_once("--text", default="text", metavar="COLUMN", help="The column of plain text.")
_encoding = click.option(
    "--encoding",
    callback=lambda context, option, name: fallback(name),
    help="Such as windows-1250, for files that are not Unicode.",
)
_seed = click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0)


@click.group("tagger")
def command() -> None:
    """Train PII detectors of your own, and score any detector."""


@command.command()
@click.argument("files", nargs=-1, type=PATH)
@click.option("-o", "--out", required=True, type=PATH, help="The folder to make.")
@click.option("--p3p", is_flag=True, help="Also train on generated disclosures; needs no FILES.")
@_carrier
@_patterns
@_size
@_text
@option_once("--validation", type=PATH, help="For early stopping; else a tenth is held out.")
@option_once("--model", help="bilstm-crf (the default), transformer, cps-lstm, lstm or gru.")
@click.option("--embeddings", help="random, static (with --vectors) or bert.")
@click.option(
    "--features", multiple=True, metavar="A,B", help="Any of shape, pos, chars and ic; or none."
)
@option_once("--encoder", metavar="NAME", help="A pretrained encoder: hub name or folder.")
@option_once("--vectors", metavar="FILE", help="Word vectors in GloVe's or word2vec's text form.")
@click.option("--fusion", help="How cps-lstm uses its lexicon: attention, average or none.")
@option_once("--lexicon", type=PATH, help="More terms for cps-lstm: columns term and type.")
@click.option("--freeze", type=int, help="Leave the transformer's lowest N layers as they are.")
@click.option("--class-weights", help="sqrt, inverse or none, for the models without a CRF.")
@click.option("--hidden", type=int, help="The width of each direction of a recurrent layer.")
@click.option("--window", type=int, help="The words, subwords or characters read at once.")
@click.option("--epochs", type=int, help="The most passes over the examples.")
@click.option("--patience", type=int, help="Stop after this many epochs without a better F1.")
@click.option("--batch-size", type=int, help="The most examples in a step.")
@click.option("--learning-rate", type=float, help="The peak rate.")
@_seed
@_tag_names
@_encoding
def train(
    *,
    encoding: str | None,
    files: tuple[Path, ...],
    out: Path,
    p3p: bool,
    carrier: Path | None,
    patterns: Path | None,
    size: int | None,
    text: str,
    validation: Path | None,
    lexicon: Path | None,
    features: tuple[str, ...],
    tag_names: tuple[str, ...],
    **options: Any,
) -> None:
    """Train a tagger on annotated FILES, for `redact --tagger` or a project's [pii] taggers."""
    from pii.taggers import Settings, train_tagger
    from pii.taggers.known_terms import read_lexicon
    from pii.taggers.p3p.injection import SETTINGS
    from pii.taggers.tagger import check_free

    if not files and not p3p:
        raise InputError("Name annotated files to train on, or generate examples with --p3p.")
    if not p3p and (carrier or patterns or size):
        raise InputError("--carrier, --patterns and --size are for generated examples. Add --p3p.")
    given = {name: value for name, value in options.items() if value is not None}
    if features:
        given["features"] = tuple(name for name in _listed(",".join(features)) if name != "none")
    uses_p3p_settings = p3p and given.get("model", SETTINGS.model) == SETTINGS.model
    settings = replace(SETTINGS if uses_p3p_settings else Settings(), **given)
    check_free(out)
    terms = read_lexicon(lexicon, encoding=encoding) if lexicon else None
    read = _read([*files, *filter(None, [validation])], tag_names, encoding)
    examples = [example for annotated in read[: len(files)] for example in annotated]
    if p3p:
        examples += _generate(carrier, text, patterns, size, settings.seed, encoding)
    held = read[-1] if validation else None
    tagger = train_tagger(examples, settings, validation=held, lexicon=terms)
    tagger.save(out)
    best = f" Validation F1: {max(tagger.history):.3f}." if tagger.history else ""
    click.echo(f"Wrote {out}. Examples: {len(examples):,}. Types: {', '.join(tagger.types)}.{best}")
    if files or carrier:
        click.echo(
            "A tagger can reveal the text that it was trained on. If that text is private, keep "
            "the folder private, and do not use it ahead of a DP rewriter."
        )


@command.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option(
    "-d",
    "--detector",
    "detectors",
    multiple=True,
    required=True,
    help="A tagger's folder, a preset, PRESET+FOLDER, spacy[:MODEL] or presidio; repeatable.",
)
@click.option(
    "--match",
    type=click.Choice(["exact", "family", "any"]),
    help="When two types agree.  [default: exact for taggers alone, else family]",
)
@click.option("-o", "--out", type=PATH, help="Also write the scores to this file.")
@_tag_names
@_encoding
def evaluate(
    *,
    encoding: str | None,
    files: tuple[Path, ...],
    detectors: tuple[str, ...],
    match: str | None,
    out: Path | None,
    tag_names: tuple[str, ...],
) -> None:
    """Score detectors on annotated FILES, by type and by source."""
    from corpus import write_rows
    from pii.taggers import score
    from pii.taggers.detectors import is_tagger, open_detector
    from pii.taggers.piibench_types import family
    from pii.taggers.report import COLUMNS, format_table, score_rows

    refuse_overwriting(list(files), [out])
    examples = [example for annotated in _read(files, tag_names, encoding) for example in annotated]
    match = match or ("exact" if all(map(is_tagger, detectors)) else "family")
    rename: Any = {"exact": str, "family": family, "any": lambda kind: "ANY"}[match]
    rows = []
    for name, detect in [(name, open_detector(name)) for name in detectors]:
        found = (detect(e.text) for e in tracked(examples, name, "texts"))
        own = list(score_rows(name, score(examples, found, rename=rename)))
        click.echo(f"{name} (match: {match})\n{format_table(COLUMNS[1:], own)}\n")
        rows += own
    if out:
        write_rows(out, COLUMNS, rows)


@command.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("-o", "--out", required=True, type=PATH, help="The folder for the three splits.")
@option_once("--map", "label_map", type=PATH, help="Your own mapping: columns label and type.")
@click.option("--min-mentions", type=_COUNT, default=500, show_default=True, help="To keep a type.")
@click.option("--cap", type=_COUNT, default=150_000, show_default=True, help="Records per file.")
@_seed
@_tag_names
@_encoding
def corpus(
    *,
    encoding: str | None,
    files: tuple[Path, ...],
    out: Path,
    label_map: Path | None,
    tag_names: tuple[str, ...],
    **options: int,
) -> None:
    """Unify annotated FILES into PIIBench's 48 types, split 80/10/10 within each file."""
    from pii.taggers.examples import write_examples
    from pii.taggers.piibench_types import read_label_map
    from pii.taggers.report import format_table
    from pii.taggers.unify import SPLITS, unify

    if len({path.stem for path in files}) < len(files):
        raise InputError("Each source takes its file's name, and two are the same. Rename one.")
    targets = {split: out / f"{split}.jsonl" for split in SPLITS}
    refuse_overwriting([*files, label_map], [*targets.values()])
    sources = dict(
        zip((path.stem for path in files), _read(files, tag_names, encoding), strict=True)
    )
    mapping = read_label_map(label_map, encoding=encoding) if label_map else None
    unified = unify(sources, label_map=mapping, **options)
    for split, target in targets.items():
        write_examples(target, unified.splits[split])
    sizes = [
        {"source": name} | {s: sum(e.source == name for e in unified.splits[s]) for s in SPLITS}
        for name in sources
    ]
    click.echo(format_table(["source", *SPLITS], sizes))
    for title, counts in (("Types", unified.mentions), ("Suppressed", unified.suppressed)):
        click.echo(f"{title}: {', '.join(f'{k} {n}' for k, n in counts.items()) or 'none'}.")
    click.echo(f"Wrote {out}. Repeated texts left out: {unified.repeats:,}.")


@command.command()
@click.option("-o", "--out", required=True, type=PATH, help="The file to write.")
@_carrier
@_patterns
@_size
@_text
@_seed
@_encoding
def generate(
    *,
    encoding: str | None,
    out: Path,
    carrier: Path | None,
    patterns: Path | None,
    size: int | None,
    text: str,
    seed: int,
) -> None:
    """Write the examples that `train --p3p` would train on."""
    refuse_overwriting([carrier, patterns], [out])
    _write(out, _generate(carrier, text, patterns, size, seed, encoding))


@command.command()
@click.argument("file", type=PATH)
@option_once("--lexicon", required=True, type=PATH, help="The terms: columns term and type.")
@click.option("-o", "--out", required=True, type=PATH, help="The file to write.")
@_text
@_encoding
def label(*, file: Path, lexicon: Path, out: Path, text: str, encoding: str | None) -> None:
    """Split plain text into passages of about 100 characters, and mark a lexicon's terms."""
    from corpus.records import read_texts
    from pii.taggers.known_terms import KnownTerms, label_texts, read_lexicon

    refuse_overwriting([file, lexicon], [out])
    terms = KnownTerms(read_lexicon(lexicon, encoding=encoding))
    texts = read_texts(file, text=[text], encoding=encoding)
    _write(out, list(label_texts(texts, terms, source=file.stem)))


def _listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _read(
    files: Sequence[Path], tag_names: Sequence[str], encoding: str | None
) -> list[list["Example"]]:
    from pii.taggers import read_examples

    names = {file: _listed(tags) for file, _, tags in (o.rpartition("=") for o in tag_names)}
    if len(names) < len(set(tag_names)):
        raise InputError("--tag-names is given twice for one file. List all its tags at once.")
    spellings = [(str(path), path.name, path.stem, "") for path in files]
    if stray := names.keys() - {name for known in spellings for name in known} - {""}:
        raise InputError(f"--tag-names is given for {min(stray)}, which is not among the files.")
    return [
        read_examples(
            path,
            tag_names=next((names[key] for key in known if key in names), ()),
            encoding=encoding,
        )
        for path, known in zip(files, spellings, strict=True)
    ]


def _generate(
    carrier: Path | None,
    text: str,
    patterns: Path | None,
    size: int | None,
    seed: int,
    encoding: str | None,
) -> list["Example"]:
    from corpus.records import read_texts
    from pii.taggers.p3p import injection
    from pii.taggers.p3p.topics import read_topics

    texts = read_texts(carrier, text=[text], encoding=encoding) if carrier else []
    topics = read_topics(patterns)
    return injection.generate(texts, topics=topics, size=size or injection.SIZE, seed=seed)


def _write(out: Path, examples: Sequence["Example"]) -> None:
    from pii.taggers.examples import write_examples

    write_examples(out, examples)
    spans = sum(len(example.spans) for example in examples)
    click.echo(f"Wrote {out}. Examples: {len(examples):,}. Spans: {spans:,}.")
