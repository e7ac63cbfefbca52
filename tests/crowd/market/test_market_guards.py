import json
import time

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.errors import InputError
from crowd import Item, MTurkBackend, Service, Task
from crowd.escaping import legal
from crowd.market.aws_signature import is_signed
from crowd.mturk import question_xml
from crowd.mturk.request_limits import check_request
from tests.crowd.pages import Page

pytestmark = pytest.mark.slow

TARGET = "MTurkRequesterServiceV20170117."


def signed(
    secret, body=b"{}", *, operation="ListHITs", host="127.0.0.1", service="mturk-requester"
):
    headers = {"Host": host} | ({"X-Amz-Target": TARGET + operation} if operation else {})
    request = AWSRequest("POST", f"http://{host}/", headers, body)
    SigV4Auth(Credentials("crowdveil", secret), service, "us-east-1").add_auth(request)
    return {name.lower(): value for name, value in request.headers.items()}


def test_a_signature_covers_the_body_operation_host_service_and_time():
    headers, now = signed("key"), time.time()
    assert is_signed(headers, b"{}", "key", now=now)
    assert not is_signed(headers, b"{} ", "key", now=now)
    assert not is_signed(headers, b"{}", "other", now=now)
    assert not is_signed(headers, b"{}", "key", now=now + 1000)
    assert not is_signed(headers, b"{}", "key", now=now - 1000)
    for forged in (
        headers | {"x-amz-target": TARGET + "DeleteHIT"},
        headers | {"host": "localhost"},
        headers | {"authorization": "é"},
        signed("key", service="s3"),
        signed("key", operation=None) | {"x-amz-target": TARGET + "DeleteHIT"},
        {},
    ):
        assert not is_signed(forged, b"{}", "key", now=now)


def test_a_missing_or_wrong_key_is_explained(market, task, make_batch, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "one-that-does-not-exist")

    def publish():
        service = Service.market(market.url, key_file=tmp_path / "absent")
        MTurkBackend(task, service, journal=tmp_path / "run.sqlite").publish(make_batch())

    with pytest.raises(InputError, match="key is not in"):
        publish()
    monkeypatch.setenv("CROWDVEIL_MARKET_KEY", "wrong")
    with pytest.raises(InputError, match="refused the signature"):
        publish()
    monkeypatch.setenv("CROWDVEIL_MARKET_KEY", market.keys.secret)
    publish()


def test_strangers_get_nothing(market, requester, visit, make_batch):
    requester.publish(make_batch(["marker"]))
    stranger, worker = visit(), visit("ana")
    ((name, cookie),) = worker.cookies.items()
    forged = cookie.split(".")[0] + "." + "0" * 32
    invitation = market.links()["join"].rsplit("/", 1)[1]
    replies = [
        *map(stranger.get, ["/", "/owner", "/owner/é", "/join/x", f"/as/{forged}"]),
        *map(stranger.post, ["/", "/work", "/owner", "/join/x"]),
        stranger.get(f"/owner/{invitation}"),
        stranger.get(f"/prolific/{invitation}?PROLIFIC_PID=p"),
        stranger.get("/", headers={"cookie": f"{name}={forged}"}),
        worker.get("/owner"),
    ]
    assert [reply.status_code for reply in replies] == [403] * len(replies)
    assert [stranger.get(path).status_code for path in ("/docs", "/openapi.json")] == [404, 404]
    for reply in replies:
        assert reply.headers["content-security-policy"].startswith("default-src 'none'")
        assert reply.headers["referrer-policy"] == "no-referrer"


def test_forms_need_their_own_token_and_site(market, requester, visit, make_batch):
    requester.publish(make_batch(["a"], votes=2))
    ana, owner = visit("ana"), visit()
    cookie = owner.get(market.links()["owner"]).history[0].headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie
    assert ana.answer(ana.take(), csrf=visit("bo").take().fields["csrf"]).status_code == 403
    assert owner.post("/owner", data={"replace": "1"}).status_code == 403
    abroad = {"sec-fetch-site": "cross-site"}
    assert (
        visit().post(market.links()["join"], data={"name": "x"}, headers=abroad).status_code == 403
    )
    assert requester.collect() == []


def test_bodies_are_bounded_even_without_a_length(visit):
    assert visit().post("/", content=iter([b"x" * 300_000] * 2)).status_code == 413
    assert visit().post("/work", content=b"x" * 20_000).status_code == 413


def test_a_signed_but_wrong_request_is_refused_not_crashed_on(market, requester, visit, make_batch):
    requester.publish(make_batch())
    client, host = visit(), market.url.removeprefix("http://")

    def call(operation, message):
        body = message if isinstance(message, bytes) else json.dumps(message).encode()
        headers = signed(market.keys.secret, body, operation=operation, host=host)
        return client.post("/", content=body, headers=headers)

    hit = call("ListHITs", {}).json()["HITs"][0]
    creation = {"HITTypeId": hit["HITTypeId"], "LifetimeInSeconds": 60}
    questions = [
        "<a/>",
        hit["Question"].replace('"format": 1', '"format": 2'),
        hit["Question"].replace('"gi1"', '"gi0"'),
        hit["Question"].replace('"instructions": ""', '"instructions": 5'),
    ]
    moments = (1e300, float("nan"), float("inf"), "2030-01-01", -5)
    for operation, message in [
        *(("ListHITs", body) for body in (b"", b"\xff", b"[" * 100_000, b"[]")),
        *(("CreateHITWithHITType", creation | {"Question": xml}) for xml in questions),
        *(("UpdateExpirationForHIT", {"HITId": hit["HITId"], "ExpireAt": t}) for t in moments),
        ("ListHITs", {"NextToken": "9" * 30}),
        ("ListHITs", {"MaxResults": 101}),
        ("GetHIT", {"HITId": "\ud800"}),
        ("SendBonus", {}),
    ]:
        assert call(operation, message).status_code == 400, (operation, str(message)[:80])


any_text = st.text(st.characters(exclude_categories=()) | st.sampled_from("<>&]\"'\\$\r\n"))


@settings(derandomize=True, deadline=None, database=None)
@given(any_text, any_text)
def test_any_text_survives_the_question(text, instructions):
    task = Task("Q?", ("yes", "no"), instructions)
    html = question_xml.page(task, [Item("i", text, "g")], project="ab")
    request = {"HITTypeId": "T", "LifetimeInSeconds": 60, "Question": question_xml.wrap(html)}
    check_request("CreateHITWithHITType", request)
    assert Page(html).texts == [legal(text)]
    assert question_xml.Payload.from_question(request["Question"]).items[0].text == legal(text)
    assert question_xml.read_answers(text) == {}


def test_wrong_keys_are_slowed_down_for_their_address_alone(market, visit):
    guesser, ana, other = visit(), visit("ana"), visit()
    paths = ["/owner/x", "/join/x", "/as/x", "/prolific/x"] * 5
    assert [guesser.get(path).status_code for path in paths] == [403] * 20
    for reply in (guesser.get("/owner/x"), guesser.get(market.links()["owner"]), guesser.post("/")):
        assert reply.status_code == 429 and 0 < int(reply.headers["retry-after"]) <= 30
    assert ana.get("/").status_code == 200
    other.headers["x-forwarded-for"] = "192.0.2.7"  # as a proxy on this machine sets it
    assert other.get(market.links()["owner"]).status_code == 200
    market.clock.ahead = 30
    assert guesser.get(market.links()["owner"]).status_code == 200


def test_joins_are_limited(market, visit):
    client, link = visit(), market.links()["join"]

    def join(number):
        client.cookies.clear()
        return client.post(link, data={"name": f"w{number}"}).status_code

    assert [join(number) for number in range(51)] == [200] * 50 + [429]
    market.clock.ahead = 60
    assert join(50) == 200  # the refused join did not take the name
