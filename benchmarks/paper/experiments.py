"""Have the simulated crowd label one corpus's texts, and measure what the paper measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import aggregation
from benchmarks.paper import published, words
from benchmarks.paper.rewriting import REWRITINGS, Texts
from corpus.paper_datasets import Dataset
from crowd import Batch, Item, LearntReader, SimulatedBackend, Task

METHODS = (*published.METHODS, "auto")
FIVE, THREE = "5 votes", "3 votes"


@dataclass(frozen=True)
class Findings:
    """`labels` has a key for each pipeline and each way to label it: FIVE, THREE or a method."""

    dataset: Dataset
    texts: Texts
    labels: dict[tuple[str, str], pd.Series]

    @property
    def gold(self) -> dict[int, str | None]:
        return {number: record.gold for number, record in enumerate(self.dataset.crowd)}

    def f1(self, pipeline: str, way: str) -> tuple[float, float, float]:
        """F1 and the ends of its 95% interval."""
        scores = aggregation.score(
            self.labels[pipeline, way], self.gold, target=self.dataset.target
        )
        return scores.f1, *scores.intervals["f1"]

    def p_value(self, first: tuple[str, str], second: tuple[str, str]) -> float:
        runs = self.labels[first], self.labels[second]
        return aggregation.compare(*runs, self.gold, target=self.dataset.target).p_value

    def target_share(self, pipeline: str) -> float:
        """The percentage of records in the target class, by five votes or by "gold"."""
        labels = pd.Series(self.gold) if pipeline == "gold" else self.labels[pipeline, FIVE]
        return 100 * float((labels == self.dataset.target).mean())

    def of_class(self, pipeline: str, group: str) -> list[str]:
        """The texts of the records whose gold label is the "target", or of the "rest"."""
        texts = zip(self.texts[pipeline][0], self.dataset.crowd, strict=True)
        wanted = group == "target"
        return [text for text, record in texts if (record.gold == self.dataset.target) == wanted]

    def indicators(self, pipeline: str, group: str) -> int:
        listed = published.INDICATORS.get(self.dataset.name) or words.negative_words()
        return words.count_indicators(self.of_class(pipeline, group), listed)

    def changed(self, pipeline: str) -> dict[str, float]:
        return words.changed_shares(self.texts["original"][0], self.texts[pipeline][0])


def run_crowd(dataset: Dataset, texts: Texts, seed: int) -> Findings:
    """Five votes on each pipeline's first version, and three on each version where it has more."""
    pretrain = dataset.pretrain
    reader = LearntReader([r.text for r in pretrain], [r.gold or "" for r in pretrain])

    def labelled(votes: pd.DataFrame, method: str) -> pd.Series:
        return aggregation.aggregate(
            votes, method=method, labels=dataset.labels, target=dataset.target
        ).labels

    labels = {}
    for name, versions in texts.items():
        five = _votes(dataset, reader, versions[:1], 5, seed).drop(columns="version")
        labels[name, FIVE] = labelled(five, "mace")
        if name in REWRITINGS:
            labels[name, THREE] = labelled(five.groupby("item").head(3), "mace")
        if len(versions) > 1:
            nine = _votes(dataset, reader, versions, 3, seed)
            labels |= {(name, method): labelled(nine, method) for method in METHODS}
    return Findings(dataset, texts, labels)


def _votes(
    dataset: Dataset, reader: LearntReader, versions: Sequence[list[str]], votes: int, seed: int
) -> pd.DataFrame:
    """Votes by record and version. Nobody sees two versions of a record."""
    places = {
        f"t{record}-{version}": (record, version)
        for version, texts in enumerate(versions)
        for record in range(len(texts))
    }
    items = [Item(id, versions[v][record], f"g{record}") for id, (record, v) in places.items()]
    with TemporaryDirectory() as folder:
        task = Task(dataset.question, dataset.labels)
        backend = SimulatedBackend(task, reader, journal=Path(folder) / "votes.sqlite", seed=seed)
        backend.publish(Batch("all", tuple(items), votes))
        rows = [(*places[vote.item], vote.worker, vote.label) for vote in backend.collect()]
    return pd.DataFrame(rows, columns=["item", "version", "worker", "label"])
