"""DP-SGD's noise under replacement: by Rényi accounting and conversion, and by the PLD.

python -m benchmarks.labels.sgd_calibration
"""

import time

from dprewrite.guarantees import add_remove_budget
from dprewrite.noise_scale import sgd_replace_sigma, sgd_sigma

DELTA, RATE, STEPS = 5e-7, 384 / 5000, 267  # the default plan for 5,000 records

if __name__ == "__main__":
    sgd_sigma(1, DELTA, rate=RATE, steps=1)  # imports are not timed
    print(
        "| ε | σ by Rényi accounting | σ by the PLD | CPU time of the PLD, s |\n|---|---|---|---|"
    )
    for epsilon in (1, 4, 32):
        converted = sgd_sigma(*add_remove_budget(epsilon, DELTA), rate=RATE, steps=STEPS)
        start = time.process_time()
        tight = sgd_replace_sigma(epsilon, DELTA, rate=RATE, steps=STEPS)
        print(f"| {epsilon} | {converted:.2f} | {tight:.2f} | {time.process_time() - start:.1f} |")
