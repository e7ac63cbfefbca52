"""For benchmarks that see crowdveil only through its command line."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

DONE, WAITING = 0, 3


def data_folder() -> Path:
    """The public data sets, laid out as docs/figures.md describes."""
    if not (folder := os.environ.get("CROWDVEIL_DATA")):
        sys.exit("Set CROWDVEIL_DATA to the folder of public data sets. See docs/figures.md.")
    return Path(folder)


def crowdveil(*arguments: object, expect: tuple[int, ...] = (0,)) -> int:
    """Run the command beside this Python, or $CROWDVEIL, and stop on any other exit status."""
    installed = shutil.which("crowdveil", path=Path(sys.executable).parent) or "crowdveil"
    command = shlex.split(os.environ.get("CROWDVEIL", "")) or [installed]
    done = subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode not in expect:
        sys.exit(f"{done.stderr[-2000:]}\ncrowdveil {arguments[0]} exited with {done.returncode}.")
    return done.returncode


def advance(project_file: Path, *, in_process: bool = False) -> bool:
    """Run a job once, and say whether it is done. In this process, models are loaded only once."""
    if in_process:
        from crowdveil import Project

        return Project.open(project_file).run().done
    return crowdveil("run", project_file, expect=(DONE, WAITING)) == DONE


def with_settings(tables: dict[str, dict], settings: list[str]) -> dict[str, dict]:
    """A project file's tables, changed by settings such as "privacy.epsilon=3"."""
    for setting in settings:
        name, _, spelt = setting.partition("=")
        table, _, key = name.partition(".")
        try:
            value = json.loads(spelt)
        except ValueError:
            value = spelt
        tables.setdefault(table, {})[key] = value
    return tables
