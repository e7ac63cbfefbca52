"""Projects on disk, the command line run in this process, and a stand-in for the crowd."""

import csv
import random
import re
import zlib
from dataclasses import dataclass

import numpy as np
import pytest
import tomli_w

from crowdveil.store.database import STORE_NAME, Store
from crowdveil.store.ledger.database import Ledger
from flows.cli import main

PRODUCTS = ["kettle", "lamp", "desk", "tent", "chair", "camera", "heater", "blender"]
FAULTS = ["broke", "never came", "is too small", "is the wrong colour", "makes a noise"]
REQUESTS = {
    "yes": ["please refund me", "i want a refund", "refund my money now"],
    "no": ["please send another", "can you repair it", "where is the manual"],
}


def make_messages(count, seed=0, ending=""):
    """Distinct (text, label) pairs; a text is "yes" exactly if it holds the word "refund"."""
    every = [
        (f"{greeting}the {product} {fault} so {request}{ending}", label)
        for greeting in ("", "hello ", "sorry but ", "hi ")
        for product in PRODUCTS
        for fault in FAULTS
        for label, requests in REQUESTS.items()
        for request in requests
    ]
    return random.Random(seed).sample(every, count)


def read(text, worker):
    return "yes" if "refund" in text.lower() else "no"


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


class WordEncoder:
    """Bags of hashed words in place of the sentence encoder, which has tests of its own."""

    def __init__(self, name="words", *, cache=None):
        self.name = name

    def encode(self, texts, *, scope=None):
        vectors = np.full((len(texts), 256), 1e-3, dtype=np.float32)
        for row, text in enumerate(texts):
            for word in re.findall(r"\w+", text.lower()):
                vectors[row, zlib.crc32(word.encode()) % 256] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    encode_each = encode

    def encode_ahead(self, texts, *, scope, seconds, stop=None):
        return True

    def forget(self, texts):
        pass


@dataclass
class Result:
    status: int
    out: str
    err: str


class Workspace:
    """A folder with private.csv, public.csv and project.toml."""

    def __init__(self, folder, cli):
        self.folder, self.cli = folder, cli
        self.file, self.run_dir = folder / "project.toml", folder / "run"
        self.records = [(f"r{i}", *pair) for i, pair in enumerate(make_messages(40))]
        self.tables = {
            "data": {"path": "private.csv", "gold": "label"},
            "task": {"question": "Is this a refund?", "labels": ["yes", "no"], "target": "yes"},
            "privacy": {"pii": "off", "rewriter": "none"},
            "crowd": {"votes": 3},
        }
        self.public = make_messages(150, seed=1, ending=" thanks")
        write_csv(folder / "public.csv", ["text"], [[text] for text, _ in self.public])
        write_csv(folder / "reader.csv", ["text", "label"], self.public)
        self.write_records(self.records)
        self.set()

    def write_records(self, records, header=("id", "text", "label")):
        self.records = list(records)
        write_csv(self.folder / "private.csv", header, self.records)

    def set(self, **changes):
        """Change settings: set(privacy={"epsilon": 1}). None removes a key."""
        for table, keys in changes.items():
            if isinstance(keys, dict):
                keys = {**self.tables.get(table, {}), **keys}
                keys = {key: value for key, value in keys.items() if value is not None}
            self.tables[table] = keys
        self.run_dir = self.folder / self.tables.get("run_dir", "run")
        self.file.write_text(tomli_w.dumps(self.tables), encoding="utf-8")
        return self

    def nearest(self, epsilon=8, **privacy):
        privacy = {"rewriter": "nearest", "epsilon": epsilon, **privacy}
        return self.set(data={"public": "public.csv"}, privacy=privacy)

    def simulate(self):
        return self.set(crowd={"backend": "simulated", "reader": "reader.csv", "votes": 5})

    def __call__(self, command, *options):
        return self.cli(command, self.file, *options)

    def outbox(self):
        return [row for path in sorted(self.run_dir.glob("outbox/*.csv")) for row in read_csv(path)]

    def vote(self, answer=read, votes=3):
        """Answer every batch that has no votes yet, each with workers of its own."""
        for batch in sorted(self.run_dir.glob("outbox/*.csv")):
            if not (target := self.run_dir / "inbox" / batch.name).exists():
                rows = [
                    (row["item"], f"{batch.stem}-w{worker}", answer(row["text"], worker))
                    for row in read_csv(batch)
                    for worker in range(votes)
                ]
                write_csv(target, ["item", "worker", "label"], rows)

    def complete(self):
        for _ in range(11):
            if (result := self("run")).status != 3:
                break
            self.vote()
        assert result.status == 0, result.err
        return result

    def labels(self):
        return read_csv(self.run_dir / "labels.csv")

    def accuracy(self):
        found = [row["label"] for row in self.labels()]
        return np.mean([a == record[2] for a, record in zip(found, self.records, strict=True)])

    def store(self):
        """The job's store, to be opened in a `with` statement."""
        return Store(self.run_dir / STORE_NAME)

    def charges(self):
        """How many releases the ledger holds."""
        ledger = self.folder / "crowdveil-ledger.sqlite"
        if not ledger.exists():
            return 0
        with Ledger(ledger) as opened:
            return len(opened.release_ids())


@pytest.fixture(scope="session", autouse=True)
def prefect_home(tmp_path_factory):
    """Keep the tests' runs out of the user's history, and off any server of theirs."""
    home = tmp_path_factory.mktemp("prefect")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PREFECT_API_URL", raising=False)
        patch.setattr("flows.prefect_server.cache_dir", lambda name: home)
        yield home


@pytest.fixture
def cli(capfd):
    def run(*args):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        return Result(stop.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def word_encoder(monkeypatch):
    monkeypatch.setattr("crowdveil.stage_context.Encoder", WordEncoder)
    # A model without an encoder of its own asks for the job's by name.
    monkeypatch.setattr("crowdveil.api.export.convert_encoder", lambda encoder, folder: None)
    monkeypatch.setattr("crowdveil.topics.explore.Encoder", WordEncoder)
    monkeypatch.setattr("crowdveil.topics.explore.fetch_model", lambda name, **_: None)


@pytest.fixture
def prefect_project(tmp_path, cli, word_encoder):
    """A project whose runs go through Prefect, as a user's do."""
    return Workspace(tmp_path, cli)


@pytest.fixture
def project(prefect_project, monkeypatch):
    """The same, with the stages called directly, which is a second or so quicker a run."""
    monkeypatch.delattr("flows.flow_project.FlowProject._prepare")
    monkeypatch.delattr("flows.flow_project.FlowProject._advance")
    return prefect_project


@pytest.fixture
def messages():
    return make_messages
