"""The run store: everything that a job has read, drawn, sent and received."""

import shutil
from pathlib import Path
from typing import Any

from corpus.sqlite.database import Database
from crowdveil import run_files
from crowdveil.store.base import StoredValue
from crowdveil.store.batches import Batches
from crowdveil.store.classifier import StoredModel
from crowdveil.store.earlier_texts import EarlierTexts
from crowdveil.store.label_history import Bounds, Editions
from crowdveil.store.labels import Labels
from crowdveil.store.owner_answers import Checks, Known, PartAnswers, Reviews
from crowdveil.store.records import Redactions, StoredRecords
from crowdveil.store.releases import Releases
from crowdveil.store.schema import MIGRATIONS, SCHEMA
from crowdveil.store.sent_history import History
from crowdveil.store.texts_for_workers import Items
from crowdveil.store.votes import Votes

STORE_NAME = "store.sqlite"


class Store(Database):
    """The database in a run folder, and the files beside it that derive from it."""

    KIND = "run store"
    APPLICATION_ID = 0x43565253
    FORMAT = max(MIGRATIONS)
    SCHEMA, MIGRATIONS = SCHEMA, MIGRATIONS

    owner = StoredValue[str | None]("project")
    """The project file, as a path from the run folder."""
    settings = StoredValue[dict[str, Any] | None]("settings")
    """The settings under which the store was filled; see `stages.settings_change`."""
    shareable = StoredValue[dict[str, Any] | None]("shareable")
    """The settings that a report may show."""
    id_column = StoredValue[str | None]("id_column")
    source = StoredValue[str | None]("source")
    """The data's name, which with a record's position identifies it to the ledger."""
    encoding = StoredValue[str | None]("encoding")
    """The data's encoding, as named or found. The owner may save a sheet in it too."""
    ledger = StoredValue[str | None]("ledger")
    """The identity of the ledger that this run has written to."""
    budget = StoredValue[list[float] | None]("budget")
    """The largest ε and δ of the budgets that this run was charged under."""
    spent = StoredValue[dict[str, Any] | None]("spent")
    """What the ledger last said the records have spent; see `Account.lifetime`."""
    examples = StoredValue[str | None]("examples")
    """A hash of the task's examples, as they were when last compared with the records."""
    closed = StoredValue[bool | None]("closed")
    """Whether nothing more is to be published."""
    withdrawn = StoredValue[bool | None]("withdrawn")
    """Whether the backend has taken back the open work."""
    costs = StoredValue[dict[str, str] | None]("costs")
    """The most that the work so far can cost in dollars, for "people" and for "models"."""
    earlier_costs = StoredValue[dict[str, str] | None]("earlier_costs")
    """The same, for the work from before `--ask-again`."""
    votes_used = StoredValue[str | None]("votes_used")
    """What `votes.digest` gave when the labels were made."""
    vetoed_words = StoredValue[list[str] | None]("vetoed_words")
    """No text with one of these may be shown. They are as private as the records."""
    words_let_go = StoredValue[str | None]("words_let_go")
    """The release whose learnt words the owner has been shown, or has chosen to publish unseen."""
    vetoed_items = StoredValue[list[str] | None]("vetoed_items")
    """Hashes by which vetoed items are known again if their rows are dropped and drawn afresh."""
    trained_on = StoredValue[dict[str, Any] | None]("taught")
    """What the stored predictions were learnt from; see `stages.labels.train_classifier`."""
    wanted_accuracy = StoredValue[float | None]("wanted_accuracy")
    """The accuracy for which `check` was last asked to name a confidence."""
    exports = StoredValue[list[str] | None]("exports")
    """The folders that `export` has been asked to write, noted before it begins."""
    results = StoredValue[dict[str, Any] | None]("results")
    """The scores that came with the labels; None until there are labels."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.folder = path.parent
        self.records, self.redactions = StoredRecords(self), Redactions(self)
        self.earlier_texts = EarlierTexts(self)
        self.releases, self.items = Releases(self), Items(self)
        self.batches, self.votes, self.history = Batches(self), Votes(self), History(self)
        self.labels, self.model = Labels(self), StoredModel(self)
        self.checks, self.reviews, self.known = Checks(self), Reviews(self), Known(self)
        self.editions, self.part_answers = Editions(self), PartAnswers(self)

    def answers(self) -> dict[str, str]:
        """The owner's label for each record that has one, by its handle."""
        return self.reviews.answers() | self.checks.answers() | self.known.answers()

    def answers_in_part(self) -> dict[str, Bounds]:
        """What holds of the owner's earlier answers, for the records that have no answer today."""
        answered = self.answers()
        return {h: bounds for h, bounds in self.part_answers.all().items() if h not in answered}

    def remove_files(self, *names: str) -> None:
        """Delete these files and folders from the run folder, if they are there."""
        for path in (self.folder / name for name in names):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)

    def start_over(self) -> None:
        """Drop all that was drawn and voted; only for a job that nobody has seen any of."""
        # The last bits of a vector tell of its batch, so none may pass on to the next draw.
        self.remove_files(*run_files.SHOWN_LOCALLY, *run_files.RESULTS, run_files.WRITER_VECTORS)
        with self.transaction():
            self.releases.clear()
            self.clear_votes()

    def clear_votes(self) -> None:
        """Drop the batches, votes and labels, and keep what was drawn."""
        with self.transaction():
            self.votes.clear()
            self.costs = self.votes_used = None
            self.labels.replace({})
            self.model.clear()
            self.trained_on = None
            self.results, self.closed, self.withdrawn = None, False, False

    def copy_to(self, other: "Store") -> None:
        """Overwrite the other store, which must then be opened again: its hashing key is ours."""
        self.db.backup(other.db)
