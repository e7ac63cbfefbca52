"""A Redactor's options, checked before any model loads, and the components that they call for."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from corpus.errors import InputError
from pii.detection.user_lists import compile_pattern
from pii.entity_types import MODEL_TYPES, PAPER_TYPES, TYPES
from pii.languages.language import AUTO
from pii.text.phrases import phrase_key

PRESETS = ("off", "paper", "fast", "default", "strict")
ByType = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True)
class Detection:
    preset: str
    types: list[str] | None
    model: str | None
    language: str
    taggers: list[Path]
    patterns: dict[str, list[str]] = field(repr=False)
    allow: list[str] = field(repr=False)
    deny: dict[str, list[str]] = field(repr=False)

    def __post_init__(self) -> None:
        check_choice("PII preset", self.preset, PRESETS)
        if self.types == []:
            raise InputError("The list of PII types is empty. Name some, or leave it out for all.")
        if self.model is not None and self.preset in ("off", "paper"):
            raise InputError(f"The {self.preset} preset runs no such model. Use default or strict.")
        if not re.fullmatch(f"{AUTO}|[a-z]{{2}}", self.language):
            raise InputError(
                f"{self.language!r} is not a language's code. Give two letters, such as de for "
                f"German, or {AUTO} to have each record's language detected."
            )
        if self.preset == "paper" and self.language not in (AUTO, "en"):
            raise InputError("The paper preset reads only English. Use default or strict.")
        for kind in self.types or ():
            if self.model is None and kind not in self.own_types:
                known = PAPER_TYPES if self.preset == "paper" else TYPES
                check_choice(f"PII type of the {self.preset} preset", kind, known)
        for kind, patterns in self.patterns.items():
            for pattern in patterns:
                compile_pattern(kind, pattern)
        denied = (phrase for phrases in self.deny.values() for phrase in phrases)
        if not all(map(phrase_key, [*self.allow, *denied])):
            raise InputError("An allow or deny list has a blank entry. Remove it.")
        for folder in self.taggers:
            if not folder.is_dir():
                raise InputError(f"{folder} is not a tagger's folder. See `crowdveil tagger -h`.")

    @property
    def own_types(self) -> list[str]:
        return [*self.patterns, *self.deny]

    def components(self) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """The factory, name and configuration of each spaCy component, in order."""
        types = self.types
        if self.preset == "paper":
            types = types or list(PAPER_TYPES)
            yield _named("pii_rules", paper=True)
            yield _named("pii_spacy")
        elif self.preset != "off":
            yield from self._detectors()
        if self.patterns or self.deny:
            yield _named("pii_lists", patterns=self.patterns, deny=self.deny)
        for number, folder in enumerate(self.taggers, 1):
            yield "pii_tagger", f"pii_tagger_{number}", {"folder": str(folder)}
        yield _named("pii_unite", types=types, allow=self.allow, headers=self.preset != "off")

    def _detectors(self) -> Iterator[tuple[str, str, dict[str, Any]]]:
        strict = self.preset == "strict"
        wanted = set(self.types or ("NAME",))
        yield _named("pii_language", language=self.language)
        if wanted & MODEL_TYPES:
            yield _named(
                "pii_other_languages",
                language=self.language,
                has_own_model=self.model is not None,
                organisations="ORGANIZATION" in wanted or (strict and self.types is None),
                fast=self.preset == "fast",
            )
        yield _named("pii_rules", paper=False)
        if wanted & {*MODEL_TYPES, "ADDRESS"}:
            yield _named("pii_gazetteer")
        if strict:
            yield _named("pii_spacy")
        if wanted & MODEL_TYPES or self.model:
            own = set(self.own_types).difference(TYPES)
            yield _named(
                "pii_transformer",
                model=self.model,
                types=self.types and [kind for kind in self.types if kind not in own],
                reading=self.preset,
            )
        yield _named("pii_complete", allow=self.allow)


def _named(factory: str, **config: Any) -> tuple[str, str, dict[str, Any]]:
    return factory, factory, config


def check_choice(what: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        close = difflib.get_close_matches(value, choices, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(choices)}."
        raise InputError(f"{value!r} is not a {what}. {hint}")


def type_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", name.strip()):
        raise InputError("A PII type's name is made of letters, digits and _, such as ORDER_ID.")
    return name.strip().upper()


def listed(values: str | Iterable[str]) -> list[str]:
    """A lone string is one value, not its characters."""
    return [values] if isinstance(values, str) else list(values)


def by_type(values: ByType) -> dict[str, list[str]]:
    merged: dict[str, list[str]] = {}
    for name, entries in values.items():
        merged.setdefault(type_name(name), []).extend(listed(entries))
    return merged
