"""MTurk as its documentation and its users describe it, faults included.

It takes the place of botocore's HTTP layer, so boto3 serialises, signs and retries for real, and
no socket is opened. It shares no code with the product.
"""

import json
import re
import time
from collections import Counter
from types import SimpleNamespace
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import botocore.endpoint
import botocore.httpsession
from botocore.awsrequest import AWSResponse
from botocore.exceptions import ConnectionClosedError

ENDPOINT = "http://127.0.0.1:9"
ANSWERS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2005-10-01/QuestionFormAnswers.xsd"


class Killed(BaseException):
    pass


class Refusal(Exception):
    pass


def html_of(question):
    return ElementTree.fromstring(question).findtext("{*}HTMLContent")


class FakeMTurk:
    def __init__(self):
        self.types, self.hits, self.tokens, self.assignments, self.qualified = [], {}, {}, {}, {}
        self.calls, self.expiries, self.payments = [], set(), Counter()
        self.balance = "10000.00"
        # (call number, operation) -> None, "throttle", "lose", "kill before" or "kill after"
        self.fault = lambda number, operation: None

    def send(self, request):
        operation = request.headers["X-Amz-Target"].decode().split(".")[1]
        self.calls.append(operation)
        fault = self.fault(len(self.calls), operation)
        if fault == "kill before":
            raise Killed
        if fault == "throttle":
            return self._response(400, {"__type": "ThrottlingException"})
        try:
            status, reply = 200, getattr(self, operation)(**json.loads(request.body)) or {}
        except Refusal as refusal:
            code, message = f"AWS.MechanicalTurk.{refusal}", request.body.decode()
            status, reply = (
                400,
                {"__type": "RequestError", "TurkErrorCode": code, "Message": message},
            )
        if fault == "kill after":
            raise Killed
        if fault == "lose":
            raise ConnectionClosedError(endpoint_url=request.url)
        return self._response(status, reply)

    def _response(self, status, reply):
        raw = SimpleNamespace(stream=lambda: [json.dumps(reply).encode()])
        return AWSResponse("", status, {}, raw)

    def items(self, hit):
        return list(dict.fromkeys(re.findall(r'name="item-([^"]+)"', self.hits[hit]["Question"])))

    def requirements(self, hit):
        return self.types[int(self.hits[hit]["HITTypeId"])]["QualificationRequirements"]

    def may_take(self, hit, worker):
        barred = [r for r in self.requirements(hit) if r["Comparator"] == "DoesNotExist"]
        return not any(worker in self.qualified[r["QualificationTypeId"]] for r in barred)

    def submit(self, hit, worker, label="yes", xml=None):
        fields = "".join(
            f"<Answer><QuestionIdentifier>item-{item}</QuestionIdentifier>"
            f"<FreeText>{escape(label)}</FreeText></Answer>"
            for item in self.items(hit)
        )
        head = f'<?xml version="1.0" encoding="ASCII"?><QuestionFormAnswers xmlns="{ANSWERS}">'
        name = f"S{len(self.assignments)}"
        self.assignments[name] = {
            "AssignmentId": name,
            "HITId": hit,
            "WorkerId": worker,
            "AssignmentStatus": "Submitted",
            "AcceptTime": 1000,
            "SubmitTime": 1060,
            "Answer": f"{head}{fields}</QuestionFormAnswers>" if xml is None else xml,
        }
        return name

    def _work(self, hit):
        return [work for work in self.assignments.values() if work["HITId"] == hit]

    def _page(self, key, entries, token):
        # Ten a page whatever was asked for, and a token even on the last page that has any.
        page = entries[int(token) : int(token) + 10]
        return {key: page} | ({"NextToken": str(int(token) + 10)} if page else {})

    def GetAccountBalance(self):
        return {"AvailableBalance": self.balance}

    def CreateHITType(self, **fields):
        if fields not in self.types:
            self.types.append(fields)
        return {"HITTypeId": str(self.types.index(fields))}

    def CreateHITWithHITType(self, UniqueRequestToken, LifetimeInSeconds, **fields):
        question = fields["Question"]
        if len(question.encode()) > 65_535 or max(map(ord, question)) > 0xFFFF:
            raise Refusal("ParameterValidationError")
        if re.search(r"&(?!#?\w+;)", re.sub("(?s)<script.*?</script>", "", html_of(question))):
            raise Refusal("XHTMLParseError")
        if UniqueRequestToken in self.tokens:
            raise Refusal("HITAlreadyExists")
        hit = self.tokens[UniqueRequestToken] = f"H{len(self.hits)}"
        self.hits[hit] = fields | {"HITId": hit, "Expiration": time.time() + LifetimeInSeconds}
        return self.GetHIT(hit)

    def GetHIT(self, HITId):
        if HITId not in self.hits:
            raise Refusal("HITDoesNotExist")
        hit = self.hits[HITId]
        over = hit["Expiration"] <= time.time() or len(self._work(HITId)) >= hit["MaxAssignments"]
        status = "Reviewable" if over else "Assignable"
        if hit.get("NumberOfAssignmentsPending"):
            status = "Unassignable"
        return {"HIT": {"HITStatus": status} | hit}

    def ListHITs(self, MaxResults, NextToken="0"):
        return self._page("HITs", [self.GetHIT(hit)["HIT"] for hit in self.hits], NextToken)

    def ListAssignmentsForHIT(self, HITId, MaxResults, NextToken="0"):
        self.GetHIT(HITId)
        return self._page("Assignments", self._work(HITId), NextToken)

    def ApproveAssignment(self, AssignmentId):
        if self.assignments[AssignmentId]["AssignmentStatus"] != "Submitted":
            raise Refusal("InvalidAssignmentState")
        if self.balance == "0.00":
            raise Refusal("InsufficientFunds")
        self.assignments[AssignmentId]["AssignmentStatus"] = "Approved"
        self.payments[AssignmentId] += 1

    def UpdateExpirationForHIT(self, HITId, ExpireAt):
        if (HITId, ExpireAt) in self.expiries:
            raise Refusal("DuplicateCall")
        self.expiries.add((HITId, ExpireAt))
        self.hits[HITId]["Expiration"] = max(ExpireAt, time.time() - 1)

    def DeleteHIT(self, HITId):
        undecided = any(work["AssignmentStatus"] == "Submitted" for work in self._work(HITId))
        if undecided or self.GetHIT(HITId)["HIT"]["HITStatus"] != "Reviewable":
            raise Refusal("InvalidHITState")
        self.hits[HITId]["HITStatus"] = "Disposed"

    def CreateQualificationType(self, **fields):
        self.qualified[name := f"Q{len(self.qualified)}"] = set()
        return {"QualificationType": {"QualificationTypeId": name}}

    def AssociateQualificationWithWorker(self, QualificationTypeId, WorkerId, **fields):
        self.qualified[QualificationTypeId].add(WorkerId)


def installed(monkeypatch, tmp_path):
    """A fake that gets every request of botocore's, with invented credentials."""
    fake = FakeMTurk()
    monkeypatch.setattr(botocore.httpsession.URLLib3Session, "send", lambda _, r: fake.send(r))
    monkeypatch.setattr(botocore.endpoint, "time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "invented")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "invented")
    monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", ENDPOINT)
    monkeypatch.delenv("AWS_PROFILE", raising=False)
    for variable in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(variable, str(tmp_path / "absent"))
    return fake
