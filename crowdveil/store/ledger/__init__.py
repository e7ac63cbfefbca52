"""The privacy ledger: what each record or person has spent, over every run and project.

One ledger may serve several corpora. `corpora` tells them apart, `charges` finds the releases that
a record was in, `spending` prices those, and `erasures` keeps what `forget` leaves behind.
"""

from crowdveil.store.ledger.budget import Budget, Spend
from crowdveil.store.ledger.charges import Subject
from crowdveil.store.ledger.corpora import Corpus
from crowdveil.store.ledger.database import Ledger, OverBudget

__all__ = ["Budget", "Corpus", "Ledger", "OverBudget", "Spend", "Subject"]
