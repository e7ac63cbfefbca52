"""People and models, voting on the same texts."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from crowd.interface import Backend, Batch, Correctable, Lapsing, Moderated, Vote
from crowd.llm.backend import LLMBackend


@dataclass(frozen=True)
class PanelBackend:
    """`people` give the votes that a batch asks for, and each model adds one."""

    people: Backend
    models: LLMBackend

    def check(self, batch: Batch) -> None:
        self.people.check(batch)
        self.models.check(batch)

    def publish(self, batch: Batch) -> None:
        self.people.publish(batch)
        self.models.publish(batch)

    def collect(self) -> list[Vote]:
        return self.people.collect() + self.models.collect()

    def cancel(self) -> None:
        self.models.cancel()
        self.people.cancel()

    def forget(self, items: Collection[str]) -> None:
        self.models.forget(items)
        self.people.forget(items)

    def cost(self, batch: Batch) -> Decimal:
        return (self.people.cost(batch) or 0) + self.models.cost(batch)

    def lapsed(self) -> dict[str, int]:
        return self.people.lapsed() if isinstance(self.people, Lapsing) else {}

    def retracted(self) -> list[Vote]:
        by_people = self.people.retracted() if isinstance(self.people, Correctable) else []
        return by_people + self.models.retracted()

    def blocked(self) -> dict[str, bool]:
        return self.people.blocked() if isinstance(self.people, Moderated) else {}

    def expect(self, votes: int) -> None:
        if isinstance(self.people, Moderated):
            self.people.expect(votes)

    def withdraw_repeats(self, items: Collection[str]) -> None:
        if isinstance(self.people, Moderated):
            self.people.withdraw_repeats(items)
