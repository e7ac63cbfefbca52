"""Parquet, through pyarrow."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from corpus.errors import InputError, require
from corpus.tables.cells import as_text, clean, native
from corpus.tables.formats import Hints, NumberedCells, RowSource
from corpus.tables.globs_and_gzip import open_binary
from corpus.tables.size_limits import check_columns, measure, too_packed, unpacked_limit

_BATCH_ROWS = 4096
# What pyarrow raises for a value that does not fit a type.
_MISFIT = (ValueError, TypeError, OverflowError, NotImplementedError)


@contextmanager
def _open(path: Path, **options: Any) -> Iterator[Any]:
    parquet = require("pyarrow.parquet", extra="parquet")
    with open_binary(path) as file:
        try:
            yield parquet.ParquetFile(file, **options)
        except InputError:
            raise
        except Exception:  # of many types, and their messages may quote the data
            raise InputError(f"{path} is not a whole Parquet file. Export it again.") from None


def _size(array: Any) -> int:
    """The bytes that an array would take if each use of a dictionary's value were spelt out."""
    arrow = require("pyarrow", extra="parquet")
    compute = require("pyarrow.compute", extra="parquet")
    if isinstance(array, arrow.ExtensionArray):
        return _size(array.storage)
    if isinstance(array, arrow.StructArray):
        return sum(map(_size, array.flatten()))
    if hasattr(array, "values"):  # a list or a map
        return _size(array.values)
    if isinstance(array, arrow.DictionaryArray):
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        return compute.sum(lengths, min_count=0).as_py()
    return array.nbytes


def _check_size(path: Path, metadata: Any) -> None:
    """A long string can be stored once and used many times, so measure before unpacking any."""
    limit = unpacked_limit(path)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    if sum(max(chunk.total_uncompressed_size, 8 * chunk.num_values) for chunk in chunks) > limit:
        raise too_packed(path)
    strings = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    # pyarrow cannot keep delta-encoded strings packed, so those are taken a few rows at a time.
    deltas = {c.path_in_schema for c in strings if any("DELTA" in name for name in c.encodings)}
    packed = {chunk.path_in_schema for chunk in strings} - deltas
    size = 0
    with _open(path, read_dictionary=list(packed)) as file:
        for index in range(len(groups)):
            for batch in file.iter_batches(64 if deltas else 65_536, [index], use_threads=False):
                size += sum(map(_size, batch.columns))
                if size > limit:
                    raise too_packed(path)


def read(path: Path, hints: Hints) -> RowSource:
    with _open(path) as file:
        columns = file.schema_arrow.names
        check_columns(path, file.metadata.num_columns)
        _check_size(path, file.metadata)
    if len(set(columns)) < len(columns):
        raise InputError(f"{path} has two columns of the same name. Rename one.")

    def rows() -> NumberedCells:
        with _open(path) as file:
            batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
            for number, cells in enumerate((row for b in batches for row in b.to_pylist()), 1):
                measure(path, number, cells.values())
                yield number, cells

    return RowSource(columns, rows)


def _texts(arrow: Any, values: list[Any]) -> Any:
    return arrow.array([None if v is None else as_text(v) for v in values], arrow.string())


def _array(arrow: Any, values: list[Any]) -> Any:
    """The values in their own type if they share one that Parquet has, and otherwise as text."""
    values = [clean(value) if isinstance(value, str) else native(value) for value in values]
    kinds = {float if isinstance(v, float) else type(v) for v in values if v is not None}
    if len(kinds) > 1 and kinds != {int, float}:
        return _texts(arrow, values)
    try:
        array = arrow.array(values)
    except _MISFIT:
        return _texts(arrow, values)
    return _texts(arrow, values) if "struct<>" in str(array.type) else array


def write(
    path: Path, scratch: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> None:
    """The types are not known until the last row, so all the rows are held in memory."""
    parquet = require("pyarrow.parquet", extra="parquet")
    arrow = require("pyarrow", extra="parquet")
    rows = list(rows)
    arrays = [_array(arrow, [row.get(name) for row in rows]) for name in columns]
    parquet.write_table(arrow.table(arrays, list(map(clean, columns))), scratch)
