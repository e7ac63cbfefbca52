import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def simulate_votes():
    """Draw votes from workers with the given [worker, class, answer] confusion matrices."""

    def draw(confusion, gold, *, per_item=5, seed=0):
        random = np.random.default_rng(seed)
        item = np.repeat(np.arange(len(gold)), per_item)
        worker = random.random((len(gold), len(confusion))).argsort(axis=1)[:, :per_item].ravel()
        label = random.multinomial(1, np.asarray(confusion)[worker, gold[item]]).argmax(axis=1)
        return pd.DataFrame({"item": item, "worker": worker, "label": label})

    return draw


@pytest.fixture(scope="session")
def one_coin():
    """Confusion matrices of workers who know with the given chances, and else guess evenly."""

    def matrices(competences, classes=2):
        knows = np.asarray(competences, float)[:, None, None]
        return knows * np.eye(classes) + (1 - knows) / classes

    return matrices
