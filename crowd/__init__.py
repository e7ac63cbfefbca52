"""Show texts to workers and bring votes back."""

from corpus.errors import Unreachable
from corpus.llm.llm_prices_and_cap import Tariff
from crowd.files.backend import FilesBackend
from crowd.hit_pay_time_limit_and_qualifications import Terms
from crowd.interface import Backend, Batch, Item, Task, Vote
from crowd.llm.backend import LLMBackend
from crowd.llm.models_beside_people import PanelBackend
from crowd.mturk.backend import MTurkBackend
from crowd.mturk.client import Service
from crowd.simulated.backend import SimulatedBackend
from crowd.simulated.readers import LearntReader, ZeroShotReader

__all__ = [
    "Backend",
    "Batch",
    "FilesBackend",
    "Item",
    "LLMBackend",
    "LearntReader",
    "MTurkBackend",
    "PanelBackend",
    "Service",
    "SimulatedBackend",
    "Tariff",
    "Task",
    "Terms",
    "Unreachable",
    "Vote",
    "ZeroShotReader",
]
