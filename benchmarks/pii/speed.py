"""Throughput of the presets beside Presidio's analyser, on the same texts in one run.

    OMP_NUM_THREADS=1 python -m benchmarks.pii.speed [DATA] [--every N] [--presets fast default]

Needs presidio-analyzer and en_core_web_lg. The systems take turns on blocks of texts, so that a
busy machine slows them alike. Times are the process's CPU time, after one text has loaded the
models. Loading another language's word lists, if a text calls for them, counts against us.
"""

import time
from collections import Counter
from collections.abc import Callable

from benchmarks.pii.sets import parser, read_sets
from pii import Redactor

BLOCK = 50


def presidio() -> Callable[[str], object]:
    import tldextract
    from presidio_analyzer import AnalyzerEngine

    # Its e-mail recogniser would otherwise download a list of domains.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    analyser = AnalyzerEngine()
    return lambda text: analyser.analyze(text, language="en")


def preset(name: str) -> Callable[[str], object]:
    redactor = Redactor(name)
    return lambda text: list(redactor.redact([text]))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--every", type=int, default=1, help="take every Nth text")
    arguments.add_argument("--presets", nargs="+", default=["fast", "default"])
    args = arguments.parse_args()
    texts = [row["text"] for rows in read_sets(args.data).values() for row in rows][:: args.every]
    systems = {"presidio": presidio()} | {name: preset(name) for name in args.presets}
    for system in systems.values():
        system("Ask Tamsin Okoro of 12 Oak Road at t@example.org or 202-555-0143 on 3 May.")

    seconds: Counter[str] = Counter()
    for first in range(0, len(texts), BLOCK):
        for name, system in systems.items():
            start = time.process_time()
            for text in texts[first : first + BLOCK]:
                system(text)
            seconds[name] += time.process_time() - start

    print(f"{len(texts):,} texts, {sum(map(len, texts)):,} characters")
    for name, spent in seconds.items():
        ratio = seconds["presidio"] / spent
        print(f"{name:9} {spent:6.1f} s {len(texts) / spent:6.0f} texts/s {ratio:5.2f} x Presidio")


if __name__ == "__main__":
    main()
