"""What a model's tokens cost, and the meter that keeps a run under its cap."""

import threading
from dataclasses import dataclass
from decimal import Decimal

from corpus.errors import InputError
from corpus.models.chat import Usage


@dataclass(frozen=True, kw_only=True)
class Tariff:
    """Prices are in dollars for a million tokens. `max_tokens` bounds the length of a reply."""

    input_price: float = 0
    output_price: float = 0
    max_spend: float | None = None
    max_tokens: int = 64

    def __post_init__(self) -> None:
        floors = {"input_price": 0, "output_price": 0, "max_spend": 0, "max_tokens": 1}
        for name, floor in floors.items():
            value = getattr(self, name)
            if value is not None and not floor <= value < float("inf"):
                raise InputError(f"{name} must be a finite number from {floor} up, not {value}.")
        if self.max_spend is None and (self.input_price or self.output_price):
            raise InputError("A model that costs money needs a cap. Set max_spend, in dollars.")

    def price(self, usage: Usage) -> Decimal:
        read = usage.prompt_tokens * Decimal(str(self.input_price))
        return (read + usage.completion_tokens * Decimal(str(self.output_price))) / 10**6

    def check_spend(self, total: Decimal) -> None:
        if self.max_spend is not None and total > Decimal(str(self.max_spend)):
            raise InputError(
                f"This could bring the models' cost to ${total:.4f}, over max_spend = "
                f"{self.max_spend:g}. Raise crowd.llm.max_spend, or ask for fewer texts."
            )


class Meter:
    """Dollars spent, plus the most that the requests under way can cost. Threads may share it."""

    def __init__(self, tariff: Tariff, spent: Decimal) -> None:
        self._tariff = tariff
        self._total = spent
        self._lock = threading.Lock()

    def reserve(self, amount: Decimal) -> None:
        with self._lock:
            self._tariff.check_spend(self._total + amount)
            self._total += amount

    def correct(self, difference: Decimal) -> None:
        with self._lock:
            self._total += difference
