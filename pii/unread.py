"""Say how many records had text in a language that no model reads."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator

from pii.languages.language import UNKNOWN, language_of
from pii.redaction import Redaction

_log = logging.getLogger(__name__)


def warning_of_unread(results: Iterable[Redaction]) -> Iterator[Redaction]:
    """Pass the results on, and warn after the last."""
    records: Counter[tuple[str, ...]] = Counter()
    for result in results:
        records[result.unread] += 1
        yield result
    warn_of_unread(records)


def warn_of_unread(records: Counter[tuple[str, ...]]) -> None:
    """`records` counts the records by their `Redaction.unread`."""
    by_language: Counter[str] = Counter()
    for codes, count in records.items():
        by_language.update(dict.fromkeys(codes, count))
    if not by_language:
        return
    from pii.ner.spacy_model import how_to_install

    counts = (f"{'unknown' if c == UNKNOWN else c}: {n:,}" for c, n in by_language.most_common())
    models = filter(None, (language_of(code).model for code in by_language))
    _log.warning(
        "NAMES MAY BE LEFT in %s of %s records, which have text in a language with no model (%s). "
        "In that text crowdveil masked what has a fixed form or looks like a name. %sRead those "
        "records before you share them, or name their language and a model that reads it.",
        f"{records.total() - records[()]:,}",
        f"{records.total():,}",
        ", ".join(counts),
        "".join(f"To add a model, run {how_to_install(model)}. " for model in models),
    )
