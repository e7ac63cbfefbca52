"""Label Studio: tasks and a labelling config out, its JSON export in."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from corpus.errors import InputError
from corpus.safe_writing import write_text
from corpus.tables.encodings import decode_text
from corpus.tables.formats.json_stream import JsonStream
from corpus.vote_exports.label_studio import (
    CANT_TELL,
    JOINER,
    NONE_OF_THESE,
    QUESTION,
    annotations,
    latest,
    rival,
)
from crowd.escaping import legal
from crowd.files.formats.inbox_tables import Answer, parse_seconds
from crowd.interface import Batch, Task
from crowd.render_templates import render

SUFFIX = ".json"
CONFIG = "config.xml"


def write(task: Task, batch: Batch, path: Path) -> None:
    config = render("label_studio.xml", task=task, cant_tell=CANT_TELL, none_of_these=NONE_OF_THESE)
    write_text(path.with_name(CONFIG), config.replace("&#36;", f"{JOINER}${JOINER}"))
    _dump(path, [{"data": {"item": item.id, "text": legal(item.text)}} for item in batch.items])


def erase(path: Path, items: Collection[str]) -> None:
    if not isinstance(tasks := _load(path), list):
        raise InputError(f"{path} is not a JSON list of Label Studio tasks. Restore or delete it.")
    _dump(path, [task for task in tasks if task["data"]["item"] not in items])


def is_export(path: Path) -> bool:
    """Whether a JSON file is for `read`. Another tool's has no `data` or `annotations`."""
    tasks = _load(path)
    if not isinstance(tasks, list):
        return False
    first = tasks[0] if tasks else None
    return not isinstance(first, dict) or not first.keys().isdisjoint({"data", "annotations"})


def read(path: Path) -> Iterator[Answer]:
    """An export with only one question is read whatever its name, as a CSV export is."""
    tasks = {}
    for number, task in enumerate(_load(path), start=1):
        place = f"{path}, task {number}"
        try:
            if found := annotations(task["annotations"]):
                tasks[place, str(task["data"]["item"])] = found
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(
                f"{place}: not a task of this project as Label Studio exports it. Export as JSON "
                f"(not JSON-MIN) from a project that uses the outbox's {CONFIG}."
            ) from None
    answered = [one.answers for found in tasks.values() for one in found]
    names = {name for answers in answered for name in answers}
    question = names.pop() if len(names) == 1 else QUESTION
    if (other := rival(question, answered)) is not None:
        raise InputError(
            f'{path}: some answers are to a question named "{other}", which may not be this '
            f"job's. If it is, change their from_name to \"{question}\", as in the outbox's "
            f"{CONFIG}. If not, take them out."
        )
    for (place, item), found in tasks.items():
        for user, answers, seconds in latest(found, question):
            yield Answer(place, item, f"user-{user}", answers[question], parse_seconds(seconds))


def _dump(path: Path, tasks: list[Any]) -> None:
    write_text(path, json.dumps(tasks, indent=1) + "\n")


def _load(path: Path) -> Any:
    """The file's value. It is None if there are several, as in JSON Lines."""
    with JsonStream(path, decode_text(path)) as stream:
        values = list(stream.values())
    return values[0] if len(values) == 1 else None
