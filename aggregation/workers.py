"""The table of workers."""

import numpy as np
import pandas as pd

from aggregation.coding import Coded
from aggregation.mace import fit_mace
from aggregation.votes import UNKNOWN, Floats, Votes


def worker_table(coded: Coded) -> pd.DataFrame:
    votes, _ = coded.votes.by_version()
    truth = votes.known[votes.item]
    on_control = votes.weight * (truth != UNKNOWN)
    peers = votes.counts.sum(axis=1)[votes.item] - 1
    agreeing = votes.counts[votes.item, votes.label] - votes.weight
    given = _total(votes, votes.weight)
    with np.errstate(invalid="ignore"):
        return pd.DataFrame(
            {
                "worker": coded.workers.infer_objects(),
                "votes": given.round().astype(int),
                "abstentions": coded.abstentions,
                "agreement": _total(votes, votes.weight * agreeing)
                / _total(votes, votes.weight * peers),
                "competence": fit_mace(votes).competence if given.any() else np.nan,
                "controls": _total(votes, on_control).round().astype(int),
                "control_accuracy": _total(votes, on_control * (truth == votes.label))
                / _total(votes, on_control),
                "suspect": False,
                "reason": "",
            }
        )


def _total(votes: Votes, values: Floats) -> Floats:
    return np.bincount(votes.worker, values, votes.n_workers).astype(float)
