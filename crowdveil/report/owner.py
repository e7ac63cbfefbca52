"""What `check` and `review` return. The `repr` of each is what its command prints."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crowdveil.stages.labels.weak_classes import class_lines

if TYPE_CHECKING:
    import pandas as pd

_MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1", "share": "Share of records"}
_SUFFIXES = {"value": "", "low": "_low", "high": "_high"}


@dataclass(frozen=True, repr=False)
class Check:
    """What the owner's sample says of the labels."""

    estimates: dict[str, Any] | None
    left: int
    """How many records of the sample have no label yet."""
    sheet: Path
    remark: str
    """Who voted, unless it was people alone."""

    @property
    def classes(self) -> "pd.DataFrame":
        """Each class's precision, recall, F1 and share, with the ends of their 95% intervals."""
        import pandas as pd

        rows = {
            row["label"]: {"sampled": row["sampled"]}
            | {m + suffix: row[m][end] for m in _MEASURES for end, suffix in _SUFFIXES.items()}
            for row in (self.estimates or {}).get("classes", ())
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("label")

    def __repr__(self) -> str:
        lines = list(estimate_lines(self.estimates, self.remark)) if self.estimates else []
        if self.left:
            lines.append(
                f"{self.left} records of the sample have no label. Fill in {self.sheet} and check "
                "again."
            )
        if self.left and self.estimates:
            lines.append("The figures are too kind if you passed over the hard ones.")
        return "\n".join(lines)


@dataclass(frozen=True, repr=False)
class Review:
    """How a sitting stands."""

    learnt: int
    """How many answers this call took in."""
    answers: int
    """How many records the owner has labelled in all, those of `check` included."""
    changed: int
    """How many labels this call changed."""
    left: int
    """How many records of the sitting have no label yet."""
    sheet: Path | None
    """The sheet to fill in, while there is one."""
    _results: Mapping[str, Any]

    def __repr__(self) -> str:
        lines = []
        if self.learnt:
            lines.append(f"Learnt:    {self.learnt:,} answers, which makes {self.answers:,} in all")
            lines += class_lines({**self._results, "changed": self.changed})
        if self.sheet:
            lines.append(
                f"Next:      fill in the {self.left:,} empty labels in {self.sheet}, and review "
                f'again. Write "?" where you cannot tell.'
            )
        nothing = "Nothing was learnt: no answer was given, or no record is left to ask about."
        return "\n".join(lines) or nothing


def estimate_lines(found: Mapping[str, Any], remark: str) -> Iterator[str]:
    name = found["measure"] + (f" ({remark})" if remark else "")
    now, before = found["after"] or found["before"], found["before"]
    yield (
        f"{name}: {now['f1']:.3f}, 95% interval {now['low']:.3f} to {now['high']:.3f}, "
        f"on {found['size']} records" + (f", for {found['target']}" if found["target"] else "")
    )
    if found["after"]:
        yield f"It was {before['f1']:.3f} before the model learnt from these answers."
    yield f"Accuracy: {_interval(found['accuracy'])}\n"
    width = max(len(row["label"]) for row in (*found["classes"], {"label": "Class"}))
    titles = "".join(f"  {title:16}" for title in _MEASURES.values())
    yield f"{'Class':{width}}  Sampled{titles}"
    for row in found["classes"]:
        cells = "".join(f"  {_interval(row[measure]):16}" for measure in _MEASURES)
        yield f"{row['label']:{width}}  {row['sampled']:7}{cells}".rstrip()
    yield ""
    if missed := [row["label"] for row in found["classes"] if not row["sampled"]]:
        yield f"The sample has no record of {', '.join(missed)}. A larger --size may find some."
    if found["confusions"]:
        pairs = (f"{c['truth']} taken for {c['given']} ({c['count']})" for c in found["confusions"])
        yield f"Commonest mistakes: {', '.join(pairs)}."
    yield _threshold_line(found["threshold"], found["wanted"])
    if found["newer"]:
        yield f"{found['newer']:,} records came after the sample was drawn. Check again for them."


def _threshold_line(cut: Mapping[str, Any] | None, wanted: float) -> str:
    goal = f"an accuracy of {wanted:g}"
    if cut is None:
        return f"No confidence is high enough for {goal}. `crowdveil review` may change that."
    measured = (
        f"Labels with a confidence of {cut['confidence']:.3f} or more cover {cut['covered']:,} "
        f"records, and their accuracy is {_interval(cut['accuracy'])}."
    )
    if cut["assured"]:
        return f"{measured} The sample shows that they reach {goal}."
    return f"{measured} The sample suggests {goal}, but is too small to show it."


def _interval(found: Mapping[str, float]) -> str:
    """An interval from 0 to 1 means that the sample has no case to measure."""
    if (found["low"], found["high"]) == (0, 1):
        return "unknown"
    return f"{found['value']:.2f} ({found['low']:.2f}-{found['high']:.2f})"
