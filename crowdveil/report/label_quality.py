"""How good the labels are, in all and class by class, in the shape that the owner's page shows."""

from dataclasses import dataclass
from typing import Any

from crowdveil.report.job_statistics import Private
from crowdveil.settings.all_tables import JobSettings
from crowdveil.store.database import Store

CONFUSIONS = 5
WEAK_F1 = 0.6
"""A class that is measured below this is flagged, whatever its votes looked like."""


@dataclass(frozen=True)
class Estimate:
    """A share, with its 95% interval if it has one."""

    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Measured:
    against: str
    estimates: dict[str, Estimate]
    """By name, the headline first."""

    @property
    def headline(self) -> tuple[str, Estimate]:
        return next(iter(self.estimates.items()))


@dataclass(frozen=True)
class ClassRow:
    label: str
    records: int
    share: float
    """Of all the records, those that were given this label."""
    true_share: Estimate | None
    """The class's share of the records by the owner's random sample, whatever their labels say."""
    texts: int | None
    """How many published texts the crowd gave this label."""
    agreement: float | None
    precision: Estimate | None
    recall: Estimate | None
    f1: Estimate | None
    problem: str | None
    warning: str | None


def measured(private: Private) -> list[Measured]:
    """Against the gold labels, and against the owner's sample, as far as there are any."""
    found = []
    if scores := private.scores:
        f1 = f"F1 for “{scores['target']}”" if scores["target"] else "Macro-F1"
        names = {f1: "f1", "Accuracy": "accuracy", "Precision": "precision", "Recall": "recall"}
        estimates = {
            n: Estimate(scores[key], *scores["intervals"][key]) for n, key in names.items()
        }
        found.append(Measured(f"{scores['items']:,} gold labels", estimates))
    if check := private.check:
        best, name = check["after"] or check["before"], check.get("measure", "F1")
        stored = {
            name[0].upper() + name[1:]: best | {"value": best["f1"]},
            "Accuracy": check.get("accuracy"),
        }
        estimates = {n: known for n, figure in stored.items() if (known := _estimate(figure))}
        found.append(Measured(f"the {check['size']:,} random records that you labelled", estimates))
    return found


def rows(store: Store, settings: JobSettings, private: Private) -> list[ClassRow]:
    """Every class of the task, the weakest first. There are none until there are labels."""
    if store.results is None:
        return []
    known = {row["label"]: row for row in private.classes or ()}
    asked = (store.settings or {})["asking"]["task.labels"]
    order = settings.task.labels if settings.task else []
    labels = list(known) or (order if sorted(order) == asked else asked)
    scores = (
        _gold_scores(private.scores, private.multiple)
        if private.scores
        else _sample_scores(private.check)
    )
    check = private.check or {}
    # The owner's answers mend labels.csv but not the model, so a class is judged without them.
    unaided = scores if private.scores else _sample_scores(check.get("new_texts", check))
    sampled = {row["label"]: row.get("share") for row in check.get("classes", ())}
    found = []
    for label in labels:
        records, row = private.labels.get(label, 0), known.get(label, {})
        precision, recall, f1 = scores.get(label, (None, None, None))
        if not row.get("problem"):
            row = row | _problem(records, unaided.get(label, (None,))[-1], f1)
        found.append(
            ClassRow(
                label=label,
                records=records,
                share=records / max(private.records, 1),
                true_share=_estimate(sampled.get(label)),
                texts=row.get("texts"),
                agreement=row.get("agreement"),
                precision=precision,
                recall=recall,
                f1=f1,
                problem=row.get("problem"),
                warning=row.get("warning"),
            )
        )
    return sorted(found, key=_strength)


def _strength(row: ClassRow) -> tuple[bool, bool, float, int]:
    return row.problem is None, row.records > 0, row.f1.value if row.f1 else 1, row.texts or 0


def _problem(records: int, unaided: Estimate | None, shown: Estimate | None) -> dict[str, str]:
    if not records:
        return {"problem": "empty", "warning": "No record was given this label."}
    if unaided and unaided.value < WEAK_F1:
        warning = "This class is often missed, or wrongly given."
        if unaided != shown:
            warning += f" Without your own answers, its F1 is {unaided.value:.3f}."
        return {"problem": "weak", "warning": warning}
    return {}


def confusions(private: Private) -> list[dict[str, Any]]:
    """The commonest mistakes: `count` records of the class `truth` were labelled `given`.

    Of several labels, one is missed or wrongly given, and the other side is None.
    """
    if not private.scores:
        return (private.check or {}).get("confusions", [])[:CONFUSIONS]
    table = private.scores["confusion"]
    cells = [
        (row, column, count)
        for row, counts in zip(table["index"], table["data"], strict=True)
        for column, count in zip(table["columns"], counts, strict=True)
    ]
    if private.multiple:
        missed = [(label, None, n) for label, outcome, n in cells if outcome == "missed"]
        cells = missed + [(None, label, n) for label, outcome, n in cells if outcome == "extra"]
    mistakes = [{"truth": t, "given": g, "count": n} for t, g, n in cells if n and g != t]
    return sorted(mistakes, key=lambda mistake: -mistake["count"])[:CONFUSIONS]


def _gold_scores(scores: dict[str, Any], multiple: bool) -> dict[str, tuple[Estimate | None, ...]]:
    table = scores["confusion"]
    found: dict[str, tuple[Estimate | None, ...]] = {}
    true = dict(zip(table["index"], table["data"], strict=True))
    if multiple:
        return {
            label: _rates(n, n + extra, n + missed) for label, (n, missed, extra) in true.items()
        }
    for label in {*table["index"], *table["columns"]}:
        given = right = 0
        if label in table["columns"]:
            column = table["columns"].index(label)
            given = sum(counts[column] for counts in table["data"])
            right = true[label][column] if label in true else 0
        found[label] = _rates(right, given, sum(true.get(label, ())))
    return found


def _rates(right: int, given: int, size: int) -> tuple[Estimate | None, ...]:
    return _ratio(right, given), _ratio(right, size), _ratio(2 * right, given + size)


def _sample_scores(check: dict[str, Any] | None) -> dict[str, tuple[Estimate | None, ...]]:
    return {
        row["label"]: tuple(_estimate(row[key]) for key in ("precision", "recall", "f1"))
        for row in (check or {}).get("classes", ())
        if row["sampled"]
    }


def _estimate(stored: dict[str, Any] | None) -> Estimate | None:
    if not stored or stored["value"] is None:
        return None
    return Estimate(stored["value"], stored["low"], stored["high"])


def _ratio(part: int, whole: int) -> Estimate | None:
    return Estimate(part / whole) if whole else None
