"""Publish each HIT once and pay each assignment once, wherever the process is killed."""

import logging
import secrets
import sqlite3
import time
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from decimal import Decimal
from pathlib import Path

from corpus.errors import CrowdveilError, InputError
from corpus.progress import tracked
from crowd.hit_pay_time_limit_and_qualifications import CENT, DAY, Terms
from crowd.interface import Batch, Prospect, Task, Vote
from crowd.mturk.client import SET_ASIDE, Refused, Service, Unreachable
from crowd.mturk.collect_and_pay import follow, settle
from crowd.mturk.dry_run import write_dry_run
from crowd.mturk.hit_journal import HitRecords, open_records
from crowd.mturk.hit_requests import Hit, HitPlanner

logger = logging.getLogger(__name__)

RETENTION = 120 * DAY
"""How long MTurk keeps a HIT."""


class MTurkBackend:
    """HITs on MTurk or on a crowdveil market. Production needs `confirmed` and a spending cap.

    `spent_before` is what the job has paid people outside this journal. The cap covers that too.
    """

    def __init__(
        self,
        task: Task,
        service: Service,
        *,
        journal: Path,
        terms: Terms | None = None,
        confirmed: bool = False,
        spent_before: Decimal = Decimal(0),
    ) -> None:
        self._task = task
        self._service = service
        self._journal = journal
        self._terms = terms or Terms()
        self._confirmed = confirmed
        self._spent_before = spent_before
        self._planner = HitPlanner(task, self._terms, service.is_market)
        self._warned: set[str] = set()

    def cost(self, batch: Batch) -> Decimal:
        history = {}
        if self._journal.exists():
            with self._records() as records:
                if planned := records.hits("batch = ?", batch.name):
                    return _cost(planned)
                history = dict(records.history())
        return sum((hit.cost for hit in self._planner.hits(batch, history)), Decimal("0.00"))

    def most_cost(self, prospect: Prospect) -> Decimal:
        return self._planner.most_cost(prospect)

    def committed(self, unsent: Sequence[Batch] = ()) -> Decimal:
        recorded = Decimal("0.00")
        if self._journal.exists():
            with self._records() as records:
                recorded += records.committed()
                unsent = [batch for batch in unsent if not records.hits("batch = ?", batch.name)]
        return sum(map(self.cost, unsent), recorded)

    def dry_run(self, batches: Iterable[Batch], folder: Path, notes: Sequence[str] = ()) -> Path:
        """Check every request and write the HITs' pages, with no credentials and no network.

        `notes` are sentences for the top of the page that lists the HITs, the headline first.
        """
        return write_dry_run(self._planner, batches, folder, notes)

    def check(self, batch: Batch) -> None:
        with self._records() as records:
            if hits := self._checked_plan(records, batch):
                self._reserve(records, sum((hit.cost for hit in hits), Decimal()))

    def publish(self, batch: Batch) -> None:
        with self._records() as records:
            if hits := self._checked_plan(records, batch):
                records.add(batch.name, hits)
            if not (unsent := self._unsent(records, batch)):
                return
            self._reconcile(records)
            unsent = self._unsent(records, batch)
            self._reserve(records, _cost(unsent))
            if not self._service.is_market and unsent:
                self._check_balance(_cost(unsent))
                if any(row["repeat"] for row in unsent):
                    self._exclude_earlier_workers(records, batch, unsent[0]["exclusion"])
            self._send(records, batch)

    def collect(self) -> list[Vote]:
        """Store new answers, then approve them all: nobody is refused pay."""
        with self._records() as records:
            if records.hits("withdrawn AND state != 'deleted' AND hit_id IS NULL"):
                self._reconcile(records)
            rows = records.hits("state = 'open' OR (withdrawn AND state != 'deleted')")
            self._fetch_corrections(records)
            problems = Counter(
                follow(self._service, records, row, choices=self._task.accepted, terms=self._terms)
                for row in tracked(rows, "Collecting votes", "HITs")
            )
            for problem, count in problems.items():
                if problem and problem not in self._warned:
                    self._warned.add(problem)
                    logger.warning("%d of the HITs at %s %s", count, self._service.url, problem)
            return records.votes()

    def retracted(self) -> list[Vote]:
        """Answers that their worker has since corrected, or that the owner has rejected."""
        with self._records() as records:
            return records.retracted()

    def cancel(self) -> None:
        """Expire every HIT, pay for what was done, and delete the texts from the service."""
        with self._records() as records:
            records.withdraw()
        self.collect()
        self.expect(0)

    def forget(self, items: Collection[str]) -> None:
        """Withdraw the HITs that show these items. `lapsed` says what their other items lose."""
        with self._records() as records:
            records.withdraw(set(items))
        self.collect()

    def withdraw_repeats(self, items: Collection[str]) -> None:
        """Withdraw the open HITs that ask about these items for a second time."""
        with self._records() as records:
            found = records.withdraw(set(items), "repeat AND state = 'open'")
        if found:
            self.collect()

    def lapsed(self) -> dict[str, int]:
        with self._records() as records:
            return records.lapsed()

    def blocked(self) -> dict[str, bool]:
        """The workers blocked on the market's page, and whether each one's votes are set aside.

        `collect` returns their votes all the same, and they are paid.
        """
        if not self._service.is_market:
            return {}
        blocks = self._service.pages("ListWorkerBlocks", "WorkerBlocks")
        return {block["WorkerId"]: block["Reason"] == SET_ASIDE for block in blocks}

    def expect(self, votes: int) -> None:
        """Tell the market that later batches may ask for this many votes, so that people wait.

        It also learns how much of `max_spend` those leave, which late answers may not pass.
        """
        if not self._service.is_market:
            return
        with self._records() as records:
            if records.hits("hit_id IS NOT NULL"):
                self._limit_late_answers(records, votes * self._terms.reward(1))
                self._service.call(
                    "AnnounceRounds",
                    Project=records.project(),
                    VotesToCome=votes,
                    LifetimeInSeconds=self._terms.lifetime,
                )

    def _reserve(self, records: HitRecords, cost: Decimal) -> None:
        """Keep `cost` back from late answers. Raise if they have already used that money."""
        if cost and self._service.is_market and records.hits():
            so_far = self._limit_late_answers(records, cost)
            self._planner.check_spend(self._spent_before + so_far + cost)

    def _limit_late_answers(self, records: HitRecords, kept_back: Decimal) -> Decimal:
        """Cap what the market pays for late answers, and return the most that its HITs can cost."""
        limit = {}
        if (cap := self._terms.max_spend) is not None:
            left = max(Decimal(str(cap)) - self._spent_before - kept_back, Decimal())
            # What a cancelled job leaves may go to its next attempt.
            limit["MostCents"] = int(100 * left) if records.hits("NOT withdrawn") else 0
        reply = self._service.call("LimitSpending", Project=records.project(), **limit)
        return reply["Cents"] * CENT

    def _fetch_corrections(self, records: HitRecords) -> None:
        """A market takes corrections and late answers after a HIT is full and paid for."""
        if not (self._service.is_market and (paid := records.hits("state = 'paid'"))):
            return
        with suppress(CrowdveilError):  # a finished job goes on working once its market is shut
            corrected = self._service.call("ListCorrectedHITs", Project=records.project())["HITIds"]
            for row in paid:
                if row["hit_id"] in corrected:
                    settle(self._service, records, row, self._task.accepted)

    def _records(self) -> AbstractContextManager[HitRecords]:
        # A market may move to another address. MTurk's sandbox and production are different places.
        return open_records(
            self._journal, "a market" if self._service.is_market else self._service.url
        )

    def _unsent(self, records: HitRecords, batch: Batch) -> list[sqlite3.Row]:
        return records.hits("batch = ? AND hit_id IS NULL AND NOT withdrawn", batch.name)

    def _checked_plan(self, records: HitRecords, batch: Batch) -> list[Hit]:
        """The HITs to add to the records, which are none if it has the batch already."""
        planned = records.hits("batch = ?", batch.name)
        hits = [] if planned else self._planner.hits(batch, records.history())
        if not hits and not self._unsent(records, batch):
            return []
        for hit in hits:
            self._planner.checked_requests(hit)
        total = self._spent_before + records.committed() + sum(hit.cost for hit in hits)
        self._planner.check_spend(total)
        if self._service.is_production and (not self._confirmed or self._terms.max_spend is None):
            raise InputError(
                f"MTurk's production site spends real money: ${total} so far with this batch. "
                "Set crowd.max_spend and pass --confirm-production."
            )
        self._service.check_credentials()
        return hits

    def _check_balance(self, needed: Decimal) -> None:
        balance = Decimal(self._service.call("GetAccountBalance")["AvailableBalance"])
        if balance < needed:
            raise InputError(
                f"The batch costs ${needed}, and the account has ${balance}. Top it up."
            )

    def _exclude_earlier_workers(
        self, records: HitRecords, batch: Batch, qualification: str | None
    ) -> None:
        if qualification is None:
            # Names must be unique. One orphaned by a kill is free, and has no holders.
            qualification = self._service.call(
                "CreateQualificationType",
                Name=f"Has seen these texts ({secrets.token_hex(8)})",
                Description="Keeps texts from coming to you twice. It says nothing of your work.",
                QualificationTypeStatus="Active",
            )["QualificationType"]["QualificationTypeId"]
            records.exclude(batch.name, qualification)
        for worker in records.earlier_workers(batch.name):
            self._service.call(
                "AssociateQualificationWithWorker",
                QualificationTypeId=qualification,
                WorkerId=worker,
                IntegerValue=1,
                SendNotification=False,
            )

    def _send(self, records: HitRecords, batch: Batch) -> None:
        items = {item.id: item for item in batch.items}
        types: dict[str, str] = {}
        for row in tracked(self._unsent(records, batch), "Publishing", "HITs"):
            token = row["token"]
            if (
                row["sent"]
                and not self._service.is_market
                and time.time() > row["sent"] + RETENTION
            ):
                raise InputError(
                    "A HIT was sent over 120 days ago, so MTurk can no longer say whether it "
                    "arrived. Rather than risk paying twice, run `crowdveil cancel`."
                )
            shown = tuple(items[item] for item in records.items(token) if item in items)
            if not shown:
                records.update(token, withdrawn=True)
                continue
            reward, price = Decimal(row["reward"]), Decimal(row["price"])
            hit = Hit(shown, row["votes"], reward, price, row["repeat"])
            hit_type = self._planner.hit_type(hit, row["exclusion"])
            if (key := repr(hit_type)) not in types:
                types[key] = self._service.call("CreateHITType", **hit_type)["HITTypeId"]
            request = self._planner.creation(
                hit, hit_type=types[key], token=token, project=records.project()
            )
            records.update(token, sent=row["sent"] or time.time())
            try:
                created = self._service.call("CreateHITWithHITType", **request)["HIT"]
            except Refused as refusal:
                if refusal.code != "hitalreadyexists":
                    raise
                # boto3 repeated a request whose reply was lost.
                self._reconcile(records)
                if records.hits("token = ? AND hit_id IS NULL", token):
                    raise Unreachable("A HIT exists but is not listed yet. Run again.") from None
            else:
                records.update(
                    token, hit_id=created["HITId"], expires=created["Expiration"].timestamp()
                )

    def _reconcile(self, records: HitRecords) -> None:
        """Find the HITs whose request was sent but whose reply was never recorded."""
        doubtful = records.hits("sent IS NOT NULL AND hit_id IS NULL AND state != 'deleted'")
        if tokens := {row["token"] for row in doubtful}:
            for hit in self._service.pages("ListHITs", "HITs"):
                if (token := hit.get("RequesterAnnotation", "")) in tokens:
                    records.update(
                        token, hit_id=hit["HITId"], expires=hit["Expiration"].timestamp()
                    )


def _cost(rows: Iterable[sqlite3.Row]) -> Decimal:
    return sum((Decimal(row["price"]) * row["votes"] for row in rows), Decimal("0.00"))
