import pytest
from transformers.utils import logging

from crowd import Task, ZeroShotReader

pytestmark = pytest.mark.slow


def test_the_zero_shot_reader_follows_questions_and_names_of_classes(task):
    reader, verbosity = ZeroShotReader(task), logging.get_verbosity()
    assert reader.read(["I want a refund for this kettle.", "Good morning!"]) == ["yes", "no"]
    assert logging.get_verbosity() == verbosity
    topics = ZeroShotReader(Task("What is this about?", ("air_travel", "cooking", "weather")))
    topics._loaded = reader._loaded  # to load the model once
    texts = ["Will it rain tomorrow?", "How long do I boil an egg?", "My flight is delayed."]
    assert topics.read(texts) == ["weather", "cooking", "air_travel"]
    meanings = {"travel": "It mentions a flight", "weather": "It mentions the weather"}
    tags = ZeroShotReader(Task("Which?", tuple(meanings), descriptions=meanings, multiple=True))
    tags._loaded = reader._loaded
    texts = ["Heavy snow and wind have delayed my flight.", *texts[:2]]
    assert tags.read(texts) == ["travel;weather", "weather", "none"]
