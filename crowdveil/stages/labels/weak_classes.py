"""Which classes are weak, as far as can be told without the owner's labels."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.labels.train_classifier import FEW_EXAMPLES, Trainer
from crowdveil.store.database import Store
from crowdveil.store.row_types import Label

LOW_AGREEMENT = 0.6
PROBLEMS = ("empty", "thin", "disputed")  # the worst first


def describe_classes(
    store: Store, settings: JobSettings, trainer: Trainer, labels: Mapping[str, Label]
) -> list[dict[str, Any]]:
    """For each label: how much stands behind it and, if that is too little, what to do."""
    split = trainer.task.choices.split
    records = Counter(label for found in labels.values() for label in split(found.label))
    answers = Counter(label for answer in store.answers().values() for label in split(answer))
    transfers = any(found.source.startswith("transfer") for found in labels.values())
    ballots = _ballots(store, trainer)
    described = []
    for label in trainer.task.labels:
        texts, agreement = len(ballots[label]), _agreement(ballots[label])
        problem = warning = None
        if not records[label]:
            problem, warning = "empty", "No record was given this label."
        elif transfers and texts + answers[label] < FEW_EXAMPLES:
            problem = "thin"
            few = f"only {texts}" if texts else "none"
            warning = f"Workers gave it to {few} of the published texts."
        elif agreement is not None and agreement < LOW_AGREEMENT and answers[label] < FEW_EXAMPLES:
            problem = "disputed"
            warning = f"Only {agreement:.0%} of the votes on its texts were for it."
        described.append(
            {
                "label": label,
                "records": records[label],
                "texts": texts,
                "agreement": agreement,
                "answers": answers[label],
                "problem": problem,
                "warning": warning,
                "command": problem and review_command(settings, label),
            }
        )
    return described


def unseen(classes: list[dict[str, Any]]) -> list[str]:
    """Of those described, the labels that no published text won and that few answers give."""
    return [c["label"] for c in classes if not c["texts"] and c["answers"] < FEW_EXAMPLES]


def review_command(settings: JobSettings, label: str) -> str:
    return settings.command("review", "--label", label, python=f"label={label!r}")


def _ballots(store: Store, trainer: Trainer) -> dict[str, list[list[bool]]]:
    """For each label and each published text that it won, whether each vote was for it."""
    ballots: dict[str, list[list[bool]]] = defaultdict(list)
    votes, split = defaultdict(list), trainer.task.choices.split
    for vote in store.votes.all():
        if vote.label is not None:
            votes[vote.item].append(split(vote.label))
    if votes:
        winners = trainer.tally.by_text().labels.dropna().to_dict()
        for item in trainer.published():
            for label in () if item.answer else split(winners.get(item.id, "")):
                ballots[label].append([label in vote for vote in votes[item.id]])
    return ballots


def _agreement(ballots: list[list[bool]]) -> float | None:
    """The share of the votes that were for the winning label; None if no text has two votes."""
    votes = [vote for ballot in ballots if len(ballot) > 1 for vote in ballot]
    return sum(votes) / len(votes) if votes else None
