"""The tables of the project file that describe the data, the task, the labels and the computing."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from aggregation.methods import check_method
from corpus.choices import Choices
from corpus.columns.names import fold
from corpus.tables.cells import match_label
from corpus.tables.encodings import check_encoding, fallback
from crowdveil.settings_base import ProjectPath, SettingsTable

Name = Annotated[str, Field(min_length=1)]


class DataSettings(SettingsTable):
    path: ProjectPath | None = None
    dataset: Literal["atis", "snips", "tripadvisor"] | None = None
    text: Name | Annotated[list[Name], Field(min_length=1)] = "text"
    id: Name | None = None
    gold: Name | None = None
    known: Name | None = None
    person: str | None = None
    """Written as "", it is None here: see `Inputs.unnamed_persons`."""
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


class TaskSettings(SettingsTable):
    question: Name
    labels: list[str]
    multiple: bool = False
    target: str | None = None
    instructions: str = ""
    descriptions: dict[str, str] = Field(default_factory=dict)
    examples: dict[str, str] = Field(default_factory=dict)
    rest: str | None = None
    old_labels: dict[str, str | list[str]] = Field(default_factory=dict)

    @field_validator("labels")
    @classmethod
    def _distinct(cls, labels: list[str]) -> list[str]:
        folded = {label.strip().casefold() for label in labels}
        if len(labels) < 2 or len(folded) < len(labels):
            raise ValueError("give two or more labels that differ by more than case and spaces")
        if folded & {"", "?"}:
            raise ValueError('an empty label and "?" mean that a worker abstains; rename it')
        return labels

    @field_validator("examples", mode="before")
    @classmethod
    def _spelt_one_way(cls, examples: Any, info: ValidationInfo) -> Any:
        if not (info.data.get("multiple") and isinstance(examples, dict)):
            return examples
        choices = Choices(info.data.get("labels", ()), multiple=True)
        return {text: choices.read(answer) or str(answer) for text, answer in examples.items()}

    @property
    def choices(self) -> Choices:
        return Choices(tuple(self.labels), self.multiple)

    @property
    def successors(self) -> dict[str, list[str]]:
        """Today's labels for each key of `old_labels`, through any that have changed in turn."""

        def follow(key: str, path: tuple[str, ...]) -> Iterator[str]:
            written = self.old_labels[key]
            for name in [written] if isinstance(written, str) else written:
                if label := match_label(name, self.labels):
                    yield label
                elif (later := match_label(name, list(self.old_labels))) and later not in path:
                    yield from follow(later, (*path, later))
                else:
                    raise ValueError(
                        f'old_labels turns "{key}" into "{name}", which is not one of '
                        f"{self.labels}. To drop a label, write []"
                    )

        return {key: list(dict.fromkeys(follow(key, (key,)))) for key in self.old_labels}

    @model_validator(mode="after")
    def _old_labels_lead_to_todays(self) -> Self:
        if len({key.strip().casefold() for key in self.old_labels}) < len(self.old_labels):
            raise ValueError("old_labels names a label twice")
        for key, successors in self.successors.items():
            if (label := match_label(key, self.labels)) and label not in successors:
                raise ValueError(
                    f'old_labels takes every answer away from "{key}", which is still one of the '
                    "labels. Remove it from labels, list it among its own successors, or delete "
                    "that line if the job has followed it already"
                )
        return self

    @model_validator(mode="after")
    def _refers_to_its_labels(self) -> Self:
        if self.rest and self.multiple:
            raise ValueError('with multiple, "none" takes what no label does; remove rest')
        choices = self.choices
        named = {
            "rest": [self.rest] if self.rest else [],
            "target": [] if self.target is None else [self.target],
            "descriptions": self.descriptions.keys(),
            "examples": [answer for answer in self.examples.values() if answer not in choices],
        }
        for key, labels in named.items():
            if not set(labels) <= set(self.labels):
                raise ValueError(f"{key} names a label that is not one of {self.labels}")
        return self


class LabelSettings(SettingsTable):
    method: str = "auto"
    transfer: bool | None = None
    new_records: Literal["publish", "transfer"] = "publish"
    encoder: Name | None = None
    """None leaves the choice to the job's language."""
    probabilities: bool = False
    vector_cache: ProjectPath | None = None

    @field_validator("method")
    @classmethod
    def _known(cls, method: str) -> str:
        check_method(method)
        return method


class ComputeSettings(SettingsTable):
    dask: Name | None = None
    workers: Annotated[int, Field(ge=1)] | None = None
    shard_size: Annotated[int, Field(ge=1)] = 500

    @model_validator(mode="after")
    def _has_a_cluster(self) -> Self:
        if self.workers is not None and self.dask != "local":
            raise ValueError('workers needs dask = "local"')
        return self
