"""In an exported model, a copy of `aggregation/transfer/prediction.py` takes this file's place."""

from aggregation.transfer.prediction import StoredClassifier, decide, unit, word_splitter

__all__ = ["StoredClassifier", "decide", "unit", "word_splitter"]
