"""From the vectors of distinct texts to their topics, and the typical texts of each."""

import math

import networkx as nx
import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

DIMENSIONS = 50
NEIGHBOURS = 10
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


def typical(points: np.ndarray, weights: np.ndarray, count: int) -> list[int]:
    """The rows nearest to the centre. Near copies of those before come last."""
    nearness = points @ normalize([weights @ points])[0]
    rows: list[int] = []
    for _ in range(min(count, len(points))):
        rows.append(row := int(nearness.argmax()))
        nearness[points @ points[row] > NEAR_COPY] -= 2
        nearness[row] = -np.inf
    return rows
