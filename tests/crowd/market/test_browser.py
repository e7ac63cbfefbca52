import sqlite3
from unittest.mock import patch
from urllib.parse import parse_qs

import pytest

from crowd import MTurkBackend, Task
from crowd.mturk import question_xml
from crowd.render_templates import render
from tests.crowd.market_kit import chromium, join
from tests.crowd.pages import AWKWARD

pytestmark = pytest.mark.slow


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

    with patch("crowd.market.answers.submit", side_effect=sqlite3.OperationalError("disk is full")):
        tab.keyboard.press("Enter")
        tab.get_by_text("Your answers are still here").wait_for()
    tab.keyboard.press("Enter")
    tab.get_by_text("Your answers are saved").wait_for()
    assert [vote.label for vote in requester.collect()] == ["no", None]
    assert {url[: len(market.url)] for url in loaded} == {market.url}
    assert not errors


def test_a_phone_needs_no_sideways_scrolling_and_hears_of_a_withdrawn_set(
    browser, market, requester, make_batch
):
    requester.publish(make_batch(["x" * 300]))
    phone = {"viewport": {"width": 320, "height": 600}, "has_touch": True}
    tab = join(browser, market.links()["join"], "ana", **phone)
    for name in ("yes", "Send and stop"):
        button = tab.get_by_role("button", name=name)
        assert tab.locator("html").evaluate("page => page.scrollWidth") == 320
        assert button.bounding_box()["height"] >= 44
        market.clock.ahead = 601
        requester.cancel()
        button.tap()
    tab.get_by_text("no longer open").wait_for()


def test_an_mturk_page_submits_only_once_accepted(browser, market, task, make_batch):
    html, tab = question_xml.page(task, make_batch(1).items), browser.new_page()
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
TEAMS = [f"team {a}{b} (loans)" for a in "klmnopq" for b in "wxyz"] + ["Réclamations", "fraud"]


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
    tab.keyboard.type("recl\nstolen\n0\nteam l")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.type("\n\n")
    tab.get_by_text("Your answers are saved").wait_for()
    labels = [vote.label for vote in many_labels.collect()]
    assert labels == [TEAMS[11], "Réclamations", "fraud", None, TEAMS[5]]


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


@pytest.mark.parametrize("where", ["market", "mturk", "batch template"])
def test_each_line_runs_the_way_of_most_of_its_words(
    browser, market, requester, task, make_batch, where
):
    arabic = "iPhone لا يعمل وأريد استرداد أموالي"
    batch = make_batch([f"{arabic}\n<NAME> شكرا\nمحمد wants a refund"])
    if where == "market":
        requester.publish(batch)
        tab = join(browser, market.links()["join"], "ana")
    elif where == "mturk":
        (tab := browser.new_page()).set_content(question_xml.page(task, batch.items))
    else:
        html = render("mturk/batch_template.html", task=task).replace("${text}", arabic)
        (tab := browser.new_page()).set_content(html)
    starts = tab.locator("p.text").evaluate(
        """text => {
            const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT), starts = [];
            while (walker.nextNode()) {
                for (const line of walker.currentNode.data.matchAll(/^./gm)) {
                    const range = new Range(), box = text.getBoundingClientRect();
                    range.setStart(walker.currentNode, line.index);
                    range.setEnd(walker.currentNode, line.index + 1);
                    starts.push((range.getBoundingClientRect().x - box.x) / box.width);
                }
            }
            return starts;
        }"""
    )
    expected = [True] if where == "batch template" else [True, True, False]
    assert [start > 0.5 for start in starts] == expected


@pytest.mark.parametrize(
    ("labels", "typed", "chosen"),
    [
        (["0", "1"], "10?", ["1", "0", None]),
        (["5 stars", "1 star", "10", "unrated"], "15B", ["1 star", "5 stars", "unrated"]),
        ([str(n) for n in range(-1, 11)], "1\n-1\n0\n", ["1", "-1", "0"]),
    ],
)
def test_a_digit_chooses_the_label_that_it_spells(
    browser, market, market_service, make_batch, tmp_path, labels, typed, chosen
):
    requester = MTurkBackend(Task("Which?", labels), market_service, journal=tmp_path / "r.sqlite")
    requester.publish(make_batch(3))
    tab = join(browser, market.links()["join"], "ana")
    tab.keyboard.type(typed + "\n")
    tab.get_by_text("Your answers are saved").wait_for()
    assert labels_of(requester) == chosen


def test_arabic_and_persian_digits_are_keys_too(browser, market, requester, make_batch):
    requester.publish(make_batch(2))
    tab = join(browser, market.links()["join"], "ana")
    for key in "٢۱":
        tab.dispatch_event("body", "keydown", {"key": key})
    assert tab.locator("#review li b").all_inner_texts() == ["no", "yes"]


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


def test_a_half_done_set_can_be_finished_after_others_have_filled_it(
    browser, market, requester, visit, make_batch
):
    requester.publish(make_batch(2))
    tab = join(browser, market.links()["join"], "ana")
    tab.keyboard.type("1")
    market.clock.ahead = 601
    visit("bo").label_everything("1")
    tab.reload(wait_until="commit")
    tab.get_by_text("Text 2 of 2").wait_for()
    tab.keyboard.type("1\n")
    tab.get_by_text("Your answers are saved").wait_for()
    assert labels_of(requester) == ["no", "no", "yes", "yes"]


def ticked(tab):
    return tab.get_by_role("checkbox", checked=True).locator("b").all_inner_texts()


def test_check_boxes_by_keyboard(browser, market, market_service, make_batch, tmp_path):
    task = Task("Which apply?", ("login", "billing", "card"), multiple=True)
    requester = MTurkBackend(task, market_service, journal=tmp_path / "run.sqlite")
    requester.publish(make_batch(3))
    tab = join(browser, market.links()["join"], "ana")
    tab.keyboard.type("\n11\n")
    assert tab.get_by_text("Tick a box first").is_visible()
    for keys, boxes in [("12n", ["None of these"]), ("0", ["Can't tell"]), ("3", ["card"])]:
        tab.keyboard.type(keys)
        assert ticked(tab) == boxes
    tab.get_by_role("checkbox", name="login").press("Space")
    tab.reload()
    tab.get_by_text("Text 1 of 3").wait_for()
    assert ticked(tab) == ["login", "card"]
    tab.keyboard.type("\nn\n0\n")
    tab.get_by_role("button", name="login; card").click()
    tab.keyboard.type("32\n\n")
    tab.get_by_text("Your answers are saved").wait_for()
    assert labels_of(requester) == ["billing;login", "none", None]


def test_48_check_boxes_on_a_phone(browser, market, market_service, make_batch, tmp_path):
    labels = [f"topic {a}{b} of the bank" for a in "klmnopqrstuv" for b in "wxyz"]
    task = Task("Which apply?", labels, multiple=True)
    requester = MTurkBackend(task, market_service, journal=tmp_path / "run.sqlite")
    requester.publish(make_batch(2))
    tab = join(browser, market.links()["join"], "ana", **PHONE)
    assert tab.locator("html").evaluate("page => page.scrollWidth") == 390
    for label in (labels[0], labels[30]):
        tab.get_by_role("checkbox", name=label).tap()
        onward = tab.get_by_role("button", name="Next").bounding_box()
        assert 0 < onward["y"] <= 700 - onward["height"]
        assert 0 <= tab.get_by_text("text number 0").bounding_box()["y"] < 300
    tab.get_by_role("button", name="Next").dblclick()
    assert 0 < tab.get_by_text("text number 1").bounding_box()["y"] < 300 and not ticked(tab)
    tab.keyboard.type("vz\nkx\n48\n3\n")
    assert tab.locator("#ticked").inner_text() == f"{labels[1]}; {labels[2]}"
    tab.keyboard.type("\n\n")
    tab.get_by_text("Your answers are saved").wait_for()
    assert labels_of(requester) == [f"{labels[0]};{labels[30]}", f"{labels[1]};{labels[2]}"]


@pytest.mark.parametrize("where", ["mturk", "batch template"])
def test_a_form_of_check_boxes_needs_an_answer_for_each_text(browser, make_batch, where):
    task, tab = Task("Which?", ("a & b", "c"), multiple=True), browser.new_page()
    if where == "mturk":
        tab.set_content(question_xml.page(task, make_batch(2).items))
        tab.get_by_label("None of these").last.check()
    else:
        tab.set_content(f"<form>{render('mturk/batch_template.html', task=task)}</form>")
    steps = [("c", "c"), ("a & b", "a & b;c"), ("None of these", "none"), ("Can't tell", "?")]
    for box, answer in [*steps, ("c", "c"), ("c", "")]:
        tab.get_by_label(box, exact=True).first.click()
        sent = tab.evaluate("Object.fromEntries(new FormData(document.forms[0]))")
        assert sent.get("item-i0", sent.get("label")) == answer
        assert sent.get("item-i1", "none") == "none"
        assert tab.evaluate("document.forms[0].checkValidity()") == bool(answer)


def labels_of(requester):
    return [vote.label for vote in requester.collect()]


def wait_until(tab, find, wanted):
    for _ in range(300):
        if find() == wanted:
            return
        tab.wait_for_timeout(100)
    pytest.fail(f"Still {find()}, and not {wanted}.")


def wait_for_labels(tab, requester, labels):
    wait_until(tab, lambda: labels_of(requester), labels)


def lose_the_reply(tab):
    tab.route("**/work", lambda route: (route.fetch(max_redirects=0), route.abort()), times=1)


def test_an_answer_changed_after_a_lost_reply_counts(browser, market, requester, make_batch):
    requester.publish(make_batch(1))
    tab = join(browser, market.links()["join"], "ana")
    lose_the_reply(tab)
    tab.keyboard.type("1\n")
    tab.get_by_text("Your answers are still here").wait_for()
    assert labels_of(requester) == ["yes"]
    tab.keyboard.press("ArrowLeft")
    tab.keyboard.type("2")
    wait_for_labels(tab, requester, ["no"])
    tab.keyboard.press("Enter")
    tab.get_by_text("Your answers are saved").wait_for()


@pytest.mark.parametrize(("texts", "next_page"), [(2, "answers are saved"), (4, "text number 2")])
def test_a_correction_made_offline_after_a_lost_reply_outlives_a_reload(
    browser, market, requester, make_batch, texts, next_page
):
    requester.publish(make_batch(texts))
    tab = join(browser, market.links()["join"], "ana")
    lose_the_reply(tab)
    tab.keyboard.type("11\n")
    tab.get_by_text("Your answers are still here").wait_for()
    tab.route("**/work", lambda route: route.abort(), times=1)
    tab.keyboard.press("ArrowLeft")
    with tab.expect_event("requestfailed"):
        tab.keyboard.type("2")
    assert labels_of(requester) == ["yes", "yes"]
    tab.reload(wait_until="commit")
    wait_for_labels(tab, requester, ["yes", "no"])
    tab.get_by_text(next_page).wait_for()
    tab.wait_for_function("() => !localStorage.length")


@pytest.mark.parametrize("reply_comes", ["after the correction", "before it"])
def test_a_correction_during_a_slow_send_counts(
    browser, market, requester, make_batch, reply_comes
):
    requester.publish(make_batch(1))
    tab, held = join(browser, market.links()["join"], "ana"), []
    tab.route("**/work", lambda route: route.continue_() if held else held.append(route))
    tab.keyboard.type("1\n")
    tab.get_by_text("Sending…").wait_for()
    wait_until(tab, lambda: len(held), 1)
    tab.locator("#review li button").click()
    if reply_comes == "before it":
        held[0].continue_()
        tab.get_by_text("Sending…").wait_for(state="detached")
        tab.keyboard.type("2\n")
    else:
        tab.get_by_role("button", name="no", exact=True).click()
        wait_for_labels(tab, requester, ["no"])
        held[0].continue_()  # so the first answers arrive last
    tab.get_by_text("Your answers are saved").wait_for()
    assert labels_of(requester) == ["no"]


def test_a_set_that_closed_unconfirmed_is_told_of_once(browser, market, requester, make_batch):
    requester.publish(make_batch(1))
    tab = join(browser, market.links()["join"], "ana")
    lose_the_reply(tab)
    tab.keyboard.type("1\n")
    tab.get_by_text("Your answers are still here").wait_for()
    requester.cancel()
    tab.reload(wait_until="commit")
    tab.get_by_text("that you sent for this set are saved").wait_for()
    tab.wait_for_function("() => !localStorage.length")
    tab.get_by_role("link", name="Continue").click()
    tab.get_by_text("Thank you").wait_for()


def test_two_tabs_work_on_one_set_of_answers(browser, market, requester, make_batch):
    requester.publish(make_batch(2))
    first = join(profile := browser.new_context(), market.links()["join"], "ana")
    (second := profile.new_page()).goto(market.url)
    first.keyboard.type("1")
    second.get_by_text("Text 2 of 2").wait_for()
    second.keyboard.type("2")
    first.get_by_text("Check your answers").wait_for()
    first.keyboard.press("Enter")
    second.get_by_text("Your answers are saved").wait_for()
    assert labels_of(requester) == ["yes", "no"]


@pytest.mark.parametrize(("choice", "label"), [("Keep the saved", "yes"), ("Replace them", "no")])
def test_a_second_device_is_asked_whose_answers_stand(
    browser, market, requester, make_batch, choice, label
):
    requester.publish(make_batch(1))
    first = join(browser, market.links()["join"], "ana")
    second = browser.new_page(storage_state=first.context.storage_state())
    second.goto(market.url)
    first.keyboard.type("1\n")
    first.get_by_text("Your answers are saved").wait_for()
    second.keyboard.type("2\n")
    second.get_by_text("Saved: yes").wait_for()
    assert labels_of(requester) == ["yes"]
    second.get_by_role("button", name=choice).click()
    second.get_by_text("Your answers are saved").wait_for()
    assert labels_of(requester) == [label]


@pytest.mark.parametrize("has_clipboard", [True, False])
def test_every_link_can_be_copied(browser, market, visit, has_clipboard):
    visit("ana")
    tab = browser.new_page(permissions=["clipboard-write"])
    if not has_clipboard:  # as over plain HTTP
        tab.add_init_script("delete Navigator.prototype.clipboard")
    tab.goto(market.links()["owner"])
    links, pasted = tab.locator("input[readonly]").all(), tab.get_by_placeholder("Name")
    pasted.evaluate("box => box.removeAttribute('maxlength')")
    assert len(links) == 3
    for link, button in zip(links, tab.locator(".copy").all(), strict=True):
        button.click() if has_clipboard else link.press("Enter")
        button.get_by_text("Copied").wait_for()
        pasted.clear()
        pasted.press("Control+v")
        assert pasted.input_value() == link.input_value()


def test_unblocking_says_that_votes_will_count_again(browser, market, requester, visit, make_batch):
    requester.publish(make_batch(2))
    visit("ana").label_everything()
    (tab := browser.new_page(**PHONE)).goto(market.links()["owner"])
    tab.get_by_role("button", name="Block").tap()
    tab.get_by_role("button", name="Set votes aside").tap()
    tab.get_by_text("0 of 2 votes").wait_for()
    tab.get_by_text("Unblock…").tap()
    assert tab.get_by_text("votes on 2 texts will count again").is_visible()
    assert list(requester.blocked().values()) == [True]
    tab.get_by_role("button", name="Unblock, and count").tap()
    tab.get_by_text("2 of 2 votes").wait_for()
    assert requester.blocked() == {}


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
    tab.get_by_role("button", name="Continue").wait_for()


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
