"""The encoder against sentence-transformers' own `encode`: CPU time, agreement and long texts.

    python -m benchmarks.model.encoder_peer

Each side runs in a new process, on one thread, three times. The median is reported.
"""

import json
import os
import statistics
import subprocess
import sys

import numpy as np

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PROGRAM = """
import json, random, time
from corpus.models.downloads import fetch_model
folder = str(fetch_model({model!r}))
{load}
encode(["a"])
started = time.process_time()
words = "my card was declined at the shop and nobody can tell me why it happened again".split()
draw = random.Random(0)
texts = [" ".join(draw.choices(words, k=draw.randint(5, 30))) for _ in range(300)]
vectors = encode(texts)
encoded = time.process_time()
endings = encode([" ".join(words * 20 + [last] * 300) for last in ("football", "mortgage")])
print(json.dumps(dict(
    start=started, encode=encoded - started, vectors=vectors.tolist(),
    endings=float(endings[0] @ endings[1]),
)))
"""
LOADS = {
    "crowdveil": "from corpus import Encoder; encode = Encoder(folder).encode",
    "sentence-transformers": (
        "from sentence_transformers import SentenceTransformer as S; encode = S(folder).encode"
    ),
}


def measure(load: str) -> dict:
    program = PROGRAM.format(model=MODEL, load=load)
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output([sys.executable, "-c", program], env=environment))


def main() -> None:
    runs = {name: [measure(load) for _ in range(3)] for name, load in LOADS.items()}
    print("| Encoder | Start, s | 300 texts, s | Cosine of two texts that part after 300 words |")
    print("|---|---|---|---|")
    for name, found in runs.items():
        start, encode = (statistics.median(r[key] for r in found) for key in ("start", "encode"))
        print(f"| {name} | {start:.1f} | {encode:.1f} | {found[0]['endings']:.2f} |")
    ours, theirs = (np.array(found[0]["vectors"]) for found in runs.values())
    print(f"\nLargest difference between their vectors: {np.abs(ours - theirs).max():.0e}")


if __name__ == "__main__":
    main()
