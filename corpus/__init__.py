"""Texts in, out and as vectors."""

from corpus.datasets import Dataset, load_dataset
from corpus.decoding import decode_text
from corpus.encoder import Encoder
from corpus.errors import CrowdveilError, InputError
from corpus.guess import guess_columns
from corpus.hub import fetch_model
from corpus.records import Record, Records, read_frame, read_records, read_texts
from corpus.tables import Row, Table, open_table, write_rows
from corpus.values import match_label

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
