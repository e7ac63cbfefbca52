"""Withdrawing texts, and the notice before the first draw."""

import pytest

from crowdveil import Project
from crowdveil.stages.rounds.vetoed_words import word_finder


@pytest.fixture
def pooled(project):
    return project.set(
        data={"public": "public.csv"}, privacy={"rewriter": "proxy"}, crowd={"max_texts": 60}
    )


@pytest.mark.slow
def test_a_vetoed_word_is_in_no_round_and_no_preview(pooled):
    pooled("preview")
    kettles = sum("kettle" in text for text, _ in pooled.public)
    assert f"Withdrew {kettles} texts" in pooled("veto", "--word", "KETTLE").out
    assert not list(pooled.run_dir.glob("preview*"))
    pooled("preview")
    assert "kettle" not in (pooled.run_dir / "preview-pool.csv").read_text()
    pooled.complete()
    assert (len(pooled.outbox()), "kettle" in str(pooled.outbox())) == (60, False)


@pytest.mark.slow
def test_a_veto_in_open_work_leaves_no_job_waiting_and_buys_no_extra_votes(pooled):
    pooled("run")
    first = pooled.outbox()[0]
    assert "Withdrew 1 text." in pooled("veto", first["item"]).out
    assert "Withdrew 0 texts" in pooled("veto", first["item"]).out
    pooled.complete()
    assert (len(pooled.outbox()), first in pooled.outbox()) == (59, False)
    assert "60 texts" in pooled("status").out  # it had left, and stays on the record


@pytest.mark.slow
def test_a_veto_costs_nothing_and_holds_for_later_records(project):
    project.nearest(60)("preview")
    project("veto", "--word", "refund")
    project.complete()
    assert project.charges() == 1
    project.write_records([*project.records, ("late", "i want a refund", "yes")])
    project.complete()
    assert "refund" not in str(project.outbox())
    assert len(project.labels()) == 41


@pytest.mark.parametrize("rewriter", ["none", "proxy"])
@pytest.mark.slow
def test_a_veto_outlasts_a_change_of_settings_that_draws_afresh(project, rewriter):
    project.set(data={"public": "public.csv"}, privacy={"rewriter": rewriter})
    job = Project.open(project.file)
    vetoed = job.preview().texts.iloc[0]
    assert job.veto(vetoed["item"]) == 1
    project.set(task={"question": "Do they want money back?"}).complete()
    assert vetoed["text"] not in [row["text"] for row in project.outbox()]


def test_a_vetoed_record_stays_vetoed_when_its_text_changes(project):
    project.write_records([("a", "Ann has a secret", "no"), ("b", "a refund please", "yes")])
    texts = Project.open(project.file).preview().texts
    project("veto", *texts["item"][texts["text"].str.contains("secret")])
    project.write_records([("a", "<NAME> has a secret", "no"), project.records[1]])
    project.set(task={"question": "Do they want money back?"})("run")
    assert [row["text"] for row in project.outbox()] == ["a refund please"]


def test_votes_on_a_vetoed_text_count_for_nothing(project):
    project.complete()
    text = project.records[0][1]
    project("veto", next(row["item"] for row in project.outbox() if row["text"] == text))
    project("run")
    assert [row["label"] != "" for row in project.labels()] == [False] + [True] * 39


@pytest.mark.parametrize("arguments", [["zorvex"], ["--word", " "], []])
def test_a_bad_veto_withdraws_nothing_and_quotes_nothing(pooled, arguments):
    pooled("run")
    items = [pooled.outbox()[0]["item"]] if arguments else []
    result = pooled("veto", *items, *arguments)
    assert (result.status, "zorvex" in result.err) == (2, False)
    with pooled.store() as store:
        assert {item.vetoed for item in store.items.all()} == {False}


@pytest.mark.parametrize(
    ("word", "text", "found"),
    [
        ("ass", "Please assist the class", False),
        ("aunt", "My AUNT's card", True),
        ("head of sales", "Head  of\nSales, Leeds", True),
        ("straße", "STRASSE 4", True),
        ("c++", "I write C++.", True),
        ("退款", "我要退款了", True),
        ("visa", "我的visa卡", True),
    ],
)
def test_words_are_found_whole(word, text, found):
    assert word_finder([word])(text) == found


@pytest.fixture
def at_terminal(monkeypatch):
    asked = []
    monkeypatch.setattr("flows.cli.terminal_project.sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("click.confirm", lambda *_, **__: asked.append(1) or len(asked) > 1)
    return asked


@pytest.mark.parametrize("command", [("preview",), ("run",), ("run", "--dry-run")])
@pytest.mark.slow
def test_at_a_terminal_the_first_draw_waits_for_a_yes(project, at_terminal, command):
    refused = project.nearest()(*command)
    assert (refused.status, "This spends ε = 8" in refused.err) == (2, True)
    assert (project.charges(), project.outbox()) == (0, [])
    project(*command)
    assert "This spends" not in project(*command).err
    assert (project.charges(), len(at_terminal)) == (1, 2)


def test_nobody_is_asked_with_yes_or_where_nothing_is_spent(project, at_terminal):
    assert "This spends" not in project.nearest().simulate()("preview").err
    project.set(crowd={"backend": "files"})
    assert "This spends" in project("preview", "--yes").err
    assert (project.charges(), at_terminal) == (1, [])


def test_the_notice_warns_of_shared_wording_and_a_person_spelt_twice_stops_it(project, at_terminal):
    project.set(privacy={"rewriter": "synthetic", "epsilon": 3})
    assert "one person alone can give a word away" in project("preview").err
    at_terminal.clear()
    rows = [(*record, f"zorvex{n}") for n, record in enumerate(project.records)]
    project.write_records(rows, header := ("id", "text", "label", "who"))
    said = project.set(data={"person": "who"})("preview").err
    assert (
        "How many people must" in said
        and ": 6 for" in said
        and "One more record of someone" in said
    )
    project.write_records([*rows, ("x", "hi", "no", "Zorvex0")], header)
    said = project("preview").err
    assert "zorvex" not in said.lower() and "This spends" not in said
    assert "row 2 and" in said and "row 42" in said
