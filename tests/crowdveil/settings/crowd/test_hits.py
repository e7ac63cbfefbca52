"""Whole jobs on the backends that publish HITs: their cost, their rounds, and lost votes."""

import re
from contextlib import ExitStack
from decimal import Decimal
from html import unescape

import pytest

from crowd import Service
from crowdveil import Project
from tests.crowd.fake_mturk import ENDPOINT, installed
from tests.crowd.market_kit import Visitor, running_market
from tests.workspace import make_messages, write_csv

pytestmark = pytest.mark.slow


@pytest.fixture
def mturk(project, monkeypatch, tmp_path):
    project.set(crowd={"backend": "mturk", "endpoint": ENDPOINT})
    return installed(monkeypatch, tmp_path)


@pytest.fixture
def market(project, monkeypatch):
    monkeypatch.delenv("CROWDVEIL_MARKET_KEY", raising=False)
    with running_market(project.folder / "market") as market:
        project.write_records(project.records[:8])
        project.set(crowd={"backend": "market", "endpoint": market.url, "texts_per_hit": 4})
        yield market


@pytest.fixture
def visit(market):
    with ExitStack() as stack:

        def visitor(name):
            client = stack.enter_context(Visitor(market))
            if name == "owner":
                client.get(market.links()["owner"])
            else:
                client.post(market.links()["join"], data={"name": name}).raise_for_status()
            return client

        yield visitor


def work(visitor, *, honestly=True, sets=99):
    for _ in range(sets):
        if not (page := visitor.take()).texts:
            return
        wrong = [("refund" in text) != honestly for text in page.texts]
        answers = {f"text-{n}": str(int(no)) for n, no in enumerate(wrong)}
        visitor.answer(page, stop="1", **answers).raise_for_status()


def fill(mturk):
    """Answer every open place, with new workers who never agree."""
    for name, hit in mturk.hits.items():
        taken = sum(given["HITId"] == name for given in mturk.assignments.values())
        for place in range(taken, hit["MaxAssignments"] * (hit.get("HITStatus") != "Disposed")):
            mturk.submit(name, f"A{name}W{place}", ("yes", "no")[place % 2])


def paid(mturk):
    total = Decimal()
    for assignment in mturk.payments:
        hit = mturk.hits[mturk.assignments[assignment]["HITId"]]
        reward = Decimal(mturk.types[int(hit["HITTypeId"])]["Reward"])
        total += reward + max(round(reward / 5, 2), Decimal("0.01"))
    return total


def pooled(project, **crowd):
    return project.set(data={"public": "public.csv"}, privacy={"rewriter": "proxy"}, crowd=crowd)


@pytest.mark.parametrize(("extras", "slack"), [(False, "1.04"), (True, "1.15")])
def test_the_stated_cost_bounds_what_a_whole_job_pays(project, mturk, extras, slack):
    pooled(project, max_texts=60, votes=3)
    if extras:
        write_csv(project.folder / "c.csv", ["text", "label"], make_messages(9, 2, " control"))
        project.set(crowd={"max_votes": 5, "controls": "c.csv"})
    stated = Project.open(project.file).preview().total_cost
    assert f"at most ${stated} for the whole job" in project("run", "--dry-run").out
    page = unescape((project.run_dir / "dry-run/index.html").read_text())
    assert re.findall(r"at most \$([\d.]+)", page) == [str(stated)]
    assert f"<h2>Cost: at most ${stated} for the whole job" in page
    project.set(crowd={"max_spend": float(stated)})
    while (result := project("run")).status == 3:
        fill(mturk)
    assert result.status == 0, result.err
    assert paid(mturk) <= stated <= paid(mturk) * Decimal(slack)
    assert f"at most ${paid(mturk)} so far" in result.out


def test_a_job_that_would_pass_its_cap_in_a_later_round_is_not_begun(project, mturk):
    pooled(project, max_texts=100, votes=5, max_spend=20, countries=["US"])
    said = project("preview").out
    for term in ("over max_spend = 20", f"Endpoint: {ENDPOINT}", "Fee: $0.08", "95% or", "in US"):
        assert term in said
    for options in ([], ["--dry-run"]):
        result = project("run", *options)
        assert (result.status, "Raise crowd.max_spend" in result.err) == (2, True)
    assert not mturk.hits


def test_what_was_paid_before_asking_again_counts_against_the_cap(project, mturk):
    project.nearest().set(crowd={"votes": 1, "max_spend": 3})("run")
    fill(mturk)
    project("cancel")
    result = project("run", "--ask-again")
    assert (result.status, "$2.00 so far, $2.00 for the next run" in result.err) == (2, True)


def test_late_answers_get_nothing_that_was_spent_before_asking_again(project, market, visit):
    project.nearest().set(crowd={"votes": 1, "texts_per_hit": 8, "wage": 18, "max_spend": 0.9})
    project("run")
    work(visit("cy"))
    project("cancel")
    assert project("run", "--ask-again").status == 3
    left = (ana := visit("ana")).take()
    market.clock.ahead = 601
    work(visit("bo"))
    assert "not counted" in ana.answer(left).text
    assert "at most $0.80 so far" in project("run").out


@pytest.mark.parametrize("command", ["veto", "forget"])
def test_on_mturk_the_other_texts_of_a_withdrawn_hit_are_asked_again(project, mturk, command):
    project("run")
    mturk.submit("H0", "AEARLY")
    item = mturk.items("H0")[0]
    with project.store() as store:
        text = next(stored.text for stored in store.items.published() if stored.id == item)
    record = next(name for name, own, _ in project.records if own == text)
    result = project(command, item if command == "veto" else record)
    assert "9 other texts" in result.err
    assert "Waiting for 108 votes" in project("status").out
    assert project("run").status == project("run").status == 3
    assert (len(mturk.hits), mturk.hits["H4"]["MaxAssignments"]) == (5, 2)
    assert set(mturk.items("H4")) == set(mturk.items("H0")) - {item}
    assert not mturk.may_take("H4", "AEARLY")
    fill(mturk)
    assert project("run").status == 0
    with project.store() as store:
        assert sum(store.votes.by_label().values()) == 39 * 3 + 1


@pytest.mark.parametrize("finishes", [True, False])
def test_a_team_of_just_enough_people_finishes_after_a_veto(project, market, visit, finishes):
    project.set(crowd={"votes": 2})("run")
    ana, bo = visit("ana"), visit("bo")
    page = ana.take()
    project("veto", "--word", page.texts[0])
    assert project("run").status == 3
    if finishes:
        ana.answer(page, stop="1").raise_for_status()
    else:
        ana.act(stop="1")
    project("run")
    work(ana), work(bo)
    assert project("run").status == 0
    assert sum(row["label"] != "" for row in project.labels()) == 7


def test_a_blocked_workers_votes_are_named_then_set_aside_and_replaced(project, market, visit):
    project.set(crowd={"votes": 1})("run")
    work(visit("ana"), honestly=False, sets=1), work(bo := visit("bo"))
    assert (project("run").status, project.accuracy()) == (0, 0.5)
    owner = visit("owner")
    ana = re.search(r'name="block" value="(\w+)" aria-label="Block: ana', owner.get("/owner").text)[
        1
    ]
    owner.act("/owner", block=ana)
    warning = f"The 4 votes of worker {ana} still count"
    assert warning in project("run").out
    assert warning in (project.run_dir / "report.html").read_text()
    owner.act("/owner", **{"set-aside": ana})
    assert "Waiting for 4 votes" in project("run").out
    assert project.accuracy() == 0.5 and sum(not row["label"] for row in project.labels()) == 4
    work(bo)
    assert (project("run").status, project.accuracy()) == (0, 1)


def test_undoing_a_set_aside_withdraws_the_work_that_was_to_replace_it(project, market, visit):
    project.set(crowd={"votes": 1})("run")
    work(visit("ana"), sets=1), work(bo := visit("bo"))
    done, owner = project("run").out, visit("owner")
    ana = re.search(r'value="(\w+)" aria-label="Block: ana', owner.get("/owner").text)[1]
    for _ in range(2):
        owner.act("/owner", **{"set-aside": ana})
        assert "; 4 votes from 1 workers" in project("run").out
        assert bo.get("/phase").text == "offer"
        owner.act("/owner", count=ana)
        result = project("run")
        assert (result.status, bo.get("/phase").text) == (0, "end")
        assert re.search("Cost: .*", result.out)[0] in done


def test_a_correction_reaches_the_labels_of_a_finished_job(project, market, visit):
    project.set(crowd={"votes": 1, "texts_per_hit": 8})("run")
    page = (ana := visit("ana")).take()
    for choice, label in (("0", "yes"), ("1", "no")):
        ana.answer(page, choice).raise_for_status()
        assert project("run").status == 0
        assert {row["label"] for row in project.labels()} == {label}
    ana.answer(page, "?")
    assert "Every vote is an abstention" in project("run").err


def test_workers_hear_of_later_rounds_and_of_the_end(project, market, visit):
    pooled(project, max_texts=40, votes=1, texts_per_hit=20)
    ana, phases = visit("ana"), []
    while project("run").status == 3:
        work(ana)
        phases.append(ana.get("/phase").text)
    assert phases == ["wait"] * (len(phases) - 1) + ["end"] and len(phases) > 1


def test_waiting_says_when_the_market_is_down_and_goes_on(project, market, visit, monkeypatch):
    project.set(crowd={"votes": 1})
    real, ana = Service.call, visit("ana")

    def down(self, *_, **__):
        raise self._unreachable("EndpointConnectionError")

    events = [
        lambda: monkeypatch.setattr(Service, "call", down),
        lambda: None,
        lambda: (monkeypatch.setattr(Service, "call", real), work(ana)),
    ]
    clock = type("Clock", (), {"monotonic": lambda: 0, "sleep": lambda _: events.pop(0)()})
    monkeypatch.setattr("crowdveil.api.wait_for_votes.time", clock)
    result = project("run", "--wait")
    assert (result.status, result.err.count("Is `crowdveil market` running")) == (0, 1)
    assert "answers again" in result.err

    monkeypatch.setattr(Service, "call", down)
    assert project("run").status == 0  # a finished job needs its market no longer
