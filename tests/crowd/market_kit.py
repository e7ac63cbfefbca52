"""A market on a loopback port, and people to work at it."""

import shutil
import socket
import threading
import time
from contextlib import closing, contextmanager

import httpx
import pytest

from crowd.market.database import MarketDatabase
from crowd.market.secret_tokens import Keys
from crowd.market.server import web_server
from crowd.market.state import MarketState
from tests.crowd.pages import Page


class Clock:
    ahead = 0

    def __call__(self):
        return time.time() + self.ahead


@contextmanager
def running_market(folder, **options):
    folder.mkdir(exist_ok=True)
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        closing(MarketDatabase(folder / "market.sqlite")) as database,
    ):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        market = MarketState(database, Keys.load(folder / "key"), url, clock=Clock(), **options)
        server = web_server(market)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield market
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    # No name resolves, so neither a page nor the browser itself can reach another machine.
    isolated = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with (
        playwright.sync_playwright() as driver,
        closing(driver.chromium.launch(executable_path=path, args=isolated)) as browser,
    ):
        yield browser


def join(browser, link, name, **options):
    """A tab in a fresh browser profile, showing its first text."""
    tab = browser.new_page(**options)
    tab.goto(link)
    tab.get_by_label("Your name").fill(name)
    tab.get_by_role("button", name="Join").click()
    tab.get_by_role("button", name="Start").click()
    tab.get_by_text("Text 1 of").wait_for()
    return tab


class Visitor(httpx.Client):
    def __init__(self, market):
        # Plain HTTP, so there is no need to spend time loading certificates.
        super().__init__(base_url=market.url, follow_redirects=True, trust_env=False, verify=False)

    def act(self, path="/work", **fields):
        csrf = Page(self.get(path.replace("/work", "/")).text).fields.get("csrf", "")
        return self.post(path, data={"csrf": csrf} | fields)

    def take(self):
        """The page of the set in hand, which has no texts if there is no work."""
        return Page(self.act().text)

    def answer(self, page, choice="0", **fields):
        form = {name: choice if name.startswith("text-") else v for name, v in page.fields.items()}
        form.pop("stop")
        return self.post("/work", data=form | fields)

    def label_everything(self, choice="0"):
        seen = []
        while (page := self.take()).texts:
            seen += page.texts
            self.answer(page, choice).raise_for_status()
        return seen
