"""The model card: the README.md of an exported model."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from crowd import Task
from crowdveil.exported_model.runtime.files import FORMAT, Description
from crowdveil.report.check_and_review_output import estimate_lines
from crowdveil.report.job_statistics import Published
from crowdveil.report.terminal_summary import in_brief, limit_in_words

_USE = """\
## Use

It needs only `onnxruntime`, `tokenizers` and `numpy`, and no network. In this folder, run
`pip install .`, and put these lines in `serve.py`, elsewhere:

```python
import {package}
from fastapi import FastAPI

app, classifier = FastAPI(), {package}.load({encoder})


@app.post("/label")
def label(texts: list[str]):
    labels = classifier.predict(texts).tolist()
    return {{"labels": labels, "drift": classifier.drift and classifier.drift.share}}
```

`pip install fastapi uvicorn && uvicorn serve:app` serves it, to this machine alone.
`predict_proba` gives a column for each of `classes_`. `drift` is None until the latest texts are
unlike those that the model learnt from. With crowdveil itself,
`crowdveil predict THIS_FOLDER new.csv -o labels.csv` labels a file.

{limits}
It has learnt one task, and is less accurate on texts from another source, period or language.
"""


def use(about: Description, package: str, *, has_encoder: bool, has_rest: bool) -> str:
    """The card's last section."""
    limits = (
        "The model gives every text a label, since one of them takes whatever the others do not."
        if has_rest
        else 'The label is "" where the model finds that none fits. It misses some such texts.'
    )
    limits += (
        " It takes shortcuts with a text that leaves little doubt, which can change its confidence "
        "and, rarely, its label. `load(exact=True)` turns them off."
    )
    if not has_encoder:
        limits = (
            f"The encoder `{about.encoder}` came from a folder, and is left out in case it is "
            "private. Name the folder `encoder` of any full export that uses it, in `load` or "
            f"with `--encoder`. {limits}"
        )
    return _USE.format(package=package, encoder="" if has_encoder else '"encoder"', limits=limits)


def shareable(about: Description, task: Task, public: Published) -> str:
    """Its arguments hold nothing private, so neither does the card."""
    guarantee = public.guarantee
    assert guarantee is not None
    change = "adding or removing" if guarantee.relation == "add_remove" else "replacing the text of"
    privacy = (
        "**This model may be given to anyone.** It learnt from the task, the published texts and "
        "their votes, and not from the records or the owner's answers. So it carries "
        f"the guarantee of the published texts: {in_brief(guarantee)}, for {change} one "
        f"{guarantee.unit}. "
        + (f"{limit_in_words(public.limit)} " if public.limit else "")
        + "It holds the published texts' vectors, and the words that they share. The guarantee "
        "assumes that the task and the encoder are public, and that no text was vetoed for what "
        "the owner knew of the records. Public texts, and the task's examples, are learnt from as "
        "they are: it does not cover a record that is also one of those."
    )
    quality = (
        "Not stated, because a figure measured on the private records would tell of them. Measure "
        "it on some labelled texts of your own."
    )
    return _card(about, task, privacy, _votes(about, public) + ".", quality)


def private(
    about: Description,
    task: Task,
    public: Published,
    results: Mapping[str, Any],
    answers: int,
    in_part: int,
) -> str:
    """The answers `in_part` were given before the labels changed, and settle only some labels."""
    privacy = (
        "**This model is as private as the records. Do not share it.** It learnt from them with "
        "no noise, and its word list holds words of theirs, which may be names. It also holds "
        "the mean vectors of small groups of records, which tell what they say. No guarantee "
        "covers it, and `crowdveil forget` does not reach this copy: export it again afterwards. "
        "`crowdveil export --shareable` writes one that may be shared."
    )
    total = answers + in_part
    training = f"{_votes(about, public)}, on the records, and on {total:,} answers of the owner."
    if in_part:
        training += f" Of those, {in_part:,} were given in earlier labels, and count in part."
    quality = "Not measured. Run `crowdveil check`, and export again."
    if "classes" in (check := results.get("check") or {}):
        figures = check | check.get("new_texts", {}) | {"new_texts": None}
        table = "\n".join(estimate_lines(figures, about.voters))
        quality = (
            "On a random sample of the records that the owner labelled. No record was scored by a "
            f"fit that had seen its answer.\n\n```\n{table}\n```"
        )
    weak = [found for found in results.get("classes", ()) if found["problem"]]
    quality += "".join(f"\n\n`{c['label']}` is {c['problem']}. {c['warning']}" for c in weak)
    return _card(about, task, privacy, training, quality)


def _votes(about: Description, public: Published) -> str:
    remark = f" ({about.voters})" if about.voters else ""
    return f"the votes{remark} on {public.texts:,} published texts"


def _card(about: Description, task: Task, privacy: str, training: str, quality: str) -> str:
    labels = (
        f"- `{label}`" + (f": {task.descriptions[label]}" if label in task.descriptions else "")
        for label in task.labels
    )
    parts = (
        f"# Classifier: {' '.join(task.question.split())}",
        privacy,
        "## Labels",
        "\n".join(labels),
        "## Method",
        f"A logistic regression over word counts and the sentence encoder `{about.encoder}`, "
        f"fitted on {training} Written by crowdveil {version('crowdveil')}, in format {FORMAT}.",
        "## Quality",
        quality,
    )
    return "\n\n".join(parts) + "\n"
