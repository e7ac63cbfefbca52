"""A project, the `market` command in a process of its own, boto3 over HTTP, and Chromium."""

import re
import subprocess
import sys

import pytest

from tests.crowd.market_kit import chromium, join

pytestmark = pytest.mark.slow


@pytest.fixture
def invitation(tmp_path, monkeypatch):
    """Start the market beside the project file, where a project looks for its key."""
    monkeypatch.delenv("CROWDVEIL_MARKET_KEY", raising=False)
    command = [sys.executable, "-c", "from flows.cli import main; main()", "market", "--port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as market:
        try:
            yield next(line for line in market.stdout if "/join/" in line).split()[-1]
        finally:
            market.kill()


def label_everything(tab):
    while True:
        while tab.locator("#asking").is_visible():
            tab.keyboard.press("1" if "refund" in tab.locator(":focus").inner_text() else "2")
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
        if tab.get_by_text("Your answers are saved").is_visible():
            return


def test_people_label_a_project_in_a_browser(project, invitation):
    project.write_records((f"private-{id}", *rest) for id, *rest in project.records[:12])
    endpoint = invitation.split("/join/")[0]
    project.set(crowd={"backend": "market", "endpoint": endpoint, "votes": 2})
    assert "$1.02" in project("preview").out
    assert project("run").status == project("run").status == 3

    with chromium() as browser:
        label_everything(join(browser, invitation, "ana"))
        assert project("run").status == 3
        label_everything(join(browser, invitation, "bo"))
    assert project("run").status == 0
    assert [row["id"] for row in project.labels()] == [record[0] for record in project.records]
    assert project.accuracy() == 1

    def held():
        return b"".join(path.read_bytes() for path in (project.folder / "market").iterdir())

    assert project.records[0][1].encode() in held()
    assert b"private-" not in held()
    assert project("cancel").status == 0
    assert not any(text.encode() in held() for _, text, _ in project.records)


def test_a_taken_port_and_a_bad_address_are_explained(cli, invitation, tmp_path):
    port = re.search(r":(\d+)/", invitation)[1]
    for options, cause in [([], "Choose another"), (["--url", "https://a.test/b"], "no path")]:
        result = cli("market", "--dir", tmp_path / "other", "--port", port, *options)
        assert result.status == 2
        assert cause in result.err
