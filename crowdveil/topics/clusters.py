"""From the vectors of distinct texts to their topics, their places on a map, and typical texts."""

import io
import math
import re
from contextlib import redirect_stdout

import networkx as nx
import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize
from tqdm import tqdm

from corpus.progress import progress
from corpus.threads import one_blas_thread

DIMENSIONS = 50
NEIGHBOURS = 10
PERPLEXITY, ITERATIONS = 20, 500
NEAR_COPY = 0.9  # a cosine


def reduced(vectors: np.ndarray) -> np.ndarray:
    """Unit vectors along the directions in which these texts differ most."""
    width = min(DIMENSIONS, len(vectors) // 2, vectors.shape[1])
    # An encoder may give texts one vector, as for emoji. Without any spread, t-SNE crashes.
    spread = np.random.default_rng(0).normal(scale=1e-5, size=vectors.shape).astype(np.float32)
    return normalize(PCA(width, random_state=0).fit_transform(vectors + spread))


def find_topics(points: np.ndarray) -> np.ndarray:
    """A topic's number for each point: Louvain's communities in the graph of nearest neighbours.

    An edge weighs the share of neighbours that its ends have in common, which keeps a text that is
    near to many from joining topics. Unlike clustering by density, this leaves no text out.
    """
    count = min(NEIGHBOURS, round(math.sqrt(2 * len(points))))
    near = kneighbors_graph(points, count, include_self=True)
    edges = (near + near.T).sign().multiply(near @ near.T).tocsr()
    edges.data /= 2 * count - edges.data
    edges.setdiag(0)
    edges.eliminate_zeros()
    resolution = max(1, 1.5 * math.log10(len(points) / 30))  # more texts can carry finer topics
    graph, topics = nx.from_scipy_sparse_array(edges), np.zeros(len(points), dtype=int)
    for number, rows in enumerate(
        nx.community.louvain_communities(graph, "weight", resolution, seed=0)
    ):
        topics[list(rows)] = number
    return topics


@one_blas_thread()
def lay_out(points: np.ndarray) -> np.ndarray:
    """Two coordinates for each point, by t-SNE."""
    perplexity = min(PERPLEXITY, len(points) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=ITERATIONS, angle=0.7, random_state=0, verbose=2)
    with progress("Drawing the map", ITERATIONS) as bar, redirect_stdout(_IterationLog(bar)):
        return tsne.fit_transform(points)


class _IterationLog(io.StringIO):
    """scikit-learn's t-SNE tells how far it has got only by printing."""

    def __init__(self, bar: tqdm) -> None:
        super().__init__()
        self._bar = bar

    def write(self, text: str) -> int:
        if found := re.search(r"Iteration (\d+)", text):
            self._bar.update(int(found[1]) - self._bar.n)
        return len(text)


def typical(points: np.ndarray, weights: np.ndarray, count: int) -> list[int]:
    """The rows nearest to the centre. Near copies of those before come last."""
    nearness = points @ normalize([weights @ points])[0]
    rows: list[int] = []
    for _ in range(min(count, len(points))):
        rows.append(row := int(nearness.argmax()))
        nearness[points @ points[row] > NEAR_COPY] -= 2
        nearness[row] = -np.inf
    return rows
