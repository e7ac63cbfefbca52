"""MTurk's XML: the question that carries a page of texts, and the answers that come back."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any
from xml.etree.ElementTree import Element, ParseError, SubElement, tostring

from defusedxml import ElementTree
from markupsafe import Markup

from corpus.errors import InputError
from crowd.escaping import legal
from crowd.interface import Item, Task
from crowd.render_templates import render

FORMAT = 1
FIELD = "item-"
_SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas"
_PAYLOAD = re.compile(r'<script type="application/json" id="crowdveil">([^<]*)</script>')
_UNSAFE_IN_SCRIPT = re.compile("[<>&\U00010000-\U0010ffff]")


@dataclass(frozen=True)
class Payload:
    """What the market needs and MTurk's fields cannot carry. Groups are local to a project."""

    project: str
    task: Task
    items: tuple[Item, ...]

    def to_json(self) -> str:
        fields = {
            "format": FORMAT,
            "project": self.project,
            "task": {
                "question": self.task.question,
                "labels": self.task.labels,
                "instructions": self.task.instructions,
                "descriptions": dict(self.task.descriptions),
                "examples": dict(self.task.examples),
                # A market that is too old for check boxes refuses the question for this key.
                **({"multiple": True} if self.task.multiple else {}),
            },
            "items": [asdict(item) | {"text": legal(item.text)} for item in self.items],
        }
        return _UNSAFE_IN_SCRIPT.sub(_json_escape, legal(json.dumps(fields, ensure_ascii=False)))

    @classmethod
    def from_question(cls, question: str) -> "Payload":
        try:
            (found,) = _PAYLOAD.findall(question)
            fields = json.loads(found)
            if fields["format"] == FORMAT:
                return cls._from_fields(fields)
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            raise InputError("The question holds no valid crowdveil JSON.") from None
        raise InputError(f"The question is not of format {FORMAT}. Upgrade the market.")

    @classmethod
    def _from_fields(cls, fields: Any) -> "Payload":
        task, items = Task(**fields["task"]), tuple(Item(**item) for item in fields["items"])
        strings = (task.instructions, *task.descriptions.values(), *task.examples)
        if (
            not all(isinstance(string, str) for string in strings)
            or not re.fullmatch("[0-9a-f]{1,64}", fields["project"])
            or not 0 < len(items) == len({i.id for i in items}) == len({i.group for i in items})
        ):
            raise ValueError
        return cls(fields["project"], task, items)


def _json_escape(match: re.Match[str]) -> str:
    return json.dumps(match[0])[1:-1] if ord(match[0]) > 0x7F else f"\\u{ord(match[0]):04x}"


def page(task: Task, items: Sequence[Item], *, project: str | None = None) -> str:
    """A plain form that loads nothing. With a `project`, it carries the market's JSON too."""
    payload = "" if project is None else Payload(project, task, tuple(items)).to_json()
    return render("mturk/hit.html", task=task, items=items, field=FIELD, payload=Markup(payload))


def wrap(html: str) -> str:
    return (
        f'<HTMLQuestion xmlns="{_SCHEMAS}/2011-11-11/HTMLQuestion.xsd">'
        f"<HTMLContent><![CDATA[{html}]]></HTMLContent><FrameHeight>0</FrameHeight></HTMLQuestion>"
    )


def write_answers(labels: Mapping[str, str]) -> str:
    root = Element("QuestionFormAnswers", xmlns=f"{_SCHEMAS}/2005-10-01/QuestionFormAnswers.xsd")
    for item, label in labels.items():
        answer = SubElement(root, "Answer")
        SubElement(answer, "QuestionIdentifier").text = FIELD + item
        SubElement(answer, "FreeText").text = legal(label)
    return '<?xml version="1.0" encoding="ASCII"?>' + tostring(root, "us-ascii").decode()


def read_answers(xml: str) -> dict[str, str]:
    """Each item's answer. Workers control this XML, so whatever is wrong with it is no answer."""
    try:
        root = ElementTree.fromstring(xml, forbid_dtd=True)
    except (ParseError, ValueError, LookupError):
        return {}
    fields = {
        answer.findtext("{*}QuestionIdentifier", ""): answer.findtext("{*}FreeText", "")
        for answer in root.iterfind("{*}Answer")
    }
    return {name[len(FIELD) :]: value for name, value in fields.items() if name.startswith(FIELD)}
