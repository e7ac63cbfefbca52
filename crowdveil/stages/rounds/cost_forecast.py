"""The most work that a job may yet ask for, and the most that the whole job can cost."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import crowd
from corpus.errors import InputError
from crowd import Batch, Item, LLMBackend, PanelBackend
from crowd.interface import Paying, Prospect
from crowdveil.rewriters.record_and_pool_bases import LONGEST_WRITTEN
from crowdveil.settings.all_tables import JobSettings
from crowdveil.settings.crowd.every_backend import Backend
from crowdveil.stages.rounds.lost_votes import is_replacement
from crowdveil.stages.rounds.plan_batch_and_controls import CONTROL_SHARE, MAX_ROUNDS
from crowdveil.store.database import Store
from crowdveil.store.row_types import Release

Planned = Sequence[tuple[Release, Batch]]

_LONGEST_WRITTEN = Item("unwritten", "x" * LONGEST_WRITTEN, "unwritten")


@dataclass(frozen=True)
class LaterWork:
    """Bounds on what may follow the batches that are sent or planned."""

    rounds: list[Prospect]
    extra_votes: list[Prospect]

    @property
    def votes(self) -> int:
        return sum(work.count * work.votes for work in (*self.rounds, *self.extra_votes))


@dataclass(frozen=True)
class Bill:
    """The most that the people, or the models, can cost over the whole job, in dollars."""

    payee: str
    cap: float | None
    so_far: Decimal
    next_run: Decimal
    later_rounds: Decimal
    extra_votes: Decimal

    @property
    def total(self) -> Decimal:
        return self.so_far + self.next_run + self.later_rounds + self.extra_votes

    @property
    def parts(self) -> str:
        named = {
            "so far": self.so_far,
            "for the next run": self.next_run,
            "for later rounds": self.later_rounds,
            "if every text needs all its extra votes": self.extra_votes,
        }
        return ", ".join(f"{dollars(part)} {name}" for name, part in named.items() if part)

    @property
    def refusal(self) -> str | None:
        if self.cap is None or self.total <= Decimal(str(self.cap)):
            return None
        key = "crowd.llm.max_spend" if self.payee == "models" else "crowd.max_spend"
        return (
            f"The whole job can cost {dollars(self.total)} for the {self.payee} ({self.parts}), "
            f"over max_spend = {self.cap:g}. Raise {key}, or ask for fewer texts or votes."
        )


def dollars(amount: Decimal) -> str:
    """Rounded up to a cent, since each amount is a bound."""
    return f"${Decimal(math.ceil(amount * 100)) / 100:,.2f}"


def look_ahead(store: Store, settings: JobSettings, planned: Planned = ()) -> LaterWork:
    later, backend = LaterWork([], []), settings.crowd
    if store.closed or not (settings.privacy.pooled or backend.max_votes):
        return later
    wanted = Counter(store.votes.wanted())
    rounds = Counter(batch.release for batch in store.batches.rounds())
    for release, batch in planned:
        if not is_replacement(batch):
            rounds[release.id] += 1
            wanted.update({item.id: batch.votes for item in batch.items})
    going_on = {release.id for release, _ in planned}
    controls = [c.for_crowd() for c in store.items.unasked_controls() if c.id not in wanted]
    for release in store.releases.all():
        if release.id not in going_on and not store.votes.missing(release):
            continue
        current = store.items.current(release)
        items = [item.for_crowd() for item in current]
        unasked = [i.for_crowd() for i in current if i.id not in wanted and not i.original]
        texts = 0
        if settings.privacy.pooled:
            assert settings.max_texts is not None
            used = sum(item.id in wanted and not item.original for item in current)
            used += store.items.count_vetoed_after_asking(release)
            if store.releases.source(release):  # the texts are yet to be written
                unasked += [_LONGEST_WRITTEN] * (settings.max_texts - used)
            texts = max(min(settings.max_texts - used, len(unasked)), 0)
        if batches := min(max(MAX_ROUNDS - rounds[release.id], 0), texts):
            # Each round rounds its share of control questions up.
            mixed_in = min(math.ceil(CONTROL_SHARE * texts) + batches - 1, len(controls))
            work = Prospect(unasked + controls, texts + mixed_in, backend.votes, batches)
            later.rounds.append(work)
        if most := backend.max_votes:
            votes = sum(max(most - wanted[item.id], 0) for item in items if item.id in wanted)
            votes += texts * (most - backend.votes)
            # At worst each extra vote has a HIT to itself.
            later.extra_votes.append(Prospect(items, votes, 1, votes, repeat=True))
    return later


def payers(backend: crowd.Backend) -> dict[str, Paying]:
    """The parts of a backend that can bound their cost, by whom they pay."""
    parts = [backend.people, backend.models] if isinstance(backend, PanelBackend) else [backend]
    return {
        "models" if isinstance(part, LLMBackend) else "people": part
        for part in parts
        if isinstance(part, Paying)
    }


def bills(
    store: Store, terms: Backend, backend: crowd.Backend, planned: Planned, later: LaterWork
) -> list[Bill]:
    caps = {"people": terms.spending_cap, "models": terms.llm.max_spend if terms.llm else None}
    earlier, unsent, zero = store.earlier_costs or {}, store.batches.unsent(), Decimal()
    return [
        Bill(
            payee,
            caps[payee],
            so_far=Decimal(earlier.get(payee, 0)) + payer.committed(unsent),
            next_run=sum((payer.cost(batch) or zero for _, batch in planned), zero),
            later_rounds=sum(map(payer.most_cost, later.rounds), zero),
            extra_votes=sum(map(payer.most_cost, later.extra_votes), zero),
        )
        for payee, payer in payers(backend).items()
    ]


def require_within_caps(every: Sequence[Bill]) -> None:
    """A job that could not be finished within its cap is not begun."""
    for bill in every:
        if bill.refusal:
            raise InputError(bill.refusal)
