"""`synthetic` and `proxy` with a writer, through a whole job."""

import hashlib
import json
import re

import pytest

from crowdveil import Project
from crowdveil.stage_context import view_job
from dprewrite.synthetic.learning.epsilon_split import exposure
from tests.crowdveil.store.test_released_formats import restore
from tests.fake_chat import FakeChat, failure
from tests.fake_writer import small_lexicon
from tests.workspace import read_csv

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_writer")]

SYNTHETIC = {"rewriter": "synthetic", "epsilon": 8}
GERMAN = "ich möchte mein geld für die lampe zurück weil sie nicht mehr funktioniert"


@pytest.fixture
def job(project, messages):
    """Every record has a marker of its own, and so has every id."""
    rows = enumerate(messages(300))
    project.write_records(
        [(f"idmark{n}", f"{text} {marker(n)}", label, f"p{n // 2}") for n, (text, label) in rows],
        ("id", "text", "label", "customer"),
    )
    return project.set(data={"person": ""}, privacy=SYNTHETIC, crowd={"max_texts": 90})


def marker(number):
    return "zorvex" + "".join("abcdefghij"[int(digit)] for digit in str(number))


def texts(job):
    return [row["text"] for row in job.outbox()]


def items(job):
    with job.store() as store:
        return [(item.id, item.text) for item in store.items.all()]


def sources(job):
    with job.store() as store:
        return [
            (own.id, getattr(store.releases.source(own), "text", None))
            for own in store.releases.all()
        ]


def batches(job):
    return len(list(job.run_dir.glob("outbox/*.csv")))


def write_as_asked(request):
    lines = re.findall(r"^(\d+)\. (.+)$", request["messages"][-1]["content"], re.MULTILINE)
    serial = len(str(request))
    return "\n".join(
        f"{n}. Hosted {' '.join(json.loads(brief)['words'])} {n}x{serial}" for n, brief in lines
    )


def host(job, fake):
    return job.set(privacy={"writer": "scribe", "writer_endpoint": fake.url})


@pytest.mark.parametrize("person", ["", "customer"])
def test_three_rounds_label_the_records_from_one_charge(job, person):
    result = job.set(data={"person": person}).complete()
    assert f"central ε = 8{' a person' if person else ''}," in result.out
    assert (batches(job), len(set(texts(job))), job.charges()) == (3, 90, 1)
    shown = set(" ".join(texts(job)).lower().split())
    assert shown & {"camera", "heater", "blender"} and "zorvex" not in str(shown)
    assert job.accuracy() > 0.7
    assert set(job.outbox()[0]) == {"item", "text"}


def test_two_releases_compose_exactly(job):
    job.set(privacy={"epsilon": 4, "budget": 6, "delta_budget": 2e-6})
    assert job("run").status == job.set(run_dir="second")("run").status == 3
    assert (job.set(run_dir="third")("run").status, job.charges()) == (2, 2)


def test_a_hosted_writer_sees_no_record_and_only_after_the_charge(job):
    charges = []

    def answer(request):
        charges.append(job.charges())
        return write_as_asked(request)

    with FakeChat(answer) as fake:
        host(job, fake).complete()
    sent = json.dumps(fake.requests).lower()
    assert "heater" in sent or "camera" in sent or "blender" in sent
    assert "refund" in sent and "zorvex" not in sent and "idmark" not in sent
    assert not any(" ".join(record[1].split()[:5]) in sent for record in job.records)
    assert charges[0] == 0 and set(charges[1:]) == {1}
    assert texts(job) and all(text.startswith("Hosted") for text in texts(job))
    assert "the language model scribe" in (job.run_dir / "report.html").read_text()


def test_a_writer_that_is_broken_from_the_start_costs_nothing(job):
    with FakeChat(lambda request: failure(401)) as fake:
        assert (host(job, fake)("run").status, job.charges()) == (2, 0)


@pytest.mark.parametrize("fault", [failure(401), "I would rather not.", "1. [Name]"])
def test_a_writer_that_fails_later_causes_no_second_draw(job, fault):
    with FakeChat(lambda request: fault) as fake:
        fake.script = [write_as_asked]
        assert (host(job, fake)("run").status, job.charges(), job.outbox()) == (2, 1, [])
    drawn = sources(job)
    job.set(privacy={"writer": None, "writer_endpoint": None}).complete()
    assert (sources(job), job.charges()) == (drawn, 1)


def test_the_owner_reads_and_vetoes_the_words_before_a_hosted_writer_gets_any(job):
    with FakeChat(write_as_asked) as fake:
        assert "crowdveil preview" in host(job, fake)("run", "--dry-run").err
        shown = job("preview").out
        assert "heater" in shown and "No word has gone" in shown
        assert len(fake.requests) == 1  # the trial, before the draw
        job("veto", "--word", "heater")
        assert "Hosted" in job("preview").out
        job.complete()
    assert "heater" not in str(fake.requests).lower() and job.charges() == 1


def test_the_notice_names_a_hosted_writer_and_a_vetoed_word_is_sent_to_it_no_more(job):
    with FakeChat(write_as_asked) as fake:
        assert "to the writer: the language model scribe" in host(job, fake)("run").err
        word = next(w for w in ("heater", "camera", "blender") if w in str(fake.requests))
        job("veto", "--word", word)
        fake.requests.clear()
        job.complete()
    assert fake.requests and word not in str(fake.requests).lower()


@pytest.mark.parametrize("privacy", [SYNTHETIC, {"rewriter": "proxy", "epsilon": None}])
def test_a_simulation_sends_nothing_to_a_hosted_writer(job, privacy):
    job.set(privacy=privacy)
    with FakeChat(write_as_asked) as fake:
        result = host(job, fake).simulate()("run")
    assert (result.status, "charges no ε" in result.err, fake.requests) == (2, True, [])


def test_a_writer_that_only_repeats_itself_is_warned_of_and_the_job_ends(job):
    with FakeChat(lambda request: "1. I want a refund\n2. Where is the manual") as fake:
        fake.script = [write_as_asked]
        assert "only 2 usable texts" in host(job, fake)("run").err
        job.complete()
    assert len(texts(job)) == 2


def test_what_was_previewed_is_sent_less_what_was_vetoed(job, quick_writer):
    assert "writes new texts" in job("preview").out
    shown = items(job)
    job("veto", shown[0][0])
    job("run")
    assert sorted(texts(job)) == sorted(text for _, text in shown[1:])
    assert len(quick_writer.calls) == 1


def test_a_vetoed_word_holds_for_texts_that_are_written_later(job):
    job("preview")
    job("veto", "--word", "anyway")
    job.complete()
    assert batches(job) == 3 and "anyway" not in " ".join(texts(job)).lower()


def test_a_learnt_word_that_is_denied_after_the_draw_is_not_published(job, monkeypatch):
    monkeypatch.setattr("crowdveil.stage_context.PiiRemoval.remove", lambda _, texts: list(texts))
    (denied := job.folder / "deny.txt").write_text("Bluejay\n")
    job.set(privacy={"pii": "default"}, pii={"deny_file": "deny.txt"})
    assert "heater" in job("preview").out
    denied.write_text("Bluejay\nHeater\n")
    job.complete()
    assert batches(job) == 3 and "heater" not in " ".join(texts(job)).lower()


def test_new_descriptions_redo_unpublished_texts_for_nothing(job):
    job("preview")
    before = items(job)
    job.set(task={"descriptions": {"yes": "Wants money back"}})("preview")
    after = items(job)
    assert (len(after), set(after) & set(before), job.charges()) == (30, set(), 1)


def test_a_greater_max_texts_brings_one_more_round(job):
    job.set(privacy={"rounds": 1}).complete()
    assert (batches(job), len(texts(job))) == (1, 90)
    job.set(crowd={"max_texts": 120}).complete()
    assert (batches(job), len(texts(job)), job.charges()) == (2, 120, 1)


def test_asking_again_publishes_the_same_texts(job):
    job("run")
    first = sorted(texts(job))
    job("cancel")
    job("run", "--ask-again")
    assert (sorted(texts(job)), job.charges()) == (first, 1)


@pytest.mark.parametrize("method", ["keywords", "phrases"])
def test_a_job_that_the_last_release_left_between_rounds_ends_with_no_new_draw(project, method):
    restore(project, f"format-2-{method}-between-rounds")
    if method == "phrases":
        assert "Delete that line" in project("run").err
    project.file.write_text(project.file.read_text().replace("language_model = false", ""))
    drawn = sources(project)
    assert "central ε = 8," in project.complete().out
    assert (sources(project), project.charges(), len(set(texts(project)))) == (drawn, 1, 45)
    assert "only a handful of records" in (project.run_dir / "report.html").read_text()


def test_a_preview_lists_every_learnt_word_and_no_round_takes_another(job, quick_writer):
    shown = job("preview").out
    words = [row["word"] for row in read_csv(job.run_dir / "preview-words.csv")]
    weights = json.loads(sources(job)[0][1])["words"]
    assert "heater" in words and words == sorted(weights, key=weights.get)
    assert ", ".join(words) in " ".join(shown.split())
    job("veto", "--word", "heater")
    assert "heater" not in job("preview").out
    job.complete()
    briefed = {w for _, briefs in quick_writer.calls for b in briefs for w in b.words}
    assert briefed <= {*words, *small_lexicon().words}


def test_the_notice_and_both_reports_give_the_same_counts(job):
    counts = exposure(8, 1e-6).in_words("records")
    assert counts in " ".join(job("run").err.split())
    job("report", "--share")
    for page in ("report.html", "report-share.html"):
        assert counts in (job.run_dir / page).read_text()


def test_a_hosted_writers_cost_is_capped_before_the_draw(job):
    with FakeChat(write_as_asked) as fake:
        result = host(job, fake).set(privacy={"writer_max_spend": 0.001})("run")
        assert (result.status, "writer_max_spend" in result.err, job.charges()) == (2, True, 0)
        free = {"writer_input_price": 0, "writer_output_price": 0}
        assert job.set(privacy=free)("run").status == 3


@pytest.mark.parametrize(
    "privacy",
    [
        SYNTHETIC,
        {"rewriter": "proxy", "epsilon": None, "writer": "named"},
    ],
)
def test_public_texts_join_the_pool(job, privacy):
    job.set(data={"public": "public.csv"}, privacy=privacy).complete()
    public = {text for text, _ in job.public}
    assert len(texts(job)) == 90 and 0 < len(public.intersection(texts(job))) < 90


def test_proxy_writes_the_same_texts_whatever_the_records(job, quick_writer):
    job.set(privacy={"rewriter": "proxy", "epsilon": None, "seed": 1}).simulate()("preview")
    job.write_records([("only", "a zorvex refund", "yes")])
    job.set(run_dir="second")("preview")
    first, second = quick_writer.calls
    assert first == second and "zorvex" not in str(second)


def test_proxy_needs_no_public_text_and_no_budget(job):
    result = job.set(privacy={"rewriter": "proxy", "epsilon": None}).complete()
    assert ("ε = 0" in result.out, len(texts(job)), job.charges()) == (True, 90, 0)


@pytest.mark.parametrize("question", ["Is this a refund?", "Möchte der Kunde sein Geld zurück?"])
def test_german_records_get_cards_and_a_multilingual_encoder(job, quick_writer, question):
    job.write_records((f"r{n}", f"{GERMAN} {n}", "yes") for n in range(150))
    job.set(task={"question": question})("run")
    assert "multilingual" in (job.run_dir / "report.html").read_text()
    job.complete()
    assert all(text.startswith("Stichwörter: ") for text in texts(job))
    assert "geld" in str(texts(job)) and quick_writer.calls == []
    assert "multilingual" in (job.run_dir / "report.html").read_text()


def test_the_writers_vectors_go_with_a_simulated_draw(job):
    def cached(wanted):
        stored = (job.run_dir / "vectors" / "writer" / "vectors.sqlite").read_bytes()
        return {text for text in wanted if hashlib.sha256(text.encode()).digest() in stored}

    job.set(data={"gold": "label"}, crowd={"backend": "simulated"})("preview")
    simulated = {text for _, text in items(job)}
    assert cached(simulated) == simulated != set()
    job.set(privacy={"rewriter": "proxy", "epsilon": None}, crowd={"backend": "files"})("run")
    assert len(cached(simulated - set(texts(job)))) < len(simulated) / 10


def test_a_named_writer_is_used_for_any_language(job, quick_writer):
    job.write_records((f"r{n}", f"{GERMAN} {n}", "yes") for n in range(150))
    job.set(privacy={"writer": "knows-german"})("run")
    assert any("lampe" in brief.words for brief in quick_writer.calls[0][1])


def test_one_person_with_many_foreign_records_does_not_set_the_language(job):
    foreign = [(f"g{n}", f"{GERMAN} " * 9, "yes", "hans") for n in range(400)]
    job.write_records([*job.records[:60], *foreign], ("id", "text", "label", "customer"))
    assert job.set(data={"person": "customer"})("run").status == 3
    assert json.loads(sources(job)[0][1])["language"] == "en"


@pytest.mark.parametrize(
    ("one", "other", "status"),
    [
        ("Ana", "ana", 2),
        ("Ana Li", "Ana  Li", 2),
        ("731", "0731", 2),
        ("731", "731.0", 2),
        ("731.0", "732.0", 3),
    ],
)
def test_two_spellings_of_a_person_are_refused(job, one, other, status):
    rows = [(*row[:3], (one, other)[n] if n < 2 else row[3]) for n, row in enumerate(job.records)]
    job.write_records(rows, ("id", "text", "label", "customer"))
    result = job.set(data={"person": "customer"})("run")
    assert (result.status, job.charges()) == (status, int(status == 3))
    assert ("row 2 and" in result.err) == (status == 2)
    assert one not in result.err.replace(str(job.folder), "")


def test_a_small_corpus_is_warned_of_and_not_refused(job):
    job.write_records(job.records[:5], ("id", "text", "label", "customer"))
    result = job("run")
    assert (result.status, "stood out from the noise" in result.err) == (3, True)


@pytest.mark.parametrize(
    ("privacy", "message"),
    [
        ({"writer_endpoint": "http://127.0.0.1:1/v1"}, "needs writer"),
        ({"writer": "m", "writer_endpoint": "ftp://x"}, "writer_endpoint must be"),
        ({"writer_key_variable": "KEY"}, "needs writer_endpoint"),
        ({"writer_max_spend": 5}, "needs writer_endpoint"),
        ({"language": "klingon"}, "should be one of"),
        ({"rounds": 0}, "privacy.rounds"),
    ],
)
def test_bad_settings(job, privacy, message):
    result = job.set(privacy=privacy)("run")
    assert (result.status, message in result.err) == (2, True)


def test_a_veto_brings_no_other_candidate_into_a_later_round(job):
    job("run")
    first = set(texts(job))
    job.vote()
    job("preview")
    shown = [row for row in items(job) if row[1] not in first]
    job("veto", shown[0][0])
    job("run")
    assert (len(shown), set(texts(job)) - first) == (30, {text for _, text in shown[1:]})


def test_candidates_with_a_vetoed_word_take_no_place_in_a_later_round(job):
    job("run")
    first = set(texts(job))
    job.vote()
    job("veto", "--word", "refund")
    job("run")
    later = set(texts(job)) - first
    assert len(later) == 30 and not any("refund" in text.lower() for text in later)


def test_a_round_that_was_vetoed_whole_is_warned_of_and_can_be_written_again(job):
    job("run")
    first = set(texts(job))
    job.vote()
    assert "No text is left" not in job("preview").err
    job("veto", *(i for i, text in items(job) if text not in first))
    result = job("run")
    assert (result.status, "only 30 of the 90 texts" in result.err) == (0, True)
    job.set(crowd={"max_texts": 91}).complete()
    assert (len(texts(job)), "No text is left" in job("run").err) == (91, False)


def test_a_job_that_needs_fewer_rounds_than_it_may_have_is_not_warned_of(job):
    job.set(crowd={"max_texts": 20}).complete()
    assert (batches(job), "No text is left" in job("run").err) == (1, False)


def test_a_proxy_pool_in_the_tasks_language_leaves_the_encoder_to_the_records(job):
    job.set(privacy={"rewriter": "proxy", "epsilon": None})("run")
    job.set(privacy={"pii": "default"}, pii={"language": "de"})
    with view_job(Project.open(job.file).settings) as opened:
        assert "multilingual" in opened.encoder.name
