"""Unrelated corpora may share a ledger. The same records never get a second budget from it."""

import random
from contextlib import nullcontext

import pandas as pd
import pytest

from corpus.errors import InputError
from corpus.records import Record
from crowdveil import Project, pipeline
from crowdveil.stages.dp_rewriting import call_rewriter
from crowdveil.stages.dp_rewriting.store_then_charge import store_and_charge
from crowdveil.store.ledger.database import Ledger
from crowdveil.store.ledger.match_corpus import Corpus
from tests.crowdveil.store.test_released_formats import restore
from tests.workspace import make_messages

pytestmark = pytest.mark.slow

TASK = {"question": "Is this a refund?", "labels": ["yes", "no"]}
TICKETS = [*(text for text, _ in make_messages(30)), "thanks", "i have hiv"]
"""FILMS has "thanks" too, under another id."""
FILMS = [
    f"{opinion} {film} at the cinema last night"
    for opinion in ("we loved", "nobody enjoyed", "my aunt slept through", "everyone wept at")
    for film in ("Alien", "Heat", "Up", "Jaws", "Fargo", "Rocky", "Vertigo")
] + ["thanks", "wow", "meh"]


def table(texts, **columns):
    return pd.DataFrame({"id": range(1, len(texts) + 1), "text": texts, **columns})


@pytest.fixture(params=["file", "frame"])
def job(request, project, monkeypatch):
    """Makes a job on a table. All the files share one default ledger, and so do all the frames."""
    monkeypatch.chdir(project.folder)

    def make(name, records, person="", **privacy):
        if request.param == "file":
            records.to_csv(f"{name}.csv", index=False)
            records = f"{name}.csv"
        privacy = {"pii": "off", **(privacy or {"rewriter": "nearest", "epsilon": 8})}
        data = {"public": "public.csv", "person": person}
        return Project(records, name, task=TASK, data=data, privacy=privacy)

    return make


def shown(job):
    return sorted(job.preview().texts["text"])


@pytest.mark.parametrize("columns", [["id", "text"], ["text"]])
def test_unrelated_corpora_pay_nothing_for_each_other(job, columns):
    job("tickets", table(TICKETS)[columns]).run()
    films = job("films", table(FILMS)[columns])
    assert len(shown(films)) == len(FILMS)
    films.run()
    assert "ε = 16" not in films.report(share=True).read_text() + films.report().read_text()
    for name, texts in (("tickets-again", TICKETS), ("films-again", FILMS)):
        with pytest.raises(InputError, match=f"{len(texts)} of {len(texts)} records would reach"):
            job(name, table(texts)[columns]).preview()


def test_a_corpus_may_be_shown_as_it_is_beside_one_under_a_guarantee(job):
    job("tickets", table(TICKETS)).run()
    assert shown(job("films", table(FILMS), rewriter="none")) == sorted(FILMS)


def test_a_long_text_from_another_corpus_is_held_back_and_the_rest_are_released(job, caplog):
    job("tickets", table(TICKETS)).run()
    assert len(shown(job("films", table([*FILMS, TICKETS[0].upper()])))) == len(FILMS)
    assert "1 records are held back" in caplog.text


def test_a_short_record_that_moves_to_another_corpus_with_its_id_is_still_known(job):
    job("tickets", table(TICKETS)).run()
    assert len(shown(job("films", table([*FILMS, TICKETS[-1]])))) == len(FILMS)
    job("tickets", table(TICKETS)).forget([len(TICKETS)])
    assert count_records(job("films", table([*FILMS, TICKETS[-1]]))) == len(FILMS)


@pytest.mark.parametrize("columns", [["id", "text"], ["text"]])
def test_forgetting_in_one_corpus_drops_nothing_from_another(job, columns):
    job("tickets", table(TICKETS)[columns], rewriter="none").forget(
        [1, TICKETS.index("thanks") + 1]
    )
    assert shown(job("films", table(FILMS)[columns], rewriter="none")) == sorted(FILMS)


DISGUISES = {
    "shuffled and renumbered": lambda t: table(list(t["text"].sample(frac=1, random_state=0))),
    "a few rows": lambda t: t[3:8],
    "two short rows": lambda t: table(TICKETS[-2:]),
    "merged with others": lambda t: table([*FILMS[:-1], *TICKETS]),
    "tidied, without ids": lambda t: t["text"].str.title()[::-1].to_frame(),
    "with a subject line": lambda t: t.assign(text="Subject: help needed. " + t["text"]),
    "cut short": lambda t: t.assign(text=t["text"].str.rsplit(n=1).str[0]),
    "another column, with the first beside it": lambda t: t.assign(
        body=t["text"], text=[*FILMS, "new"]
    ),
    "all but one rewritten": lambda t: t.assign(text=[TICKETS[0], *FILMS]),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_the_same_records_get_no_fresh_budget_under_another_name(job, disguise):
    job("tickets", table(TICKETS)).preview()
    with pytest.raises(InputError, match="would reach ε = 16"):
        job("other", DISGUISES[disguise](table(TICKETS))).preview()


def prose(count, seed=0):
    words, draw = sorted({*" ".join(TICKETS).split()}), random.Random(seed)
    return [" ".join(draw.choices(words, k=20)) for _ in range(count)]


@pytest.mark.parametrize("columns", [["id", "text"], ["text"]])
@pytest.mark.parametrize("order", [1, -1])
def test_nor_when_every_text_is_edited_and_every_id_is_new(job, columns, order):
    job("tickets", table(prose(20))[columns]).preview()
    edited = table([f"Subject: {text}" for text in prose(20)[::order]], id=range(101, 121))
    with pytest.raises(InputError, match="20 of 20 records would reach"):
        job("other", edited[columns]).preview()


def test_nor_when_short_texts_without_ids_are_edited_under_another_name(job):
    job("tickets", table(TICKETS)[["text"]]).preview()
    with pytest.raises(InputError, match="32 of 32 records would reach"):
        job("other", table([f"{text} today" for text in TICKETS])[["text"]]).preview()


def test_new_records_from_the_same_template_are_not_taken_for_edits(job):
    texts = [text for text, _ in make_messages(120)]
    job("tickets", table(texts[:60])).preview()
    assert len(shown(job("more", table(texts[60:], id=range(61, 121))))) == 60


def test_a_short_text_that_is_tidied_under_a_new_id_is_not_released_again(job, caplog):
    job("tickets", table(["I have HIV!", "Thanks"])).run()
    job("tickets", table(["i have hiv", "Thanks", "thanks!"], id=[3, 2, 4])).run()
    assert "1 records are held back" in caplog.text


@pytest.mark.parametrize("disguise", ["a few rows", "another column, with the first beside it"])
def test_the_statement_adds_up_all_that_the_budget_was_checked_against(job, disguise):
    job("tickets", table(TICKETS)).preview()
    again = DISGUISES[disguise](table(TICKETS))[: 3 if disguise == "a few rows" else None]
    (again := job("other", again, rewriter="nearest", epsilon=8, budget=16)).run()
    assert "<b>ε = 16</b>" in again.report(share=True).read_text()


def test_long_ids_show_the_same_records_under_other_texts(job):
    orders = [f"ORD-{7340021 + 13 * n}" for n in range(20)]
    job("bodies", table(TICKETS[:20], id=orders)).preview()
    with pytest.raises(InputError, match="20 of 20 records would reach"):
        job("subjects", table(FILMS[:20], id=orders)).preview()


def test_a_job_keeps_its_corpus_when_every_text_is_rewritten(job):
    job("tickets", table(TICKETS[:20])).run()
    assert job("tickets", table(FILMS[:20])).run().missing_votes == 20 * 5


def test_a_forgotten_record_stays_out_of_a_copy_even_if_it_is_short_or_edited(job):
    job("tickets", table(TICKETS), rewriter="none").forget([1, len(TICKETS)])
    copy = job("copy", table(["an edit", *TICKETS[1:]]), rewriter="none")
    assert shown(copy) == sorted(TICKETS[1:-1])


def test_one_shared_record_cannot_decide_whether_a_forgotten_id_is_read(job):
    job("tickets", table(TICKETS), rewriter="none").forget([1])
    with pytest.raises(InputError, match="too few other records show"):
        job("films", table([*FILMS[:5], TICKETS[5], *FILMS[5:]]), rewriter="none").preview()


def count_records(job):
    job.preview()
    with job._open() as opened:
        return len(opened.store.records.all())


@pytest.mark.parametrize(
    ("name", "later", "dropped"),
    [("7", "7", 0), ("ana@example.org", "ana@example.org", 1), ("Ana@x.org", "ana@x.org", 1)],
)
def test_a_forgotten_person_stays_out_of_other_corpora_if_their_name_shows_who_they_are(
    job, name, later, dropped
):
    tickets = table(TICKETS[:3], customer=[name, "8", "9"])
    job("tickets", tickets, "customer", rewriter="proxy").forget(persons=[name])
    films = job("films", table(FILMS[:3], viewer=[later, "8", "9"]), "viewer", rewriter="proxy")
    assert count_records(films) == 3 - dropped


def test_a_job_asks_whether_a_namesake_is_the_forgotten_person(job):
    january, february = (table(texts[:3], customer=[7, 8, 9]) for texts in (TICKETS, FILMS))
    job("january", january, "customer", rewriter="proxy").forget(persons=[7])
    later = job("february", february, "customer", rewriter="proxy")
    with pytest.raises(InputError, match="forget --person"):
        later.preview()
    assert (later.forget(persons=[7]), count_records(later)) == (1, 2)


def in_folder(project, name, records, person="", **privacy):
    """A job on a file that has a default ledger to itself."""
    (path := project.folder / name / "data.csv").parent.mkdir()
    records.to_csv(path, index=False)
    data = {"public": project.folder / "public.csv", "person": person}
    privacy |= {"pii": "off", "rewriter": "synthetic" if person else "nearest", "epsilon": 8}
    return Project(path, path.with_name("run"), task=TASK, data=data, privacy=privacy)


@pytest.fixture
def lasting(monkeypatch, tmp_path):
    """The test's folders count as outside the system's temporary one."""
    monkeypatch.setattr(
        "crowdveil.store.ledger.other_ledgers.gettempdir", lambda: tmp_path / "scratch"
    )


@pytest.mark.parametrize(
    ("first", "second", "is_refused"),
    [
        ("scratch/trial", "work", True),
        ("scratch/trial", "scratch/copy", True),
        ("scratch/tmp1/trial", "scratch/copy", True),
        ("scratch/tmp1/trial", "scratch/tmp1/copy", True),
        ("work", "scratch/tmp1/copy", True),
        ("scratch/tmp1/trial", "scratch/tmp2/copy", False),
    ],
)
def test_in_the_temporary_folder_only_a_programs_scratch_folder_has_its_own_budget(
    project, lasting, first, second, is_refused
):
    for name in ("tmp1", "tmp2"):
        (project.folder / "scratch" / name).mkdir(mode=0o700, parents=True)
    in_folder(project, first, table(TICKETS)).preview()
    with pytest.raises(InputError, match="another ledger") if is_refused else nullcontext():
        assert len(shown(in_folder(project, second, table(TICKETS)))) == len(TICKETS)


def test_a_copy_that_is_charged_during_a_draw_stops_that_draw(project, monkeypatch):
    slow, quick = (in_folder(project, name, table(TICKETS)) for name in ("slow", "quick"))

    def overtaken(*arguments):
        monkeypatch.setattr(call_rewriter, "store_and_charge", store_and_charge)
        quick.preview()
        store_and_charge(*arguments)

    monkeypatch.setattr(call_rewriter, "store_and_charge", overtaken)
    with pytest.raises(InputError, match=r"another ledger.*quick"):
        slow.preview()
    with slow._open() as job:
        assert not job.store.releases.all()


def test_a_record_cannot_spend_its_budget_once_in_each_of_two_ledgers(project):
    in_folder(project, "tickets", table(TICKETS)).preview()
    films = in_folder(project, "films", table([*FILMS, TICKETS[0]]), budget=16)
    assert len(shown(films)) == len(FILMS)


def test_a_copy_of_a_copy_pays_for_the_original(job):
    job("tickets", table(TICKETS)).preview()
    summaries, raised = table([*FILMS, "new"]), {"rewriter": "nearest", "epsilon": 8, "budget": 16}
    job("summaries", summaries.assign(body=TICKETS), **raised).preview()
    with pytest.raises(InputError, match="would reach ε = 24"):
        job("third", summaries, **raised).preview()


@pytest.mark.parametrize("folders", [1, 2])
def test_a_few_customer_numbers_in_common_hold_back_only_those_customers(
    project, quick_writer, caplog, folders
):
    in_folder(project, "shop", table(TICKETS[:30], customer=range(30)), "customer").preview()
    films = table(FILMS[:30], customer=[29, 29, *range(101, 129)])
    ledger = {"ledger": project.folder / "shop"} if folders == 1 else {}
    (films := in_folder(project, "films", films, "customer", **ledger)).preview()
    with films._open() as job:
        assert [record.person for record in job.store.records.uncovered()] == ["29", "29"]
    assert "2 records are held back" in caplog.text


def test_a_file_that_is_moved_away_from_its_ledger_gets_no_fresh_budget(project, lasting):
    in_folder(project, "downloads", table(TICKETS)).preview()
    assert len(shown(in_folder(project, "films", table([*FILMS, TICKETS[0]])))) == len(FILMS)
    with pytest.raises(InputError, match=r"another ledger.*downloads"):
        in_folder(project, "work", table(TICKETS)).preview()


@pytest.mark.parametrize("forgotten", [False, True])
def test_nor_do_the_same_persons_in_another_folder(project, lasting, forgotten):
    january = in_folder(project, "january", table(TICKETS[:3], customer=[7, 8, 9]), "customer")
    with january._open() as job:
        pipeline.reconcile(job)
        pipeline.ingest(job)
        if not forgotten:
            job.account.charge("a", job.store.records.all(), job.settings.guarantee)
    if forgotten:
        january.forget(persons=[7])
    february = in_folder(project, "february", table(FILMS[:3], client_no=[5, 6, 7]), "client_no")
    with pytest.raises(InputError, match=r"persons,? have been \w+ in another ledger.*january"):
        february.preview()


def test_another_ledger_knows_short_and_edited_records(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    table(TICKETS).to_csv("tickets.csv", index=False)
    plain = {"task": TASK, "privacy": {"pii": "off", "rewriter": "none"}}
    Project("tickets.csv", "first", **plain).forget([len(TICKETS)])
    with pytest.raises(InputError, match="in another ledger"):
        Project(table(TICKETS), "second", **plain).preview()


@pytest.mark.parametrize("id_column", ["id", None])
@pytest.mark.parametrize("persons", [0, 4])
def test_a_corpus_that_is_sure_for_some_data_is_possible_for_its_neighbours(
    tmp_path, id_column, persons
):
    draw, sure_cases = random.Random(0), 0

    def match(rows):
        records = [
            Record(id if id_column else str(n), text, person=person)
            for n, (id, text, person) in enumerate(rows, start=1)
        ]
        return ledger.corpora.match(Corpus(records, id_column=id_column))

    def text():
        return draw.choice("abcdefghijklmnopqrstuvwxyz")

    with Ledger(tmp_path / "ledger.sqlite") as ledger:
        ledger.forget(Corpus([Record(str(n), t) for n, t in enumerate("abcdefghijkl")]), [], [])
        for _ in range(100):
            rows = [(str(n), text(), str(n % persons) if persons else None) for n in range(16)]
            sure, (id, _, person) = match(rows).sure, draw.choice(rows)
            rest = [row for row in rows if row[0] != id and (not person or row[2] != person)]
            replaced = [(i, text() if i == id else t, p) for i, t, p in rows]
            assert sure <= match(rest).possible & match(replaced).possible
            sure_cases += len(sure) > 1
    assert 3 < sure_cases < 97


def test_what_a_ledger_of_format_2_holds_counts_against_any_data(project):
    """It noted no corpus, so nothing shows that other texts under its ids are not edits."""
    restore(project, "format-2")
    rows = "".join(f"r{n},{text},no\n" for n, text in enumerate(FILMS[:6]))
    (project.folder / "films.csv").write_text(f"id,text,label\n{rows}")
    settings = project.file.read_text().replace("private.csv", "films.csv")
    project.file.write_text(f'run_dir = "second"\n{settings}')
    assert "5 of 5 records would reach ε = 60" in project("run").err


def test_an_id_forgotten_in_format_2_spares_the_record_that_takes_it(project):
    restore(project, "format-2")
    data = pd.read_csv(project.folder / "private.csv")
    data[::-1].assign(id=list(data["id"])).to_csv(project.folder / "private.csv", index=False)
    project("run")
    with project.store() as store:
        assert sorted(store.records.texts()) == sorted(data["text"].drop([0, 14, 16]))
