"""Texts in, out and as vectors."""

from corpus.columns.text_and_id import guess_columns
from corpus.datasets import Dataset, load_dataset
from corpus.errors import CrowdveilError, InputError
from corpus.models.encoder import Encoder
from corpus.models.hub import fetch_model
from corpus.records import Record, Records, read_frame, read_records, read_texts
from corpus.tables.cells import match_label
from corpus.tables.decoding import decode_text
from corpus.tables.table import Row, Table, open_table, write_rows

__all__ = [
    "CrowdveilError",
    "Dataset",
    "Encoder",
    "InputError",
    "Record",
    "Records",
    "Row",
    "Table",
    "decode_text",
    "fetch_model",
    "guess_columns",
    "load_dataset",
    "match_label",
    "open_table",
    "read_frame",
    "read_records",
    "read_texts",
    "write_rows",
]
