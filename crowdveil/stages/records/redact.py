"""Remove PII from the texts that a rewriter is about to read, keeping results as they come."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from corpus.progress import tracked
from crowdveil import shards
from crowdveil.settings.pii import PiiSettings
from crowdveil.store.database import Store
from pii import Redactor
from pii.entity_types import UNREAD
from pii.result import Redaction
from pii.unread_languages import UnreadTally, warning_of_unread

CHECKPOINT = 500


@dataclass
class PiiRemoval:
    store: Store
    preset: str
    settings: PiiSettings
    executor: shards.Executor | None = None

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever PII removal might give another result."""
        if self.preset == "off":
            return self.preset
        return f"{self.preset} {self.settings.fingerprint()}"

    def remove(self, texts: Sequence[str]) -> list[str]:
        """The texts after PII removal. Each is redacted once, however often it is asked for.

        A text in a language that no model reads is withheld whole, and many such stop the job.
        """
        if self.preset == "off" or not texts:
            return list(texts)
        keys, known = self._keys(texts), self.store.redactions.all()
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        unread = UnreadTally()
        if missing:
            results = zip(missing, self._redact(list(missing.values())), strict=True)
            counted = tracked(results, "Removing PII", "texts", len(missing), each=0.01)
            while done := list(islice(counted, CHECKPOINT)):
                for _, result in done:
                    unread.add([result])
                # A withheld text is not stored, so the next run counts it again.
                read = [(key, r.text) for key, r in done if r.language not in r.unread]
                self.store.redactions.add(read)
                known.update(read)
        unread.stop_if_many(of=len(texts))
        return [known.get(key, f"<{UNREAD}>") for key in keys]

    def drop_stale(self, public: Sequence[str]) -> None:
        """Drop the redactions of texts that are neither among the records nor public."""
        if stored := self.store.redactions.all().keys():
            current = self._keys([*self.store.records.texts(), *public])
            self.store.redactions.remove(stored - set(current))

    def _redact(self, texts: list[str]) -> Iterator[Redaction]:
        redactor = self.settings.redactor(self.preset)
        if self.executor is None:
            return redactor.redact(texts)
        return warning_of_unread(shards.apply(self.executor, _redact_shard, redactor, texts))

    def _keys(self, texts: Sequence[str]) -> list[str]:
        return [self.store.hash(self.fingerprint, text) for text in texts]


def _redact_shard(redactor: Redactor, texts: list[str]) -> list[Redaction]:
    """Without `redact`'s warning, which a worker would give for its shard and to nobody."""
    return [redactor.redact_record([text])[0] for text in texts]
