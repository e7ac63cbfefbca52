import re
import stat

import pytest
from tqdm import tqdm


@pytest.mark.slow
def test_a_job_waits_for_votes_and_then_labels_in_input_order(prefect_project):
    project = prefect_project
    waiting = project("run")
    assert (waiting.status, "Waiting for 120 votes" in waiting.out) == (3, True), waiting.err
    assert not (project.run_dir / "labels.csv").exists()
    project.vote()
    done = project("run")
    assert done.status == 0
    assert "F1:        1.000" in done.out
    assert [(r["id"], r["label"], r["source"]) for r in project.labels()] == [
        (id, label, "crowd") for id, _, label in project.records
    ]
    assert list(project.labels()[0]) == ["id", "label", "confidence", "source"]
    assert project("status").out == done.out


@pytest.mark.parametrize("rewriter", ["none", "nearest"])
def test_a_second_run_publishes_nothing_new(project, rewriter):
    if rewriter == "nearest":
        project.nearest()
    project("run")
    first = project.outbox()
    assert project("run").status == 3
    project.complete()
    assert project("run").status == 0
    assert (len(first), project.outbox(), project.charges()) == (40, first, 1)


def test_ids_and_order_say_nothing_of_the_records(project):
    project("run")
    shown = project.outbox()
    assert list(shown[0]) == ["item", "text"]
    texts = [text for _, text, _ in project.records]
    assert [row["text"] for row in shown] != texts
    assert sorted(row["text"] for row in shown) == sorted(texts)
    project.set(run_dir="again")("run")
    assert not {row["item"] for row in shown} & {row["item"] for row in project.outbox()}


def test_only_the_owner_can_read_the_run_and_the_ledger(project):
    project.nearest().complete()
    kept = [project.run_dir, project.folder / "crowdveil-ledger.sqlite"]
    for path in [*kept, project.run_dir / "store.sqlite", project.run_dir / "labels.csv"]:
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def test_finish_closes_with_the_votes_so_far(project):
    assert project("run", "--finish").status == 2
    project("run")
    project.vote(lambda text, worker: "yes" if "refund" in text else "?", votes=1)
    assert project("run").status == 3
    assert project("run", "--finish").status == 0
    assert {(r["label"], r["source"]) for r in project.labels()} == {
        ("yes", "crowd"),
        ("", "no votes"),
    }
    assert project("run").status == 0


def test_cancel_stops_further_rounds(project):
    project.set(
        data={"public": "public.csv"}, privacy={"rewriter": "proxy"}, crowd={"max_texts": 60}
    )
    project("run")
    project.vote()
    assert project("cancel").status == 0
    assert project("run").status == 0
    assert len(project.outbox()) == 20
    assert (project("run", "--resume").status, len(project.outbox())) == (3, 40)


def test_cancel_stops_new_records_too(project):
    project("run")
    project.write_records([*project.records, ("new", "a refund", "yes")])
    project("preview")
    project("cancel")
    assert (project("run").status, len(project.outbox())) == (0, 40)


@pytest.mark.slow
def test_resume_goes_on_without_the_missing_votes(project):
    project.set(
        data={"public": "public.csv"}, privacy={"rewriter": "proxy"}, crowd={"max_texts": 40}
    )
    project("run")
    project.vote(votes=2)
    assert (project("run").status, len(project.outbox())) == (3, 20)
    assert (project("run", "--resume").status, len(project.outbox())) == (3, 40)
    project.complete()


def test_votes_that_were_given_up_are_not_waited_for_again(project):
    project.set(crowd={"max_votes": 5})("run")
    project.vote(lambda text, worker: ["yes", "no"][worker], votes=2)
    assert "Waiting for 80 votes" in project("run", "--resume").out
    project.vote(votes=2)
    assert project("run").status == 0


@pytest.mark.parametrize("rewriter", ["proxy", "nearest"])
@pytest.mark.slow
def test_records_never_enter_the_vectors_that_steer_a_release(project, monkeypatch, rewriter):
    from crowdveil.stage_context import Encoder

    shared, encode = set(), Encoder.encode

    def spy(self, texts, *, scope=None):
        shared.update(() if scope else texts)
        return encode(self, texts)

    monkeypatch.setattr(Encoder, "encode", spy)
    project.set(crowd={"max_texts": 60})
    project.nearest(None if rewriter == "proxy" else 8, rewriter=rewriter).complete()
    assert shared - {"yes", "no"} == dict(project.public).keys()


def test_a_forgotten_record_is_not_waited_for(project):
    project("run")
    project("forget", "r0")
    project.vote()
    assert (project("run").status, len(project.labels())) == (0, 39)


def test_the_report_names_the_pii_removal_that_the_texts_had(project):
    project("run")
    project.set(privacy={"pii": "strict"})("run")
    page = (project.run_dir / "report.html").read_text()
    assert ("no PII removal" in page, "strict" in page) == (True, False)


@pytest.mark.slow
def test_the_owners_labels_do_not_outlive_their_question(project, monkeypatch):
    project.simulate().complete()
    monkeypatch.setattr("click.prompt", lambda text: "1")
    project("check", "--ask", "--size", 2)
    assert project.set(task={"question": "Angry?"})("run", "--finish").status == 2
    assert project("run", "--answers", "set-aside").status == 0
    assert "owner" not in {row["source"] for row in project.labels()}


def test_votes_outlast_their_inbox_file(project):
    project.complete()
    next(project.run_dir.glob("inbox/*.csv")).unlink()
    assert (project("run").status, project.accuracy()) == (0, 1)


def test_an_empty_text_keeps_its_row(project):
    project.write_records([*project.records, ("blank", " ", "")])
    assert "empty" in project("run").err
    project.complete()
    assert len(project.outbox()) == 40
    assert project.labels()[-1] == {
        "id": "blank",
        "label": "",
        "confidence": "",
        "source": "empty text",
    }


def test_an_empty_text_leaves_no_gap_under_a_guarantee(project):
    project.write_records([*project.records, ("blank", " ", "")])
    project.nearest().complete()
    assert len(project.outbox()) == 41
    assert project.labels()[-1]["source"] == "empty text"


def test_max_texts_publishes_a_sample_and_transfers_to_the_rest(project):
    project.set(crowd={"max_texts": 30}).complete()
    sources = [row["source"] for row in project.labels()]
    assert (len(project.outbox()), sources.count("crowd"), sources.count("transfer")) == (
        30,
        30,
        10,
    )
    assert project.accuracy() >= 0.95


@pytest.mark.slow
def test_proxy_shows_only_public_text_whatever_the_records_say(project):
    project.set(
        data={"public": "public.csv"},
        privacy={"rewriter": "proxy", "seed": None},
        crowd={"max_texts": 60},
    )
    project.complete()
    assert len(list(project.run_dir.glob("outbox/*.csv"))) == 3
    assert len({row["text"] for row in project.outbox()} & dict(project.public).keys()) == 60
    assert {row["source"] for row in project.labels()} == {"transfer"}
    assert (project.accuracy() >= 0.95, project.charges()) == (True, 0)


@pytest.mark.slow
def test_later_rounds_do_not_depend_on_the_records(project, messages):
    project.simulate().set(
        data={"public": "public.csv"},
        privacy={"rewriter": "proxy", "seed": 1},
        crowd={"max_texts": 60},
    )

    def asked():
        with project.store() as store:
            return sorted((shown.first, shown.text) for shown in store.history.texts())

    project.complete()
    first = asked()
    project.write_records((f"x{i}", *pair) for i, pair in enumerate(messages(7, seed=5)))
    project.set(run_dir="other").complete()
    assert (len(first), asked()) == (60, first)


@pytest.mark.parametrize("method", ["auto", "mv_mv", "mace_t0"])
@pytest.mark.slow
def test_versions_give_one_label_a_record(project, method):
    project.nearest(60, versions=3).set(labels={"method": method, "transfer": False}).complete()
    assert len(project.outbox()) == 120
    with project.store() as store:
        assert store.items.count_drawn_groups() == 40
    assert project.accuracy() >= 0.8


@pytest.mark.slow
@pytest.mark.parametrize("has_votes", [False, True])
def test_a_text_under_a_new_id_keeps_its_votes_and_is_not_published_again(project, has_votes):
    project.write_records([*project.records[:9], ("twin", *project.records[5][1:])])
    project.complete() if has_votes else project("run")
    project.write_records((f"r{n}", *row[1:]) for n, row in enumerate(project.records[:0:-1]))
    project.complete()
    assert (len(project.outbox()), project.accuracy()) == (10, 1)
    assert {row["source"] for row in project.labels()} == {"crowd"}


def test_new_records_are_published_and_old_ones_are_not(project):
    project.nearest().complete()
    project.write_records([("new", "a refund for the lamp", "yes"), *project.records])
    assert project("run").status == 3
    assert len(project.outbox()) == 41
    assert project.labels()[0]["source"] == "transfer"


def test_extra_votes_go_only_where_votes_disagree(project):
    project.set(crowd={"max_votes": 5})("run")
    project.vote(lambda text, worker: "no" if "lamp" in text and worker == 0 else "yes")
    assert project("run").status == 3
    again = project.outbox()[40:]
    assert len(again) == sum("lamp" in text for _, text, _ in project.records) > 0
    assert all("lamp" in row["text"] for row in again)
    project.vote(lambda text, worker: "no", votes=2)
    assert project("run").status == 0


def test_control_questions_are_mixed_in_and_expose_a_bad_worker(project):
    rows = "".join(f"{text},{label}\n" for text, label in project.public[:20])
    (project.folder / "controls.csv").write_text(f"text,label\n{rows}")
    project.set(crowd={"controls": "controls.csv"})("run")
    assert sum(row["text"].endswith("thanks") for row in project.outbox()) == 4
    project.vote(lambda text, worker: "yes" if ("refund" in text) == (worker > 0) else "no")
    assert (project("run").status, len(project.labels()), project.accuracy()) == (0, 40, 1)
    doubted = (
        (project.run_dir / "report.html").read_text().split("to doubt")[1].split("<details>")[0]
    )
    assert ("batch-001-w0" in doubted, "batch-001-w1" in doubted) == (True, False)


def test_wait_polls_until_the_votes_are_in(project, monkeypatch):
    monkeypatch.setattr("crowdveil.api.wait_for_votes.time.sleep", lambda seconds: project.vote())
    assert (project("run", "--wait").status, project.accuracy()) == (0, 1)


def test_simulated_results_say_so_everywhere(project):
    result = project.simulate().complete()
    assert "with simulated workers" in result.out
    assert {row["source"] for row in project.labels()} == {"crowd (simulated)"}
    assert "Simulated crowd" in (project.run_dir / "report.html").read_text()
    assert not (project.run_dir / "outbox").exists()


def test_simulated_workers_never_see_gold(project):
    project.write_records(
        (id, text, "no" if y == "yes" else "yes") for id, text, y in project.records
    )
    project.simulate().complete()
    assert project.accuracy() <= 0.1


def test_the_paper_preset_runs_ahead_of_publishing(project):
    pytest.importorskip("en_core_web_sm")
    project.write_records([("1", "Write to ana@example.org for my refund", "yes")])
    project.set(privacy={"pii": "paper"})("run")
    assert [row["text"] for row in project.outbox()] == ["Write to <EMAIL> for my refund"]


@pytest.mark.slow
def test_a_named_dataset_needs_no_task(project, shared_data):
    project.tables = {}
    project.set(
        data={"dataset": "atis", "path": str(shared_data / "upstream")},
        privacy={"pii": "off", "rewriter": "none"},
        crowd={"backend": "simulated"},
    )
    f1 = float(project.complete().out.split("F1:")[1].split()[0])
    assert (len(project.labels()), f1 > 0.85) == (680, True)


def test_every_stage_that_shows_gives_the_time_left(project, monkeypatch):
    lines, leave = [], tqdm.__exit__

    def note(bar, *error):
        lines.append(str(bar))
        return leave(bar, *error)

    monkeypatch.setattr(tqdm, "__exit__", note)
    project.set(labels={"transfer": True}, crowd={"max_texts": 12})("run")
    project.vote()
    assert project("run").status == 0
    shown = {line.partition(":")[0] for line in lines if re.search(r"\d:\d\d left$", line)}
    stages = {"Reading the records", "Drawing the noise", "Preparing the texts"}
    fits = {"Finding records that are alike", "Fitting the model"}
    assert shown >= {*stages, *fits, "Labelling the records", "Writing the report"}
    assert all("left" in line for line in lines)
