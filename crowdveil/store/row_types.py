"""The rows of the run store. Those that can hold private text show none in their `repr`."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal

from crowd import Item
from dprewrite import Guarantee

NO_FIT = "no label fits"
"""The source of an empty label, and the gold of a record that should get one."""


@dataclass(slots=True, repr=False)
class StoredRecord:
    """A private record, as last read from the data."""

    handle: str
    """A keyed hash of the id, by which the other tables refer to the record."""
    digest: str
    """A keyed hash of the text, which shows whether the record has been edited."""
    position: int
    id: str
    text: str
    gold: str | None
    person: str | None
    known: str | None = None


@dataclass(frozen=True, repr=False)
class NewRelease:
    """A draw on its way into the store."""

    guarantee: Guarantee | None
    records: Sequence[StoredRecord]
    """All the records that it drew on, and is charged to."""
    rewrites: Sequence[tuple[StoredRecord, Sequence[str]]]
    pool: Sequence[str]
    pii: str
    """The preset of PII removal that ran ahead of the rewriter."""
    seed: int | None
    """Makes the order of the texts repeatable, in a simulation."""
    source: str | None = None
    """What a writer makes more of the pool from."""
    public: Sequence[str] = ()
    """The owner's public texts, which may be among the pool."""


@dataclass(frozen=True, repr=False)
class PoolSource:
    """What a release's texts are written from, and what they were last written for, if ever."""

    text: str
    rounds: int | None
    digest: str | None
    total: int | None


@dataclass(frozen=True)
class Release:
    """One draw of a rewriter."""

    id: str
    guarantee: Guarantee | None
    seed: int
    """For the order of its batches, so that a preview shows what will be sent. Not for noise."""
    unpaid: bool
    """Drawn but not yet charged. The store gives out none of its texts."""
    pii: str


@dataclass(slots=True, repr=False)
class StoredItem:
    """A text that may be shown: a rewrite, a text of a pool, or a control question."""

    id: str
    text: str
    group: str
    handle: str | None
    """The record that a rewrite stands for."""
    answer: str | None
    """The right label of a control question."""
    vetoed: bool
    original: str | None
    """The item whose text this one asks about again, after a change of labels."""

    def for_crowd(self) -> Item:
        return Item(self.id, self.text, self.group)


@dataclass(frozen=True)
class SentBatch:
    name: str
    release: str
    started: str
    votes: int
    """How many votes each text is to get."""
    cost: Decimal | None
    texts: int


@dataclass(slots=True, repr=False)
class StoredVote:
    item: str
    group: str
    version: int
    worker: str
    label: str | None


@dataclass(frozen=True)
class BlockedWorker:
    worker: str
    set_aside: bool
    """Whether their votes are left out."""
    votes: int


@dataclass(frozen=True, slots=True)
class Label:
    """The result for one record. An empty label has its reason in `source`."""

    label: str = ""
    confidence: float | None = None
    source: str = "no votes"


@dataclass(slots=True, repr=False)
class LabelledRecord:
    position: int
    id: str
    label: str
    confidence: float | None
    source: str


@dataclass(slots=True, repr=False)
class Prediction:
    handle: str
    digest: str
    probabilities: bytes
    """A little-endian float32 for each label."""
    before_sample: int | bytes | None
    """For a record of the owner's sample, its label before the sample was learnt from: the label's
    number or, with several labels, a byte for each tick."""
    is_stray: bool = False
    """Whether no label fits it."""
    is_unlike: bool = False
    """Whether it came later than the others, and is unlike them."""
    thresholds: bytes | None = None
    """With several labels, the probability from which each is given, as float32 too."""


@dataclass(slots=True, repr=False)
class SampledRecord:
    """A record that the owner is asked about, with the owner's label once they have given one."""

    handle: str
    digest: str
    id: str
    text: str
    label: str | None


@dataclass(slots=True, repr=False)
class Quotation:
    shown: str
    original: str | None


def dump_guarantee(guarantee: Guarantee | None) -> str:
    return json.dumps(guarantee and asdict(guarantee))


def load_guarantee(text: str) -> Guarantee | None:
    fields = json.loads(text)
    return None if fields is None else Guarantee(**fields)
