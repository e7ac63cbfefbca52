"""What a model's tokens cost, and the meter that keeps all requests under a cap."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from corpus.errors import CrowdveilError, InputError, check_floors
from corpus.llm.llm_client_and_retries import ChatClient, Messages, TooLong
from corpus.llm.llm_replies import Reply, Usage

MOST_TOKENS = 16_384
"""The most room that a reply is given, unless `max_tokens` is set."""
_ROOM_FACTOR = 4
_TOKENS_FOR_A_TURN = 16


@dataclass(frozen=True, kw_only=True)
class Tariff:
    """Prices are in dollars for a million tokens.

    `max_tokens` bounds a reply, with the model's thinking. If it is None, a reply gets the room
    that its answer needs, and more only if the model runs out.
    """

    input_price: float = 0
    output_price: float = 0
    max_spend: float | None = None
    max_tokens: int | None = None

    def __post_init__(self) -> None:
        check_floors(self, input_price=0, output_price=0, max_spend=0, max_tokens=1)
        if self.max_spend is None and (self.input_price or self.output_price):
            raise InputError("A model that costs money needs a cap. Set max_spend, in dollars.")

    def price(self, usage: Usage) -> Decimal:
        read = usage.prompt_tokens * Decimal(str(self.input_price))
        return (read + usage.completion_tokens * Decimal(str(self.output_price))) / 10**6

    def most(self, messages: Messages, max_tokens: int) -> Decimal:
        """A bound on a request's price for any tokenizer, since a token holds at least a byte."""
        read = sum(len(turn["content"].encode()) + _TOKENS_FOR_A_TURN for turn in messages)
        return self.price(Usage(read, max_tokens))


class Meter:
    """Makes requests, each only if the most that it can cost fits under the cap.

    Threads may share a meter. `spent` counts the requests under way at the most that they can cost.

    Args:
        answer_tokens: the room that a reply needs, if the model does not think first.
        remedy: what to do when the cap is reached.
    """

    def __init__(self, tariff: Tariff, spent: Decimal, *, answer_tokens: int, remedy: str) -> None:
        self.spent = spent
        self._tariff = tariff
        self._remedy = remedy
        self._first_room = tariff.max_tokens or answer_tokens
        self._room: dict[str, int] = {}  # by model: the most that a whole reply has needed
        self._overrun = Decimal(0)  # the dearest reply of a model that thinks beyond `max_tokens`
        self._lock = threading.Lock()

    def check(self, more: Decimal) -> None:
        total, cap = self.spent + more, self._tariff.max_spend
        if cap is not None and total > Decimal(str(cap)):
            raise InputError(
                f"This could bring the cost to ${total:.4f}, over the cap of ${cap:g}. "
                + self._remedy
            )

    def ask(
        self,
        client: ChatClient,
        messages: Messages,
        *,
        record: Callable[[Decimal], None],
        temperature: float | None = None,
    ) -> Reply:
        """The model's reply. One that is cut short is asked for again with more room.

        `record` is given each change to `spent`. It hears the most that an attempt can cost before
        the attempt is made, so what it stores is an upper bound wherever the process is killed.
        """
        room = self._room.get(client.model, self._first_room)
        reply = self._ask_once(client, messages, room, temperature, record)
        while reply.cut_short and self._tariff.max_tokens is None and room < MOST_TOKENS:
            room = min(room * _ROOM_FACTOR, MOST_TOKENS)
            try:
                reply = self._ask_once(client, messages, room, temperature, record)
            except TooLong:
                break
            if reply.text:
                self._room[client.model] = max(room, self._room.get(client.model, 0))
        return reply

    def _ask_once(
        self,
        client: ChatClient,
        messages: Messages,
        room: int,
        temperature: float | None,
        record: Callable[[Decimal], None],
    ) -> Reply:
        most, held = max(self._tariff.most(messages, room), self._overrun), Decimal(0)

        def hold() -> None:
            """What was held for an attempt whose reply was lost stays spent."""
            nonlocal held
            held = Decimal(0)
            self._add(most, record, within_cap=True)
            held = most

        hold()
        try:
            reply = client.complete(
                messages, max_tokens=room, temperature=temperature, on_lost=hold
            )
        except CrowdveilError:
            self._add(-held, record)
            raise
        price = self._tariff.price(reply.usage) if reply.usage else most
        if price > most:
            self._overrun = max(price, self._overrun)
        self._add(price - held, record)
        return reply

    def _add(
        self, amount: Decimal, record: Callable[[Decimal], None], *, within_cap: bool = False
    ) -> None:
        with self._lock:
            if within_cap:
                self.check(amount)
            self.spent += amount
            record(amount)
