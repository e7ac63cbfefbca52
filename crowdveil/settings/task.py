"""The `[task]` table of the project file: the question and its labels. All of it is public."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from corpus.label_syntax import Choices
from corpus.tables.cells import match_label
from crowdveil.settings_base import Name, SettingsTable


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
            if unknown := [label for label in labels if label not in self.labels]:
                raise ValueError(
                    f'{key} names a label, "{unknown[0]}", that is not one of {self.labels}'
                )
        return self
