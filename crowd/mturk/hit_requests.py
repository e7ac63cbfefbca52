"""From a batch to HITs and the requests that create them. Nothing here is sent or stored."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import zip_longest
from typing import Any

from corpus.errors import InputError
from crowd.escaping import escape, legal
from crowd.hit_pay_time_limit_and_qualifications import CENT, DAY, Terms, requirement
from crowd.interface import Batch, Item, Prospect, Task
from crowd.mturk import question_xml
from crowd.mturk.fees import fee
from crowd.mturk.request_limits import FOUR_BYTES, LENGTHS, QUESTION_BYTES, check_request

PLACEHOLDER = "0" * 32
"""Stands for an id of the same length that exists only once something is published."""
_NUMBERING_BYTES = 8

History = Mapping[str, Sequence[str]]
"""For each group, the earlier HITs that showed it."""


@dataclass(frozen=True)
class Hit:
    items: tuple[Item, ...]
    votes: int
    reward: Decimal
    price: Decimal  # of one assignment, with any fee
    repeat: bool  # some workers have seen these records already

    @property
    def cost(self) -> Decimal:
        return self.price * self.votes


@dataclass(frozen=True)
class HitPlanner:
    task: Task
    terms: Terms
    for_market: bool

    def hits(self, batch: Batch, history: History) -> list[Hit]:
        """Pack the batch so that taking one HIT bars a worker from as few others as possible.

        Records travel together: one HIT holds the first version of each, the next their second.
        Records asked again share a HIT only if the same workers have seen them.
        """
        records: dict[tuple[str, ...], dict[str, list[Item]]] = defaultdict(dict)
        for item in batch.items:
            records[tuple(history.get(item.group, ()))].setdefault(item.group, []).append(item)
        hits = []
        for earlier, groups in records.items():
            for chunk in self._chunks(list(groups.values())):
                for layer in zip_longest(*chunk):
                    items = tuple(filter(None, layer))
                    reward = self.terms.reward(len(items))
                    price = self._price(len(items), batch.votes)
                    hits.append(Hit(items, batch.votes, reward, price, repeat=bool(earlier)))
        return hits

    def most_cost(self, prospect: Prospect) -> Decimal:
        """Prices are rounded for each HIT, so the last HIT of a batch can cost more for a text."""
        if not prospect.count:
            return Decimal("0.00")
        most = self.terms.texts_per_hit
        longest = max(prospect.items, key=lambda item: len(escape(item.text).encode()))
        fewest = len(next(self._chunks([[longest]] * most)))
        prices = {texts: self._price(texts, prospect.votes) for texts in range(1, most + 1)}
        rate = max(Fraction(prices[texts]) / texts for texts in range(fewest, most + 1))
        excess = max(Fraction(price) - rate * texts for texts, price in prices.items())
        total = rate * prospect.count + excess * min(prospect.batches, prospect.count)
        return math.ceil(total * prospect.votes * 100) * CENT

    def page(self, items: Sequence[Item], project: str = PLACEHOLDER) -> str:
        return question_xml.page(self.task, items, project=project if self.for_market else None)

    def hit_type(self, hit: Hit, exclusion: str | None) -> dict[str, Any]:
        """The CreateHITType request. Holders of the qualification `exclusion` are kept out."""
        title = " ".join(FOUR_BYTES.sub("", legal(self.task.question)).split()) or "Label texts"
        if len(title) > LENGTHS["Title"]:
            title = title[: LENGTHS["Title"] - 1] + "…"
        work = "tick the labels that apply to" if self.task.multiple else "choose a label for"
        request: dict[str, Any] = {
            "Title": title,
            "Description": f"Read short texts ({len(hit.items)}) and {work} each.",
            "Keywords": "text, classification, labelling",
            "Reward": str(hit.reward),
            "AssignmentDurationInSeconds": self.terms.seconds_allowed(len(hit.items)),
            "AutoApprovalDelayInSeconds": 0 if self.for_market else 3 * DAY,
        }
        if not self.for_market:
            excluded = [requirement(exclusion, "DoesNotExist")] if exclusion and hit.repeat else []
            request["QualificationRequirements"] = self.terms.qualifications() + excluded
        return request

    def creation(self, hit: Hit, *, hit_type: str, token: str, project: str) -> dict[str, Any]:
        """The CreateHITWithHITType request. The annotation outlives the token's 24 hours."""
        return {
            "HITTypeId": hit_type,
            "MaxAssignments": hit.votes,
            "LifetimeInSeconds": self.terms.lifetime,
            "Question": question_xml.wrap(self.page(hit.items, project)),
            "RequesterAnnotation": token,
            "UniqueRequestToken": token,
        }

    def checked_requests(self, hit: Hit) -> dict[str, dict[str, Any]]:
        """Both requests, with placeholders for ids, once they have passed MTurk's limits."""
        requests = {
            "CreateHITType": self.hit_type(hit, PLACEHOLDER),
            "CreateHITWithHITType": self.creation(
                hit, hit_type=PLACEHOLDER, token=PLACEHOLDER, project=PLACEHOLDER
            ),
        }
        for operation, request in requests.items():
            check_request(operation, request)
        return requests

    def check_spend(self, total: Decimal) -> None:
        cap = self.terms.max_spend
        if cap is not None and total > Decimal(str(cap)):
            raise InputError(
                f"This would bring the project's cost to ${total}, over max_spend = {cap:g}. "
                "Raise crowd.max_spend, or ask for fewer texts or votes."
            )

    def _price(self, texts: int, votes: int) -> Decimal:
        reward = self.terms.reward(texts)
        return reward if self.for_market else reward + fee(reward, votes)

    def _size(self, items: Sequence[Item]) -> int:
        return len(question_xml.wrap(self.page(items)).encode())

    def _chunks(self, records: list[list[Item]]) -> Iterator[list[list[Item]]]:
        empty = self._size(())
        chunk: list[list[Item]] = []
        used = empty
        for versions in records:
            size = max(self._size([item]) for item in versions) - empty + _NUMBERING_BYTES
            if empty + size > QUESTION_BYTES:
                raise InputError(
                    f"With the instructions, a text takes {empty + size:,} bytes, and a HIT holds "
                    f'{QUESTION_BYTES:,}. Shorten the longest texts, or use backend = "files".'
                )
            if len(chunk) == self.terms.texts_per_hit or used + size > QUESTION_BYTES:
                yield chunk
                chunk, used = [], empty
            chunk.append(versions)
            used += size
        yield chunk
