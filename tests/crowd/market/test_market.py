import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal

import pytest

from corpus.errors import InputError
from crowd import Batch, MTurkBackend, Task
from crowd.hit_pay_time_limit_and_qualifications import Terms
from crowd.market import owner_statistics
from crowd.market.database import MarketDatabase
from crowd.mturk.client import Refused
from tests.crowd.pages import AWKWARD, Page

pytestmark = pytest.mark.slow

PAST_THE_DEADLINE = 601


def test_texts_go_out_and_votes_come_back_through_boto3(requester, visit, make_batch):
    batch = make_batch(AWKWARD, votes=2)
    assert requester.cost(batch) == Decimal("0.40")
    requester.publish(batch)
    requester.publish(batch)
    assert visit("ana").label_everything("1") == visit("bo").label_everything("?") == AWKWARD
    assert visit("cy").label_everything() == []
    votes = requester.collect()
    assert {(vote.item, vote.label) for vote in votes} == {
        (item.id, label) for item in batch.items for label in ("no", None)
    }
    assert len(votes) == 8


def test_nobody_gets_a_text_twice_or_two_versions(requester, visit, make_batch):
    batch = make_batch(["a1", "a2", "b1", "b2", "c1", "c2"], versions=2)
    requester.publish(batch)
    ana, bo = visit("ana"), visit("bo")
    assert ana.label_everything() == ["a1", "b1", "c1"]
    assert bo.label_everything() == ["a2", "b2", "c2"]
    requester.publish(Batch("extra", batch.items[:1], 1))
    assert ana.label_everything() == bo.label_everything() == []
    assert visit("cy").label_everything() == ["a1"]


def test_extra_votes_reach_whoever_is_still_free_to_give_them(requester, visit, make_batch):
    batch = make_batch(["a", "b", "c", "d"])
    requester.publish(batch)
    ana, bo = visit("ana"), visit("bo")
    first, second = ana.take(), bo.take()
    ana.answer(first)
    bo.answer(second)
    requester.publish(Batch("extra", batch.items[1:3], 1))
    assert (ana.label_everything(), bo.label_everything()) == (["c"], ["b"])


def test_projects_with_the_same_ids_do_not_meet(
    requester, task, market_service, visit, make_batch, tmp_path
):
    other = MTurkBackend(task, market_service, journal=tmp_path / "other.sqlite")
    requester.publish(make_batch(["mine"]))
    other.publish(make_batch(["theirs"]))
    assert visit("ana").label_everything() == ["mine", "theirs"]
    assert len(requester.collect()) == len(other.collect()) == 1


@pytest.mark.parametrize("late_first", [True, False])
def test_abandoned_work_returns_to_the_pool_and_late_answers_count_too(
    market, requester, visit, make_batch, late_first
):
    requester.publish(make_batch(["a"]))
    ana, bo = visit("ana"), visit("bo")
    left = ana.take()
    assert bo.take().texts == []
    market.clock.ahead = PAST_THE_DEADLINE
    sends = [(ana, left, "0"), (bo, bo.take(), "1")]
    for count, (person, page, choice) in enumerate(sends[:: 1 if late_first else -1], 1):
        person.answer(page, choice).raise_for_status()
        assert len(requester.collect()) == count
    assert {vote.label for vote in requester.collect()} == {"yes", "no"}
    assert requester.committed() == 2 * Decimal("0.05")
    assert visit("cy").take().texts == []
    assert "2 of 2 votes" in visit().get(market.links()["owner"]).text


@pytest.mark.parametrize("late_first", [True, False])
@pytest.mark.parametrize(("cap", "to_come", "votes"), [(0.09, 0, 1), (0.1, 0, 2), (0.1, 1, 1)])
def test_late_answers_count_only_while_max_spend_has_room(
    market, market_service, task, visit, make_batch, tmp_path, late_first, cap, to_come, votes
):
    terms = Terms(wage=18, max_spend=cap)
    requester = MTurkBackend(task, market_service, journal=tmp_path / "run.sqlite", terms=terms)
    requester.publish(make_batch(["a"]))
    requester.expect(to_come)
    left = (ana := visit("ana")).take()
    market.clock.ahead = PAST_THE_DEADLINE
    held = (bo := visit("bo")).take()
    for person, page, choice in [(ana, left, "0"), (bo, held, "1")][:: 1 if late_first else -1]:
        person.answer(page, choice)
    assert sorted(vote.label for vote in requester.collect()) == ["no", "yes"][:votes]
    assert requester.committed() == votes * Decimal("0.05")


@pytest.fixture
def overtaken(market, market_service, task, visit, make_batch, tmp_path):
    """A cap with room for one more place, and a set that Ana left and Bo has taken."""
    terms, journal = Terms(wage=18, max_spend=1.1), tmp_path / "run.sqlite"
    requester = MTurkBackend(
        task, market_service, journal=journal, terms=terms, spent_before=Decimal(1)
    )
    requester.publish(make_batch(["a"]))
    requester.expect(0)
    left = (ana := visit("ana")).take()
    market.clock.ahead = PAST_THE_DEADLINE
    held = (bo := visit("bo")).take()
    return requester, lambda: ana.answer(left), lambda: bo.answer(held)


@pytest.mark.parametrize("is_collected", [False, True])
def test_a_batch_is_refused_if_a_late_answer_has_taken_its_money(
    overtaken, make_batch, is_collected
):
    requester, late, _ = overtaken
    requester.collect()
    late()
    if is_collected:  # one place is still held, which the votes do not show
        requester.collect()
    for step in (requester.check, requester.publish):
        with pytest.raises(InputError, match=r"cost to \$1.15, over max_spend = 1.1"):
            step(make_batch(["b"], name="round-2", prefix="j"))


@pytest.mark.parametrize("step", ["check", "publish"])
def test_a_late_answer_cannot_take_the_money_of_a_batch_on_its_way(overtaken, make_batch, step):
    requester, late, in_time = overtaken
    getattr(requester, step)(batch := make_batch(["b"], name="round-2", prefix="j"))
    late(), in_time()
    requester.publish(batch)
    assert (len(requester.collect()), requester.committed()) == (1, Decimal("0.10"))


def test_a_cancelled_job_counts_the_place_that_is_still_held(overtaken):
    requester, late, _ = overtaken
    late()
    requester.cancel()
    assert requester.committed() == Decimal("0.10")


def test_several_labels_make_one_vote_and_an_empty_answer_is_refused(
    market, market_service, visit, make_batch, tmp_path
):
    task = Task("Which apply?", ("login", "billing", "a, b"), multiple=True)
    requester = MTurkBackend(task, market_service, journal=tmp_path / "run.sqlite")
    requester.publish(make_batch(1, votes=4))
    page = (ana := visit("ana")).take()
    for wrong in ("", " ", "~", "~0", "0 none", "0 ?", "0 3"):
        assert ana.answer(page, wrong).status_code == 400
    ana.answer(page, "0 1 2")
    for name, choice in {"bo": "0", "cy": "none", "di": "?"}.items():
        visit(name).label_everything(choice)
    labels = [vote.label for vote in requester.collect()]
    assert labels == ["a, b;billing;login", "login", "none", None]
    with market.database.transaction() as db:
        workers = owner_statistics.workers(db)
    assert [worker.agreement for worker in workers] == [2 / 8, 2 / 6, 0, None]


def test_a_late_or_returning_worker_may_finish_a_free_set(market, requester, visit, make_batch):
    requester.publish(make_batch(["a1", "a2"], versions=2))
    ana = visit("ana")
    ana.take()
    ana.act(stop="1")
    page = ana.take()
    assert page.texts == ["a1"]
    market.clock.ahead = PAST_THE_DEADLINE
    assert ana.answer(page).status_code == 200
    assert ana.take().texts == []


def test_a_race_for_a_hit_fills_it_exactly(requester, visit, make_batch):
    requester.publish(make_batch(4, votes=3))
    people = [visit(f"w{number}") for number in range(12)]
    with ThreadPoolExecutor(12) as pool:
        assert sum(pool.map(lambda person: len(person.label_everything()), people)) == 12
    assert len(requester.collect()) == 12


def test_only_a_whole_answer_of_its_own_worker_counts(requester, visit, make_batch):
    requester.publish(make_batch(["a"], votes=2))
    ana, bo = visit("ana"), visit("bo")
    page = ana.take()
    wrong = ("", "2", "-1", "0 1", "none")
    assert [ana.answer(page, choice).status_code for choice in wrong] == [400] * 5
    assert bo.answer(bo.take(), assignment=page.fields["assignment"]).status_code == 409
    assert ana.answer(page, "0").status_code == 200
    assert [vote.label for vote in requester.collect()] == ["yes"]


@pytest.mark.parametrize("votes", [1, 2])
def test_a_correction_counts_even_once_collected(requester, visit, make_batch, votes):
    requester.publish(make_batch(["a"], votes=votes))
    page = (ana := visit("ana")).take()
    earlier = set()
    for choice, label in [("0", "yes"), ("1", "no"), ("?", None), ("0", "yes")]:
        ana.answer(page, choice).raise_for_status()
        assert [vote.label for vote in requester.collect()] == [label]
        assert {vote.label for vote in requester.retracted()} == earlier - {label}
        earlier.add(label)
    requester.cancel()
    assert "cannot be changed" in ana.answer(page, "1").text


def test_a_delayed_send_does_not_undo_a_later_one(requester, visit, make_batch):
    requester.publish(make_batch(["a"]))
    page = (ana := visit("ana")).take()
    ana.answer(page, "0", sends="first")
    ana.answer(page, "0", sends="first second third")
    assert ana.answer(page, "1", sends="first second").status_code == 409
    assert [vote.label for vote in requester.collect()] == ["yes"]


def test_a_worker_is_kept_for_as_long_as_they_may_be_needed(market, requester, visit, make_batch):
    ana, bo, owner = visit("ana"), visit("bo"), visit()
    owner.get(market.links()["owner"])
    assert ana.get("/phase").text == "wait"  # nothing is published yet
    requester.publish(make_batch(["a"]))
    held = bo.take()
    assert ana.get("/phase").text == "wait"  # bo may never finish
    bo.answer(held)
    assert ana.get("/phase").text == "end"

    owner.act("/owner", **{"set-aside": (spammer := requester.collect()[0].worker)})
    assert (ana.get("/phase").text, bo.get("/phase").text) == ("wait", "end")
    owner.act("/owner", count=spammer)
    assert ana.get("/phase").text == "end"

    requester.publish(make_batch(["b", "c"], name="round-2", prefix="j"))
    requester.forget(["j0"])
    assert ana.get("/phase").text == "wait"  # for the other text of that set
    requester.cancel()
    assert ana.get("/phase").text == "end"


def test_cancel_keeps_work_in_hand_and_erases_the_texts(requester, visit, make_batch, tmp_path):
    requester.publish(make_batch(["marker one", "marker two", "marker three"]))
    ana = visit("ana")
    page = ana.take()
    requester.cancel()
    assert visit("bo").take().texts == []
    assert ana.answer(page).status_code == 200
    assert len(requester.collect()) == 2
    for path in [*(tmp_path / "market").iterdir(), tmp_path / "run.sqlite"]:
        assert b"marker" not in path.read_bytes()


def test_between_rounds_everyone_hears_that_more_is_coming(market, requester, visit, make_batch):
    requester.publish(make_batch(2))
    requester.expect(6)
    ana, owner = visit("ana"), visit()
    ana.label_everything()
    assert "More texts may be coming" in ana.get("/").text
    html = owner.get(market.links()["owner"]).text
    assert 'max="8" value="2"' in html and "up to 6 votes in later rounds" in html
    market.clock.ahead = 8 * 86_400  # the owner never came back
    assert "no further round" in ana.get("/").text
    market.clock.ahead = 0
    requester.cancel()
    assert "no further round" in ana.get("/").text
    assert "later rounds" not in owner.get("/owner").text


def test_a_blocked_workers_votes_are_flagged_and_can_be_set_aside(
    market, requester, visit, make_batch
):
    requester.publish(make_batch(2, votes=2))
    visit("ana").label_everything("1")
    visit("bo").label_everything("0")
    ana, owner = requester.collect()[0].worker, visit()
    owner.get(market.links()["owner"])
    assert "votes on 2 texts still count" in owner.act("/owner", block=ana).text
    assert requester.blocked() == {ana: False}
    html = owner.act("/owner", **{"set-aside": ana}).text
    assert "votes set aside: 2" in html and html.count("$0.10") == 2
    assert requester.blocked() == {ana: True}
    assert "2 of 4 votes" in html
    assert owner.act("/owner", unblock=ana).status_code == 409
    owner.act("/owner", block=ana)  # from a page that is out of date
    assert requester.blocked() == {ana: True}
    assert "4 of 4 votes" in owner.act("/owner", count=ana).text
    assert requester.blocked() == {ana: False}


def test_counting_votes_again_stops_their_replacement_at_once(market, requester, visit, make_batch):
    requester.publish(batch := make_batch(2))
    visit("ana").label_everything()
    ana, owner = requester.collect()[0].worker, visit()
    owner.get(market.links()["owner"])
    owner.act("/owner", **{"set-aside": ana})
    requester.publish(Batch("again", batch.items, 1))
    requester.publish(make_batch(["other"], name="round-2", prefix="j"))
    assert "0 of 3 votes" in owner.get("/owner").text
    assert "2 of 3 votes" in owner.act("/owner", count=ana).text
    assert visit("bo").label_everything() == ["other"]


def test_the_owner_sees_progress_speed_and_agreement(market, requester, visit, make_batch):
    requester.publish(make_batch(2, votes=5))
    for name, choice in {"ana": "0", "bo": "0", "<i>cy": "1", "di": "?"}.items():
        page = (person := visit(name)).take()
        market.clock.ahead += 20
        person.answer(page, choice)
    with market.database.transaction() as db:
        workers = owner_statistics.workers(db)
    assert [worker.agreement for worker in workers] == [0, 0.5, 0.5, None]
    assert all(10 <= worker.seconds_per_text < 20 for worker in workers)
    html = visit().get(market.links()["owner"]).text
    assert "8 of 10 votes" in html
    assert "50%" in html
    assert "i" not in Page(html).tags


def test_the_owner_invites_blocks_and_replaces_the_link(market, requester, visit, make_batch):
    requester.publish(make_batch(["a"]))
    old, owner, ana = market.links()["join"], visit(), visit()
    owner.get(market.links()["owner"])
    html = owner.act("/owner", invite="ana").text
    assert visit().post(old, data={"name": " ANA "}).status_code == 400
    token = html.split("/as/")[1].split('"')[0]
    ana.get(f"/as/{token}")
    page = ana.take()
    owner.act("/owner", block=token.split(".")[0])
    assert (ana.answer(page).status_code, ana.take().texts) == (409, [])
    owner.act("/owner", unblock=token.split(".")[0])
    owner.act("/owner", replace="1")
    assert visit().post(old, data={"name": "late"}).status_code == 403
    assert ana.get(old).status_code == 200
    assert ana.take().texts == ["a"]


def test_paging_tokens_and_review_follow_mturk(requester, market_service, visit, make_batch):
    requester.publish(make_batch(24))
    call = market_service.call
    first = call("ListHITs")
    rest = call("ListHITs", NextToken=first["NextToken"])
    assert (first["NumResults"], rest["NumResults"], rest.get("NextToken")) == (10, 2, None)
    terms = {"Title": "t", "Description": "d", "Reward": "1", "AssignmentDurationInSeconds": 60}
    request = {
        "HITTypeId": call("CreateHITType", **terms)["HITTypeId"],
        "Question": first["HITs"][0]["Question"],
        "LifetimeInSeconds": 600,
        "UniqueRequestToken": "once",
    }
    requester.cancel()
    hit = call("CreateHITWithHITType", **request)["HIT"]["HITId"]
    with pytest.raises(Refused, match="HitAlreadyExists"):
        call("CreateHITWithHITType", **request)
    visit("ana").label_everything()
    with pytest.raises(Refused, match="InvalidHITState"):
        call("DeleteHIT", HITId=hit)
    (work,) = call("ListAssignmentsForHIT", HITId=hit)["Assignments"]
    call("RejectAssignment", AssignmentId=work["AssignmentId"], RequesterFeedback="no")
    with pytest.raises(Refused, match="InvalidAssignmentState"):
        call("ApproveAssignment", AssignmentId=work["AssignmentId"])
    call("ApproveAssignment", AssignmentId=work["AssignmentId"], OverrideRejection=True)
    call("DeleteHIT", HITId=hit)
    required = [{"QualificationTypeId": "Q", "Comparator": "Exists"}]
    with pytest.raises(Refused, match="cannot check qualifications"):
        call("CreateHITType", **terms, QualificationRequirements=required)


def test_a_newer_or_foreign_database_is_refused(tmp_path):
    MarketDatabase(tmp_path / "market.sqlite").close()
    with closing(sqlite3.connect(tmp_path / "market.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="format 99"):
        MarketDatabase(tmp_path / "market.sqlite")
    (tmp_path / "notes").write_text("not a database, and longer than a header" * 9)
    with pytest.raises(InputError, match="not a crowdveil market"):
        MarketDatabase(tmp_path / "notes")
