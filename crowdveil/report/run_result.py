"""How far a job has got, with its labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from crowdveil.report import job_statistics, notebook
from crowdveil.report.terminal_summary import status_lines
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.labels.labels_csv import COLUMNS
from crowdveil.store.database import Store
from crowdveil.store.row_types import LabelledRecord
from dprewrite import Guarantee

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Result:
    """What `Project.run` and `Project.status` return. Its `repr` is what the command prints."""

    done: bool
    """False while the job waits for votes, has published nothing, or got only abstentions."""
    guarantee: Guarantee | None
    """Of one release. None if the texts were shown with no guarantee, or none has been drawn."""
    missing_votes: int
    _summary: str
    _rows: Sequence[LabelledRecord] = ()
    _source: "pd.DataFrame | None" = None
    """The index of the owner's DataFrame, with its ids as they were typed, if it is unchanged."""

    @cached_property
    def labels(self) -> "pd.DataFrame":
        """`id`, `label`, `confidence` and `source` for each record; empty until there are labels.

        For records from a DataFrame, each row has that record's index.
        """
        import pandas as pd

        labels = pd.DataFrame({name: [getattr(r, name) for r in self._rows] for name in COLUMNS})
        labels["confidence"] = labels["confidence"].astype(float)
        labels["label"] = labels["label"].mask(labels["label"] == "")
        return as_in_source(labels, self._source, [row.position for row in self._rows])

    def __repr__(self) -> str:
        return self._summary

    def _repr_html_(self) -> str:
        return notebook.html(self._summary, self.labels)


def as_in_source(
    table: "pd.DataFrame", source: "pd.DataFrame | None", positions: Sequence[int]
) -> "pd.DataFrame":
    """Give each record's row the index, and the id, that it has in the owner's DataFrame."""
    if source is not None:
        own = source.iloc[[position - 1 for position in positions]]
        table.index = own.index
        if "id" in own:
            table["id"] = own["id"].array
    return table


NOT_STARTED = "Not started. `crowdveil preview` shows what a run would publish."


def read_result(
    store: Store, settings: JobSettings, source: "pd.DataFrame | None" = None
) -> Result:
    public = job_statistics.published(store, settings)
    return Result(
        done=public.done,
        guarantee=public.guarantee,
        missing_votes=public.missing_answers,
        _summary="\n".join(status_lines(store, public, settings.crowd)),
        _rows=store.labels.table(),
        _source=source,
    )
