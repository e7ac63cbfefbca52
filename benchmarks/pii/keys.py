"""Random keys of the shapes that gitleaks knows, alone in a sentence and after a label.

    python -m benchmarks.pii.keys [--seed 0] [--draws 10]

Only the rules read them. A key counts as masked if none of its random letters and digits is left.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

from pii import Redactor

ALPHABETS = {
    "d": digits,
    "h": digits + "abcdef",
    "l": digits + ascii_lowercase,
    "k": digits + ascii_lowercase + "_-",
    "U": digits + ascii_uppercase,
    "w": ascii_letters,
    "a": digits + ascii_letters,
    "u": digits + ascii_letters + "_-",
    "t": digits + ascii_letters + "_-.~",
    "b": digits + ascii_letters + "+/",
    "p": digits + ascii_letters + "!#$%&()*+,-.:;<=>?@[]^_{}~",
}
SENTENCES = {
    "alone": "It fails with {key} again.",
    "in a setting": "I set {SERVICE}_API_KEY={key} and it fails.",
    "after its name": "My {service} key is {key} and it fails.",
}
RANDOM_PART = re.compile(r"\{(\d+)(\w)\}")


def shapes() -> Iterator[tuple[str, str]]:
    """Each shape once, with the first service that has it."""
    found: dict[str, str] = {}
    for line in Path(__file__).with_name("key_shapes.txt").read_text("utf-8").splitlines():
        services, _, listed = line.partition(": ")
        for shape in () if line.startswith("#") else listed.split():
            found.setdefault(shape, services.split()[0])
    return iter(found.items())


def draw(shape: str, rng: random.Random) -> tuple[str, set[int]]:
    """A key, and the places of its random letters and digits."""
    key = RANDOM_PART.sub(lambda m: "".join(rng.choices(ALPHABETS[m[2]], k=int(m[1]))), shape)
    outline = RANDOM_PART.sub(lambda m: " " * int(m[1]), shape)
    return key, {i for i, mark in enumerate(outline) if mark == " " and key[i].isalnum()}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--draws", type=int, default=10)
    args = arguments.parse_args()
    redactor = Redactor("fast", language="en")
    redactor.nlp.remove_pipe("pii_transformer")
    for place, sentence in SENTENCES.items():
        rng, missed = random.Random(args.seed), Counter[str]()
        for shape, service in [*shapes()] * args.draws:
            key, secret = draw(shape, rng)
            text = sentence.format(key=key, service=service, SERVICE=service.upper())
            [result] = redactor.redact([text])
            start = text.index(key)
            masked = {i - start for span in result.spans for i in range(span.start, span.end)}
            missed[shape] += not secret <= masked
        total = len(missed) * args.draws
        print(f"{place}: {total - missed.total():,} of {total:,} masked. Missed: {dict(+missed)}")


if __name__ == "__main__":
    main()
