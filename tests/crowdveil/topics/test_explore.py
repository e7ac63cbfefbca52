import json
import random
import re
import shutil
import stat
from pathlib import Path

import pandas as pd
import pytest

import crowdveil
from corpus.models.encoder_with_cache import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from crowdveil import InputError, Project
from crowdveil.store.row_types import NO_FIT, Label
from crowdveil.topics import explore
from tests.workspace import WordEncoder, write_csv

WORDS = {
    "money": "refund invoice charged payment receipt bank",
    "parcel": "parcel courier delivery tracking doorstep depot",
    "login": "password login locked username reset account",
}
TASK = {
    "question": "What is it about?",
    "labels": ["money", "parcel"],
    "descriptions": {name: WORDS[name] for name in ("money", "parcel")},
}


def tickets(each=10, words=WORDS):
    draw = random.Random(0)
    return [
        (f"{kind}{n}", f"the {' '.join(draw.sample(own.split(), 4))} is {kind[0]}{n}", kind)
        for kind, own in words.items()
        for n in range(each)
    ]


def frame(rows):
    return pd.DataFrame(rows, columns=["id", "text", "label"])


def labels_by_kind(found):
    """The label of the topics of each kind of ticket."""
    rows = found.records.join(found.topics["label"].fillna(""), on="topic")
    return rows.groupby(rows["id"].str.rstrip("0123456789"))["label"].agg(set).to_dict()


def dots(page):
    return json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', page.read_text())[1])["dots"]


@pytest.fixture
def quick(monkeypatch, word_encoder, tmp_path):
    """Without t-SNE and Plotly's five megabytes, which the browser's test has."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("crowdveil.topics.map_layout.lay_out", lambda points: points[:, :2])
    monkeypatch.setattr("plotly.offline.get_plotlyjs", str)


@pytest.fixture
def job(project, quick):
    project.write_records(tickets())
    return project.set(data={"gold": None}, task=TASK | {"target": None})


def test_a_bare_file_gets_a_private_page_and_a_summary_that_quotes_nothing(cli, quick):
    write_csv(Path("in.csv"), ["ticket_id", "body", "team"], [*tickets(), ("empty", "", "")])
    done = cli("explore", "in.csv")
    assert (done.status, done.err) == (0, "")
    assert "Topics in in.csv (body): 3, among 30 records" in done.out
    assert not set(" ".join(WORDS.values()).split()) & set(re.findall(r"\w+", done.out))
    page = Path("run/explore.html")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (page.parent, page)] == [0o700, 0o600]
    assert {dot["text"] for dot in dots(page)} == {text for _, text, _ in tickets()}
    assert "becomes public" in page.read_text() and "becomes public" in done.out


def test_a_frame_gives_its_topics_and_writes_nothing(quick, tmp_path):
    found = crowdveil.explore(frame(tickets()))
    kinds = found.records.groupby("topic")["id"].agg(lambda ids: {i[:-1] for i in ids})
    for number, (kind,) in kinds.items():
        topic = found.topics.loc[number]
        assert topic["records"] == 10
        assert set(" ".join(topic["words"][:3]).split()) <= set(WORDS[kind].split())
        assert set(topic["typical"]) <= {text for _, text, own in tickets() if own == kind}
    assert list(tmp_path.iterdir()) == []
    assert found._repr_html_().startswith('<iframe sandbox="allow-scripts"')


def test_a_sample_estimates_sizes_whatever_the_order_and_the_copies(quick):
    rows = tickets(300) + [(f"copy{n}", "password login locked reset", "") for n in range(2100)]
    found, backwards = (crowdveil.explore(frame(r), sample=150) for r in (rows, rows[::-1]))
    assert list(found.records["text"]) == list(backwards.records["text"])
    assert (len(found.records), found.topics["records"].sum()) == (150, 3000)
    assert 0.6 < found.topics["share"].iloc[0] < 0.9
    assert "a sample of 150 of 3,000" in str(found)


def test_descriptions_show_the_topic_that_no_label_covers_and_the_job_does_not_begin(job):
    found = Project.open(job.file).explore()
    assert labels_by_kind(found) == {"money": {"money"}, "parcel": {"parcel"}, "login": {""}}
    assert "Topics under no label: 1, with 33%" in job("explore").out
    assert {path.name for path in job.run_dir.iterdir()} <= {".lock", "explore.html"}
    assert not list(job.folder.glob("*.sqlite"))


def test_records_that_the_job_finds_no_label_for_are_under_none(job):
    job("run")
    job.vote(lambda text, _: "money" if text[-2] == "m" else "parcel")
    job.complete()
    with job.store() as store:
        strays = {r.handle: Label(source=NO_FIT) for r in store.records.all() if "money" in r.id}
        store.labels.replace(store.labels.by_handle() | strays)
    found = labels_by_kind(Project.open(job.file).explore())
    assert found == {"money": {""}, "parcel": {"parcel"}, "login": {"parcel"}}


def test_texts_without_words_make_an_assorted_topic(quick):
    rows = [(f"r{n}", "🙂" * n + "!", "") for n in range(1, 7)]
    assert "(assorted)" in crowdveil.explore(frame(rows), "run").path.read_text()


def test_labels_that_are_described_alike_overlap(job):
    twin = TASK["descriptions"] | {"billing": WORDS["money"]}
    job.set(task={"labels": list(twin), "descriptions": twin})
    found = Project.open(job.file).explore()
    assert found.overlaps == [("money", "billing")]
    (number,) = set(found.records.query("id == 'money0'")["topic"])
    assert f'billing</bdi></b> meet in <a href="#topic-{number}"' in found.path.read_text()


def test_known_labels_come_before_descriptions_and_may_be_several(job):
    known = {
        "login0": "money;parcel",
        "login1": "parcel",
        "login2": "parcel, money",
        "money0": "none",
    }
    job.write_records([(id, text, known.get(id, "")) for id, text, _ in tickets()])
    found = Project.open(job.set(data={"known": "label"}, task={"multiple": True}).file).explore()
    assert labels_by_kind(found) == {"money": {""}, "parcel": {"parcel"}, "login": {"parcel"}}
    assert set(found.topics["basis"]) == {"by 3 known labels", "by 1 known label", "by description"}
    assert found.overlaps == [("money", "parcel")]


def test_the_jobs_labels_come_first_until_the_labels_change(job):
    job.set(task={"labels": ["money", "parcel", "other"]})
    job("run")
    job.vote(lambda text, _: {"m": "other", "p": "parcel", "l": "money"}[text[-2]])
    job.complete()
    before = (job.run_dir / "store.sqlite").read_bytes()
    found = Project.open(job.file).explore()
    assert labels_by_kind(found) == {"money": {""}, "parcel": {"parcel"}, "login": {"money"}}
    job.set(task={"labels": ["money", "parcel", "password", "other"]})
    assert labels_by_kind(Project.open(job.file).explore())["login"] == {"password"}
    assert (job.run_dir / "store.sqlite").read_bytes() == before


def test_forget_removes_every_copy_of_the_page_and_the_record_stays_off_it(job):
    job("explore")
    page = job.run_dir / "explore.html"
    copy = shutil.copy(page, job.run_dir / "kept.HTM")
    assert job("forget", "money3").status == 0
    assert not page.exists() and not copy.exists()
    for source in (job.file, "private.csv"):
        assert job.cli("explore", source).status == 0
        assert len(dots(page)) == 29 and "money3" not in page.read_text()


def test_a_bare_file_loses_a_record_that_a_ledger_elsewhere_forgot(job):
    assert job.set(privacy={"ledger": "spent.sqlite"})("forget", "money3").status == 0
    assert job.cli("explore", "private.csv").status == 0
    assert len(dots(job.run_dir / "explore.html")) == 29


def test_a_page_from_before_the_job_goes_once_another_job_forgets(job):
    job("explore")
    assert job.set(run_dir="other")("forget", "money3").status == 0
    assert job.set(run_dir="run")("run").status == 3
    assert not (job.run_dir / "explore.html").exists()


@pytest.mark.slow
def test_either_language_gets_its_encoder_after_the_same_downloads(quick, monkeypatch):
    calls = []
    monkeypatch.setattr(explore, "fetch_model", lambda name, **_: calls.append(name))
    monkeypatch.setattr(explore, "Encoder", lambda name, **_: calls.append(name) or WordEncoder())
    german = {"a": "wetter morgen regnet heute kalt nicht", "b": "wecker stelle uhr bitte mich auf"}
    for words, chosen in ((WORDS, DEFAULT_ENCODER), (german, MULTILINGUAL_ENCODER)):
        calls.clear()
        crowdveil.explore(frame(tickets(words=words)))
        assert calls == [DEFAULT_ENCODER, MULTILINGUAL_ENCODER, chosen]


def test_bad_input_is_named(job):
    write_csv(Path("few.csv"), ["text"], [["the same again"]] * 9)
    write_csv(Path("bare.csv"), [tickets()[0][1]], [[text] for _, text, _ in tickets()])
    for arguments, cause in (
        (["few.csv"], "topics need 6 different texts"),
        (["bare.csv"], "the first row may be a record"),
        (["private.csv", "--text", "gone"], "gone"),
        (["private.csv", "--sample", "0"], "sample must be"),
        (["private.csv", "--run-dir", "few.csv"], "is a file"),
        ([job.file, "--text", "text"], "for a bare file"),
    ):
        done = job.cli("explore", *arguments)
        assert (done.status, cause in done.err) == (2, True), done.err
    with pytest.raises(InputError, match="DataFrame"):
        crowdveil.explore(["a list"])
    with pytest.raises(InputError, match=r"\.html"):
        crowdveil.explore("private.csv").save("private.csv")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_in_a_browser_it_draws_asks_for_nothing_and_keeps_markup_as_text(word_encoder, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    markup = "</script><img src=x onerror=alert(1)>"
    rows = frame([(id + markup, f"{text} {markup}", "") for id, text, _ in tickets()])
    task = TASK | {"labels": [*TASK["labels"], markup]}
    found = Project(rows, tmp_path / "run", task=task, privacy={"rewriter": "none"}).explore()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(found.path.as_uri())
        expect(page.locator(".point")).to_have_count(30)
        page.locator(".point").first.click(force=True)
        expect(page.locator("#record-text")).to_contain_text(markup)
        expect(page.locator(".topic[open] li").first).to_contain_text(markup)
        page.fill("#find", "courier")
        expect(page.locator(".topic:visible")).to_have_count(1)
        assert (requests, errors, page.locator("img").count()) == ([found.path.as_uri()], [], 0)
