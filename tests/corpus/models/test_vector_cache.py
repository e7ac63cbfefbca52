import numpy as np

from corpus.models.vector_cache import VectorCache


def test_each_of_many_texts_gets_its_own_vector_and_only_from_its_space(tmp_path):
    cache, vectors = VectorCache(tmp_path), {f"text {n}": np.array([n, 1]) for n in range(1201)}
    cache.put("one", vectors)
    cache.put("other", {"text 0": np.zeros(2), "elsewhere": np.zeros(2)})
    found = cache.get("one", ["elsewhere", *vectors])
    assert {t: list(v) for t, v in found.items()} == {t: list(v) for t, v in vectors.items()}
