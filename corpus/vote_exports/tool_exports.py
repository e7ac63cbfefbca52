"""Find the votes in a table: our own columns, or the export of an annotation tool."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

from corpus.errors import InputError
from corpus.label_syntax import label_key, typed_label
from corpus.tables.cells import as_text, as_texts
from corpus.tables.lists_in_cells import as_list, chosen
from corpus.tables.table import Table
from corpus.vote_exports import label_studio
from corpus.vote_exports.rejected_votes import STATES, status_columns, statuses

# After our own names come those of Label Studio, MTurk and Turkle, Prodigy and Potato.
_ITEM = ("item", "task", "Input.item", "instance_id")
_WORKER = ("worker", "annotator", "WorkerId", "_annotator_id", "_session_id")
_LABEL = ("label", "Answer.label")
# The columns that Label Studio adds, and the usual ones of its tasks.
_NOT_CHOICES = {
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"),
    *("history", "item", "task", "text", "version"),
}
_RESPONSES = ".responses"
_POTATO_CHOICE = re.compile(r"(.+?):::(.+)|([^.]+)\.(.+)")
_POTATO_FREE_TEXT = ("text_box", "free_response", "_spans")


@dataclass(frozen=True)
class VoteColumns:
    """The columns that the user has named."""

    item: str | None = None
    worker: str | None = None
    label: str | None = None
    version: str | None = None

    def expected(self) -> list[str]:
        return [*filter(None, astuple(self)), *_ITEM, *_WORKER, *_LABEL, "version"]


class VoteRow(NamedTuple):
    """A vote as a file spells it."""

    number: int
    item: str
    worker: str
    label: Any
    """The cell, which may be a list."""
    version: str = ""
    status: str = ""
    seconds: str = ""


def find_votes(
    table: Table, named: VoteColumns | None = None, *, owner: str | None = None
) -> Iterator[VoteRow]:
    """Every vote, withdrawn or not.

    `named` is None where the user cannot name columns. `owner` is the worker if the file names
    none, as in doccano's file for each worker.
    """
    reader = _Reader(table, named)
    has_workers = reader.named.worker or table.find("worker")
    if not has_workers and any(f".{column}".endswith(_RESPONSES) for column in table.columns):
        return reader.argilla()
    if not has_workers and "annotations" in table.columns:
        return reader.label_studio()
    is_potato = table.find("instance_id") and not table.find(reader.named.label or "label")
    if is_potato and (questions := _potato_questions(table.columns)):
        return reader.potato(questions)
    return reader.row_for_each_vote(owner)


class _Reader:
    def __init__(self, table: Table, named: VoteColumns | None) -> None:
        self.table, self.named, self.may_name = table, named or VoteColumns(), named is not None

    def row_for_each_vote(self, owner: str | None) -> Iterator[VoteRow]:
        table, named = self.table, self.named
        is_studio, is_mturk = "annotation_id" in table.columns, bool(table.find("HITId"))
        is_prodigy = "_input_hash" in table.columns
        is_doccano = "Comments" in table.columns or {"id", "text", "label"} == set(table.columns)
        ids = ["id", "_input_hash"] if is_studio or is_prodigy or owner else []
        item = self._column("item", *_ITEM, *ids, "Input.id", "HITId")
        worker = None
        if named.worker or not owner or self._first(*_WORKER):
            worker = self._column("worker", *_WORKER)
        choices = [c for c in table.columns if c.startswith("Answer.")]
        if is_studio:
            choices = [c for c in table.columns if c not in (*_NOT_CHOICES, item)]
        if (is_mturk or item == "Input.item") and not any(True for _ in table):
            return  # results with no rows have no Answer columns
        guesses = [*["accept"] * is_prodigy, *_LABEL, *choices * (len(choices) == 1)]
        label = self._column("label", *guesses)
        if is_studio:
            annotated = (row for row in table if row.text("annotation_id"))
            filled = ([c for c in (label, *choices) if row.text(c)] for row in annotated)
            self._refuse_rival(label, filled)
        version = table.column(named.version) if named.version else table.find("version")
        seconds = self._first("seconds", "WorkTimeInSeconds", "lead_time")
        assignment = self._first("AssignmentId", "annotation_id")
        states = status_columns(table.columns)
        others = (item, worker, version, seconds, assignment)
        wanted = list(dict.fromkeys([label, *filter(None, others), *states]))
        numbers, columns = table.cells(wanted)
        cells, blank = dict(zip(wanted, columns, strict=True)), [""] * len(numbers)
        items, workers, versions, times, assignments = (
            as_texts(cells[column]) if column else blank for column in others
        )
        if worker is None:
            workers = [str(owner)] * len(numbers)
        elif assignment and not is_studio:  # Turkle lets people work without signing in
            pairs = zip(workers, assignments, strict=True)
            workers = [name or (number and f"anonymous-{number}") for name, number in pairs]
        status = statuses({name: cells[name] for name in states}, items, cells[label]) or blank
        votes = map(VoteRow, numbers, items, workers, cells[label], versions, status, times)
        for vote, annotation in zip(votes, assignments, strict=True):
            if is_studio and not (annotation or as_text(vote.label)):
                continue  # Label Studio gives a row to a task that nobody has labelled
            if vote.number == numbers[0] and not (vote.item.strip() or as_text(vote.label).strip()):
                logging.getLogger(__name__).warning(  # such as a row of units
                    "%s: row %d has no item or label, so it is left out.", table.path, vote.number
                )
                continue
            if is_studio and (ticked := chosen(vote.label)) != label_studio.meaning(ticked):
                vote = vote._replace(label=label_studio.meaning(ticked))
            elif is_doccano and as_list(vote.label) == []:
                vote = vote._replace(label=None)  # so doccano writes a text that nobody has opened
            yield vote

    def label_studio(self) -> Iterator[VoteRow]:
        """Its JSON has a row for each task, with all the annotations of it."""
        table, item = self.table, self._column("item", "item", "task", "id")
        try:
            tasks = [
                (row, label_studio.annotations(as_list(row.cells["annotations"]) or ()))
                for row in table
            ]
        except (AttributeError, KeyError, TypeError):
            raise InputError(f"{table.path}: export it again from Label Studio, as JSON.") from None
        answered = [one.answers for _, found in tasks for one in found]
        question = self._question(list({name: 0 for names in answered for name in names}))
        self._refuse_rival(question, answered)
        for row, found in tasks:
            for user, answers, _ in label_studio.latest(found, question):
                yield VoteRow(row.number, row.text(item), user, answers[question])

    def potato(self, questions: Mapping[str, Mapping[str, str]]) -> Iterator[VoteRow]:
        """A column for each choice, filled where it was chosen. A survey's page fills none."""
        item = self._column("item", "instance_id")
        worker = self._column("worker", "user", "user_id", *_WORKER)
        choices = questions[self._question(list(questions))]
        for row in self.table:
            ticked = [
                label
                for column, label in choices.items()
                if (cell := row.text(column).strip().lower()) == label.lower()
                or cell not in ("", "false", "nan")
            ]
            if ticked:
                yield VoteRow(row.number, row.text(item), row.text(worker), ticked)

    def argilla(self) -> Iterator[VoteRow]:
        """A row has every response to a record: in three lists if it was flattened, else nested."""
        table, item = self.table, self._column("item", "item", "task", "id", "external_id")
        try:
            records = [(row, _responses(row.cells)) for row in table]
        except (ValueError, AttributeError, TypeError, KeyError):
            raise InputError(
                f"{table.path}: the responses and their users do not match. "
                "Export the data set again, as JSON."
            ) from None
        question = self._question(list({name: 0 for _, found in records for name in found}))
        answered = [(row, found[question]) for row, found in records if found.get(question)]
        progress = {(row.text("status"), len(responses)) for row, responses in answered}
        has_status = any(status for _, responses in answered for *_, status in responses)
        # A record is completed by a fixed number of submitted responses. Any more may be drafts.
        could_be_drafts = len(progress) > 1 or any(state == "pending" for state, _ in progress)
        if not has_status and could_be_drafts and any(state for state, _ in progress):
            raise InputError(
                f"{table.path} does not say which responses were submitted, and which are drafts "
                "or were discarded. Export the records with to_list(flatten=True), which does."
            )
        for row, responses in answered:
            for value, user, status in responses:
                state = label_key(as_text(status)).removeprefix("responsestatus.")
                if state not in STATES:
                    raise InputError(f"{table.path}, row {row.number}: unknown response status.")
                yield VoteRow(row.number, row.text(item), as_text(user), value, status=state)

    def _first(self, *names: str) -> str | None:
        return next(filter(None, map(self.table.find, names)), None)

    def _column(self, role: str, *usual: str) -> str:
        if name := getattr(self.named, role):
            return self.table.column(name)
        how = f"Name the {role}'s column with --{role}-column" if self.may_name else "Add one"
        remedy = f"{how}, or add a header row if it has none."
        if role == "worker" and self.may_name:
            remedy += " If each worker has a file, name the folder that holds them."
        return self._first(*usual) or self.table.column(role, remedy=remedy)

    def _refuse_rival(self, question: str, answered: Iterable[Collection[str]]) -> None:
        other = None if self.named.label else label_studio.rival(question, answered)
        if other is not None:
            choice = "name one with --label-column" if self.may_name else "take the other's out"
            raise InputError(
                f'{self.table.path}: some answers are to "{other}", and not to "{question}". If '
                f"those are one question, give them one name. If not, {choice}."
            )

    def _question(self, questions: list[str]) -> str:
        only = questions[0] if len(questions) == 1 else "label"
        asked = (self.named.label or only).removesuffix(_RESPONSES)
        if question := asked if asked in questions else typed_label(asked, questions):
            return question
        remedy = "Name one with --label-column." if self.may_name else 'Call ours "label".'
        raise InputError(
            f"{self.table.path} has responses to these questions: "
            f"{', '.join(questions) or 'none'}. {remedy}"
        )


def _potato_questions(columns: Sequence[str]) -> dict[str, dict[str, str]]:
    """Each question's columns and their labels: `mood:::glad`, or `mood.glad` in Potato 2."""
    questions: dict[str, dict[str, str]] = defaultdict(dict)
    for found in filter(None, map(_POTATO_CHOICE.fullmatch, columns)):
        question, label = filter(None, found.groups())
        if question != "span_annotation" and label not in _POTATO_FREE_TEXT:
            questions[question][found[0]] = label
    return dict(questions)


def _responses(cells: Mapping[str, Any]) -> dict[str, list[tuple[Any, Any, Any]]]:
    """For each of Argilla's questions, the value, user and status of each response."""
    found: dict[str, list[tuple[Any, Any, Any]]] = defaultdict(list)
    for column in [column for column in cells if column.endswith(_RESPONSES)]:
        if as_text(cells[column]):
            values, users, states = (as_list(cells[column + p]) for p in ("", ".users", ".status"))
            if values is None or users is None:
                raise ValueError
            responses = zip(values, users, states or [""] * len(values), strict=True)
            found[column.removesuffix(_RESPONSES)] += responses
    nested = cells["responses"] or {}
    if isinstance(nested, list):  # Argilla 1 has a response for each user, with all their answers
        for one in nested:
            for question, answer in (one["values"] or {}).items():
                found[question].append((answer["value"], one["user_id"], one["status"]))
    else:
        for question, given in nested.items():
            found[question] += [(r["value"], r["user_id"], r.get("status")) for r in given or ()]
    return found
