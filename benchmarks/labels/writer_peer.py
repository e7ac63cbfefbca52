"""CPU time of the local writer beside CTranslate2's, on the same briefs in one run.

CTranslate2 runs in int8, in batches, with the shared start of the prompts cached.

    pip install ctranslate2
    OMP_NUM_THREADS=1 python -m benchmarks.labels.writer_peer
"""

import tempfile
import time

import ctranslate2
import numpy as np
from transformers import AutoTokenizer

from corpus.models.downloads import fetch_model
from crowd import Task
from dprewrite.synthetic.briefs_and_pool.briefs import Brief
from dprewrite.synthetic.writers import local_writer
from dprewrite.synthetic.writers.local import CHOICES, COOL, MOST_TOKENS
from dprewrite.synthetic.writers.local_prompt import DEMONSTRATION, prompt

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"  # as large as the default, and needs no adapter
TASK = Task("What does this customer want?", ("balance", "other"))
WORDS = ["card", "account", "balance", "bill", "pay", "lost", "bank", "credit", "limit", "points"]
BRIEFS, BATCH = 64, 32


def peers_seconds(briefs: list[Brief]) -> float:
    source = str(fetch_model(MODEL))
    tokenizer = AutoTokenizer.from_pretrained(source)
    ends = [t for t in range(len(tokenizer)) if "\n" in tokenizer.decode([t])]
    with tempfile.TemporaryDirectory() as folder:
        converter = ctranslate2.converters.TransformersConverter(source)
        converter.convert(folder, quantization="int8", force=True)
        generator = ctranslate2.Generator(folder, compute_type="int8", intra_threads=1)
    stems, rests = zip(*(prompt(TASK, brief) for brief in briefs), strict=True)
    start = time.process_time()
    generator.generate_batch(
        [tokenizer.tokenize(rest) for rest in rests],
        static_prompt=tokenizer.tokenize(DEMONSTRATION + stems[0]),
        max_batch_size=BATCH,
        max_length=MOST_TOKENS,
        sampling_topk=CHOICES,
        sampling_temperature=COOL,
        include_prompt_in_result=False,
        end_token=ends,
    )
    return time.process_time() - start


def main() -> None:
    random = np.random.default_rng(0)
    briefs = [Brief("balance", tuple(random.permutation(WORDS)[:3])) for _ in range(BRIEFS)]
    writer, start = local_writer(MODEL), time.process_time()
    writer.write(TASK, briefs, random)
    ours, peer = time.process_time() - start, peers_seconds(briefs)
    print(f"ours {ours:.0f} s, CTranslate2 {peer:.0f} s: {peer / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
