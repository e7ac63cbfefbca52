"""The tables of the project file that describe the data, the task, the privacy and the labels."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from aggregation.methods import check_method
from corpus.encoder import DEFAULT_ENCODER
from dprewrite.synthetic.synthesizer import DEFAULT_LANGUAGE_MODEL
from flows.settings.base import ProjectPath, Table

Rewriter = Literal["none", "adept", "nearest", "proxy", "synthetic"]
Preset = Literal["off", "paper", "default", "strict"]
Epsilon = Annotated[float, Field(gt=0)]
Delta = Annotated[float, Field(gt=0, lt=1)]
Name = Annotated[str, Field(min_length=1)]

SPENDS_EPSILON = ("adept", "nearest", "synthetic")
POOLED = ("proxy", "synthetic")
"""The rewriters whose texts stand for no one record, so that every label comes from transfer."""


class DataSettings(Table):
    path: ProjectPath | None = None
    dataset: Literal["atis", "snips", "tripadvisor"] | None = None
    text: Name | Annotated[list[Name], Field(min_length=1)] = "text"
    id: Name | None = None
    gold: Name | None = None
    person: Name | None = None
    public: ProjectPath | None = None

    @property
    def text_columns(self) -> list[str]:
        return [self.text] if isinstance(self.text, str) else self.text

    @model_validator(mode="after")
    def _names_one_source(self) -> Self:
        if self.path is None and self.dataset is None:
            raise ValueError("set path to your file of texts, or dataset to a public data set")
        if self.dataset and (extra := self.model_fields_set - {"path", "dataset"}):
            raise ValueError(f"a named dataset brings its own {min(extra)}; remove that key")
        return self


class TaskSettings(Table):
    question: Name
    labels: list[str]
    target: str | None = None
    instructions: str = ""
    descriptions: dict[str, str] = Field(default_factory=dict)
    examples: dict[str, str] = Field(default_factory=dict)

    @field_validator("labels")
    @classmethod
    def _distinct(cls, labels: list[str]) -> list[str]:
        folded = {label.strip().casefold() for label in labels}
        if len(labels) < 2 or len(folded) < len(labels):
            raise ValueError("give two or more labels that differ by more than case and spaces")
        if folded & {"", "?"}:
            raise ValueError('an empty label and "?" mean that a worker abstains; rename it')
        return labels

    @model_validator(mode="after")
    def _refers_to_its_labels(self) -> Self:
        named = {
            "target": [] if self.target is None else [self.target],
            "descriptions": self.descriptions.keys(),
            "examples": self.examples.values(),
        }
        for key, labels in named.items():
            if not set(labels) <= set(self.labels):
                raise ValueError(f"{key} names a label that is not one of {self.labels}")
        return self


class PrivacySettings(Table):
    pii: Preset = "default"
    rewriter: Rewriter
    epsilon: Epsilon | None = None
    delta: Delta = 1e-6
    versions: Annotated[int, Field(ge=1, le=20)] = 1
    noise: Literal["gaussian", "laplace", "textbook"] = "gaussian"
    language_model: str | Literal[False] = DEFAULT_LANGUAGE_MODEL
    budget: Annotated[float, Field(gt=0, allow_inf_nan=True)] | None = None
    delta_budget: Delta | None = None
    ledger: ProjectPath | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] | None = None

    @property
    def pooled(self) -> bool:
        return self.rewriter in POOLED

    @model_validator(mode="after")
    def _fits_the_rewriter(self) -> Self:
        rewriter = f'rewriter "{self.rewriter}"'
        if self.rewriter in SPENDS_EPSILON and self.epsilon is None:
            raise ValueError(f"{rewriter} needs epsilon; add one, such as epsilon = 8")
        if self.rewriter not in SPENDS_EPSILON and self.epsilon is not None:
            raise ValueError(f"{rewriter} adds no noise, so epsilon would mean nothing; remove it")
        if self.versions > 1 and self.rewriter not in ("adept", "nearest"):
            raise ValueError(f"{rewriter} makes no versions; remove versions")
        if self.noise != "gaussian" and self.rewriter != "adept":
            raise ValueError(f"{rewriter} has no choice of noise; remove noise")
        return self


class LabelSettings(Table):
    method: str = "auto"
    transfer: bool | None = None
    new_records: Literal["publish", "transfer"] = "publish"
    encoder: Name = DEFAULT_ENCODER
    vector_cache: ProjectPath | None = None

    @field_validator("method")
    @classmethod
    def _known(cls, method: str) -> str:
        check_method(method)
        return method


class ComputeSettings(Table):
    dask: Name | None = None
    workers: Annotated[int, Field(ge=1)] | None = None
    shard_size: Annotated[int, Field(ge=1)] = 500

    @model_validator(mode="after")
    def _has_a_cluster(self) -> Self:
        if self.workers is not None and self.dask != "local":
            raise ValueError('workers needs dask = "local"')
        return self
