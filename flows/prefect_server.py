"""A Prefect server of our own, for a user who has named none.

It is another process, with its own folder and none of the user's Prefect settings, so it cannot
touch their database or their profile. It listens on loopback, behind a random password.
"""

import os
import secrets
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from corpus.cache_folder import cache_dir
from corpus.errors import CrowdveilError

_PROGRAM = Path(__file__).with_name("prefect_server_main.py")
_SECONDS_TO_STOP = 30


class PrivateServer:
    """It starts at once, and gets ready while the caller does something else."""

    def __init__(self, *, scheduler: bool) -> None:
        """`scheduler` also starts the services that a schedule needs."""
        self.home = cache_dir("prefect")
        self.password = f"crowdveil:{secrets.token_urlsafe()}"
        self._url: str | None = None
        self._starting = FileLock(self.home / ".starting", thread_local=False)
        self._starting.acquire()  # two first runs must not both create the database
        self._process = subprocess.Popen(
            [sys.executable, "-P", _PROGRAM, *(["--scheduler"] if scheduler else [])],
            cwd=self.home,  # Prefect reads .env and prefect.toml from the working folder
            env=self._environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # so that Ctrl-C leaves it time to record the interruption
        )

    def is_running(self) -> bool:
        return self._process.poll() is None

    def url(self) -> str:
        """Wait until it answers, and return its address."""
        if self._url is None:
            assert self._process.stdout is not None
            try:
                port = self._process.stdout.readline().strip()
            finally:
                self._starting.release()
            if not port.isdigit():
                self.stop()
                raise CrowdveilError(
                    f"crowdveil's own Prefect server did not start. Its folder, {self.home}, holds "
                    "only the history of runs: check the disk, or delete it and run again."
                )
            self._url = f"http://127.0.0.1:{int(port)}/api"
        return self._url

    def stop(self) -> None:
        self._starting.release()
        with self._process as process:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_STOP)
            process.kill()

    def _environment(self) -> dict[str, str]:
        inherited = {k: v for k, v in os.environ.items() if not k.upper().startswith("PREFECT_")}
        return inherited | {
            "DO_NOT_TRACK": "1",
            "PREFECT_HOME": str(self.home),
            "PREFECT_PROFILES_PATH": str(self.home / "profiles.toml"),
            "PREFECT_LOGGING_LEVEL": "CRITICAL",
            "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
            "PREFECT_SERVER_API_AUTH_STRING": self.password,
            "PREFECT_SERVER_UI_ENABLED": "false",
            "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        }
