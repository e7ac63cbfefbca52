"""Ask the owner about some records, at a prompt or in a sheet. The answers stay on the machine."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from corpus import InputError, match_label, open_table, write_rows
from corpus.tables.decoding import fallback
from crowdveil import layout
from crowdveil.store import Store, StoredRecord
from crowdveil.store.labels import SKIPPED, Questions
from crowdveil.store.rows import SampledRecord

logger = logging.getLogger(__name__)

Ask = Callable[[str], str | None]
"""Is given a record's text, and returns its label, "?" to pass over it, or None to stop."""

Asked = SampledRecord | StoredRecord
_HANDLE = 13  # the length of a key's first part, which is all of the key in a sheet of format 1
_CELL = 4000  # characters of a record that a workbook shows; Excel's cells are limited


@dataclass(frozen=True)
class Questionnaire:
    """The questions of `check` or of `review`, and the sheets that they may be answered in."""

    store: Store
    labels: Sequence[str]
    questions: Questions
    names: tuple[str, str]
    is_sample: bool
    """If so, no record may join at will, and none may be passed over for good."""

    @classmethod
    def of_check(cls, store: Store, labels: Sequence[str]) -> "Questionnaire":
        return cls(store, labels, store.checks, layout.CHECK_SHEETS, is_sample=True)

    @classmethod
    def of_review(cls, store: Store, labels: Sequence[str]) -> "Questionnaire":
        return cls(store, labels, store.reviews, layout.REVIEW_SHEETS, is_sample=False)

    def sheets(self) -> list[Path]:
        """Those that exist, the one that was saved last at the end."""
        paths = (self.store.folder / name for name in self.names)
        return sorted(filter(Path.is_file, paths), key=lambda path: path.stat().st_mtime_ns)

    def ask(self, ask: Ask) -> None:
        """Keep each answer as it is given, until `ask` returns None."""
        for record in self.questions.unanswered():
            if (given := ask(record.text)) is None:
                return
            if (label := self._label(str(given))) is None:
                raise InputError(
                    f"An answer is not one of {', '.join(self.labels)}. Earlier ones are kept."
                )
            self._keep(record, label)

    def write(self, records: Sequence[SampledRecord], *, xlsx: bool = False) -> Path:
        """A table to fill in. It leaves out our labels, which would sway the owner.

        It replaces the earlier sheets, so read those first. A workbook stays a workbook.
        """
        xlsx = xlsx or any(path.suffix == ".xlsx" for path in self.sheets())
        path = self.store.folder / self.names[xlsx]
        rows = (
            {"key": _key(r), "text": r.text[:_CELL] if xlsx else r.text, "label": r.label}
            for r in records
        )
        write_rows(path, ("key", "text", "label"), rows)
        self.store.remove_files(self.names[not xlsx])
        return path

    def read(self) -> None:
        """Keep every answer that can be used, and then refuse a sheet that holds a mistake."""
        mistakes = [mistake for path in self.sheets() for mistake in self._read(path)]
        if mistakes:
            raise InputError(f"{' '.join(mistakes)} The other answers are kept.")

    def _read(self, path: Path) -> list[str]:
        asked = self.questions.sample()
        by_key: dict[str, Asked] = {_key(r)[:_HANDLE]: r for r in self.store.records.all()}
        by_text = {_plain(record.text): record for record in asked}
        handles = {record.handle for record in asked}
        table = open_table(path, expect=("key", "label"), encoding=fallback(self.store.encoding))
        keys, labels, texts = table.column("key"), table.column("label"), table.find("text")
        unknown, moved, gone, edited = ([] for _ in range(4))
        with self.store.transaction():
            for row in table:
                if not (given := row.text(labels).strip()):
                    continue
                key, text = row.text(keys).strip().lower(), _plain(row.text(texts or ""))
                record = by_key.get(key[:_HANDLE]) or by_text.get(text)
                if record is None:
                    gone.append(row.number)
                elif key[:_HANDLE] in by_key and not _key(record).startswith(key):
                    edited.append(row.number)
                elif text != _plain(record.text) and text in by_text:
                    moved.append(row.number)
                elif (label := self._label(given)) is None:
                    unknown.append(row.number)
                elif self.is_sample and record.handle not in handles:
                    _keep_for_training(self.store, record, label)
                else:
                    self._keep(record, label)
        for rows, reason in (
            (gone, "no record has this key; it was forgotten, edited or taken out of the data"),
            (edited, "the record has been edited since the sheet was written"),
        ):
            if rows:
                logger.warning(_about(path, rows, f"{reason}. Its label is not used."))
        remedies = (
            (unknown, f"unknown label. Use one of {', '.join(self.labels)}, or leave it empty."),
            (moved, "the key is another row's. Undo the sorting, or sort whole rows."),
        )
        return [_about(path, rows, remedy) for rows, remedy in remedies if rows]

    def _label(self, given: str) -> str | None:
        return SKIPPED if given.strip() == SKIPPED else match_label(given, self.labels)

    def _keep(self, record: Asked, label: str) -> None:
        if label != SKIPPED or not self.is_sample:
            self.questions.add([record])
            self.questions.answer(record.handle, label)


def read_all_sheets(store: Store, labels: Sequence[str]) -> None:
    """Ahead of anything that deletes the sheets."""
    Questionnaire.of_check(store, labels).read()
    Questionnaire.of_review(store, labels).read()


def _keep_for_training(store: Store, record: Asked, label: str) -> None:
    store.reviews.add([record])
    store.reviews.answer(record.handle, label)


def _key(record: Asked) -> str:
    # Not the id, which a spreadsheet would turn from 007 into 7. The digest shows an edit.
    return f"k{record.handle[: _HANDLE - 1]}{record.digest[:6]}"


def _plain(text: str) -> str:
    return " ".join(text[:_CELL].split())


def _about(path: Path, rows: list[int], problem: str) -> str:
    first, *others = rows
    listed = ", ".join(map(str, others[:10])) + (" and more" if len(others) > 10 else "")
    also = f" The same goes for row{'s' * (len(others) > 1)} {listed}." if others else ""
    return f"{path}, row {first}: {problem}{also}"
