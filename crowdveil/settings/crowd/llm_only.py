"""`backend = "llm"`."""

from pathlib import Path
from typing import Any, Self

from pydantic import ValidationInfo, model_validator

from crowd import LLMBackend
from crowdveil.settings.crowd.every_backend import Backend, Workplace
from crowdveil.settings.crowd.llm_models_and_prices import LLMSettings


class LanguageModels(Backend):
    """The models of `[crowd.llm]` vote, and nobody else."""

    name = "llm"
    models_only = True
    after_cancel = "What the endpoint has received cannot be called back."

    def open(self, place: Workplace) -> LLMBackend:
        assert self.llm is not None
        return self.llm.open(place.task, place.journal, place.spent_on("models"))

    def recipients(self) -> list[str]:
        assert self.llm is not None
        return self.llm.recipients()

    def terms_in_words(self) -> list[str]:
        assert self.llm is not None
        return self.llm.terms_in_words()

    def votes_digest(self, run_dir: Path) -> str:
        return ""  # the models answer at once, so no vote arrives between runs

    def next_step(self, run_dir: Path, batch: str) -> str:
        return "run again, to ask the models about the rest"

    @classmethod
    def _check_foreign_key(cls, key: str, value: Any, info: ValidationInfo) -> None:
        if key in LLMSettings.model_fields:
            raise ValueError(f"move {key} to the table [crowd.llm]")
        super()._check_foreign_key(key, value, info)

    @model_validator(mode="before")
    @classmethod
    def _has_one_vote_a_model(cls, table: dict[str, Any]) -> dict[str, Any]:
        """A second answer from one model is no second opinion."""
        llm = table.get("llm")
        models = llm.get("models") if isinstance(llm, dict) else None
        votes = len(models) if isinstance(models, list) else 1
        return table | {"votes": max(votes, 1), "max_votes": None}

    @model_validator(mode="after")
    def _names_its_models(self) -> Self:
        if self.llm is None:
            raise ValueError(
                'backend "llm" needs a table [crowd.llm] with an endpoint and its models; '
                "there is no default"
            )
        return self
