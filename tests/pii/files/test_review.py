"""The review page, in a browser."""

from pathlib import Path

import pytest

from tests.crowd.market_kit import chromium
from tests.pii.kit import rows

pytestmark = pytest.mark.slow

RECORDS = f"""id,text
t-1,mail help@example.org about it
t-2,it took five years
t-3,ask Quillane about 202-555-0143
t-4,<script>document.title = 'ran'</script><img src=x onerror=alert(1)> {"w" * 200}
"""
RULES = ["-o", "out.csv", "--types", "EMAIL,PHONE,DURATION"]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_page(browser, redact):
    def open_page(records=RECORDS, *lists, **options):
        redact(records, *RULES, *lists, "--html", "page.html")
        tab = browser.new_page(**options)
        tab.goto(Path("page.html").resolve().as_uri())
        return tab

    yield open_page
    for context in browser.contexts:
        context.close()


def shown(tab):
    return [heading.split()[0] for heading in tab.locator("article h2").all_inner_texts()]


def save_lists(tab):
    for name in ("allow.txt", "deny.txt"):
        with tab.expect_download() as download:
            tab.get_by_role("button", name=f"Save {name}").click()
        download.value.save_as(name)


def test_a_record_shows_its_id_scores_and_replaced_text_and_runs_nothing(open_page):
    tab = open_page(viewport={"width": 390, "height": 800})
    first = tab.locator("article").first
    assert first.locator(".written").inner_text() == "mail <EMAIL> about it"
    label = first.locator("mark").evaluate("mark => getComputedStyle(mark, '::after').content")
    assert label == '"EMAIL 1.00"'
    assert shown(tab) == ["t-1", "t-2", "t-3", "t-4"]
    assert (tab.title(), tab.locator("img").count()) == ("Review of PII removal", 0)
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    assert Path("page.html").stat().st_mode & 0o077 == 0


def test_records_are_filtered_and_sorted_by_type_and_doubt(open_page):
    tab = open_page()
    for choices, expected in [
        ({"type": "PHONE"}, "3"),
        ({"type": "", "doubt": "low"}, "2"),
        ({"doubt": "miss"}, "3"),
        ({"doubt": "any", "order": "score"}, "2314"),
        ({"order": "misses"}, "3124"),
        ({"order": "type"}, "2134"),
    ]:
        for control, value in choices.items():
            tab.select_option(f"#{control}", value)
        assert shown(tab) == [f"t-{number}" for number in expected]
    tab.get_by_label("Find").fill("T-2")
    assert (shown(tab), tab.locator("#count").inner_text()) == (["t-2"], "1 of 4 records")


def test_the_lists_that_the_page_saves_change_the_next_run(open_page, redact):
    tab = open_page()
    tab.get_by_role("button", name="help@example.org").click()
    tab.get_by_role("button", name="five years").dblclick()
    tab.get_by_role("button", name="Quillane").press("Enter")
    tab.locator(".original").nth(1).evaluate(
        "p => getSelection().setBaseAndExtent(p.firstChild, 3, p.firstChild, 7)"
    )
    tab.get_by_role("button", name="Deny the selected text").click()
    tab.get_by_text("(1 allowed, 2 denied)").click()
    save_lists(tab)
    redact(RECORDS, *RULES, "--allow", "allow.txt", "--deny", "deny.txt")
    assert [row["text"] for row in rows("out.csv")[:3]] == [
        "mail help@example.org about it",
        "it <CUSTOM> <DURATION>",
        "ask <CUSTOM> about <PHONE>",
    ]


def test_a_second_round_keeps_the_lists_of_the_first(open_page):
    Path("allow.txt").write_text("help@example.org\n")
    Path("deny.txt").write_text("TOOK\nabout\n</textarea> $style\n")
    tab = open_page(RECORDS, "--allow", "allow.txt", "--deny", "deny.txt")
    tab.get_by_role("button", name="Quillane").click()
    tab.get_by_role("button", name="took").click()  # takes it off the deny list
    tab.get_by_text("(1 allowed, 3 denied)").click()
    save_lists(tab)
    assert Path("allow.txt").read_text() == "help@example.org\n"
    assert Path("deny.txt").read_text() == "about\n</textarea> $style\nQuillane\n"


def test_a_long_file_comes_a_page_at_a_time_and_prints_whole(open_page):
    tab = open_page("text\n" + "a@example.org\n" * 450)
    counts = [len(shown(tab))]
    tab.get_by_role("button", name="Show more").click()
    counts.append(len(shown(tab)))
    for event in ("beforeprint", "afterprint"):
        tab.evaluate(f"dispatchEvent(new Event('{event}'))")
        counts.append(len(shown(tab)))
    assert counts == [200, 400, 450, 400]
