"""What the owner's report and the disclosure statement tell their readers."""

import html
import math
import random
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path
from statistics import NormalDist

import pytest

from crowdveil import Project
from crowdveil.report import attacker_odds
from dprewrite import Guarantee
from tests.crowd.market_kit import chromium
from tests.workspace import FAULTS, PRODUCTS, write_csv


def words(path):
    body = path.read_text().split("</style>")[1]
    return " ".join(
        html.unescape(re.sub("</?b>", "", re.sub(r"<(?!/?b>)[^>]*>", " ", body))).split()
    )


def report(project):
    return words(project.run_dir / "report.html")


def statement(project):
    assert project("report", "--share").status == 0
    return words(project.run_dir / "report-share.html")


def proxy(project):
    return project.set(data={"public": "public.csv"}, privacy={"rewriter": "proxy"})


def test_a_class_that_won_no_text_is_listed_with_its_warning(project):
    proxy(project).set(task={"labels": ["yes", "no", "fraud"]}).complete()
    page = report(project)
    assert "fraud empty 0 (0%)" in page
    questions = ["Can I trust", "Which classes", "What do I do next", "What left", "did it cost"]
    assert sorted(questions, key=page.index) == questions
    assert sum(row["text"] in page for row in project.outbox()) >= 10


def test_public_text_that_is_also_private_is_warned_of_before_and_after(project, monkeypatch):
    texts = [text for text, _ in project.public] + [r[1].upper() for r in project.records[:4]]
    write_csv(project.folder / "public.csv", ["text"], zip(texts))
    with monkeypatch.context() as patch:
        patch.setattr("flows.cli.terminal_project.sys.stdin.isatty", lambda: True)
        patch.setattr("click.confirm", lambda *_, **__: False)
        refused = proxy(project)("run")
    assert "4 private records are also in" in refused.err and "no guarantee covers" in refused.err
    assert (refused.status, project.outbox()) == (2, [])
    assert "4 private records are among the public texts that go out" in project("run").err
    page = report(project.complete() and project)
    assert "4 of your records left word for word, and no guarantee covers them" in page
    assert "by chance" not in page and "no worker saw" not in page
    assert not re.search(r"\b4 (of|private|records)", statement(project))


def test_forgotten_records_leave_the_scores(project):
    project.complete()
    project("forget", "r0", "r1", "r2")
    assert "Against 37 gold labels" in report(project)


def test_cancelled_work_is_not_called_done(project):
    project("run")
    project("cancel")
    for said in (project("status").out, report(project), project("run").out, report(project)):
        assert "No label from the crowd: closed before any vote" in said and "Done" not in said


def test_votes_that_are_not_labels_yet_are_not_called_done(project):
    project("run")
    project.vote(votes=1)
    project("cancel")
    assert project("status").out.startswith("Closed: the labels await another run")
    assert project("run").out.startswith("Done")


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.slow
def test_a_run_of_abstentions_alone_is_no_success(project, pooled):
    (proxy(project) if pooled else project)("run")
    project.vote(lambda text, worker: "?")
    for options in ([], [], ["--wait"], ["--finish"]):
        result = project("run", *options)
        assert (result.status, "Every vote is an abstention" in result.err) == (2, True)
    for said in (project("status").out, report(project)):
        assert "No label from the crowd: every vote is an abstention" in said and "Done" not in said


def test_every_publication_stays_on_the_record(project):
    write_csv(project.folder / "c.csv", ["text", "label"], [("is this a control", "no")])
    project.nearest().set(crowd={"controls": "c.csv"})("run")
    first = [row["text"] for row in project.outbox()]
    project("cancel")
    project.set(crowd={"max_texts": 6, "controls": None})
    assert "40 texts in 2 batches" in project("run", "--ask-again").out
    page = statement(project)
    assert len(project.outbox()) == 6 and "What left? 40 texts" in page
    assert re.search(r"1 batch-001 \S+ \S+ 41 .* set aside\) 2 batch-001 \S+ \S+ 6 ", page)
    assert all(text in page for text in first)
    assert f"statement of {datetime.now(UTC):%Y-%m}" in page


@pytest.mark.slow
def test_a_statement_in_the_run_folder_follows_the_job(project):
    proxy(project).set(crowd={"max_texts": 40})("run")
    path, vetoed = project.run_dir / "report-share.html", project.outbox()[0]
    assert vetoed["text"] in statement(project)
    project("veto", vetoed["item"])
    assert vetoed["text"] not in words(path) + report(project)
    project.complete()
    assert "What left? 40 texts" in words(path) and "1 more had been sent" in words(path)


@pytest.mark.slow
def test_the_statement_gives_chances_and_the_lifetime_total_in_plain_words(project):
    project.nearest(1, budget=2).complete()
    project.set(run_dir="second").complete()
    page = statement(project)
    assert "Each record is protected on its own" in page
    assert "at most 73.2% of the time" in page  # e / (1 + e)
    assert "2 releases. The lifetime total is ε = 2" in page and "up to 88.1%" in page
    assert not any(raw in page for raw in ("rewriter", "max_texts", "encoder", "F1"))


def test_records_shown_with_no_guarantee_are_not_attached(project):
    project.complete()
    page = statement(project)
    assert "Nobody's privacy is guaranteed" in page and "No lifetime guarantee" in page
    assert not any(text in page + report(project) for _, text, _ in project.records)


def test_a_stored_job_has_its_statement(project):
    shutil.copytree(
        Path(__file__).parents[1] / "formats/format-1", project.folder, dirs_exist_ok=True
    )
    (project.run_dir / "earlier-2026-01-02-x").mkdir()
    page = statement(project)
    assert "What left? 8 texts" in page and "To the workers of the files backend" in page
    assert "withdrawn on 2026-01-02 is missing" in page and "1 more had been sent" in page
    assert "To Acme Ltd." in statement(project.set(crowd={"recipient": "Acme Ltd"}))


@pytest.mark.slow
def test_the_owner_names_who_got_the_files_before_or_after(project):
    proxy(project).set(crowd={"max_texts": 40})("run")
    assert "The owner has not named them" in statement(project)
    assert "crowd.recipient" in report(project)
    project.set(crowd={"recipient": "Acme Ltd"}).complete()
    page = statement(project)
    assert "To whom? To Acme Ltd. What" in page and "whoever" not in page
    assert page.count("named by the owner afterwards") == 1
    assert "crowd.recipient" not in report(project)
    assert "Acme Ltd" in statement(project.set(crowd={"recipient": "Another firm"}))


@pytest.mark.slow
def test_an_officers_first_screen_says_what_left_to_whom_and_at_what_risk(project):
    project.nearest(1).set(crowd={"recipient": "Acme Ltd"})("run")
    assert "δ is an allowance" in statement(project)
    with chromium() as browser:
        for width, height in ((1280, 720), (390, 760)):
            tab = browser.new_page(viewport={"width": width, "height": height})
            tab.goto((project.run_dir / "report-share.html").as_uri())
            for answer in ("40 texts", "Acme Ltd", "at most 73.2%", "at most 99.4%"):
                box = tab.get_by_text(answer).first.bounding_box()
                assert box["y"] + box["height"] < height, (answer, width)
        assert tab.locator(".chief li").count() <= 5


def test_the_shares_of_the_classes_add_up_to_all_the_records(project):
    project.write_records([*project.records[:39], ("r39", "", "no")])
    project.complete()
    yes = sum(row["label"] == "yes" for row in project.labels())
    shares = report(project).split("How common is each class?")[1].split("Which classes")[0]
    assert f"yes {yes / 40:.0%} ({yes})" in shares and "No label 2% (1)" in shares


def test_the_chances_against_several_records_and_against_content():
    pure = attacker_odds.of(Guarantee(0.3, 0, model="central", relation="add_remove"))
    assert pure.of_several == pytest.approx(1 / (1 + math.exp(-1.5)))
    assert pure.of_content == pytest.approx(1 / (1 + math.exp(-0.6)))
    keyed = Guarantee(3, 1e-6, model="central", relation="add_remove", mu=0.1, threshold_delta=1e-7)
    # Five records can pass the threshold together.
    assert attacker_odds.of(keyed).of_several > 0.999
    assert attacker_odds.of(Guarantee(1e4, 1e-4, model="local", relation="replace")).of_several == 1
    assert attacker_odds.one_in(1e-6) == "1 in 1,000,000"


@pytest.mark.parametrize("epsilon", [0, 0.1, 3, 40, 1e6])
def test_the_best_chance_is_that_of_randomised_response(epsilon):
    """With chance δ it tells the truth outright, and no mechanism does better."""
    truthful = 1 / (1 + math.exp(-epsilon))
    assert attacker_odds.best_chance(epsilon, 0.2) == pytest.approx(0.2 + 0.8 * truthful)


def test_a_gaussian_release_gets_its_own_tighter_chance():
    guarantee = Guarantee(
        3, 1e-2, model="central", relation="add_remove", mu=0.7, threshold_delta=1e-3
    )
    overlap = NormalDist(0, 1).overlap(NormalDist(0.7, 1))
    assert attacker_odds.of(guarantee).chance == pytest.approx(1 - overlap / 2 + 1e-3)
    assert [attacker_odds.chance_in_words(p) for p in (0.5, 0.63001, 0.9991)] == [
        *("50%", "63.1%", "practically 100%")
    ]


@pytest.mark.slow
def test_twelve_classes_fit_a_phone_and_a_sheet_of_paper(project):
    labels = [f"a long name for team {name}" for name in (*PRODUCTS, *"wxyz")]
    records = [(f"{n}", f"{labels[n % 12]} {FAULTS[n % 5]}", labels[n % 12]) for n in range(60)]
    project.write_records(records)
    write_csv(project.folder / "public.csv", ["text"], [[f"{x} {'y' * 90}"] for x in labels])
    project.nearest(30).set(task={"labels": labels, "target": None})("run")
    project.vote(lambda text, worker: text.rpartition(" ")[0])
    project("run"), project("report", "--share")
    cut_off = """() => [...document.querySelectorAll("main *")].filter(element =>
        element.getBoundingClientRect().right > document.documentElement.clientWidth + 1
        || (element.matches(".scroll") && element.scrollWidth > element.clientWidth + 1)).length"""
    with chromium() as browser:
        tab = browser.new_page()
        for name in ("report-share.html", "report.html"):
            tab.goto((project.run_dir / name).as_uri())
            for media, width in (("print", 670), ("screen", 390)):
                tab.set_viewport_size({"width": width, "height": 800})
                tab.emulate_media(media=media, color_scheme="dark")
                assert tab.evaluate(cut_off) == 0, (name, media)
                paper = tab.evaluate("getComputedStyle(document.body).backgroundColor")
                assert (paper == "rgb(255, 255, 255)") == (media == "print")
        assert tab.locator(".matrix td").count() == 144


def test_without_gold_the_owners_answers_measure_each_class(project):
    project.write_records([record[:2] for record in project.records], ("id", "text"))
    project.set(data={"gold": None}).complete()
    assert "Not known yet" in report(project) and "crowdveil check" in report(project)
    # The owner holds that only one wording asks for a refund, so the crowd's "yes" is mostly wrong.
    Project.open(project.file).check(40, ask=lambda text: "yes" if "money" in text else "no")
    page = report(project)
    assert "Against the 40 random records that you labelled" in page
    assert "yes weak" in page and "“no” labelled “yes”" in page and "crowdveil check" not in page
    assert page.count("sample: ") == 2


def test_an_unfinished_check_is_not_done_and_an_unsampled_class_is_not_weak(project, monkeypatch):
    monkeypatch.setattr(random.SystemRandom, "shuffle", lambda self, records: None)
    project.records.sort(key=lambda record: record[2])  # so the sample starts with "no"
    project.write_records([record[:2] for record in project.records], ("id", "text"))
    project.set(data={"gold": None}).complete()
    answers = iter(["no", "?"])
    Project.open(project.file).check(10, ask=lambda text: next(answers, None))
    page = report(project)
    for said in (page, project("status").out):
        assert "check is not finished: 8 records left" in said and "Done" not in said
    assert "What do I do next? Finish the check" in page and "give 1 of the sample no label" in page
    assert "yes weak" not in page and "F1 is" not in page


@pytest.mark.slow
def test_the_chance_is_that_of_all_the_releases_that_a_record_can_be_in(project):
    project.nearest(1, budget=2).complete()
    for edit in ("once", "twice"):
        project.write_records([("r0", edit, "no"), *project.records[1:], (edit, edit * 2, "no")])
        project.complete()
    page = statement(project)
    assert "3 releases. The lifetime total is ε = 3" in page
    assert "at most 88.1% of the time" in page and "73.2%" not in page + report(project)
    assert "within the budget: ε = 2, δ = 1e-06. Other jobs may spend more" in page
