"""Releases compose: through reruns, other projects, edits and changes of backend."""

import math
import shutil
from itertools import permutations

import pytest

from corpus import InputError
from crowdveil.store.ledger import Budget, Ledger, Spend, Subject
from dprewrite import Guarantee


def refused(project, *words):
    result = project("run")
    assert result.status == 2
    assert all(word in result.err for word in words), result.err


def test_a_deleted_run_folder_refunds_nothing(project):
    project.nearest()("run")
    shutil.rmtree(project.run_dir)
    refused(project, "40 of 40", "ε = 16", "privacy.budget")
    assert (project.outbox(), project.charges()) == ([], 1)
    assert project.set(privacy={"budget": 16})("run").status == 3
    assert "more than\n    ε = 16 " in (project.run_dir / "report.html").read_text()


def test_a_second_question_pays_from_the_same_budget(project):
    project.nearest()("run")
    project.file = project.folder / "second.toml"
    refused(project.set(task={"question": "Is it angry?"}), "belongs to", "run_dir")
    refused(project.set(run_dir="second"), "ε = 16")


@pytest.mark.parametrize("header", [("ticket", "text", "label"), ("id", "text", "label")])
def test_a_copy_of_the_data_is_the_same_data(project, header):
    project.nearest()("run")
    project.write_records(project.records[::-1], header)
    (project.folder / "private.csv").rename(project.folder / "copy.csv")
    refused(project.set(run_dir="second", data={"path": "copy.csv"}), "40 of 40")


@pytest.mark.parametrize(
    "change",
    [
        {"privacy": {"epsilon": 4}},
        {"privacy": {"versions": 2}},
        {"privacy": {"pii": "paper"}},
        {"privacy": {"rewriter": "none", "epsilon": None}},
        {"crowd": {"backend": "simulated"}},
    ],
)
def test_changed_settings_never_redraw(project, change):
    project.nearest()("preview")
    drawn = project.query("SELECT * FROM items")
    refused(project.set(**change), "has changed", "run_dir")
    assert (project.query("SELECT * FROM items"), project.charges()) == (drawn, 1)


def test_the_question_may_change_until_it_has_been_asked(project):
    project.nearest()("preview")
    drawn = project.query("SELECT * FROM items")
    assert project.set(task={"question": "Refund?"})("run").status == 3
    assert project.query("SELECT * FROM items") == drawn
    refused(project.set(task={"question": "Angry?"}), "task.question")


def test_simulated_draws_cost_nothing_and_are_never_released(project):
    project.nearest(1, seed=7).simulate()("preview")
    project.complete()
    assert project("report", "--share").status == 2
    simulated = project.query("SELECT id, text FROM items")
    assert project.charges() == 0
    project.set(crowd={"backend": "files", "reader": None})
    refused(project, "seed")
    assert project.set(privacy={"seed": None})("run").status == 3
    assert [row["text"] for row in project.outbox()] != [text for _, text in simulated]
    assert not set(project.query("SELECT id, text FROM items")) & set(simulated)
    assert (project.query("SELECT * FROM votes"), project.charges()) == ([], 1)
    assert not any((project.run_dir / name).exists() for name in ("labels.csv", "preview.csv"))


@pytest.mark.parametrize("command", [("preview",), ("run", "--dry-run")])
def test_a_look_is_charged_first(project, command):
    assert project.nearest()(*command).status == 0
    assert (project.charges(), project.outbox()) == (1, [])


@pytest.mark.parametrize("rewriter", ["none", "nearest", "proxy"])
def test_what_preview_shows_is_what_is_sent(project, rewriter):
    project.nearest().set(
        privacy={"rewriter": rewriter, "epsilon": 8 if rewriter == "nearest" else None}
    )
    shown = project.set(crowd={"max_texts": 30})("preview").out
    project("run")
    sent = (project.run_dir / "outbox" / "batch-001.csv").read_text()
    assert (project.run_dir / "preview.csv").read_text() == sent
    assert project.outbox()[0]["text"] in shown


def test_a_preview_with_no_guarantee_commits_to_nothing(project):
    project("preview")
    assert project.nearest()("run").status == 3
    assert all(row["text"].endswith("thanks") for row in project.outbox())


def test_an_edited_record_is_held_back_unless_it_can_pay_again(project):
    project.nearest().complete()
    project.write_records([("r0", "now i want a refund", "yes"), *project.records[1:]])
    result = project("run")
    assert (result.status, len(project.outbox())) == (0, 40)
    assert "1 new or changed records are held back" in result.err
    assert project.set(privacy={"budget": 16})("run").status == 3
    assert (len(project.outbox()), project.charges()) == (41, 2)


def test_without_ids_an_edit_cannot_pass_for_a_new_record(project):
    rows = [record[1:] for record in project.records]
    project.write_records(rows, ("text", "label"))
    project.nearest().complete()
    project.write_records([(f"{text}!", label) for text, label in rows], ("text", "label"))
    assert (project("run").status, len(project.outbox())) == (0, 40)
    refused(project.set(run_dir="second"), "40 of 40")


def test_a_missing_ledger_stops_the_run(project):
    project.nearest()("run")
    (project.folder / "crowdveil-ledger.sqlite").unlink()
    refused(project, "not the ledger")


def test_showing_records_as_they_are_ends_their_guarantee(project):
    project.nearest()("run")
    project.set(run_dir="raw", privacy={"rewriter": "none", "epsilon": None})
    refused(project, "would undo", "budget = inf")
    assert project.set(privacy={"budget": math.inf})("run").status == 3
    refused(project.set(run_dir="third").nearest(budget=1000), 'rewriter = "none"')


def test_ids_that_a_spreadsheet_changed_are_not_new_records(project):
    project.write_records((f"{n:04}", *record[1:]) for n, record in enumerate(project.records))
    project.nearest().complete()
    project.write_records((str(int(id)), *rest) for id, *rest in project.records)
    assert "40 new or changed records are held back" in project("run").err
    assert len(project.outbox()) == 40


def test_a_new_record_may_repeat_the_words_of_one_that_is_still_there(project):
    project.write_records([*project.records, ("twin", *project.records[0][1:])])
    project.nearest().complete()
    project.write_records([*project.records, ("triplet", *project.records[0][1:])])
    assert (project("run").status, len(project.outbox())) == (3, 42)
    project.write_records([*project.records[:-2], ("renamed", *project.records[0][1:])])
    assert "1 new or changed records are held back" in project("run").err


def test_a_larger_budget_is_stated_wherever_the_guarantee_is(project):
    assert "lifetime" not in project.nearest()("run").out
    project.write_records([("r0", "edited", "no"), *project.records[1:]])
    assert "ε = 16" in project.set(privacy={"budget": 16})("run").out
    project.set(privacy={"budget": None})("report", "--share")
    assert "budget: ε = 16" in (project.run_dir / "report-share.html").read_text()


def test_moved_data_does_not_start_a_new_ledger(project):
    project.nearest()("run")
    (project.folder / "moved").mkdir()
    (project.folder / "private.csv").rename(project.folder / "moved" / "private.csv")
    refused(project.set(data={"path": "moved/private.csv"}), "not the ledger")
    assert project("report").status == 2
    assert [path.name for path in (project.folder / "moved").iterdir()] == ["private.csv"]


def test_a_paid_draw_can_be_asked_about_again_for_nothing(project):
    project.nearest()("run")
    first = project.outbox()
    project.vote(votes=1)
    refused(project.set(task={"question": "Angry?"}), "--ask-again")
    project("run", "--resume")
    assert project("run", "--ask-again").status == 2
    assert project("cancel").status == 0
    assert project("run", "--ask-again").status == 3
    assert sorted(row["text"] for row in project.outbox()) == sorted(row["text"] for row in first)
    assert not {row["item"] for row in project.outbox()} & {row["item"] for row in first}
    assert len(next(project.run_dir.glob("earlier-*/votes.csv")).read_text().splitlines()) == 41
    project.complete()
    assert project.charges() == 1


@pytest.mark.parametrize("place", ["controls", "examples"])
def test_records_cannot_pass_for_controls_or_examples(project, place):
    copied = {text: label for _, text, label in project.records[:4]}
    rows = "".join(f"{text},{label}\n" for text, label in copied.items())
    (project.folder / "controls.csv").write_text(f"text,label\n{rows}")
    changes = {
        "controls": {"crowd": {place: "controls.csv"}},
        "examples": {"task": {place: copied}},
    }
    refused(project.nearest().set(**changes[place]), place)
    assert (project.outbox(), project.charges()) == ([], 0)


def test_a_forgotten_record_stays_out_of_every_later_run(project):
    project.write_records(project.records, ("ticket", "text", "label"))
    project("preview")
    project("forget", "1")
    project.set(run_dir="second", data={"id": "ticket"})("run")
    assert sorted(row["text"] for row in project.outbox()) == sorted(
        r[1] for r in project.records[1:]
    )


def test_a_forgotten_record_stays_out_when_ids_are_renumbered(project):
    project("run")
    project("forget", "r3")
    forgotten = project.records[3][1]
    project.write_records((f"n{n}", *record[1:]) for n, record in enumerate(project.records))
    project("run")
    assert (len(project.outbox()), forgotten in [r["text"] for r in project.outbox()]) == (
        78,
        False,
    )


@pytest.mark.parametrize("deleted", [False, True])
def test_forgetting_a_record_spares_others_with_its_text(project, deleted):
    rows = [("cancel my order", "no")] * 5 + [("refund", "yes")]
    project.write_records(rows, ("text", "label"))
    project.complete()
    project("forget", "2")
    project.write_records(rows[deleted:], ("text", "label"))
    project.complete()
    assert "".join(row["id"] for row in project.labels()) == ("12345" if deleted else "13456")


def test_a_draw_that_the_ledger_does_not_know_is_never_published(project):
    project.nearest()("preview")
    with Ledger(project.folder / "crowdveil-ledger.sqlite") as ledger:
        ledger.db.execute("DELETE FROM releases")
    refused(project, "has no charge")
    assert project.outbox() == []


def test_a_public_file_that_holds_the_records_is_refused(project):
    project.nearest().set(data={"public": "private.csv"})
    refused(project, "40 of the 40")
    assert project.charges() == 0


def test_forget_erases_a_record_and_keeps_its_charge(project):
    project.write_records([*project.records, ("idzorvex", "quillane wants a refund", "yes")])
    project.nearest().complete()
    assert project("forget", "nobody").status == 2
    assert [project("forget", "idzorvex").status for _ in range(2)] == [0, 0]
    assert (project("run").status, len(project.labels())) == (0, 40)
    with Ledger(project.folder / "crowdveil-ledger.sqlite") as ledger:
        assert ledger.spent([Subject("", "", "idzorvex")], id_column="id") == Spend(8, 0)


def test_forget_works_before_the_first_run(project):
    (project.run_dir / "sweep" / "work").mkdir(parents=True)
    assert project("forget", "r0").status == 0
    assert not (project.run_dir / "sweep" / "work").exists()
    assert (project("run").status, len(project.outbox())) == (3, 39)


def test_forget_leaves_no_copy_in_the_run_folder(project):
    project.write_records([*project.records, ("idzorvex", "quillane wants a refund", "yes")])
    project("preview")
    project.complete()
    project("check", "--sheet")
    project("report", "--quote")
    assert project("forget", "idzorvex").status == 0
    assert project("run").status == 0
    for path in filter(lambda path: path.is_file(), project.run_dir.rglob("*")):
        assert b"zorvex" not in path.read_bytes() and b"quillane" not in path.read_bytes(), path


LOCAL = Guarantee(1, 0, model="local", relation="replace")
CENTRAL = Guarantee(1, 1e-6, model="central", relation="add_remove")
PERSON = Guarantee(1, 1e-6, model="central", relation="add_remove", unit="person")
AMPLE = Budget(100, 0.1)


@pytest.fixture
def ledger(tmp_path):
    with Ledger(tmp_path / "ledger.sqlite") as ledger:
        yield ledger


def test_relations_are_converted_before_they_are_added(ledger):
    ana = [Subject("text", "f:1", "ana")]
    ledger.charge("a", ana, CENTRAL, AMPLE, id_column="id")
    ledger.charge("b", ana, LOCAL, AMPLE, id_column="id")
    spent = ledger.spent(ana, id_column="id")
    assert (spent.epsilon, spent.delta) == pytest.approx((3, (1 + math.e) * 1e-6))


def test_delta_has_a_budget_too(ledger):
    ana = [Subject("text", "f:1", "ana")]
    ledger.charge("a", ana, CENTRAL, AMPLE, id_column="id")
    with pytest.raises(InputError, match="δ = 2e-06"):
        ledger.charge("b", ana, CENTRAL, Budget(100, 1e-6), id_column="id")


def test_a_refused_charge_charges_nobody_and_a_repeated_one_counts_once(ledger):
    ana, bo = (Subject("thanks", "f:1", id, twins=["ana", "bo"]) for id in ("ana", "bo"))
    for _ in range(2):
        ledger.charge("a", [ana], LOCAL, Budget(1, 0), id_column="id")
    with pytest.raises(InputError, match="1 of 2"):
        ledger.charge("b", [ana, bo], LOCAL, Budget(1, 0), id_column="id")
    assert ledger.spent([ana], id_column="id") == Spend(1, 0)
    assert ledger.spent([bo], id_column="id") == Spend(0, 0)


def test_a_person_pays_for_all_their_records(ledger):
    ledger.charge("a", [Subject("x", "f:1", "1", "ana")], PERSON, AMPLE, id_column="id")
    later = [Subject("y", "f:2", "2", "ana"), Subject("z", "f:3", "3", "bo")]
    assert ledger.affordable(later, PERSON, Budget(1, 0.1), id_column="id") == [False, True]


@pytest.mark.parametrize(("before", "after"), list(permutations(["17", "17.0", "17.00"], 2)))
def test_a_person_still_pays_when_their_number_is_saved_as_a_float(ledger, before, after):
    ledger.charge("a", [Subject("x", "f:1", "1", before)], PERSON, AMPLE, id_column="id")
    later = [Subject("y", "f:2", "2", after), Subject("z", "f:3", "3", "170")]
    assert ledger.affordable(later, PERSON, Budget(1, 0.1), id_column="id") == [False, True]
    assert ledger.affordable(later, PERSON, AMPLE, id_column="id") == [True, True]
    again = [Subject("x", "f:1", "1", after)]
    assert ledger.affordable(again, PERSON, AMPLE, id_column="id") == [True]


@pytest.mark.parametrize("first", ["17", "17.00"])
def test_a_release_that_took_a_person_for_two_gives_them_no_guarantee(ledger, monkeypatch, first):
    both = [Subject("x", "f:1", "1", first), Subject("y", "f:2", "2", "17.0")]
    with monkeypatch.context() as as_format_1:
        as_format_1.setattr("crowdveil.store.ledger.plain", str)
        ledger.charge("a", both, PERSON, AMPLE, id_column="id")
    later = [Subject("y", "f:2", "2", "17")]
    assert ledger.affordable(later, PERSON, AMPLE, id_column="id") == [False]


def test_charges_for_records_do_not_add_up_to_one_for_a_person(ledger):
    ledger.charge("a", [Subject("x", "f:1", "1")], CENTRAL, AMPLE, id_column="id")
    with pytest.raises(InputError, match="another unit"):
        ledger.charge("b", [Subject("x", "f:1", "1", "ana")], PERSON, AMPLE, id_column="id")


@pytest.mark.parametrize("person", ["ana", "customer 7"])
def test_persons_cannot_be_merged_between_releases(ledger, person):
    before = [Subject("x", "f:1", "1", "ana"), Subject("y", "f:2", "2", "bo")]
    ledger.charge("a", before, PERSON, AMPLE, id_column="id")
    assert ledger.affordable(before, PERSON, AMPLE, id_column="id") == [True, True]
    merged = [Subject("x", "f:1", "1", person), Subject("y", "f:2", "2", person)]
    assert ledger.affordable(merged, PERSON, AMPLE, id_column="id") == [False, False]


def test_seeded_noise_cannot_be_charged(ledger):
    seeded = Guarantee(1, 0, model="local", relation="replace", releasable=False)
    with pytest.raises(InputError, match="cannot be released"):
        ledger.charge("a", [Subject("x", "f:1")], seeded, Budget(math.inf, 1), id_column=None)
