import time

import pytest

from corpus import InputError
from corpus.errors import Unreachable
from corpus.models.chat import KEY_VARIABLE, ChatClient, Reply, Usage
from tests.fake_chat import HANG_UP, FakeChat, Raw, completion, failure

HELLO = [{"role": "user", "content": "hello"}]


@pytest.fixture
def fake(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "sk-secret")
    with FakeChat() as fake:
        yield fake


def ask(url, *, timeout=5, **options):
    with ChatClient(url, "tiny", timeout=timeout, attempts=3, first_wait=0.001) as client:
        return client.complete(HELLO, max_tokens=9, **options)


def test_a_request_carries_the_key_and_a_reply_its_usage(fake):
    assert ask(f"{fake.url}/chat/completions", temperature=0) == Reply("ok", Usage(100, 2))
    assert fake.requests == [
        {"model": "tiny", "messages": HELLO, "stream": False, "max_tokens": 9, "temperature": 0}
    ]
    assert fake.headers[0]["Authorization"] == "Bearer sk-secret"


def test_no_other_key_is_borrowed_and_no_proxy_sees_local_traffic(fake, monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-other")
    with FakeChat() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert ask(fake.url).text == "ok"
    assert "Authorization" not in fake.headers[0]


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        (completion(None, refusal="I can't."), Reply(None, Usage(100, 2))),
        (completion("half", finish="content_filter"), Reply(None, Usage(100, 2))),
        (failure(400, "content_filter"), Reply(None, Usage(0, 0))),
        (failure(400, message="The maximum context length is 8"), Reply(None, Usage(0, 0))),
        (completion(None, finish="length", usage=None), Reply("", None, cut_short=True)),
        (completion([{"type": "text", "text": "a\ud800"}], usage=(-1, 2)), Reply("a?", None)),
    ],
)
def test_refusals_and_odd_replies(fake, answer, reply):
    fake.script = [answer]
    assert ask(fake.url) == reply


@pytest.mark.parametrize(
    ("fault", "may_be_billed"),
    [
        (failure(429), False),
        (failure(503), False),
        (failure(504), True),
        (HANG_UP, True),
        (Raw(200, b"<html>"), True),
        (Raw(200, {"choices": []}), True),
        (Raw(200, b" " * (5 << 20)), True),
    ],
)
def test_a_passing_fault_is_retried_and_a_lasting_one_is_unreachable(fake, fault, may_be_billed):
    lost = []
    fake.script = [fault] * 2
    assert ask(fake.url, on_lost=lambda: lost.append(1)).text == "ok"
    assert len(lost) == 2 * may_be_billed
    fake.script = [fault] * 3
    with pytest.raises(Unreachable, match="Run again"):
        ask(fake.url)


def test_a_time_out_is_retried(fake):
    lost = []
    fake.script = [lambda _: time.sleep(1.5) or "late"]
    assert ask(fake.url, timeout=1, on_lost=lambda: lost.append(1)).text == "ok"
    assert lost == [1]


def test_a_server_that_is_down_costs_nothing():
    with FakeChat() as fake:
        pass
    with pytest.raises(Unreachable, match="ConnectError"):
        ask(fake.url, on_lost=pytest.fail)


def test_retry_after_is_obeyed_and_a_long_one_ends_the_call(fake):
    fake.script = [failure(429, headers={"Retry-After": "0.3"})]
    start = time.monotonic()
    ask(fake.url)
    assert time.monotonic() - start >= 0.3
    fake.script = [failure(429, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})]
    with pytest.raises(Unreachable, match="pause of"):
        ask(fake.url)
    assert len(fake.requests) == 3


@pytest.mark.parametrize(
    ("status", "code", "remedy"),
    [(401, None, KEY_VARIABLE), (404, None, "/v1"), (429, "insufficient_quota", "credit")],
)
def test_a_final_refusal_names_the_remedy_and_repeats_nothing(fake, status, code, remedy):
    fake.script = [failure(status, code, message="sk-secret hello")]
    with pytest.raises(InputError, match=remedy) as caught:
        ask(fake.url)
    assert "secret" not in str(caught.value) and len(fake.requests) == 1


def test_a_redirect_carries_nothing_elsewhere(fake):
    with FakeChat() as other:
        fake.script = [Raw(307, headers={"Location": f"{other.url}/chat/completions"})]
        with pytest.raises(InputError, match="redirect"):
            ask(fake.url)
    assert other.requests == []


def test_options_that_a_reasoning_model_refuses_are_adapted(fake):
    fake.script = [
        failure(400, "unsupported_parameter", param="max_tokens"),
        failure(400, "unsupported_value", param="temperature"),
    ]
    assert ask(fake.url, temperature=0).text == "ok"
    assert fake.requests[-1].keys() == {"model", "messages", "stream", "max_completion_tokens"}


@pytest.mark.parametrize(
    "endpoint", ["", "host/v1", "ftp://host", "https://a:secret@host", "https://host/?key=secret"]
)
def test_a_bad_endpoint_is_refused_unquoted(endpoint):
    with pytest.raises(InputError, match="no default") as caught:
        ChatClient(endpoint, "tiny")
    assert "secret" not in str(caught.value)


def test_a_key_never_crosses_the_network_in_the_clear(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "sk-secret")
    with ChatClient("http://llm.invalid/v1", "tiny") as client:
        with pytest.raises(InputError, match="unencrypted"):
            client.check_key()
        monkeypatch.delenv(KEY_VARIABLE)
        client.check_key()
