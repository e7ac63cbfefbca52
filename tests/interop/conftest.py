"""Round trips through real labelling tools, each in a venv under $CROWDVEIL_INTEROP."""

import os
import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from crowd import Batch, Item, Task
from tests.crowd.pages import AWKWARD

START_SECONDS = 900


@pytest.fixture
def install():
    folder = os.environ.get("CROWDVEIL_INTEROP")
    if not folder:
        pytest.skip("run `make test-interop`, which installs the tools")

    def install(package, version, *others, borrow=False):
        """With `borrow`, the venv sees this one's packages, which saves a second PyTorch."""
        venv = Path(folder).resolve() / package
        if not (done := venv / f"installed-{version}").exists():
            subprocess.run([sys.executable, "-m", "venv", venv], check=True)
            if borrow:
                (packages,) = venv.glob("lib/*/site-packages")
                (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
            pip = [venv / "bin/python", "-m", "pip", "install", "--quiet", "--no-compile"]
            subprocess.run([*pip, f"{package}=={version}", *others], check=True)
            done.touch()
        return venv / "bin"

    return install


@pytest.fixture
def serve(tmp_path):
    """Start a command, with `{port}` filled in, and return its URL once it listens."""
    with ExitStack() as stack:

        def serve(*command, env):
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port = probe.getsockname()[1]
            log = stack.enter_context((tmp_path / "server.log").open("w"))
            arguments = [str(part).replace("{port}", str(port)) for part in command]
            server = subprocess.Popen(arguments, env=os.environ | env, stdout=log, stderr=log)
            stack.callback(server.wait)
            stack.callback(server.kill)
            deadline = time.monotonic() + START_SECONDS
            while server.poll() is None and time.monotonic() < deadline:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    return f"http://127.0.0.1:{port}"
                time.sleep(0.5)
            pytest.fail((tmp_path / "server.log").read_text()[-3000:])

        yield serve


@pytest.fixture
def tab():
    from tests.crowd.market_kit import chromium

    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(90_000)
        yield page


@pytest.fixture
def task():
    return Task(
        "Is it worth $5 & <more>?",
        ("over $5 & up", "no 🍜"),
        "Read it once.",
        {"no 🍜": "Anything else"},
        {"A gold ring": "over $5 & up"},
    )


@pytest.fixture
def batch():
    return Batch(
        "round-1", tuple(Item(f"i{n}", text, f"g{n}") for n, text in enumerate(AWKWARD)), 1
    )
