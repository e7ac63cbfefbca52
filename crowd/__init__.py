"""Show texts to workers and bring votes back."""

from corpus.errors import Unreachable
from crowd.files import FilesBackend
from crowd.model import Backend, Batch, Item, Task, Vote
from crowd.mturk.backend import MTurkBackend
from crowd.mturk.service import Service
from crowd.mturk.terms import Terms
from crowd.readers import LearntReader, ZeroShotReader
from crowd.simulated import SimulatedBackend

__all__ = [
    "Backend",
    "Batch",
    "FilesBackend",
    "Item",
    "LearntReader",
    "MTurkBackend",
    "Service",
    "SimulatedBackend",
    "Task",
    "Terms",
    "Unreachable",
    "Vote",
    "ZeroShotReader",
]
