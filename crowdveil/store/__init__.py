"""Everything that a job keeps. All the engine's SQL is in this folder."""

from crowdveil.store.rows import Label, NewRelease, Release, StoredItem, StoredRecord
from crowdveil.store.run import STORE_NAME, Store

__all__ = ["STORE_NAME", "Label", "NewRelease", "Release", "Store", "StoredItem", "StoredRecord"]
