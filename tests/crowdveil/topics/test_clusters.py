import numpy as np

from crowdveil.topics.clusters import reduced, typical
from crowdveil.topics.map_layout import lay_out


def test_texts_that_the_encoder_cannot_tell_apart_get_places():
    places = lay_out(reduced(np.full((6, 16), 0.25, dtype=np.float32)))
    assert places.shape == (6, 2) and np.isfinite(places).all()


def test_typical_texts_are_central_and_near_copies_come_last():
    angles = np.array([1.2, 0.0, 0.05, -0.7, 0.6])
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    assert typical(points, np.ones(5), 9) == [2, 4, 3, 0, 1]


def test_the_map_shows_its_time_left_and_prints_nothing_else(monkeypatch, capsys):
    monkeypatch.setattr("corpus.progress.LOG_SECONDS", 0)
    monkeypatch.setattr("corpus.progress.LOG_SHARE", 0)
    lay_out(np.random.default_rng(0).normal(size=(30, 5)))
    printed = capsys.readouterr()
    assert ("Drawing the map: 10%," in printed.err, printed.out) == (True, "")
