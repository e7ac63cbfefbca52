import json
import time
from decimal import Decimal
from html import unescape
from itertools import count

import botocore.endpoint
import botocore.httpsession
import pytest

from corpus.errors import CrowdveilError, InputError
from crowd import Batch, MTurkBackend, Service, Task, Terms, Unreachable, Vote
from crowd.interface import Prospect
from tests.crowd.fake_mturk import ENDPOINT, Killed, html_of, installed
from tests.crowd.pages import AWKWARD, Page


@pytest.fixture(scope="module")
def service():
    """Shared, since a boto3 client is slow to make. It keeps nothing of a run."""
    return Service.mturk(ENDPOINT)


@pytest.fixture(autouse=True)
def mturk(monkeypatch, tmp_path):
    return installed(monkeypatch, tmp_path)


@pytest.fixture
def backend(task, service, tmp_path):
    """A new backend on the same journal each time, as a new process would make."""

    def make(journal="run.sqlite", confirmed=False, **terms):
        return MTurkBackend(
            task, service, journal=tmp_path / journal, terms=Terms(**terms), confirmed=confirmed
        )

    return make


def test_emoji_markup_and_cdata_ends_arrive_as_text(mturk, backend, make_batch):
    backend().publish(make_batch([*AWKWARD, "bell\x07 and \ud83c half an emoji"]))
    page = Page(html_of(mturk.hits["H0"]["Question"]))
    assert page.texts == [*AWKWARD, "bell  and   half an emoji"]
    assert not {"b", "img", "link"} & set(page.tags)


@pytest.mark.parametrize("throttled", [range(41, 47), range(41, 51)])
@pytest.mark.slow
def test_a_throttled_batch_ends_with_each_hit_once(mturk, backend, make_batch, throttled):
    mturk.fault = lambda number, _: "throttle" if number in throttled else None
    if len(throttled) == 10:
        with pytest.raises(Unreachable, match="Run again"):
            backend(texts_per_hit=1).publish(make_batch(150))
    backend(texts_per_hit=1).publish(make_batch(150))
    assert [mturk.items(hit) for hit in mturk.hits] == [[f"i{n}"] for n in range(150)]


def test_every_page_of_assignments_is_kept(mturk, backend, make_batch):
    backend().publish(make_batch(1, votes=23))
    for number in range(23):
        mturk.submit("H0", f"A{number}")
    assert backend().collect() == [Vote("i0", f"A{number}", "yes", 60) for number in range(23)]


def test_auto_approval_and_a_vanished_hit_lose_nothing(mturk, backend, make_batch, caplog):
    backend().publish(make_batch(1, votes=2))
    assignment = mturk.submit("H0", "A1")

    def approve_first(number, operation):
        if operation == "ApproveAssignment":
            mturk.ApproveAssignment(assignment)

    mturk.fault = approve_first
    votes = backend().collect()
    assert not caplog.text
    del mturk.hits["H0"]
    assert backend().collect() == votes == [Vote("i0", "A1", "yes", 60)]
    assert "no longer exist" in caplog.text
    backend().cancel()


def test_an_expiry_refused_as_already_processed_is_no_failure(mturk, backend, make_batch):
    backend().publish(make_batch())
    losses = ["lose"]
    mturk.fault = lambda _, name: losses.pop() if "Expiration" in name and losses else None
    backend().cancel()
    backend().cancel()
    assert mturk.calls.count("UpdateExpirationForHIT") == 2
    assert mturk.hits["H0"]["HITStatus"] == "Disposed"


@pytest.mark.parametrize("fault", ["kill before", "kill after", "lose"])
@pytest.mark.slow
def test_a_fault_at_any_call_publishes_once_and_pays_once(mturk, backend, make_batch, fault):
    first = make_batch(3, votes=2)
    extra = Batch("extra", first.items[:1], 2)

    def job(journal):
        for batch, hits, worker in ((first, ["H0", "H1"], "A1"), (extra, ["H2"], "A2")):
            backend(journal, texts_per_hit=2).publish(batch)
            for hit in hits:
                if not mturk._work(hit):
                    assert mturk.may_take(hit, worker)
                    mturk.submit(hit, worker)
            backend(journal).collect()
        backend(journal).cancel()
        return backend(journal).collect()

    for at in count(1):
        mturk.__init__()
        mturk.fault = lambda number, _, at=at: fault if number == at else None
        try:
            votes = job(f"{at}.sqlite")
        except Killed:
            mturk.tokens.clear()  # the rerun comes after the tokens' 24 hours
            votes = job(f"{at}.sqlite")
        assert [mturk.items(hit) for hit in mturk.hits] == [["i0", "i1"], ["i2"], ["i0"]]
        assert {hit["HITStatus"] for hit in mturk.hits.values()} == {"Disposed"}
        assert list(mturk.payments.values()) == [1, 1, 1]
        assert len(votes) == 4
        assert not mturk.may_take("H2", "A1")
        if at > len(mturk.calls):
            break
    assert at > 25


def test_a_doubt_older_than_mturk_remembers_is_not_resent(mturk, backend, make_batch, monkeypatch):
    mturk.fault = lambda _, name: "kill after" if name == "CreateHITWithHITType" else None
    with pytest.raises(Killed):
        backend().publish(make_batch())
    mturk.__init__()
    later = time.time() + 121 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    with pytest.raises(InputError, match="120 days"):
        backend().publish(make_batch())
    assert not mturk.hits


def test_finished_work_costs_no_more_calls(mturk, backend, make_batch):
    backend().publish(make_batch())
    mturk.submit("H0", "A1")
    votes = backend().collect()
    mturk.calls.clear()
    backend().publish(make_batch())
    assert (backend().collect(), mturk.calls) == (votes, [])


def test_cancel_waits_for_work_in_hand_and_never_republishes(mturk, backend, make_batch, caplog):
    backend().publish(make_batch(1, votes=3))
    mturk.hits["H0"]["NumberOfAssignmentsPending"] = 1
    backend().cancel()
    assert "still working" in caplog.text
    mturk.hits["H0"]["NumberOfAssignmentsPending"] = 0
    mturk.submit("H0", "A1")
    backend().publish(make_batch(1, votes=3))
    assert len(backend().collect()) == len(mturk.payments) == len(mturk.hits) == 1
    assert mturk.hits["H0"]["HITStatus"] == "Disposed"


def test_forget_withdraws_only_the_hits_that_show_the_item(mturk, backend, make_batch):
    backend(texts_per_hit=2).publish(make_batch(4))
    backend().forget(["i3"])
    assert [hit.get("HITStatus") for hit in mturk.hits.values()] == [None, "Disposed"]


def test_a_longer_lifetime_reopens_expired_hits(mturk, backend, make_batch, monkeypatch, caplog):
    backend(lifetime_days=1).publish(make_batch())
    later = time.time() + 2 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    backend(lifetime_days=1).collect()
    assert "have expired" in caplog.text
    backend(lifetime_days=3).collect()
    assert mturk.GetHIT("H0")["HIT"]["HITStatus"] == "Assignable"


@pytest.mark.parametrize(
    "answer",
    [
        {"label": "?"},
        {"label": "maybe"},
        {"xml": ""},
        {"xml": "<broken"},
        {"xml": '<!DOCTYPE a [<!ENTITY b "yes">]><a>&b;</a>'},
    ],
)
def test_an_answer_that_is_no_label_abstains_and_is_paid(mturk, backend, make_batch, answer):
    backend().publish(make_batch(1))
    mturk.submit("H0", "A1", **answer)
    assert [vote.label for vote in backend().collect()] == [None]
    assert mturk.payments == {"S0": 1}


def test_work_that_the_owner_rejected_is_no_vote(mturk, backend, make_batch):
    backend().publish(make_batch(1))
    mturk.assignments[mturk.submit("H0", "A1")]["AssignmentStatus"] = "Rejected"
    assert backend().collect() == []


def test_votes_survive_an_empty_account_and_are_paid_later(mturk, backend, make_batch, caplog):
    backend().publish(make_batch(1))
    mturk.submit("H0", "A1")
    mturk.balance = "0.00"
    assert len(backend().collect()) == 1
    assert "could not be approved" in caplog.text
    with pytest.raises(InputError, match="Top it up"):
        backend().publish(make_batch(name="next", prefix="j"))
    mturk.balance = "5.00"
    backend().collect()
    assert mturk.payments == {"S0": 1}


def test_hits_are_hidden_from_the_unqualified(mturk, backend, make_batch):
    backend(countries=("US", "GB"), min_approval_rate=98).publish(make_batch())
    rate, approved, locale = mturk.requirements("H0")
    assert (rate["QualificationTypeId"], rate["IntegerValues"]) == ("000000000000000000L0", [98])
    assert approved["IntegerValues"] == [100]
    assert locale["LocaleValues"] == [{"Country": "US"}, {"Country": "GB"}]
    assert {r["ActionsGuarded"] for r in (rate, approved, locale)} == {"DiscoverPreviewAndAccept"}


def test_versions_of_a_record_never_share_a_hit(mturk, backend, make_batch):
    backend(texts_per_hit=2).publish(make_batch(6, versions=2))
    assert list(map(mturk.items, mturk.hits)) == [["i0", "i2"], ["i1", "i3"], ["i4"], ["i5"]]


def test_size_is_measured_after_escaping(mturk, backend, make_batch):
    backend().publish(make_batch(["🌧" * 3000] * 3))
    assert list(map(mturk.items, mturk.hits)) == [["i0", "i1"], ["i2"]]
    mturk.calls.clear()
    with pytest.raises(InputError, match="a HIT holds 65,535"):
        backend().publish(make_batch(["fine", "🌧" * 8000], name="long", prefix="j"))
    assert not mturk.calls


@pytest.mark.parametrize(
    ("texts", "votes", "terms", "dollars"),
    [
        (20, 5, {"wage": 18}, "6.00"),  # 2 HITs × 5 × (0.50 + 20%)
        (10, 10, {"wage": 18}, "7.00"),  # ten assignments double the fee
        (1, 1, {"wage": 7.25, "seconds_per_text": 5}, "0.03"),  # 0.0101 rounds up; least fee 0.01
    ],
)
def test_cost_follows_the_wage_and_includes_fees(backend, make_batch, texts, votes, terms, dollars):
    assert backend(**terms).cost(make_batch(texts, votes=votes)) == Decimal(dollars)


def test_the_cap_covers_all_batches_together(mturk, backend, make_batch):
    backend(wage=18, max_spend=1.2).publish(make_batch(10))
    backend(wage=18, max_spend=1.2).publish(make_batch(10, name="second", prefix="j"))
    with pytest.raises(InputError, match=r"\$1\.26, over max_spend"):
        backend(wage=18, max_spend=1.2).publish(make_batch(1, name="third", prefix="k"))
    assert len(mturk.hits) == 2


def test_production_needs_a_confirmation_and_a_cap(mturk, backend, make_batch, monkeypatch):
    monkeypatch.setattr(Service, "is_production", True)
    for options in ({"max_spend": 5}, {"confirmed": True}):
        with pytest.raises(InputError, match="--confirm-production"):
            backend(**options).publish(make_batch())
    assert not mturk.calls
    backend(max_spend=5, confirmed=True).publish(make_batch())
    assert len(mturk.hits) == 1


def test_every_aws_address_but_the_sandbox_is_production():
    assert not Service.mturk().is_production
    assert Service.mturk("production").is_production
    assert Service.mturk("https://MTURK-requester.us-east-1.amazonaws.com.:443/").is_production


@pytest.mark.parametrize("url", ["prod", "http://example.org", "https://", "https://a:b@x.test"])
def test_texts_never_travel_unencrypted_or_to_a_mistyped_endpoint(url):
    with pytest.raises(InputError, match="endpoint must be"):
        Service.mturk(url)


def test_a_run_stays_with_its_endpoint(backend, task, make_batch, tmp_path):
    backend().publish(make_batch())
    elsewhere = Service.mturk("http://localhost:9")
    with pytest.raises(InputError, match="Set the endpoint back"):
        MTurkBackend(task, elsewhere, journal=tmp_path / "run.sqlite").collect()


def test_an_endpoint_that_never_answered_can_be_replaced(
    mturk, backend, task, make_batch, tmp_path
):
    mturk.fault = lambda *_: "lose"
    mistyped = Service.mturk("http://localhost:9")
    with pytest.raises(Unreachable):
        MTurkBackend(task, mistyped, journal=tmp_path / "run.sqlite").publish(make_batch())
    mturk.__init__()
    backend().publish(make_batch())
    assert len(mturk.hits) == 1


def test_a_refusal_does_not_quote_the_question(mturk, backend, make_batch, monkeypatch):
    monkeypatch.setattr("tests.crowd.fake_mturk.html_of", lambda question: "&")
    with pytest.raises(CrowdveilError, match="XHTMLParseError") as error:
        backend().publish(make_batch(["marker"]))
    assert "marker" not in str(error.value)


def test_a_dry_run_needs_no_credentials_and_publishing_does(
    mturk, make_batch, tmp_path, monkeypatch
):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.setattr(botocore.httpsession.URLLib3Session, "send", lambda *_: pytest.fail("sent"))
    task = Task("Is it 🌧 " + "very " * 50 + "wet?", ("yes", "no"))
    backend = MTurkBackend(task, Service.mturk(ENDPOINT), journal=tmp_path / "run.sqlite")
    index = backend.dry_run([make_batch(AWKWARD)], tmp_path / "dry")
    assert "at most $0.20" in unescape(index.read_text())
    assert Page((tmp_path / "dry/hit-round-1-0001.html").read_text()).texts == AWKWARD
    requests = json.loads((tmp_path / "dry/hit-round-1-0001.json").read_text())
    assert len(requests["CreateHITType"]["Title"]) == 128
    with pytest.raises(InputError, match="No usable AWS credentials"):
        backend.check(make_batch())


@pytest.mark.parametrize(
    ("terms", "field"),
    [
        ({"lifetime_days": 400}, "LifetimeInSeconds"),
        ({"countries": ("US",) * 31}, "QualificationRequirements"),
    ],
)
def test_limits_are_checked_before_anything_is_sent(mturk, backend, make_batch, terms, field):
    with pytest.raises(InputError, match=field):
        backend(**terms).publish(make_batch())
    assert not mturk.calls


@pytest.mark.parametrize("wage", [15, 7.3, 25.2])
@pytest.mark.parametrize("length", [20, 15_000])
@pytest.mark.slow
def test_no_split_into_batches_costs_more_than_was_foreseen(
    task, make_batch, tmp_path, wage, length
):
    journal, terms = tmp_path / "run.sqlite", Terms(wage=wage)
    backend = MTurkBackend(task, Service.mturk(), journal=journal, terms=terms)
    items = make_batch(["x" * length] * 20).items
    for size in (1, 3, 7, 10):
        batches = [Batch("b", items[start : start + size], 3) for start in range(0, 20, size)]
        cost = sum(map(backend.cost, batches))
        assert cost <= backend.most_cost(Prospect(items, 20, 3, len(batches))) <= cost * 5 / 4


def test_ten_texts_with_48_check_boxes_fit_one_hit(mturk, service, make_batch, tmp_path):
    labels = [f"a rather long name of topic {n}" for n in range(10, 58)]
    task = Task("Which?", labels, descriptions=dict.fromkeys(labels, "word " * 20), multiple=True)
    backend = MTurkBackend(task, service, journal=tmp_path / "run.sqlite")
    batch = make_batch(10, votes=4)
    backend.dry_run([batch], tmp_path / "dry")
    (page,) = tmp_path.glob("dry/hit-*.html")
    assert "None of these" in page.read_text()
    backend.publish(batch)
    given = [f"{labels[1]};{labels[0]}", "none", "", f"{labels[0]};none"]
    for number, answer in enumerate(given):
        mturk.submit("H0", f"A{number}", answer)
    found = [vote.label for vote in backend.collect() if vote.item == "i0"]
    assert found == [f"{labels[0]};{labels[1]}", "none", None, None]
