"""The `[crowd.llm]` table: language models that vote, alone or beside people."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from corpus.llm.llm_client_and_retries import (
    KEY_VARIABLE,
    ChatClient,
    checked_endpoint,
    describe_model,
)
from corpus.loopback import is_loopback
from crowd import LLMBackend, Tariff, Task
from crowd.interface import MODEL_PREFIX
from crowdveil.settings_base import SettingsTable


class LLMSettings(SettingsTable):
    endpoint: Annotated[str, AfterValidator(checked_endpoint)]
    models: list[Annotated[str, Field(pattern=r"\S")]] = Field(min_length=1, max_length=20)
    key_variable: str = Field(default=KEY_VARIABLE, pattern="^[A-Z_][A-Z0-9_]*$")
    input_price: float = Field(default=0, ge=0)
    output_price: float = Field(default=0, ge=0)
    max_spend: float | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=1)
    concurrency: int = Field(default=4, ge=1, le=64)
    timeout: float = Field(default=120, gt=0)

    @property
    def workers(self) -> list[str]:
        """The names under which the models vote."""
        return [MODEL_PREFIX + model for model in self.models]

    def open(self, task: Task, journal: Path, earlier_cost: Decimal) -> LLMBackend:
        clients = [
            ChatClient(self.endpoint, model, key_variable=self.key_variable, timeout=self.timeout)
            for model in self.models
        ]
        return LLMBackend(
            task,
            clients,
            journal=journal,
            tariff=self._tariff(),
            concurrency=self.concurrency,
            earlier_cost=earlier_cost,
        )

    def recipients(self) -> list[str]:
        return [describe_model(self.endpoint, model) for model in self.models]

    def terms_in_words(self) -> list[str]:
        terms = [
            f"Models: {', '.join(self.models)} at {self.endpoint}. Their votes are model-labelled.",
            f"Prices: ${self.input_price:g} for a million tokens read, and "
            f"${self.output_price:g} for a million written.",
        ]
        if self.output_price and self.max_tokens is None:
            terms.append(
                "The cost is for models that answer at once. One that thinks first is given more "
                f"tokens, and can cost more, up to max_spend = {self.max_spend:g}."
            )
        return terms

    def _tariff(self) -> Tariff:
        keys = {"input_price", "output_price", "max_spend", "max_tokens"}
        return Tariff(**self.model_dump(include=keys))

    @model_validator(mode="after")
    def _can_keep_its_cap(self) -> Self:
        if len(set(self.models)) < len(self.models):
            raise ValueError("name each model once")
        is_local = is_loopback(urlsplit(self.endpoint).hostname or "")
        if not (is_local or {"input_price", "output_price"} <= self.model_fields_set):
            raise ValueError(
                "an endpoint on another machine may charge, so set input_price and output_price, "
                "in dollars for a million tokens (0 if it is free)"
            )
        self._tariff()  # which refuses a price without a cap
        return self
