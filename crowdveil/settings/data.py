"""The `[data]` table of the project file: where the records are, and which column is which."""

from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from corpus.columns.names import fold
from corpus.tables.encodings import check_encoding, fallback
from crowdveil.settings_base import Name, ProjectPath, SettingsTable


class DataSettings(SettingsTable):
    path: ProjectPath | None = None
    dataset: Literal["atis", "snips", "tripadvisor"] | None = None
    text: Name | Annotated[list[Name], Field(min_length=1)] = "text"
    id: Name | None = None
    gold: Name | None = None
    known: Name | None = None
    person: str | None = None
    """None if it is unset or "". Only `Inputs.unnamed_persons` tells those two apart."""
    public: ProjectPath | None = None
    encoding: Name | None = None
    separator: Annotated[str, Field(pattern=r'^[^"\r\n]$')] | None = None

    @field_validator("person")
    @classmethod
    def _empty_is_none(cls, person: str | None) -> str | None:
        return person or None

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str | None) -> str | None:
        return encoding and check_encoding(encoding)

    @property
    def other_encoding(self) -> str | None:
        """For the job's other files, which may be UTF-8 though the records are not."""
        return fallback(self.encoding)

    @property
    def text_columns(self) -> list[str]:
        return [self.text] if isinstance(self.text, str) else self.text

    @model_validator(mode="after")
    def _names_one_source(self, info: ValidationInfo) -> Self:
        if (info.context or {}).get("frame"):
            if self.path or self.dataset:
                raise ValueError("the records are in a DataFrame; remove path and dataset")
        elif self.path is None and self.dataset is None:
            raise ValueError("set path to your file of texts, or dataset to a public data set")
        if self.dataset and (extra := self.model_fields_set - {"path", "dataset"}):
            raise ValueError(f"a named dataset brings its own {min(extra)}; remove that key")
        return self

    @model_validator(mode="after")
    def _keeps_known_labels_apart(self) -> Self:
        """In any of these roles, the owner's labels would shape what is published."""
        roles = {"text": self.text_columns, "id": [self.id or "id"], "person": [self.person or ""]}
        for role, columns in roles.items():
            if self.known and fold(self.known) in map(fold, columns):
                raise ValueError(f"known names the column of the {role}; name a column of labels")
        return self
