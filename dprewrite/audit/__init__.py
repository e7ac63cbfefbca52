"""An empirical test of ε. It can refute a guarantee, and can never prove one."""

from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from corpus.errors import InputError
from corpus.progress import tracked
from dprewrite.audit.bound import lower_bound
from dprewrite.audit.games import GAMES
from dprewrite.guarantees import Guarantee, check_choice, is_number
from dprewrite.noise_scale import check_count

MIN_TRIALS, MAX_TRIALS = 100, 10_000_000
_CHUNK = 10_000


@dataclass(frozen=True)
class Finding:
    claim: Guarantee
    lower_bound: float
    """The true ε, at the claim's δ, is at least this, with the confidence that was asked for."""
    reach: float
    """The bound that so many trials would give for a mechanism with no noise at all."""

    @property
    def refuted(self) -> bool:
        return self.lower_bound > self.claim.epsilon


def audit(
    mechanism: str,
    *,
    epsilon: float,
    delta: float,
    versions: int = 1,
    trials: int = 20_000,
    confidence: float = 0.99,
    seed: int | None = None,
) -> Finding:
    """Run one of `GAMES` `trials` times on each of two neighbouring inputs, and bound its ε.

    Without a `seed`, the noise comes from the samplers that a real release uses.
    """
    check_choice("mechanism", mechanism, tuple(GAMES))
    check_count("versions", versions)
    check_count("trials", trials)
    if not MIN_TRIALS <= trials <= MAX_TRIALS:
        raise InputError(f"trials must be from {MIN_TRIALS} to {MAX_TRIALS:,}; got {trials}.")
    if not (is_number(confidence) and 0.5 <= confidence < 1):
        raise InputError(f"confidence must be at least 0.5 and below 1; got {confidence!r}.")
    game = GAMES[mechanism](epsilon, delta, versions, seed)
    counts = [min(_CHUNK, trials - done) for done in range(0, trials, _CHUNK)]
    plays = tracked([*product((True, False), counts)], f"Attacking {mechanism}", "")
    first, second = np.split(np.concatenate([game.play(*play) for play in plays]), 2)
    bound = partial(lower_bound, delta=game.claim.delta, confidence=confidence)
    return Finding(game.claim, bound(first, second), bound(np.ones(trials), np.zeros(trials)))
