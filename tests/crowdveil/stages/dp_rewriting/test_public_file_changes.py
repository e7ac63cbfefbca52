"""A public file that held private records is replaced, after the draw has been paid for."""

import pytest

from crowdveil import Project

pytestmark = pytest.mark.usefixtures("quick_writer")


def write_public(project, texts):
    (project.folder / "public.csv").write_text("\n".join(["text", *texts]))


@pytest.fixture
def mistaken(project, messages):
    """Ten of the 200 records are in the public file."""
    project.write_records((f"r{n}", *pair) for n, pair in enumerate(messages(200)))
    project.leaked = [text for _, text, _ in project.records[:10]]
    write_public(project, [*project.leaked, *(f"an old public line {n}" for n in range(45))])
    return project.set(data={"public": "public.csv"}, crowd={"max_texts": 90})


@pytest.mark.parametrize("replaced", [True, False])
@pytest.mark.slow
def test_a_pool_loses_the_old_texts_and_gains_the_new(mistaken, replaced):
    assert (
        "10 private records"
        in mistaken.set(privacy={"rewriter": "synthetic", "epsilon": 8})("preview").err
    )
    write_public(mistaken, [f"a new public line {n}" for n in range(45)])
    mistaken.set(data={"public": "public.csv" if replaced else None}).complete()
    sent = [row["text"] for row in mistaken.outbox()]
    assert (len(sent), mistaken.charges()) == (90, 1)
    assert not set(sent) & set(mistaken.leaked) and "old public" not in str(sent)
    assert ("new public" in str(sent)) == replaced


@pytest.mark.slow
def test_later_rounds_of_proxy_follow_the_file(mistaken):
    mistaken.set(privacy={"rewriter": "proxy"}, crowd={"max_texts": 45})("run")
    first = len(mistaken.outbox())
    write_public(mistaken, [f"a new public line {n}" for n in range(45)])
    mistaken.complete()
    later = [row["text"] for row in mistaken.outbox()[first:]]
    assert later and all("new public" in text for text in later)


def test_records_that_nearest_chose_from_the_old_file_are_not_published(mistaken):
    mistaken.nearest()("preview")
    write_public(mistaken, [f"a new public line {n}" for n in range(45)])
    result = mistaken("run")
    assert (result.status, "earlier data.public" in result.err, mistaken.outbox()) == (2, True, [])


def test_preview_shows_the_next_round_once_the_votes_are_in(project):
    project.set(privacy={"rewriter": "proxy"}, crowd={"max_texts": 30})("run")
    first = len(project.outbox())
    project.vote()
    shown = list(Project.open(project.file).preview().texts["text"])
    assert len(project.outbox()) == first
    project("run")
    assert shown and shown == [row["text"] for row in project.outbox()[first:]]
