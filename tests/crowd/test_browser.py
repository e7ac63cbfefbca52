import sqlite3
from unittest.mock import patch
from urllib.parse import parse_qs

import pytest

from crowd import MTurkBackend, Task
from crowd.mturk import question
from tests.crowd.market_kit import chromium, join
from tests.crowd.pages import AWKWARD


@pytest.fixture(scope="module")
def launched():
    with chromium() as browser:
        yield browser


@pytest.fixture
def browser(launched):
    yield launched
    for profile in launched.contexts:
        profile.close()


def test_a_set_is_labelled_by_keyboard_despite_a_reload_and_an_outage(
    browser, market, requester, make_batch
):
    requester.publish(make_batch(AWKWARD[1:3]))
    tab, loaded, errors = join(browser, market.links()["join"], "ana"), [], []
    tab.on("request", lambda request: loaded.append(request.url))
    tab.on("pageerror", lambda error: errors.append(error))
    assert tab.locator(":focus").inner_text() == AWKWARD[1]
    tab.keyboard.press("1")
    tab.reload()
    assert tab.locator(":focus").inner_text() == AWKWARD[2]
    tab.keyboard.press("ArrowLeft")
    assert tab.get_by_role("button", pressed=True).locator("b").inner_text() == "yes"
    tab.keyboard.type("20")

    with patch("crowd.market.work.submit", side_effect=sqlite3.OperationalError("disk is full")):
        tab.keyboard.press("Enter")
        tab.get_by_text("Your answers are still here").wait_for()
    tab.keyboard.press("Enter")
    tab.get_by_text("Your answers are saved").wait_for()
    assert [vote.label for vote in requester.collect()] == ["no", None]
    assert {url[: len(market.url)] for url in loaded} == {market.url}
    assert not errors


def test_a_phone_needs_no_sideways_scrolling_and_hears_of_a_lost_set(
    browser, market, requester, visit, make_batch
):
    requester.publish(make_batch(["x" * 300]))
    phone = {"viewport": {"width": 320, "height": 600}, "has_touch": True}
    tab = join(browser, market.links()["join"], "ana", **phone)
    for name in ("yes", "Send and stop"):
        button = tab.get_by_role("button", name=name)
        assert tab.locator("html").evaluate("page => page.scrollWidth") == 320
        assert button.bounding_box()["height"] >= 44
        button.tap()
        market.clock.ahead = 601
        visit(name).take()
    tab.get_by_text("no longer open").wait_for()


def test_an_mturk_page_submits_only_once_accepted(browser, market, task, make_batch):
    html, tab = question.page(task, make_batch(1).items), browser.new_page()
    tab.route("**/*", lambda route: route.fulfill(body=html, content_type="text/html"))
    address = f"{market.url}/hit?turkSubmitTo={market.url}&assignmentId="
    tab.goto(address + "ASSIGNMENT_ID_NOT_AVAILABLE")
    assert tab.get_by_role("button").is_disabled()
    tab.goto(address + "S1")
    tab.get_by_label("yes").check()
    with tab.expect_request("**/mturk/externalSubmit") as sent:
        tab.get_by_role("button").click()
    assert parse_qs(sent.value.post_data) == {"assignmentId": ["S1"], "item-i0": ["yes"]}


PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True}
LONG = "I have written about this order twice already, and nobody has answered. " * 28
TEAMS = [f"team {number} (loans)" for number in range(1, 29)] + ["Réclamations", "fraud"]


@pytest.fixture
def many_labels(market_service, tmp_path):
    meanings = {team: f"Whatever {team} deals with, described at some length." for team in TEAMS}
    task = Task("Which team?", TEAMS, descriptions=meanings | {"fraud": "Stolen cards"})
    return MTurkBackend(task, market_service, journal=tmp_path / "run.sqlite")


def test_thirty_labels_fit_a_screen_and_are_found_by_typing(
    browser, market, many_labels, make_batch
):
    many_labels.publish(make_batch(5))
    tab = join(browser, market.links()["join"], "ana")
    last = tab.get_by_role("button", name="Can't tell").bounding_box()
    assert last["y"] + last["height"] < tab.viewport_size["height"]
    tab.keyboard.type("12")
    assert tab.locator("#position").inner_text() == "Text 1 of 5"
    tab.keyboard.type("\nzzz\n")
    assert tab.get_by_role("status").inner_text() == "No label matches"
    tab.keyboard.press("Escape")
    tab.keyboard.type("recl\nstolen\n0\nteam 2")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.type("\n\n")
    tab.get_by_text("Your answers are saved").wait_for()
    labels = [vote.label for vote in many_labels.collect()]
    assert labels == [TEAMS[11], "Réclamations", "fraud", None, TEAMS[19]]


def test_on_a_phone_each_page_and_text_opens_at_its_top(browser, market, many_labels, make_batch):
    many_labels.publish(make_batch([LONG, LONG]))
    tab = browser.new_page(**PHONE)
    tab.goto(market.links()["join"])
    tab.get_by_label("Your name").fill("ana")
    tab.keyboard.press("Enter")
    tab.get_by_role("button", name="Start").wait_for()
    tab.wait_for_load_state()
    assert tab.get_by_role("heading").bounding_box()["y"] > 0
    tab.get_by_role("button", name="Start").tap()
    for _ in range(2):
        assert 0 < tab.locator(".shown:visible").bounding_box()["y"] < 300
        tab.get_by_role("button", name=TEAMS[27]).click()
    line = tab.locator("#review li span").first.bounding_box()
    assert line["width"] > 250 and 0 < line["y"] < 300


def test_each_paragraph_has_its_own_direction(browser, market, requester, make_batch):
    requester.publish(make_batch(["Subject: refund\nأريد استرداد أموالي"]))
    tab = join(browser, market.links()["join"], "ana")
    english, arabic = tab.locator(".shown").evaluate(
        """text => [0, 16].map(start => {
            const range = new Range();
            range.setStart(text.firstChild, start);
            range.setEnd(text.firstChild, start + 1);
            return (range.getBoundingClientRect().x - text.offsetLeft) / text.offsetWidth;
        })"""
    )
    assert english < 0.1 and arabic > 0.9


def test_answers_outlive_the_tab_and_a_double_click_moves_once(
    browser, market, requester, make_batch
):
    requester.publish(make_batch(2))
    profile = browser.new_context()
    tab = join(profile, market.links()["join"], "ana")
    tab.get_by_role("button", name="yes").dblclick()
    tab.close()
    (tab := profile.new_page()).goto(market.url)
    assert tab.locator("#position").inner_text() == "Text 2 of 2"
    tab.get_by_role("button", name="yes").dblclick()
    assert tab.locator("#position").inner_text() == "Check your answers"
    tab.keyboard.press("Enter")
    tab.get_by_text("Your answers are saved").wait_for()
    assert tab.evaluate("localStorage.length") == 0


def test_an_answer_changed_after_a_lost_reply_counts(browser, market, requester, make_batch):
    requester.publish(make_batch(1))
    tab = join(browser, market.links()["join"], "ana")
    tab.route("**/work", lambda route: (route.fetch(max_redirects=0), route.abort()), times=1)
    tab.keyboard.type("1\n")
    tab.get_by_text("Your answers are still here").wait_for()
    tab.keyboard.press("ArrowLeft")
    tab.keyboard.type("2\n")
    tab.get_by_text("Your answers are saved").wait_for()
    assert [vote.label for vote in requester.collect()] == ["no"]


def test_the_next_round_appears_unprompted(browser, market, requester, make_batch):
    requester.publish(make_batch(1))
    requester.expect(1)
    (profile := browser.new_context()).clock.install()
    tab = join(profile, market.links()["join"], "ana")
    tab.keyboard.type("1\n")
    tab.get_by_text("More texts may be coming").wait_for()
    tab.wait_for_load_state()
    requester.publish(make_batch(1, name="round-2", prefix="j"))
    profile.clock.run_for(10_000)
    tab.get_by_role("button", name="Continue").wait_for(timeout=8000)


def test_the_owner_can_block_from_a_phone(browser, market, visit):
    visit("a worker with a rather long name")
    (tab := browser.new_page(**PHONE)).goto(market.links()["owner"])
    block = tab.get_by_role("button", name="Block")
    assert block.bounding_box()["x"] + block.bounding_box()["width"] < 390
    block.tap()
    tab.get_by_role("button", name="Unblock").wait_for()


def test_the_owners_printout_is_dark_on_white_and_holds_no_link(browser, market, visit):
    visit("ana")
    (tab := browser.new_page(color_scheme="dark")).goto(market.links()["owner"])
    links = tab.locator("input[readonly]:visible")
    assert links.count() >= 2
    tab.emulate_media(media="print")
    assert links.count() == 0
    assert tab.get_by_text("$0.00").is_visible()
    assert tab.locator("h1").evaluate("title => getComputedStyle(title).color") == "rgb(27, 33, 48)"
