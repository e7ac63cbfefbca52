import sqlite3
from unittest.mock import patch
from urllib.parse import parse_qs

import pytest

from crowd.mturk import question
from tests.crowd.market_kit import chromium, join
from tests.crowd.pages import AWKWARD


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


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
