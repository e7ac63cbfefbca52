"""What every table of the project file shares."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    create_model,
    field_validator,
)
from pydantic_core import PydanticCustomError, ValidationError

from corpus.label_syntax import typed_label

# With one spelling everywhere. To some "1.500" and "1,500" are over a thousand, and to others not.
_NUMBER_OR_FLAG = re.compile(r"(?![1-9]\d{0,2}\.\d{3}$)\d+(\.\d+)?(e[-+]?\d+)?|inf|true|false")


class SettingsTable(BaseModel):
    """A table that refuses unknown keys and values of the wrong type."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _however_typed(cls, value: Any, info: ValidationInfo) -> Any:
        """Where a key takes one of a few words, "Strict" is "strict". For a number, "3" is 3."""
        kind = cls.model_fields[str(info.field_name)].annotation
        if get_origin(kind) is Literal:
            return _spelt(value, get_args(kind))
        return _unquoted(value) if _takes_no_text(kind) else value


def _takes_no_text(kind: Any) -> bool:
    inner = get_args(kind)
    inner = {Annotated: inner[:1], dict: inner[1:]}.get(get_origin(kind), inner)
    return all(map(_takes_no_text, inner)) if inner else kind in (int, float, bool, type(None))


def _unquoted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unquoted(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_unquoted, value))
    if isinstance(value, str) and _NUMBER_OR_FLAG.fullmatch(text := value.strip().lower()):
        with suppress(ValueError):
            return tomllib.loads(f"value = {text}")["value"]
    return value


def _spelt(value: Any, words: Iterable[str]) -> Any:
    return typed_label(value, list(words)) or value if isinstance(value, str) else value


def _beside_project(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str):
        return value
    return (info.context or {}).get("folder", Path.cwd()) / Path(value).expanduser()


ProjectPath = Annotated[Path, BeforeValidator(_beside_project)]
"""A path, relative to the project file's folder (the validation context's `folder`)."""


Name = Annotated[str, Field(min_length=1)]


class Choice(SettingsTable):
    """A table in which one key chooses a kind: a subclass with its own keys and behaviour.

    A subclass becomes a kind by setting `name`. Nothing else has to be told of it.
    """

    KEY: ClassVar[str]
    """The key that chooses."""
    KINDS: ClassVar[dict[str, Any]]

    name: ClassVar[str]
    harmless_keys: ClassVar[frozenset[str]] = frozenset()
    """Its own keys that may stay in the table when another kind is chosen, for a sweep or a dry
    run to read. The rest promise something that another kind would silently fail to keep."""
    stands_in: ClassVar[bool] = False
    """Whether it is a rehearsal for the other kinds, and so lets all their keys stay."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if (name := vars(cls).get("name")) is not None:
            if name in cls.KINDS and cls.KINDS[name].__qualname__ != cls.__qualname__:
                raise TypeError(f"There is a {cls.KEY} called {name!r} already. Rename this one.")
            cls.KINDS[name] = cls

    @classmethod
    def kind(cls, name: object) -> type[Self]:
        name = _spelt(name, cls.KINDS)
        if not isinstance(name, str) or name not in cls.KINDS:
            raise ValueError(f"should be {one_of(cls.KINDS)}")
        return cls.KINDS[name]

    @classmethod
    def own_keys(cls, table: Mapping[str, Any]) -> dict[str, Any]:
        """The part of a table that this kind reads."""
        return {key: value for key, value in table.items() if key in cls.model_fields}

    @classmethod
    def choose(cls, table: Any, info: ValidationInfo) -> Self:
        """Validate a table as the kind that it names."""
        if not isinstance(table, dict):
            return cls.model_validate(table)
        field = cls.model_fields[cls.KEY]
        known = {key for kind in cls.KINDS.values() for key in kind.model_fields}
        if not known >= table.keys() or (field.is_required() and cls.KEY not in table):
            # This fails, and names the key that is unknown or missing.
            cls.model_validate({k: table[k] for k in table if k == cls.KEY or k not in known})
        try:
            kind = cls.kind(table.get(cls.KEY, field.default))
        except ValueError as error:
            problem = PydanticCustomError("unknown_kind", str(error))
            details: Any = [{"type": problem, "loc": (cls.KEY,), "input": None}]
            raise ValidationError.from_exception_data(cls.__name__, details) from None
        for key in sorted(table.keys() - kind.model_fields.keys()):
            kind._check_foreign_key(key, table[key], info)
        return kind.model_validate(
            kind.own_keys(table) | {cls.KEY: kind.name}, context=info.context
        )

    @classmethod
    def _check_foreign_key(cls, key: str, value: Any, info: ValidationInfo) -> None:
        owners = {name: kind for name, kind in cls.KINDS.items() if key in kind.model_fields}
        owner = next(iter(owners.values()))
        field = owner.model_fields[key]
        alone: Any = create_model(key, __base__=SettingsTable, **{key: (field.annotation, field)})  # type: ignore[call-overload]
        value = getattr(alone.model_validate({key: value}, context=info.context), key)
        if value != field.default and not (cls.stands_in or key in owner.harmless_keys):
            raise ValueError(f"{key} needs {cls.KEY} = {one_of(owners)}")


def one_of(names: Any) -> str:
    """Such as "'a', 'b' or 'c'"."""
    *others, last = map(repr, sorted(names))
    return f"{', '.join(others)} or {last}" if others else last
