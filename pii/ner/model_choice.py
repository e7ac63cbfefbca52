"""Which models read a record, and for which types."""

import logging
from functools import cache

from corpus.errors import InputError
from pii.entity_types import MODEL_TYPES, TYPES, type_of_label
from pii.ner.model_loading import load_model
from pii.ner.multilingual import load_multilingual_model
from pii.ner.small import load_small_model
from pii.ner.transformer import ModelReader

_log = logging.getLogger(__name__)


def is_wanted(kind: str, types: list[str] | None, *, strict: bool) -> bool:
    return kind in types if types is not None else strict or kind != "ORGANIZATION"


def open_readers(
    name: str | None, types: list[str] | None, *, strict: bool, fast: bool
) -> tuple[ModelReader | None, ModelReader | None, ModelReader | None]:
    """The small, multilingual and named readers. The first two find what the last cannot."""
    named, known = None, set()
    if name is not None:
        model = load_model(name)
        known = {kind for label in model.labels if (kind := type_of_label(label))}
        named = ModelReader(model, _wanted_of(name, known, types, strict=strict))
    lacking = MODEL_TYPES if strict else MODEL_TYPES - known
    wanted = {kind for kind in lacking if is_wanted(kind, types, strict=strict)}
    if not wanted:
        return None, None, named
    large = None if fast else multilingual_reader(frozenset(wanted))
    return ModelReader(load_small_model(), wanted), large, named


@cache
def multilingual_reader(types: frozenset[str]) -> ModelReader:
    return ModelReader(load_multilingual_model(), types)


def _wanted_of(name: str, known: set[str], types: list[str] | None, *, strict: bool) -> set[str]:
    listing = f"The model's types are {', '.join(sorted(known)) or 'none that identify anyone'}."
    if unknown := set(types or ()) - known - set(TYPES):
        raise InputError(
            f"Neither crowdveil nor the model {name} knows the type {min(unknown)}. {listing}"
        )
    wanted = {kind for kind in known if is_wanted(kind, types, strict=strict)}
    if not wanted:
        raise InputError(
            f"The model {name} finds none of the types that are wanted. {listing} "
            "Add one of them to the types, or leave the model out."
        )
    if unused := known - wanted - set(TYPES):
        _log.warning(
            "What the model %s marks as %s is left in. To mask it, add that to the types.",
            *(name, ", ".join(sorted(unused))),
        )
    return wanted
