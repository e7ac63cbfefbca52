import importlib.util

import pytest

from pii import Redactor

pytestmark = pytest.mark.skipif(
    not importlib.util.find_spec("en_core_web_sm"), reason="run `make spacy-model`"
)


def test_paper_writes_the_six_placeholders_of_the_paper():
    text = "John Smith flew to Chicago on March 3 at 5 pm. Mail js@example.org or 202-555-0143."
    [result] = Redactor("paper").redact([text])
    assert result.text == "<NAME> flew to <LOCATION> on <DATE> at <TIME>. Mail <EMAIL> or <PHONE>."


def test_paper_masks_nothing_that_the_paper_does_not_list():
    text = "Microsoft charged $40 for the password hunter2, see https://example.org/help"
    [result] = Redactor("paper").redact([text])
    assert result.text == text
