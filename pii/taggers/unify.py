"""Many annotated sources as one corpus, made as PIIBench was."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from corpus.errors import InputError
from pii.spans import unite
from pii.taggers.examples import Example
from pii.taggers.piibench_types import canonical
from pii.taggers.tags import OUTSIDE

SPLITS = ("train", "validation", "test")
MIN_MENTIONS, CAP = 500, 150_000


@dataclass(frozen=True)
class UnifiedCorpus:
    """`mentions` and `suppressed` count spans by type, before any source is capped."""

    splits: dict[str, list[Example]]
    mentions: dict[str, int]
    suppressed: dict[str, int]
    repeats: int


def unify(
    sources: Mapping[str, Sequence[Example]],
    *,
    label_map: Mapping[str, str] | None = None,
    min_mentions: int = MIN_MENTIONS,
    cap: int = CAP,
    seed: int = 0,
) -> UnifiedCorpus:
    """Map the labels, drop repeated texts, suppress rare types, then cap and split each source."""
    seen: set[str] = set()
    mapped: dict[str, list[Example]] = {}
    for name in sorted(sources):
        mapped[name] = []
        for example in _relabel(name, sources[name], label_map):
            if example.text not in seen:  # or it could be in training and in the test
                seen.add(example.text)
                mapped[name].append(example)
    counts = Counter(s.type for examples in mapped.values() for e in examples for s in e.spans)
    kept = {kind: count for kind, count in counts.most_common() if count >= min_mentions}
    if not kept:
        raise InputError(
            f"No type has {min_mentions:,} mentions; the commonest has "
            f"{max(counts.values(), default=0):,}. Lower --min-mentions."
        )
    splits: dict[str, list[Example]] = {name: [] for name in SPLITS}
    for name, examples in mapped.items():
        drawn = random.Random(f"{seed} {name}").sample(examples, min(cap, len(examples)))
        drawn = [replace(e, spans=tuple(s for s in e.spans if s.type in kept)) for e in drawn]
        tenth = (len(drawn) + 5) // 10
        parts = drawn[2 * tenth :], drawn[tenth : 2 * tenth], drawn[:tenth]
        for split, part in zip(SPLITS, parts, strict=True):
            splits[split] += part
    suppressed = {kind: count for kind, count in counts.most_common() if kind not in kept}
    return UnifiedCorpus(splits, kept, suppressed, sum(map(len, sources.values())) - len(seen))


def _relabel(
    name: str, examples: Sequence[Example], label_map: Mapping[str, str] | None
) -> list[Example]:
    labels = {span.type for example in examples for span in example.spans}
    kinds = {label: canonical(label, label_map) for label in labels}
    if unknown := sorted(label for label, kind in kinds.items() if kind is None):
        more = f" and {len(unknown) - 12} more" if len(unknown) > 12 else ""
        raise InputError(
            f"The source {name} has labels that match none of the 48 types: "
            f"{', '.join(unknown[:12])}{more}. Give each a type, or O, in a --map file with the "
            "columns label and type."
        )
    relabelled = []
    for example in examples:
        spans = (replace(span, type=str(kinds[span.type])) for span in example.spans)
        united = unite(span for span in spans if span.type != OUTSIDE)
        relabelled.append(Example(example.text, tuple(united), name))
    return relabelled
