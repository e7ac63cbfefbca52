"""Show that everything but the models takes linear time, on texts built to make patterns backtrack.

    python -m benchmarks.pii.scaling

Each text is one unit repeated. Four times the length should take about four times as long;
quadratic matching would take sixteen.
"""

import sys
import time
import timeit
from functools import partial

from pii import Redactor

UNITS = [
    *("a", "A", "1", " ", "\n", ".", "-", "@", "/", "é", "\u0301", "'", '"', "*"),
    *("a.", "a-", "a@", "a'", "1.", "1 ", "1-", "1,", "1:", "f:", "a/", "A. ", "Aa ", "aA1", "a_"),
    *("a at ", "a dot ", "http://", "www.", "sk-", "GB82 ", "one ", "may 1 ", "1 Oak Road, "),
    *(
        "password ",
        "password:",
        'password "',
        "account no ",
        "Mr ",
        "John ",
        "address: 1 ",
        "Apt 1 ",
    ),
    *("-----BEGIN PRIVATE KEY-----", "Paris 12345 ", "name? ", "a,b\n", "name,pin\n", "| a "),
    *(
        "\\",
        "\\n",
        "<b>",
        "<a ",
        "<a b=c ",
        "&",
        "&amp;",
        "%20",
        "a=b+",
        '{"a":',
        "}",
        "]}",
        "я",
        "я1",
    ),
    *("um ", "a b ", "one a ", "Best,\n", "4242424242424242,", "Aa disease ", "de la "),
    *("one\nA: ok\nB: ", "one (pause) ", "(a) values ", "(1),", "\\xc3", "Aa, ", "Aa\n", "1月"),
    *("curl -u ", "mysql ", "echo ", "a:a", "PID|", "PID|a^a|", "cable ", "passphrase is a "),
    *('"given":["a",', '"name":', "a_a.pdf ", "BP 1/", "tenant ", "--a-", "a_key"),
    *("-u a ", "seed phrase a, ", "password 'a ", "Aa^", "had 12345 ", "takes Aaaa, ", "pwd=a;"),
]
# Rules skip a text that lacks their key words, so every text ends with these.
KEY_WORDS = " @ dot :// www. 1.234 a:1: pass user key may day age noon box road apt zip plate 1999"
SHORT, FACTOR = 4_000, 4
NO_MODEL = Redactor(types=["ADDRESS"])  # every rule and word list still runs


def seconds(unit: str, length: int) -> float:
    text = unit * (length // len(unit)) + KEY_WORDS
    run = partial(NO_MODEL.redact_record, [text])
    return min(timeit.repeat(run, timer=time.process_time, repeat=2, number=1))


def main() -> None:
    seconds("warm up 1 ", 100)
    results = []
    for unit in UNITS:
        short, long = seconds(unit, SHORT), seconds(unit, SHORT * FACTOR)
        results.append((long / short, long / (SHORT * FACTOR) * 1e6, unit))
    for title, key in (("Steepest", 0), ("Slowest", 1)):
        print(title)
        for ratio, cost, unit in sorted(results, key=lambda row: -row[key])[:5]:
            print(f"  {unit!a:32} x{ratio:.1f} for x{FACTOR} the length, {cost:.0f} µs a character")
    sys.exit(max(results)[0] > 2 * FACTOR)


if __name__ == "__main__":
    main()
