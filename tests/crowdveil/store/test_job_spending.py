"""Releases compose: through reruns, other projects, edits and changes of backend."""

import math
import shutil

import pytest

from crowdveil.store.ledger.database import Ledger


def refused(project, *words):
    result = project("run")
    assert result.status == 2
    assert all(word in result.err for word in words), result.err


def drawn_texts(project):
    with project.store() as store:
        return [(item.id, item.text) for item in store.items.all()]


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
    drawn = drawn_texts(project)
    refused(project.set(**change), "has changed", "run_dir")
    assert (drawn_texts(project), project.charges()) == (drawn, 1)


def test_the_question_may_change_until_it_has_been_asked(project):
    project.nearest()("preview")
    drawn = drawn_texts(project)
    assert project.set(task={"question": "Refund?"})("run").status == 3
    assert drawn_texts(project) == drawn
    refused(project.set(task={"question": "Angry?"}), "task.question")


def test_simulated_draws_cost_nothing_and_are_never_released(project):
    project.nearest(1, seed=7).simulate()("preview")
    project.complete()
    assert project("report", "--share").status == 2
    simulated = drawn_texts(project)
    assert project.charges() == 0
    project.set(crowd={"backend": "files", "reader": None})
    refused(project, "seed")
    assert project.set(privacy={"seed": None})("run").status == 3
    assert [row["text"] for row in project.outbox()] != [text for _, text in simulated]
    assert not set(drawn_texts(project)) & set(simulated)
    with project.store() as store:
        assert (store.votes.any(), project.charges()) == (False, 1)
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


@pytest.mark.slow
def test_an_edited_record_is_held_back_unless_it_can_pay_again(project):
    project.nearest().complete()
    project.write_records([("r0", "now i want a refund", "yes"), *project.records[1:]])
    result = project("run")
    assert (result.status, len(project.outbox())) == (0, 40)
    assert "1 records are held back" in result.err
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
    assert "40 records are held back" in project("run").err
    assert len(project.outbox()) == 40


@pytest.mark.slow
def test_a_new_record_may_repeat_the_words_of_one_that_is_still_there(project):
    project.write_records([*project.records, ("twin", *project.records[0][1:])])
    project.nearest().complete()
    project.write_records([*project.records, ("triplet", *project.records[0][1:])])
    assert (project("run").status, len(project.outbox())) == (3, 42)
    project.write_records([*project.records[:-2], ("renamed", *project.records[0][1:])])
    assert "1 records are held back" in project("run").err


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


def test_a_draw_that_the_ledger_does_not_know_is_never_published(project):
    project.nearest()("preview")
    with Ledger(project.folder / "crowdveil-ledger.sqlite") as ledger:
        ledger.db.execute("DELETE FROM releases")  # damage, which no method of the ledger can do
    refused(project, "has no charge")
    assert project.outbox() == []


def test_a_public_file_that_holds_the_records_is_refused(project):
    project.nearest().set(data={"public": "private.csv"})
    refused(project, "40 of the 40")
    assert project.charges() == 0
