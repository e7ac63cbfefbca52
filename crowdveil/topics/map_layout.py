"""Where each text lies on the map."""

import io
import re
from contextlib import redirect_stdout

import numpy as np
from sklearn.manifold import TSNE
from tqdm import tqdm

from corpus.progress import progress
from corpus.threads import one_blas_thread

PERPLEXITY = 20
ITERATIONS = 500


@one_blas_thread()
def lay_out(points: np.ndarray) -> np.ndarray:
    """Two coordinates for each point, by t-SNE."""
    perplexity = min(PERPLEXITY, len(points) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=ITERATIONS, angle=0.7, random_state=0, verbose=2)
    shown = progress("Drawing the map", ITERATIONS, seconds=len(points) / 500)
    with shown as bar, redirect_stdout(_IterationLog(bar)):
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
