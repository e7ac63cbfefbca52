"""Texts in, out and as vectors."""

from corpus.models.encoder_with_cache import Encoder
from corpus.paper_datasets import load_dataset
from corpus.records import read_records
from corpus.tables.table import write_rows

__all__ = ["Encoder", "load_dataset", "read_records", "write_rows"]
