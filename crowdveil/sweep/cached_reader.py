"""A reader for simulated workers that reads no text twice."""

from collections.abc import Sequence
from dataclasses import dataclass

from crowd.simulated.readers import Reader
from crowdveil.store.sweep_results import SweepResults

CHECKPOINT = 256


@dataclass(frozen=True)
class CachedReader:
    """Has `reader` read each text once. `identity` changes whenever its readings might."""

    reader: Reader
    identity: str
    results: SweepResults

    def read(self, texts: Sequence[str]) -> list[str]:
        keys = {text: self.results.hash(self.identity, text) for text in texts}
        unread = sorted((text for text in keys if self.results.recall(keys[text]) is None), key=len)
        for start in range(0, len(unread), CHECKPOINT):
            chunk = unread[start : start + CHECKPOINT]
            labels = zip(chunk, self.reader.read(chunk), strict=True)
            self.results.keep({keys[text]: label for text, label in labels})
        return [self.results.recall(keys[text]) for text in texts]
