"""Ask the owner about some records, at a prompt or in a sheet. The answers stay on the machine."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from corpus.errors import InputError
from corpus.label_syntax import Choices
from crowdveil import run_files
from crowdveil.stages.owner_answers import sheets
from crowdveil.stages.owner_answers.sheets import Asked, SheetRow
from crowdveil.store.database import Store
from crowdveil.store.earlier_texts import Past
from crowdveil.store.owner_answers import NO_LABEL, Questions
from crowdveil.store.row_types import SampledRecord

logger = logging.getLogger(__name__)

Ask = Callable[[str], str | Collection[str] | None]
"""Is given a record's text, and returns its answer, "?" for "can't tell", or None to stop."""

_REPEATED = "two rows give one record different labels. Keep one."


@dataclass(frozen=True)
class Questionnaire:
    """The questions of `check` or of `review`, and the sheets that they may be answered in."""

    store: Store
    choices: Choices
    questions: Questions
    names: tuple[str, str]

    @classmethod
    def of_check(cls, store: Store, choices: Choices) -> "Questionnaire":
        return cls(store, choices, store.checks, run_files.CHECK_SHEETS)

    @classmethod
    def of_review(cls, store: Store, choices: Choices) -> "Questionnaire":
        return cls(store, choices, store.reviews, run_files.REVIEW_SHEETS)

    def sheets(self) -> list[Path]:
        """Those that exist."""
        return [path for name in self.names if (path := self.store.folder / name).is_file()]

    def ask(self, ask: Ask, as_written: Mapping[str, str]) -> None:
        """Keep each answer as it is given, until `ask` returns None."""
        for record in self.questions.unanswered():
            if (given := ask(as_written.get(record.id, record.text))) is None:
                return
            if (label := self._label(given)) is None:
                raise InputError(
                    f"An answer is not {self.choices.expected}. Earlier ones are kept."
                )
            self.questions.answer(record, label)

    def read(self) -> None:
        """Keep every answer that can be used, and then refuse a sheet that holds a mistake."""
        unknown = f"unknown label. Use {self.choices.expected}, or leave it empty."
        faults: dict[tuple[Path, str], list[int]] = defaultdict(list)
        answers: dict[str, list[tuple[SheetRow, Asked, str]]] = defaultdict(list)
        for row in self._rows(self.sheets()):
            if row.record and (label := self._label(row.given)):
                answers[row.record.handle].append((row, row.record, label))
            elif row.given:
                faults[row.path, row.fault or unknown].append(row.number)
        asked = {record.handle for record in self.questions.all()}
        with self.store.transaction():
            for handle, given in answers.items():
                if len({label for *_, label in given}) == 1:
                    # A record that the owner adds to the sheet was not drawn at random.
                    part = self.questions if handle in asked else self.store.reviews
                    part.answer(*given[0][1:])
                else:
                    for row, *_ in given:
                        faults[row.path, _REPEATED].append(row.number)
        mistakes = []
        for (path, fault), rows in faults.items():
            if fault in (sheets.GONE, sheets.EDITED):
                logger.warning(_about(path, rows, fault))
            else:
                mistakes.append(_about(path, rows, fault))
        if mistakes:
            raise InputError(f"{' '.join(mistakes)} The other answers are kept.")

    def write(
        self, records: Sequence[SampledRecord], as_written: Mapping[str, str], *, xlsx: bool
    ) -> Path:
        """The sheet for these records. One that already asks the same is left as it is."""
        existing = self.sheets()
        path = self.store.folder / self.names[xlsx or any(p.suffix == ".xlsx" for p in existing)]
        rows = self._rows(existing)
        listed = {row.record.handle for row in rows if row.record}
        empty = {row.record and row.record.handle for row in rows if not row.given}
        is_current = empty == {r.handle for r in records if r.label is None}
        if not (existing == [path] and is_current and listed >= {r.handle for r in records}):
            self.put_away()
            shown = [replace(r, text=as_written.get(r.id, r.text)) for r in records]
            sheets.write_sheet(self.store, path, shown, rows)
        return path

    def put_away(self) -> None:
        """Delete a sheet if the store has all that is in it, or else keep it as an old one."""
        stored = {record.handle: record.label for record in self.questions.all()}

        def is_stored(row: SheetRow) -> bool:
            if row.record is None or row.is_retyped or row.own:
                return False
            return not row.given or self._label(row.given) == stored.get(row.record.handle, "")

        for path in self.sheets():
            # A workbook may hold comments and other worksheets.
            if path.suffix == ".csv" and all(map(is_stored, self._rows([path]))):
                path.unlink()
            else:
                old = path.rename(sheets.old_sheet_path(self.store, path.name))
                logger.warning("%s is kept as %s.", path, old)

    def _rows(self, paths: Sequence[Path]) -> list[SheetRow]:
        asked = self.questions.all()
        return [row for path in paths for row in sheets.read_sheet(self.store, path, asked)]

    def _label(self, given: Any) -> str | None:
        """A sheet may have been filled in before the labels changed."""
        if str(given).strip() == NO_LABEL:
            return NO_LABEL
        return self.choices.read(given) or self.store.editions.history().still_holds(given)


def read_usable_answers(store: Store, asking: Mapping[str, Any]) -> None:
    """From both kinds of sheet, under these stored settings. Mistakes stay there to be named."""
    choices = Choices(asking["task.labels"], asking.get("task.multiple", False))
    for kind in (Questionnaire.of_check, Questionnaire.of_review):
        with suppress(InputError):
            kind(store, choices).read()


def erase_from_sheets(store: Store, past: Past, texts: Collection[str]) -> None:
    """For `forget`, before the store erases these records. Every other answer is kept."""
    if store.settings is not None:
        read_usable_answers(store, store.settings["asking"])
    sheets.erase_rows(store, past, texts)


def _about(path: Path, rows: list[int], problem: str) -> str:
    first, *others = sorted(rows)
    listed = ", ".join(map(str, others[:10])) + (" and more" if len(others) > 10 else "")
    also = f" The same goes for row{'s' * (len(others) > 1)} {listed}." if others else ""
    return f"{path}, row {first}: {problem}{also}"
