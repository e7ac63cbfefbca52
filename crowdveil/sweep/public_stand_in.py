"""For an owner with no gold: a labelled public file, split to play every part of a job."""

import random

from corpus import read_records, write_rows
from corpus.errors import InputError
from corpus.records import read_texts
from corpus.tables.cells import match_label
from crowdveil.settings.all_tables import JobSettings
from crowdveil.settings.load import build_settings
from crowdveil.sweep.grid import work_dir

MIN_TEXTS = 20


def with_stand_in(project: JobSettings) -> JobSettings:
    """The project as it reads the files that `write_stand_in` makes, in place of its own."""
    if project.data.dataset is not None:
        raise InputError(
            f"{project.origin}: a named dataset has gold labels of its own. Remove sweep.labelled."
        )
    folder = work_dir(project)
    data = {"path": folder / "records.jsonl", "gold": "label", "public": folder / "public.jsonl"}
    crowd = project.tables.get("crowd", {}) | {"reader": folder / "reader.jsonl"}
    tables = {**project.tables, "data": data, "crowd": crowd}
    return build_settings(tables, project.file, folder=project.folder)


def write_stand_in(project: JobSettings) -> None:
    """One half plays the records. The workers learn from the other, the default public text."""
    examples = _examples(project)
    random.Random(0).shuffle(examples)
    records, rest = examples[::2], examples[1::2]
    public = [row["text"] for row in rest]
    if project.data.public is not None:
        # These records are public too, so the gaps that this leaves give nothing away.
        held_out = {_plain(row["text"]) for row in records}
        own = read_texts(
            project.data.public,
            text=project.data.text_columns,
            encoding=project.data.other_encoding,
        )
        public = [text for text in own if _plain(text) not in held_out]
    folder = work_dir(project)
    write_rows(folder / "records.jsonl", ("text", "label"), records)
    write_rows(folder / "reader.jsonl", ("text", "label"), rest)
    write_rows(folder / "public.jsonl", ("text",), ({"text": text} for text in public))


def _examples(project: JobSettings) -> list[dict[str, str]]:
    """Distinct texts, since one that fell in both halves would be its own answer."""
    path, task = project.sweep.labelled, project.task
    assert path is not None and task is not None
    rows = read_records(path, gold="label", encoding=project.data.other_encoding)
    examples: dict[str, dict[str, str]] = {}
    for index, row in enumerate(rows):
        if row.gold is None or not row.text.strip():
            continue
        if (label := match_label(row.gold, task.labels)) is None:
            raise InputError(
                f"{rows.where(index)}: the label is not one of {', '.join(task.labels)}. "
                "Correct it, or leave it empty."
            )
        examples.setdefault(_plain(row.text), {"text": row.text, "label": label})
    if len(examples) < MIN_TEXTS:
        raise InputError(
            f"{path} has {len(examples)} different labelled texts, and a sweep needs {MIN_TEXTS} "
            "at the very least. Give it about twice as many as you have records."
        )
    return list(examples.values())


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())) or text
