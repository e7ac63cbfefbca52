"""The owner's own labels for a uniform sample of the records, and what they say of the rest."""

import random
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from crowdveil.stages.labels.tally import Tally
from crowdveil.store import Label, Store

WANTED_ACCURACY = 0.9
MOST_CONFUSIONS = 5


def extend_sample(store: Store, size: int, rng: random.Random | None = None) -> None:
    """Make the sample uniform over today's records, and draw until it has `size`.

    Its order is random, so any start of it is fair. Records that have come since the last draw
    take their share of its places. The answers that they displace go on training the classifier.
    """
    rng, checks = rng or random.SystemRandom(), store.checks
    records = [record for record in store.records.all() if record.text.strip()]
    sample, eligible = checks.sample(), checks.eligible()
    newcomers = [r for r in rng.sample(records, len(sample)) if r.handle not in eligible]
    displaced = sample[len(sample) - len(newcomers) :]
    with store.transaction():
        checks.remove(displaced)
        for record in displaced:
            if record.label is not None:
                store.reviews.add([record])
                store.reviews.answer(record.handle, record.label)
        checks.add(newcomers)
        sampled = {record.handle for record in checks.sample()}
        rest = [record for record in records if record.handle not in sampled]
        checks.add(rng.sample(rest, min(max(size - len(sampled), 0), len(rest))))
        checks.mark_all_eligible()


def measure(
    store: Store, tally: Tally, labels: Mapping[str, Label], untaught: Mapping[str, str]
) -> dict[str, Any] | None:
    """Compare the sample's answers with `labels`, which must owe nothing to those same answers."""
    if not (answers := store.checks.answers()):
        return None
    import numpy as np

    from aggregation.scores import from_sample

    names = list(tally.labels)
    column = {name: number for number, name in enumerate(names)}
    truth = np.array([column[answer] for answer in answers.values()])
    given = np.array([column.get(labels[handle].label, -1) for handle in answers])
    earlier = np.array([column.get(untaught.get(h, labels[h].label), -1) for h in answers])

    def f1(predicted: np.ndarray) -> dict[str, float]:
        found = from_sample.headline_f1(predicted, truth, tally.target_column, classes=len(names))
        return {"f1": found.value, "low": found.low, "high": found.high}

    # Confidences are compared as labels.csv gives them. A record with no label has none.
    confidence = {h: round(found.confidence, 4) for h, found in labels.items() if found.confidence}
    sampled = np.array([confidence.get(handle, -1.0) for handle in answers])
    everyone, wanted = np.array([*confidence.values()]), store.wanted_accuracy or WANTED_ACCURACY
    cut = from_sample.threshold(sampled, given == truth, everyone, wanted) if confidence else None
    eligible = store.checks.eligible()
    return {
        "size": len(answers),
        "newer": sum(bool(found.label) and h not in eligible for h, found in labels.items()),
        "measure": "macro-F1" if tally.target is None else "F1",
        "target": tally.target,
        "before": f1(earlier),
        "after": f1(given) if untaught.keys() & answers.keys() else None,
        "accuracy": asdict(from_sample.proportion(int(np.sum(given == truth)), len(truth))),
        "classes": [
            {"label": name, **asdict(from_sample.class_quality(given == k, truth == k))}
            for name, k in column.items()
        ],
        "confusions": [
            {"truth": names[true], "given": names[said], "count": count}
            for true, said, count in from_sample.confusions(given, truth)[:MOST_CONFUSIONS]
        ],
        "wanted": wanted,
        "threshold": cut and asdict(cut),
    }
