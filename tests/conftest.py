import gc
import os
import sys
from pathlib import Path
from uuid import uuid4

import absl.logging
import pytest

pytest_plugins = ["tests.chance", "tests.workspace", "tests.bank"]

# dp_accounting's logger would hold pytest's capture file, and close it when Prefect or uvicorn
# sets logging up.
absl.logging.get_absl_handler().python_handler.stream = sys.__stderr__
gc.set_threshold(20_000)


# The workers take whole files in turn. These go first, so that none is left with a long one at the
# end, and the one that forks goes before its worker has loaded any large model.
LONGEST_FILES = (
    "test_manual.py",
    "flows/test_faults.py",
    "test_package.py",
    "flows/test_prefect.py",
    "flows/test_schedule.py",
    "flows/test_secrecy.py",
    "flows/test_dask_cluster.py",
)


def pytest_collection_modifyitems(items):
    places = {Path(__file__).parent / name: place for place, name in enumerate(LONGEST_FILES)}
    items.sort(key=lambda item: places.get(item.path, len(places)))


def pytest_collection_finish():
    """Each full search for garbage would go through every library that the tests have imported."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _no_waiting_for_the_disk():
    """The tests end processes, never the machine, and SQLite's fsyncs would take minutes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("corpus.sqlite.database._SYNCHRONOUS", "OFF")
        yield


@pytest.fixture(autouse=True)
def user_data(tmp_path_factory, monkeypatch):
    """Keep the ledger of DataFrames out of the user's own folders."""
    folder = tmp_path_factory.getbasetemp() / f"user-{uuid4().hex}"
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    return folder / "crowdveil"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets that $CROWDVEIL_DATA names."""
    folder = os.environ.get("CROWDVEIL_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set CROWDVEIL_DATA to the folder of public data sets")
    return Path(folder)


@pytest.fixture
def quick_writer(monkeypatch):
    """Write pools with no model; see `tests.fake_writer`. A hosted writer is still called."""
    from tests.fake_writer import WordWriter, small_lexicon

    writer = WordWriter()
    monkeypatch.setattr("dprewrite.synthetic.writers.local_writer", lambda name: writer)
    for module in ("learning.learner", "briefs_and_pool.pool"):
        monkeypatch.setattr(f"dprewrite.synthetic.{module}.open_lexicon", small_lexicon)
    return writer
