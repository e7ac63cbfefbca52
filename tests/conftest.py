import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets that $CROWDVEIL_DATA names."""
    folder = os.environ.get("CROWDVEIL_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set CROWDVEIL_DATA to the folder of public data sets")
    return Path(folder)
