"""A sentence encoder on ONNX Runtime. It gives the vectors that the job's encoder gave."""

import json
import math
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np

from .classifier_math import unit
from .files import damaged

GRAPH, WEIGHTS, TOKENIZER, WINDOWS = "graph.onnx", "weights.data", "tokenizer.json", "windows.json"
ROUGH_GRAPH = "graph-int8.onnx"
_BATCH_TOKENS = 512  # larger batches fall out of a CPU's cache, and run slower


class OnnxEncoder:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self._folder = folder
        with _loading(folder):
            self._windows = json.loads((folder / WINDOWS).read_bytes())
            tokenizer: Any = Tokenizer.from_file(str(folder / TOKENIZER))
            # From version 1 of the library, only a compiled tokenizer encodes.
            self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
            self._session = open_session(folder / GRAPH)

    def rough(self) -> "OnnxEncoder":
        """A copy that works in int8. It is faster, and its vectors are a little off."""
        twin = copy(self)
        with _loading(self._folder):
            twin._session = open_session(self._folder / ROUGH_GRAPH)
        return twin

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector for each text: the mean of its windows'. There must be a text."""
        prompts = [self._windows["prefix"] + text for text in texts]
        # Only windows of one length share a batch, so none is padded.
        by_length = defaultdict(list)
        for row, encoded in enumerate(self._tokenizer.encode_batch(prompts)):
            for window in self._split(encoded.ids):
                by_length[len(window)].append((row, window))
        rows: list[int] = []
        parts = []
        for length, windows in by_length.items():
            step = max(1, _BATCH_TOKENS // length)
            for start in range(0, len(windows), step):
                owners, ids = zip(*windows[start : start + step], strict=True)
                rows += owners
                parts.append(self._session.run(None, {"ids": np.array(ids, np.int64)})[0])
        sums = np.zeros((len(texts), parts[0].shape[1]), np.float32)
        np.add.at(sums, rows, unit(np.concatenate(parts)))
        return unit(sums)

    def _split(self, tokens: list[int]) -> list[list[int]]:
        """Equal windows of at most `size`, each between the same `head` and `tail` tokens."""
        head, tail, size = (self._windows[key] for key in ("head", "tail", "size"))
        if len(tokens) <= size:
            return [tokens if len(tokens) > head else [*tokens, self._windows["closing"]]]
        first, body, last = np.split(tokens, [head, len(tokens) - tail])
        count = math.ceil(len(body) / (size - head - tail))
        cuts = [len(body) * index // count for index in range(1, count)]
        return [[*first, *part, *last] for part in np.split(body, cuts)]


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # the two libraries' errors share no base class
        raise damaged(folder.parent, f"{folder.name} cannot be loaded") from error


def open_session(graph: Path, *, simplified: Path | None = None) -> Any:
    """With `simplified`, a folder, it also writes the graph there in a form that opens quickly."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
    options.enable_mem_pattern = False  # it would keep a plan for every shape
    if simplified:
        # Only the basic level gives a graph that suits every machine.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(simplified / GRAPH)
        options.add_session_config_entry(
            "session.optimized_model_external_initializers_file_name", WEIGHTS
        )
    # That fusion's kernel is slower than the two steps that it replaces.
    return onnxruntime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
