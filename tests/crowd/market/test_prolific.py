"""The market's quota is four texts, and a set holds two unless a test says otherwise."""

import pytest

from crowd import MTurkBackend, Terms
from crowd.market.wait_or_finish import HOLD_SECONDS

pytestmark = pytest.mark.slow

TURNED_AWAY = "return your submission"


@pytest.fixture
def arrive(market, visit):
    def arrive(participant="p1", study="s1", *, browser=None, link=None):
        link = (link or market.links()["prolific"]).replace("{{%PROLIFIC_PID%}}", participant)
        browser = browser or visit()
        browser.get(link.replace("{{%STUDY_ID%}}", study)).raise_for_status()
        return browser

    return arrive


def completed(browser):
    return "C0DE" in browser.get("/").text


def test_a_participant_does_a_quota_and_leaves(market, requester, visit, arrive, make_batch):
    requester.publish(make_batch(10, votes=2))
    requester.expect(10)
    assert visit().get(market.links()["prolific"]).status_code == 400  # no id is filled in
    assert not completed(person := arrive())
    assert len(person.label_everything()) == market.quota
    assert completed(arrive())
    colleague = visit("ana")
    assert len(colleague.label_everything()) == 10
    assert not completed(colleague)


def test_the_quota_is_never_exceeded(task, market_service, arrive, make_batch, tmp_path):
    journal, terms = tmp_path / "run.sqlite", Terms(texts_per_hit=3)
    requester = MTurkBackend(task, market_service, journal=journal, terms=terms)
    requester.publish(make_batch(9))
    requester.expect(9)
    assert len((person := arrive()).label_everything()) == 3
    assert completed(person)


def test_each_study_is_counted_apart(market, requester, visit, arrive, make_batch):
    requester.publish(make_batch(6))
    arrive().label_everything()
    assert not completed(person := arrive(study="s2"))
    assert len(person.label_everything()) == 2 and completed(person)
    assert TURNED_AWAY in arrive(study="s3").get("/").text and not completed(person)
    html = visit().get(market.links()["owner"]).text
    assert "Study s1: 4 texts" in html and "Study s2: 2 texts" in html


def test_between_rounds_people_are_held_and_only_work_earns_the_link(
    market, requester, arrive, make_batch
):
    requester.publish(make_batch(2))
    requester.expect(10)
    (early := arrive()).label_everything()
    late = arrive("p2")
    assert early.get("/phase").text == late.get("/phase").text == "wait"
    assert not completed(early) and not completed(late)
    market.clock.ahead = HOLD_SECONDS
    assert completed(early) and not completed(late)
    requester.expect(0)
    assert "no completion link" in late.get("/").text and not completed(late)


def test_a_participant_who_has_finished_keeps_the_link(market, requester, arrive, make_batch):
    requester.publish(make_batch(2))
    (person := arrive()).label_everything()
    assert completed(person)
    requester.expect(10)
    assert completed(person)
    requester.publish(make_batch(2, name="round-2", prefix="j"))
    assert completed(person) and completed(arrive()) and completed(arrive(study=""))
    assert person.take().texts == []


def test_the_link_is_earned_by_a_wait_with_the_page_closed(market, requester, arrive, make_batch):
    requester.publish(make_batch(2))
    requester.expect(10)
    (person := arrive()).label_everything()
    market.clock.ahead = HOLD_SECONDS + 1
    requester.publish(make_batch(2, name="round-2", prefix="j"))
    assert completed(person)


def test_the_link_outlives_a_restart_with_other_options(market, requester, arrive, make_batch):
    requester.publish(make_batch(2))
    (person := arrive()).label_everything()
    link = market.links()["prolific"]
    vars(market)["completion_url"] = None
    assert completed(arrive(link=link))
    vars(market)["completion_url"] = "https://prolific.example/done?cc=NEXT"
    assert completed(person) and "NEXT" in person.get("/").text  # it may mend a mistyped code
    arrive("p2", "s2")
    assert completed(person) and "NEXT" not in person.get("/").text


def test_a_blocked_participant_is_turned_away(market, requester, visit, arrive, make_batch):
    requester.publish(make_batch(2))
    person, owner = arrive(), visit()
    owner.get(market.links()["owner"])
    (cookie,) = person.cookies.values()
    owner.act("/owner", block=cookie.split(".")[0])
    assert TURNED_AWAY in person.get("/").text and not completed(person)


def test_the_study_url_is_replaced_only_on_its_own(market, visit, arrive):
    old, person, owner = market.links(), arrive(), visit()
    owner.get(old["owner"])
    owner.act("/owner", replace="1")
    assert market.links()["prolific"] == old["prolific"] and market.links()["join"] != old["join"]
    owner.act("/owner", replace="prolific")
    arrive(browser=person, link=old["prolific"])
    assert visit().get(old["prolific"].replace("{{%PROLIFIC_PID%}}", "p2")).status_code == 403


def test_a_replaced_study_url_gives_an_earned_link_and_nothing_else(
    market, requester, visit, arrive, make_batch
):
    requester.publish(make_batch(6))
    arrive().label_everything()
    arrive("p2").take()
    old, owner = market.links()["prolific"], visit()
    owner.get(market.links()["owner"])
    for _ in range(2):
        owner.act("/owner", replace="prolific")
    link = old.replace("{{%STUDY_ID%}}", "s1").replace("{{%PROLIFIC_PID%}}", "{}")
    assert "C0DE" in (browser := visit()).get(link.format("p1")).text and not browser.cookies
    for other in (link.format("p2"), link.format("p1").replace("/prolific/", "/prolific/0")):
        assert visit().get(other).status_code == 403


def test_a_set_left_in_another_tab_counts_on_top_of_the_quota(
    market, requester, visit, arrive, make_batch
):
    requester.publish(make_batch(6))
    left = (person := arrive()).take()
    person.act(stop="1")
    visit("ana").take()
    person.label_everything()
    person.answer(left).raise_for_status()
    assert len(requester.collect()) == 6 and completed(person)
