"""What `check` and `review` return. The `repr` of each is what its command prints."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crowdveil.report.terminal_summary import class_lines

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
        """Each class's precision, recall, F1 and share, with the ends of their 95% intervals.

        A value is NaN where the sample has no case to measure it on.
        """
        import pandas as pd

        rows = {
            row["label"]: {"sampled": row["sampled"]}
            | {m + suffix: row[m][end] for m in _MEASURES for end, suffix in _SUFFIXES.items()}
            for row in (self.estimates or {}).get("classes", ())
        }
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("label")
        return table.apply(pd.to_numeric)

    def __repr__(self) -> str:
        lines = list(estimate_lines(self.estimates, self.remark)) if self.estimates else []
        if self.left:
            lines.insert(
                0,
                f"Not finished: {self.left} records of the sample have no label. Fill in "
                f'{self.sheet}, in order, and check again. Write "?" where you can give no label. '
                "To label fewer, check with a smaller --size.",
            )
        return "\n".join(lines)


@dataclass(frozen=True, repr=False)
class Review:
    """How a review stands."""

    learnt: int
    """How many answers this call took in."""
    answers: int
    """How many records the owner has labelled in all, those of `check` included."""
    changed: int
    """How many labels this call changed."""
    left: int
    """How many records of the review have no label yet."""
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
    value = f"{now['f1'] or 0:.3f}, 95% interval {now['low']:.3f} to {now['high']:.3f}"
    yield (
        f"{name}: {'unknown' if now['f1'] is None else value}, on {found['size']} records"
        + (f", for {found['target']}" if found["target"] else "")
    )
    whole = ", for a record's whole set of labels" if found.get("multiple") else ""
    yield f"Accuracy: {_interval(found['accuracy'])}{whole}"
    if unaided := found.get("new_texts"):
        yield "These figures are of labels.csv as it stands, with your own answers in it."
        if before["f1"] is not None:
            yield f"Before this sample's answers, its {found['measure']} was {before['f1']:.3f}."
        yield f"Without a record's own answer, the accuracy is {_interval(unaided['accuracy'])}."
    if count := found.get("no_label"):
        yield f"You could give {count} of the sample no label, so theirs count as wrong."
    if count := found.get("passed_over"):
        yield f"You passed over {count} of the sample. They count as wrong until you answer them."
    yield ""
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
        pairs = (f"{_in_words(c)} ({c['count']})" for c in found["confusions"])
        yield f"Commonest mistakes: {', '.join(pairs)}."
    if found.get("estimated") != 0:  # the owner has not labelled every record
        yield _threshold_line(found["threshold"], found["wanted"])
    if found["newer"]:
        yield f"{found['newer']:,} records came after the sample, and are left out. Check again."


def _in_words(mistake: Mapping[str, Any]) -> str:
    truth, given = mistake["truth"], mistake["given"]
    if truth is None or given is None:
        return f"{truth} missed" if given is None else f"{given} wrongly given"
    return f"{truth} taken for {given}"


def _threshold_line(cut: Mapping[str, Any] | None, wanted: float) -> str:
    goal = f"an accuracy of {wanted:g}"
    if cut is None:
        return f"No confidence is high enough for {goal}. `crowdveil review` may change that."
    measured = (
        f"Labels with a confidence of {cut['confidence']:.3f} or more cover {cut['covered']:,} "
        f"records besides yours, and their accuracy is {_interval(cut['accuracy'])}."
    )
    if cut["assured"]:
        return f"{measured} The sample shows that they reach {goal}."
    return f"{measured} The sample suggests {goal}, but is too small to show it."


def _interval(found: Mapping[str, Any]) -> str:
    if found["value"] is None or (found["low"], found["high"]) == (0, 1):
        return "unknown"
    return f"{found['value']:.2f} ({found['low']:.2f}-{found['high']:.2f})"
