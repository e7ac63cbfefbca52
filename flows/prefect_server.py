"""Point Prefect at a server, with its telemetry off. Call `connect` before importing Prefect."""

import atexit
import os
import secrets
import socket
import sys
import threading
from pathlib import Path

from filelock import FileLock

from corpus import CrowdveilError
from corpus.files import cache_dir

# Prefect reads these while it is imported, which is also when its client first reports home.
PRIVATE_SETTINGS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_LOGGING_TO_API_ENABLED": "false",
    "PREFECT_LOGGING_LOG_PRINTS": "false",
    "PREFECT_RESULTS_PERSIST_BY_DEFAULT": "false",
}


def connect(*, scheduler: bool = False) -> None:
    """Use the server that $PREFECT_API_URL names, or else one on loopback in this process.

    An address in a Prefect profile or a .env file is ignored, so that an old login to Prefect
    Cloud cannot redirect a run. A program that has imported Prefect already keeps its own set-up.
    `scheduler` also starts the local server's services, which a schedule needs.
    """
    _configure()
    if os.environ.get("PREFECT_API_URL") or "prefect" in sys.modules:
        return
    listener = socket.create_server(("127.0.0.1", 0))
    home = Path(os.environ["PREFECT_HOME"])
    os.environ.update(_local_settings(listener.getsockname()[1]))
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(home / ".starting"):  # two first runs must not both create the database
        _serve(listener, scheduler=scheduler)


def _configure() -> None:
    os.environ.update(PRIVATE_SETTINGS)
    os.environ.setdefault("PREFECT_LOGGING_LEVEL", "CRITICAL")
    if not os.environ.get("PREFECT_HOME"):
        os.environ["PREFECT_HOME"] = str(cache_dir("prefect"))


def _local_settings(port: int) -> dict[str, str]:
    """For a loopback server and its clients; the password keeps the machine's other users out."""
    password = f"crowdveil:{secrets.token_urlsafe()}"
    bypass = ",".join(filter(None, [os.environ.get("NO_PROXY"), os.environ.get("no_proxy")]))
    return {
        "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
        "PREFECT_API_AUTH_STRING": password,
        "PREFECT_SERVER_API_AUTH_STRING": password,
        "PREFECT_SERVER_UI_ENABLED": "false",
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        **dict.fromkeys(("NO_PROXY", "no_proxy"), f"127.0.0.1,{bypass}".rstrip(",")),
    }


def _serve(listener: socket.socket, *, scheduler: bool) -> None:
    """Run the server in a thread: it starts sooner than Prefect's own, and dies with a kill."""
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not scheduler)
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical"))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    while not server.started:
        thread.join(0.05)
        if not thread.is_alive():
            raise CrowdveilError(
                f"Prefect's local server did not start. Its folder, {os.environ['PREFECT_HOME']}, "
                "holds only the history of runs: check the disk, or delete it and run again."
            )
    atexit.register(_flush_events)


def _flush_events() -> None:
    from prefect.events.worker import EventsWorker

    EventsWorker.drain_all(timeout=5)
