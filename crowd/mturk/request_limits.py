"""MTurk's limits on a request. boto3 checks types, but neither maximums nor patterns."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml import ElementTree

from corpus.errors import InputError, require
from crowd.escaping import legal

EXTRAS = str(Path(__file__).with_name("extras"))
"""Where botocore finds the operations that the market adds to MTurk's."""
QUESTION_BYTES = 65_535
LENGTHS = {
    "Title": 128,
    "Description": 2000,
    "Keywords": 1000,
    "RequesterAnnotation": 255,
    "RequesterFeedback": 1024,
    "UniqueRequestToken": 64,
    "NextToken": 255,
    "QualificationRequirements": 10,
}
RANGES = {
    "LifetimeInSeconds": (30, 31_536_000),
    "AssignmentDurationInSeconds": (30, 31_536_000),
    "AutoApprovalDelayInSeconds": (0, 2_592_000),
    "MaxAssignments": (1, 10**9),
    "MaxResults": (1, 100),
    "MostCents": (0, 10**15),
    "VotesToCome": (0, 10**12),
}
PATTERNS = {
    "Reward": r"[0-9]{1,12}(\.[0-9]{0,2})?",
    "Project": "[0-9a-f]{1,64}",
    "HITId": "[A-Z0-9]{1,64}",
    "HITTypeId": "[A-Z0-9]{1,64}",
    "AssignmentId": "[A-Z0-9]{1,64}",
    "WorkerId": "A[A-Z0-9]{1,63}",
}
FOUR_BYTES = re.compile("[\U00010000-\U0010ffff]")


@cache
def service_model() -> Any:
    require("boto3", extra="mturk")
    from botocore.exceptions import UnknownServiceError
    from botocore.loaders import Loader
    from botocore.model import ServiceModel

    try:
        return ServiceModel(Loader([EXTRAS]).load_service_model("mturk", "service-2"))
    except UnknownServiceError:
        raise InputError(
            'This botocore no longer describes MTurk. Run: pip install "boto3==1.45.8"'
        ) from None


def check_request(operation: str, request: Mapping[str, Any]) -> None:
    """Raise InputError, naming the field but never its value, if MTurk would refuse this."""
    shape = service_model().operation_model(operation).input_shape
    from botocore.validate import ParamValidator

    try:
        mistyped = ParamValidator().validate(request, shape).has_errors()
    except (RuntimeError, OverflowError):  # a time that no calendar holds
        mistyped = True
    if mistyped:
        raise InputError(f"{operation} has a missing, unknown or mistyped field.")
    for name, value in request.items():
        if problem := _problem(name, value):
            raise InputError(f"{operation}: {name} {problem}.")


def _problem(name: str, value: Any) -> str | None:
    if isinstance(value, str) and (legal(value) != value or FOUR_BYTES.search(value)):
        return "holds a control character or a four-byte character"
    if name in LENGTHS and len(value) > LENGTHS[name]:
        return f"has length {len(value)}, over the limit of {LENGTHS[name]}"
    if name in RANGES and not RANGES[name][0] <= value <= RANGES[name][1]:
        return f"must be from {RANGES[name][0]} to {RANGES[name][1]}, not {value}"
    if name in PATTERNS and not re.fullmatch(PATTERNS[name], value):
        return f"must match {PATTERNS[name]}"
    if name == "QualificationRequirements" and any(
        len(entry.get("LocaleValues", ())) > 30 or len(entry.get("IntegerValues", ())) > 15
        for entry in value
    ):
        return "may list 30 locales or 15 integers at most"
    if name == "Question":
        if (size := len(value.encode())) > QUESTION_BYTES:
            return f"takes {size} bytes, over the limit of {QUESTION_BYTES}"
        try:
            ElementTree.fromstring(value, forbid_dtd=True)
        except (ParseError, ValueError):
            return "is not well-formed XML"
    return None
