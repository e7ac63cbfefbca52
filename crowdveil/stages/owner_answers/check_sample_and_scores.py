"""The owner's own labels for a uniform sample of the records, and what they say of the rest."""

import random
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from corpus.label_syntax import NONE, Choices
from crowdveil.stages.labels.aggregate_votes import Tally
from crowdveil.store.database import Store
from crowdveil.store.label_history import brought_within
from crowdveil.store.owner_answers import NO_LABEL
from crowdveil.store.row_types import NO_FIT, Label

if TYPE_CHECKING:
    import numpy as np

    from aggregation.scores.check_intervals import Remainder

SIZE = 100
WANTED_ACCURACY = 0.9
MOST_CONFUSIONS = 5

Outcome = tuple[str, str | None]
"""A record's label, which is empty if it has none, and the owner's answer for it."""


def draw_sample(store: Store, size: int | None, rng: random.Random | None = None) -> None:
    """Make the sample the first `size` of today's records in a random order.

    The order is kept, so a sample is fair at any size, and shrinking it loses no answer. Records
    that have come since the last draw take random places in it. A finished sample does not shrink.
    """
    rng, checks = rng or random.SystemRandom(), store.checks
    records = [record for record in store.records.all() if record.text.strip()]
    sample, drawn = checks.sample(), [record.handle for record in checks.all()]
    size = size or checks.size or len(sample) or SIZE
    if not checks.unanswered():
        size = max(size, len(sample))
    rng.shuffle(records)
    taken = set(drawn)
    undrawn = checks.eligible() - taken
    by_handle = {record.handle: record for record in records}
    queue = iter([*drawn, *(handle for handle in by_handle if handle in undrawn)])
    earlier = taken | undrawn
    order = [by_handle[next(queue)] if r.handle in earlier else r for r in records]
    length = max([size, *(n for n, record in enumerate(order, 1) if record.handle in taken)])
    checks.redraw(order[:length], size)


def measure(
    store: Store,
    tally: Tally,
    labels: Mapping[str, Label],
    earlier: Mapping[str, str],
    in_part: Mapping[str, Label],
) -> dict[str, Any] | None:
    """Score labels.csv, in which the owner's answers, whole or `in_part`, replace `labels`.

    `labels` must owe nothing to the sample's answers for the same records. `earlier` has their
    labels from before any of the sample was learnt from. A sampled record that the owner passed
    over counts as wrong. So does one that they could give no label, unless the model gave none.
    """
    sample, in_hand = store.checks.sample(), store.known.answers()
    # A known label answers for its record, but does not show how far the owner has got.
    answered = (n for n, r in enumerate(sample, 1) if r.label and r.handle not in in_hand)
    reached = max(answered, default=0) if store.checks.unanswered() else len(sample)
    if not (answers := {record.handle: record.label for record in sample[:reached]}):
        return None
    import numpy as np

    from aggregation.scores import check_intervals

    owned, eligible = store.answers(), store.checks.eligible()
    reviewed = {record.handle: record.label for record in store.reviews.all() if record.label}
    reviewed |= in_hand
    known = reviewed | answers
    no_fit = NONE if tally.choices.multiple else NO_LABEL
    now = {h: no_fit if found.source == NO_FIT else found.label for h, found in labels.items()}
    # Reviewed and known records are no random choice, so only the others stand for the remainder.
    fair = [handle for handle in answers if handle not in reviewed]
    readable = {record.handle for record in store.records.all() if record.text.strip()}
    unseen = (readable & eligible) - known.keys()
    remainder = check_intervals.Remainder(len(fair), len(unseen))
    bounds = store.part_answers.all()
    aided = _standing_for_part_answers(fair, unseen, bounds.keys())

    def of_the_file(model: Mapping[str, str], mended: Mapping[str, str]) -> dict[str, Any]:
        filed = {**model, **{h: brought_within(bounds[h], model[h], tally.choices) for h in bounds}}
        outcomes = [((filed if h in aided else model)[h], answers[h]) for h in fair]
        outcomes += [(mended.get(handle, filed[handle]), known[handle]) for handle in known]
        return _figures(outcomes, tally, remainder)

    unaided = [(now[handle], answer) for handle, answer in answers.items()]
    helped = {h: found for h, found in in_part.items() if h in aided or h not in answers}
    scored = [(helped[h].label if h in helped else now[h], answers[h]) for h in answers]
    *_, right = _as_ticks(scored, tally.choices)
    # Confidences are compared as labels.csv gives them. A record with no label has none.
    shown = {**labels, **helped}
    confidence = {h: round(found.confidence, 4) for h, found in shown.items() if found.confidence}
    sampled = np.array([confidence.get(handle, -1.0) for handle in answers])
    others = np.array([confidence[handle] for handle in confidence.keys() - owned.keys()])
    wanted = store.wanted_accuracy or WANTED_ACCURACY
    cut = check_intervals.threshold(sampled, right, others, wanted) if len(others) else None
    return of_the_file(now, owned) | {
        "size": len(answers),
        "left": len(store.checks.unanswered()),
        "passed_over": sum(answer is None for answer in answers.values()),
        "no_label": sum(answer == NO_LABEL != said for said, answer in unaided),
        "newer": len(readable - eligible),
        "estimated": remainder.unseen,
        "measure": "macro-F1" if tally.target is None else "F1",
        "target": tally.target,
        "before": of_the_file(now | dict(earlier), store.reviews.answers() | in_hand)["after"],
        "new_texts": _figures(unaided, tally, None),
        "confusions": _mistakes(unaided, tally.choices),
        "multiple": tally.choices.multiple,
        "wanted": wanted,
        "threshold": cut and asdict(cut),
    }


def _standing_for_part_answers(
    fair: Sequence[str], unseen: set[str], in_part: Collection[str]
) -> set[str]:
    """The sampled records that are scored with their answers in part.

    Their share is at most that among the unseen records, since the sample is the likelier to have
    been answered before.
    """
    most = len(fair) * len(unseen.intersection(in_part)) // max(len(unseen), 1)
    return set([handle for handle in fair if handle in in_part][:most])


def _figures(outcomes: list[Outcome], tally: Tally, rest: "Remainder | None") -> dict[str, Any]:
    """A value is None where the sample has no case to measure it on."""
    from aggregation.scores import check_intervals

    given, truth, right = _as_ticks(outcomes, tally.choices)
    classes = []
    for k, name in enumerate(tally.labels):
        row = asdict(check_intervals.class_quality(given[:, k], truth[:, k], remainder=rest))
        unmeasured = ["recall", "f1"] * (not row["sampled"]) + ["precision"] * (not row["given"])
        classes.append({"label": name, **row} | {m: row[m] | {"value": None} for m in unmeasured})
    column, count = tally.target_column, len(tally.labels)
    f1 = check_intervals.headline_f1(given, truth, column, classes=count, remainder=rest)
    value = f1.value if column is None else classes[column]["f1"]["value"]
    return {
        "after": {"f1": value, "low": f1.low, "high": f1.high},
        "accuracy": asdict(check_intervals.rate(right, remainder=rest)),
        "classes": classes,
    }


def _as_ticks(outcomes: list[Outcome], choices: Choices) -> tuple["np.ndarray", ...]:
    """The labels given, the true ones, and whether each record's whole answer is right."""
    import numpy as np

    given, truth = (
        choices.ticks(answer if answer in choices else "" for answer in column)
        for column in zip(*outcomes, strict=True)
    )
    return given, truth, np.array([said == answer for said, answer in outcomes])


def _mistakes(outcomes: list[Outcome], choices: Choices) -> list[dict[str, Any]]:
    """The commonest. One of several labels is missed, or wrongly given: the other side is None."""
    found: Counter[tuple[str | None, str | None]] = Counter()
    for given, truth in outcomes:
        if truth and given != truth and given in choices and truth in choices:
            said, were = choices.split(given), choices.split(truth)
            if choices.multiple:
                found.update((label, None) for label in were if label not in said)
                found.update((None, label) for label in said if label not in were)
            else:
                found[truth, given] += 1
    places = {label: place for place, label in enumerate([*choices.labels, None])}
    ranked = sorted(found, key=lambda pair: (-found[pair], *map(places.get, pair)))
    return [{"truth": t, "given": g, "count": found[t, g]} for t, g in ranked[:MOST_CONFUSIONS]]
