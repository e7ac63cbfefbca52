"""In an exported model, a copy of `aggregation/transfer/prediction.py` takes this file's place."""

from aggregation.transfer.prediction import (
    SplitWords,
    StoredClassifier,
    decide,
    unit,
    word_splitter,
)

__all__ = ["SplitWords", "StoredClassifier", "decide", "unit", "word_splitter"]
