"""Language models as the crowd of a whole job, alone and beside people."""

import re
from collections import Counter

import pytest

from crowdveil import Project
from tests.fake_chat import FakeChat, after_thinking, completion, failure

pytestmark = pytest.mark.slow


def text_of(request):
    return re.search("<text>(.*)</text>", request["messages"][-1]["content"])[1]


def voters(project):
    with project.store() as store:
        return Counter(vote.worker for vote in store.votes.all())


@pytest.fixture
def fake():
    with FakeChat(lambda request: "yes" if "refund" in text_of(request) else "no") as fake:
        yield fake


@pytest.fixture
def models(fake):
    return {"endpoint": fake.url, "models": ["small", "large"]}


def test_models_alone_finish_a_job_that_is_charged_and_marked(project, fake, models):
    project.write_records((id, f"{text} zorvex", label) for id, text, label in project.records)
    result = project.nearest(60).set(crowd={"backend": "llm", "llm": models})("run")
    assert (result.status, project.charges(), len(fake.requests)) == (0, 1, 80)
    assert "zorvex" not in str(fake.requests)
    assert {row["source"] for row in project.labels()} == {"transfer (model-labelled)"}
    assert project.accuracy() > 0.8
    assert project("run").status == project("report", "--share").status == 0
    assert len(fake.requests) == 80
    pages = [(project.run_dir / name).read_text() for name in ("report.html", "report-share.html")]
    for said in (result.out, *pages):
        assert "labels are model-labelled" in said
    assert f"the language model large, and whoever runs {fake.url.split('/')[2]}" in pages[1]


def test_models_beside_people_fill_none_of_their_places(project, fake, models):
    project.set(crowd={"votes": 2, "llm": models})
    assert "Waiting for 80 votes" in project("run").out
    project.vote(lambda text, worker: "?" if worker else "yes" if "refund" in text else "no", 2)
    assert project("run").status == 0
    assert sum(voters(project).values()) == 160
    assert {row["source"] for row in project.labels()} == {"crowd (partly model-labelled)"}


def test_an_endpoint_that_got_part_of_a_batch_stays_on_the_record(project, fake, models):
    fake.script = ["yes", failure(401)]
    project.set(crowd={"backend": "llm", "llm": models | {"concurrency": 1}})
    assert project("run").status == 2
    with FakeChat(fake.answer) as other:
        project.set(crowd={"llm": models | {"endpoint": other.url}})
        assert (project("run").status, len(other.requests)) == (0, 79)
    project("report", "--share")
    page = (project.run_dir / "report-share.html").read_text()
    assert fake.url.split("/")[2] in page and other.url.split("/")[2] in page


def test_a_model_that_thinks_first_labels_every_text_by_default(project, fake, models):
    fake.answer = after_thinking(200, fake.answer)
    assert project.set(crowd={"backend": "llm", "llm": models})("run").status == 0
    assert project.accuracy() == 1


def test_a_job_is_not_done_while_replies_are_cut_off(project, fake, models):
    fake.script = [completion("", finish="length")] * 3
    project.set(crowd={"backend": "llm", "llm": models | {"max_tokens": 8}})
    result = project("run")
    assert (result.status, "3 votes are missing" in result.err) == (2, True)
    assert (project("run").status, len(fake.requests)) == (0, 83)
    assert voters(project) == {"model:small": 40, "model:large": 40}


@pytest.mark.parametrize("names", [["small", "new"], ["new"], ["large"], ["small", "large", "new"]])
def test_a_change_of_models_changes_the_votes(project, fake, models, names):
    project.set(crowd={"backend": "llm", "llm": models})("run")
    project("veto", "--word", "kettle")
    kept = voters(project)["model:small"]
    del fake.requests[:]
    assert project.set(crowd={"llm": models | {"models": names}})("run").status == 0
    assert voters(project) == {f"model:{name}": kept for name in names}
    assert [request["model"] for request in fake.requests] == ["new"] * kept * ("new" in names)
    assert "kettle" not in str(fake.requests)
    project("report", "--share")
    page = (project.run_dir / "report-share.html").read_text()
    assert all(f"the language model {name}," in page for name in ("small", "large", *names))


def test_a_better_model_mends_the_labels(project, fake, models):
    right = fake.answer
    fake.answer = lambda request: {"yes": "no", "no": "yes"}[right(request)]
    project.set(crowd={"backend": "llm", "llm": models})("run")
    assert project.accuracy() == 0
    fake.answer = right
    project.set(crowd={"llm": models | {"models": ["better", "best"]}})("run")
    assert project.accuracy() == 1


def test_a_misspelt_model_can_be_taken_out(project, fake, models):
    fake.answer = lambda request: "yes" if request["model"] == "small" else failure(404)
    assert project.set(crowd={"backend": "llm", "llm": models})("run").status == 2
    assert project.set(crowd={"llm": models | {"models": ["small"]}})("run").status == 0


def test_models_that_join_people_later_fill_none_of_their_places(project, fake, models):
    project.set(crowd={"votes": 2})("run")
    assert "Waiting for 80 votes" in project.set(crowd={"llm": models})("run").out
    assert voters(project) == {"model:small": 40, "model:large": 40}


def test_a_rehearsal_a_preview_and_a_dry_run_send_nothing(project, fake, models):
    project.set(crowd={"backend": "llm", "llm": models})
    assert "small, large at" in project("preview").out
    assert project("run", "--dry-run").status == 0
    assert project.records[0][1] in (project.run_dir / "dry-run/requests.jsonl").read_text()
    assert (project.simulate()("run").status, fake.requests) == (0, [])


def test_the_cap_holds_for_all_the_rounds(project, fake, models):
    priced = models | {"input_price": 100, "output_price": 100, "max_spend": 5}
    project.set(data={"public": "public.csv"}, privacy={"rewriter": "proxy"})
    project.set(crowd={"backend": "llm", "llm": priced, "max_texts": 60})
    preview = Project.open(project.file).preview()
    assert preview.cost < 5 < preview.total_cost
    refused = project("run")
    assert (refused.status, "crowd.llm.max_spend" in refused.err, fake.requests) == (2, True, [])
    project.set(crowd={"llm": priced | {"max_spend": float(preview.total_cost)}})
    # Each reply says that it took 102 tokens.
    assert ("at most $1.23" in project("run").out, len(fake.requests)) == (True, 120)


def test_a_veto_leaves_no_job_of_models_waiting(project, fake, models):
    fake.script = ["yes", failure(401)]
    project.set(crowd={"backend": "llm", "llm": models | {"concurrency": 1}})("run")
    del fake.requests[:]
    project("veto", "--word", "kettle")
    assert (project("run").status, "kettle" in str(fake.requests)) == (0, False)


@pytest.mark.parametrize(
    ("crowd", "cause"),
    [
        ({}, "needs a table [crowd.llm]"),
        ({"endpoint": "http://127.0.0.1:1/v1"}, "move endpoint to the table [crowd.llm]"),
        ({"llm": {"models": ["a"]}}, "crowd.llm.endpoint: is required"),
        ({"llm": {"endpoint": "https://me:zorvex@models.test", "models": ["a"]}}, "no password"),
        ({"llm": {"endpoint": "https://models.test", "models": ["a"]}}, "set input_price"),
        ({"llm": {"endpoint": "http://localhost", "models": ["a"], "input_price": 1}}, "a cap"),
        ({"llm": {"endpoint": "http://localhost", "models": ["a", "a"]}}, "each model once"),
        ({"llm": {"endpoint": "http://localhost", "models": ["a"], "key": "zorvex"}}, "unknown"),
    ],
)
def test_settings_that_could_not_be_kept_are_refused(project, crowd, cause):
    result = project.set(crowd={"backend": "llm", **crowd})("status")
    assert (result.status, cause in result.err, "zorvex" in result.err) == (2, True, False)
