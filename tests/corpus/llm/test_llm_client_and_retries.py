import logging
import subprocess
import sys
import threading
import traceback
from decimal import Decimal

import pytest

from corpus.errors import InputError, Unreachable
from corpus.llm.llm_client_and_retries import KEY_VARIABLE, ChatClient
from corpus.llm.llm_prices_and_cap import Meter, Tariff
from corpus.llm.llm_replies import Reply, Usage
from tests.fake_chat import HANG_UP, FakeChat, Raw, completion, failure

HELLO = [{"role": "user", "content": "hello"}]
REASONED = {"completion_tokens_details": {"reasoning_tokens": 798}}
FLAGGED = {
    "code": 403,
    "message": "tiny requires moderation on OpenAI. Your input was flagged for violence",
    "metadata": {"reasons": ["violence"], "flagged_input": "hello"},
}
RAN_OUT = "Could not finish the message because max_tokens or model output limit was reached."


@pytest.fixture
def fake(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "sk-secret")
    with FakeChat() as fake:
        yield fake


def ask(url, *, timeout=5, **options):
    with ChatClient(url, "tiny", timeout=timeout, attempts=3) as client:
        return client.complete(HELLO, max_tokens=9, **options)


@pytest.mark.slow
def test_a_request_carries_the_key_and_a_reply_its_usage(fake):
    assert ask(f"{fake.url}/chat/completions", temperature=0) == Reply("ok", Usage(100, 2))
    assert fake.requests == [
        {"model": "tiny", "messages": HELLO, "max_tokens": 9, "temperature": 0}
    ]
    assert fake.headers[0]["Authorization"] == "Bearer sk-secret"


def test_no_other_key_is_borrowed_and_no_proxy_sees_local_traffic(fake, monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE)
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "sk-other")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: sk-other\nX-Key: sk-other")
    with FakeChat() as proxy:
        monkeypatch.setenv("OPENAI_BASE_URL", proxy.url)
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert ask(fake.url).text == "ok"
    assert "Authorization" not in fake.headers[0] and "sk-other" not in str(fake.headers)
    assert proxy.paths == []


def test_azure_gets_its_version_and_its_header(fake):
    assert ask(f"{fake.url}/chat/completions?api-version=2025-01-01-preview").text == "ok"
    assert fake.paths == ["/v1/chat/completions?api-version=2025-01-01-preview"]
    assert fake.headers[0]["api-key"] == "sk-secret"


@pytest.mark.parametrize(
    "content",
    [
        "<think>no?</think>\nyes",
        "Perhaps no.\n</think>\n\nyes",
        "<thought>no</thought>yes",
        "<think>a</think><think>no</think>yes",
        "[THINK]no[/THINK]yes",
        "no</seed:think>yes",
        "◁think▷no◁/think▷yes",
        "<|channel|>analysis<|message|>no<|end|><|start|>assistant<|channel|>final<|message|>yes",
        "<think>no</think>\n<answer>\nyes\n</answer>",
        "<think>no</think><response>yes</response><|im_end|>",
        "<|START_THINKING|>no<|END_THINKING|><|START_RESPONSE|>yes<|END_RESPONSE|>",
        "no</think><|begin_of_box|>yes<|end_of_box|>",
        "Here are my reasoning steps: no\n[BEGIN FINAL RESPONSE]\nyes[END FINAL RESPONSE]",
        "Here is my thought process:\nno\nHere is my response: yes",
        "Thinking...\nno\n...done thinking.\n\nyes",
        [{"type": "thinking", "thinking": "no"}, {"type": "text", "text": "yes"}],
    ],
)
def test_thinking_is_no_part_of_the_answer(fake, content):
    fake.script = [completion(content, reasoning_content="no")]
    assert ask(fake.url).text == "yes"


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": 100, "completion_tokens": 2, "total_tokens": 900},
        {"prompt_tokens": 100, "total_tokens": 900},
        {"prompt_tokens": 100, "completion_tokens": 2, **REASONED},
        {"prompt_tokens": 100, "completion_tokens": 800, "total_tokens": 900, **REASONED},
    ],
)
def test_thinking_is_counted_once_wherever_it_is_reported(fake, usage):
    fake.script = [Raw(200, completion("yes").body | {"usage": usage})]
    assert ask(fake.url) == Reply("yes", Usage(100, 800))


def test_thinking_beyond_max_tokens_is_held_against_the_cap_once_it_has_been_seen(fake):
    fake.answer = lambda request: completion("yes", usage=(100, 2, 40_100))
    meter = Meter(Tariff(output_price=10, max_spend=1), Decimal(0), answer_tokens=64, remedy="")
    with ChatClient(fake.url, "m") as client, pytest.raises(InputError, match="over the cap"):
        for _ in range(3):
            meter.ask(client, HELLO, record=lambda change: None)
    assert meter.spent == Decimal("0.8")


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        (completion(None, refusal="I can't."), Reply(None, Usage(100, 2))),
        (completion("half", finish="content_filter"), Reply(None, Usage(100, 2))),
        (failure(400, "content_filter"), Reply(None, Usage(0, 0))),
        (Raw(403, {"error": FLAGGED}), Reply(None, Usage(0, 0))),
        (Raw(200, {"error": FLAGGED}), Reply(None, Usage(0, 0))),
        (Raw(200, {"choices": [{"finish_reason": "content_filter: OTHER"}]}), Reply(None, None)),
        (Raw(200, {"choices": [{"finish_reason": "SAFETY"}]}), Reply(None, None)),
        (Raw(200, {"choices": [{"finish_reason": "length"}]}), Reply("", None, cut_short=True)),
        (failure(400, message=RAN_OUT), Reply("", None, cut_short=True)),
        (completion("So the", finish="length"), Reply("", Usage(100, 2), cut_short=True)),
        (completion("<|START_THINKING|>So the"), Reply("", Usage(100, 2), cut_short=True)),
        (completion("<think>So the"), Reply("", Usage(100, 2), cut_short=True)),
        (completion("So", finish=None, usage=(1, 9)), Reply("", Usage(1, 9), cut_short=True)),
        (completion("", usage=(1, 0, 10)), Reply("", Usage(1, 9), cut_short=True)),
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
        (failure(402, headers={"Retry-After": "0.001"}), False),
        (Raw(200, {"error": {"code": 429, "message": "Rate limited upstream"}}), False),
        (Raw(200, {"error": {"code": "server_error"}}), True),
        (Raw(200, {"choices": [{"message": {"content": "y"}, "error": {"code": 502}}]}), True),
        (completion("y", finish="error"), True),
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


@pytest.mark.slow
def test_a_time_out_is_retried(fake):
    lost = threading.Event()
    fake.script = [lambda _: lost.wait(60) and "late"]
    assert ask(fake.url, timeout=1, on_lost=lost.set).text == "ok"
    assert lost.is_set()


def test_a_server_that_is_down_costs_nothing(fake):
    with FakeChat() as down:
        pass
    with pytest.raises(Unreachable, match="ConnectError"):
        ask(down.url, on_lost=pytest.fail)


@pytest.mark.parametrize("status", [402, 429, 503])
def test_retry_after_is_obeyed_and_a_long_one_ends_the_call(fake, monkeypatch, status):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    fake.script = [failure(status, headers={"Retry-After": "120"})]
    assert ask(fake.url).text == "ok"
    assert pauses == [pytest.approx(120, rel=0.5)]
    fake.script = [failure(status, headers={"Retry-After": "3600"})]
    with pytest.raises(Unreachable, match="pause of 3600 s"):
        ask(fake.url)
    assert len(fake.requests) == 3


@pytest.mark.parametrize(
    ("status", "code", "remedy"),
    [
        (401, None, KEY_VARIABLE),
        (403, None, KEY_VARIABLE),
        (404, None, "/v1"),
        (402, None, "credit"),
        (200, 402, "credit"),
        (429, "insufficient_quota", "credit"),
        (400, "context_length_exceeded", "room"),
    ],
)
def test_a_final_refusal_names_the_remedy_and_repeats_nothing(fake, caplog, status, code, remedy):
    caplog.set_level(logging.DEBUG)
    fake.script = [failure(status, code, message="sk-secret hello")]
    with pytest.raises(InputError, match=remedy) as caught:
        ask(fake.url)
    shown = "".join(traceback.format_exception(caught.value)) + caplog.text
    assert "sk-secret" not in shown and "hello" not in shown and len(fake.requests) == 1


def test_a_redirect_carries_nothing_elsewhere(fake):
    with FakeChat() as other:
        fake.script = [Raw(307, headers={"Location": f"{other.url}/chat/completions"})]
        with pytest.raises(InputError, match="redirect"):
            ask(fake.url)
    assert other.requests == []


@pytest.mark.parametrize(
    "refusal",
    [
        failure(400, "unsupported_value", param="temperature"),
        failure(
            400, "invalid_request_error", message="`temperature` is deprecated for this model."
        ),
        Raw(400, [{"error": {"message": "Temperature may only be set to 1"}}]),
    ],
)
def test_options_that_a_reasoning_model_refuses_are_adapted(fake, refusal):
    fake.script = [
        failure(400, "unsupported_parameter", param="max_tokens"),
        refusal,
    ]
    assert ask(fake.url, temperature=0).text == "ok"
    assert fake.requests[-1].keys() == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    "endpoint",
    [
        *("", "host/v1", "ftp://host", "https://a:secret@host", "https://host/?key=secret"),
        *("https://host/?api-version=1&key=secret", "https://host/a\nb", "https://a..b"),
    ],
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


@pytest.mark.slow
def test_the_openai_package_is_imported_only_to_send():
    code = "import sys, crowdveil.api.project; assert 'openai' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
