import importlib.util

import pytest

from pii import Redactor


@pytest.fixture(scope="session")
def default():
    return Redactor()


@pytest.fixture(scope="session")
def spacy_model():
    if not importlib.util.find_spec("en_core_web_sm"):
        pytest.skip("en_core_web_sm is not installed: run `make spacy-model`")


@pytest.fixture(scope="session")
def masked(default):
    """The text after a redactor, `default` unless one is given."""
    return lambda text, redactor=default: next(redactor.redact([text])).text
