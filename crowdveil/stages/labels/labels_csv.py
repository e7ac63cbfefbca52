"""The columns and rows of `labels.csv`, which `Result.labels` has too."""

from corpus import write_rows
from crowdveil import run_files
from crowdveil.stages.labels.doubted_known_labels import write_doubted
from crowdveil.store.database import Store

COLUMNS = ("id", "label", "confidence", "source")


def write_labels(store: Store) -> None:
    rows = ({name: getattr(row, name) for name in COLUMNS} for row in store.labels.table())
    write_rows(store.folder / run_files.LABELS, COLUMNS, rows)
    write_doubted(store)
