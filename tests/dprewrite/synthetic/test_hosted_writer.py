import json
import re
from decimal import Decimal

import numpy as np
import pytest

from corpus.errors import InputError
from crowd import Tariff, Task
from dprewrite.synthetic.briefs_and_pool.briefs import Brief
from dprewrite.synthetic.writers.hosted import HostedWriter
from tests.fake_chat import FakeChat, after_thinking, completion, failure

TASK = Task("What is this about?", ("refund", "delivery"))
BRIEFS = [Brief("refund", (f"word{n}",)) for n in range(40)]


def as_asked(request):
    lines = re.findall(r"^(\d+)\. (.+)$", request["messages"][-1]["content"], re.MULTILINE)
    return "\n".join(f"{n}. About {json.loads(brief)['words'][0]}" for n, brief in lines)


def write(writer, count=3):
    return writer.write(TASK, BRIEFS[:count], np.random.default_rng(0))


@pytest.fixture
def fake():
    with FakeChat(as_asked) as fake:
        yield fake


@pytest.mark.parametrize(
    ("reply", "texts"),
    [
        ('Sure:\n```\n**1.** A\n2) "B"\n```', ["A", "B", ""]),
        ("1. A\r\n\r\n2. B\r\n3. C\r\nAsk if you need more.", ["A", "B", "C"]),
        ("1. Read it\n2. Draft\n3. Check\n</think>\n1. A\n3. C", ["A", "", "C"]),
        ("Thinking:\n1. Read it\n2. Draft\n3. Check\n\n1. A\n2. B", ["A", "B", ""]),
        ("1. Read it\nSo here they are.\n2. B\n3. C", ["", "B", "C"]),
        ('1. {"words": ["a"]}\n2. B\n7. G', ["", "B", ""]),
    ],
)
def test_only_the_last_list_is_taken(fake, reply, texts):
    fake.script = [reply]
    assert write(HostedWriter(fake.url, "m")) == texts


@pytest.mark.parametrize(
    "reply",
    [
        completion("1. Read it\n2. Draft\n3. Che", finish="length"),
        completion("<think>\n1. Read it\n2. Draft\n3. Check"),
        completion("1. Read it\n2. Draft\nOn second thoughts, I will not."),
    ],
)
def test_thinking_that_led_to_no_answer_gives_no_text(fake, reply):
    fake.answer = lambda request: reply
    with pytest.raises(InputError, match="Choose"):
        write(HostedWriter(fake.url, "m"))


def test_a_model_that_thinks_at_length_gets_the_room(fake):
    fake.answer = after_thinking(5000, as_asked)
    (writer := HostedWriter(fake.url, "m")).check(TASK, 40)
    assert write(writer, 40) == [f"About word{n}" for n in range(40)]
    assert [request["max_tokens"] for request in fake.requests] == [4000, 16000, 16000, 16000]


def test_the_trial_is_a_request_like_the_others(fake):
    (writer := HostedWriter(fake.url, "m")).check(TASK, 20)
    write(writer, 20)
    trial, real = fake.requests
    assert trial["messages"][0] == real["messages"][0]
    assert trial | {"messages": None} == real | {"messages": None}
    assert len(trial["messages"][1]["content"].splitlines()) == 20


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("OK", "form"),
        ("1. Just the one", "form"),
        (completion(None, refusal="No."), "refused to write"),
        (completion("1. So", finish="length"), "ran out of tokens"),
        (failure(400, message="max_tokens is too large: 4000"), "room"),
        (failure(400, "context_length_exceeded"), "room"),
    ],
)
def test_a_writer_that_would_fail_the_run_fails_the_trial(fake, answer, cause):
    fake.answer = lambda request: answer
    with pytest.raises(InputError, match=cause):
        HostedWriter(fake.url, "m").check(TASK, 20)


def test_the_trial_refuses_a_job_that_would_pass_the_default_cap(fake):
    fake.answer = after_thinking(3000, as_asked)
    HostedWriter(fake.url, "m").check(TASK, 1200)
    with pytest.raises(InputError, match="writer_max_spend"):
        HostedWriter(fake.url, "m").check(TASK, 12_000)
    HostedWriter(fake.url, "m", tariff=Tariff()).check(TASK, 12_000)


def test_the_cap_holds_over_the_runs_of_a_job(fake, tmp_path):
    fake.answer = lambda request: completion(as_asked(request), usage=(1, 2, 4001))
    tariff, file = Tariff(output_price=250, max_spend=2.5), tmp_path / "spent"
    for _ in range(2):
        write(HostedWriter(fake.url, "m", tariff=tariff, spend_file=file))
    with pytest.raises(InputError, match="writer_max_spend"):
        write(HostedWriter(fake.url, "m", tariff=tariff, spend_file=file))
    assert (len(fake.requests), Decimal(file.read_text())) == (2, 2)
    file.write_text("")
    with pytest.raises(InputError, match="should hold the dollars"):
        HostedWriter(fake.url, "m", spend_file=file)


def test_the_key_is_read_from_the_named_variable(fake, monkeypatch):
    monkeypatch.setenv("CROWDVEIL_LLM_KEY", "voters")
    monkeypatch.setenv("WRITER_KEY", "writers")
    write(HostedWriter(fake.url, "m", "WRITER_KEY"))
    assert fake.headers[0]["Authorization"] == "Bearer writers"
