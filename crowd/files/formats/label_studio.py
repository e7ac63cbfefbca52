"""Label Studio: tasks and a labelling config out, its JSON export in."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from corpus.errors import InputError
from corpus.files import write_text
from corpus.tables.encodings import decode_text
from corpus.votes.label_studio import CANT_TELL, JOINER, NONE_OF_THESE, annotations
from crowd.files.formats.answer import Answer, parse_seconds
from crowd.interface import Batch, Task
from crowd.markup import legal, render

SUFFIX = ".json"
CONFIG = "config.xml"


def write(task: Task, batch: Batch, path: Path) -> None:
    config = render("label_studio.xml", task=task, cant_tell=CANT_TELL, none_of_these=NONE_OF_THESE)
    write_text(path.with_name(CONFIG), config.replace("&#36;", f"{JOINER}${JOINER}"))
    _dump(path, [{"data": {"item": item.id, "text": legal(item.text)}} for item in batch.items])


def erase(path: Path, items: Collection[str]) -> None:
    _dump(path, [task for task in _load(path) if task["data"]["item"] not in items])


def is_export(path: Path) -> bool:
    """Whether a JSON file is for `read`. Another tool's has no `data` or `annotations`."""
    tasks = _load(path)
    first = tasks[0] if tasks else None
    return not isinstance(first, dict) or not first.keys().isdisjoint({"data", "annotations"})


def read(path: Path) -> Iterator[Answer]:
    for number, task in enumerate(_load(path), start=1):
        place = f"{path}, task {number}"
        try:
            answers = _answers(task, place)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(
                f"{place}: not a task of this project as Label Studio exports it. Export as JSON "
                f"(not JSON-MIN) from a project that uses the outbox's {CONFIG}."
            ) from None
        yield from answers


def _answers(task: Any, place: str) -> list[Answer]:
    return [
        Answer(place, str(task["data"]["item"]), f"user-{user}", choices, parse_seconds(seconds))
        for question, user, choices, seconds in annotations(task["annotations"])
        if question == "label"
    ]


def _dump(path: Path, tasks: list[Any]) -> None:
    write_text(path, json.dumps(tasks, indent=1) + "\n")


def _load(path: Path) -> list[Any]:
    try:
        tasks = json.loads(decode_text(path))
    except InputError:
        raise
    except (ValueError, RecursionError):
        tasks = None
    if not isinstance(tasks, list):
        raise InputError(f"{path} is not a JSON list of Label Studio tasks. Export it again.")
    return tasks
