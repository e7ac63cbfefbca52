"""The program behind `make reproduce`, on a toy corpus and with the slow rewriting replaced."""

import random
from types import SimpleNamespace

import pytest

from benchmarks.paper import __main__ as program
from benchmarks.paper import rewriting, words
from benchmarks.paper.experiments import FIVE, run_crowd
from corpus.errors import InputError
from corpus.paper_datasets import Dataset
from corpus.records import Record, Records


def toy_dataset(name, *, source=None, seed=0):
    def split(count, start):
        return Records(
            Record(f"r{n}", f"cheapest fare to boston gate {n}", "yes")
            if n % 2
            else Record(f"r{n}", f"morning flights to boston gate {n}", "no")
            for n in range(start, start + count)
        )

    return Dataset(name, "Is this about a price?", split(60, 0), split(40, 100), split(10, 200))


class LosingAdept:
    """Turns half of the target's texts into the other class's, at random."""

    trained = ()

    def __init__(self, *, epsilon, delta, noise, seed):
        self.rng = random.Random(seed)

    def fit(self, texts, *, validation):
        LosingAdept.trained += (texts,)

    def rewrite(self, texts):
        lost = [text.replace("cheapest fare", "morning flights") for text in texts]
        return [(self.rng.choice(pair),) for pair in zip(texts, lost, strict=True)]


class BostonRedactor:
    def __init__(self, preset):
        assert preset == "paper"

    def redact(self, texts):
        return [SimpleNamespace(text=text.replace("boston", "<LOCATION>")) for text in texts]


@pytest.fixture
def toys(monkeypatch):
    monkeypatch.setattr(program, "load_dataset", toy_dataset)
    monkeypatch.setattr(rewriting, "Adept", LosingAdept)
    monkeypatch.setattr(rewriting, "Redactor", BostonRedactor)
    monkeypatch.setattr(LosingAdept, "trained", ())
    monkeypatch.delenv("CROWDVEIL_DATA", raising=False)


def test_the_true_epsilon_of_textbook_noise_and_of_its_versions():
    # From the privacy loss of a Gaussian, N(m²/2, m²) with m = Δ/σ, whose 1 - δ quantile is ε.
    def quantile(epsilon, versions):
        m = versions**0.5 * epsilon / 4.343612  # √(2 ln(1.25/δ))
        return m**2 / 2 + 3.719016 * m

    assert round(rewriting.REWRITINGS["DP-only"].true_epsilon()) == 2_658_695
    lower = rewriting.REWRITINGS["DP-only, lower ε"]
    assert lower.true_epsilon(3) == pytest.approx(quantile(3333, 3), rel=1e-5)
    assert rewriting.REWRITINGS["DP-only, calibrated"].true_epsilon() == pytest.approx(50)


@pytest.mark.slow
def test_a_rewriter_that_loses_the_target_shows_in_every_measure(toys):
    dataset = toy_dataset("atis")
    texts = rewriting.rewrite(dataset, 0)
    found = run_crowd(dataset, texts, 0)

    assert ["<LOCATION>" in public[0] for public in LosingAdept.trained] == [1, 0, 0, 0]
    assert len({tuple(version) for version in texts["DP-only, lower ε"]}) == 3
    assert found.f1("PII-only", FIVE)[0] > 0.9 > found.f1("DP-only", FIVE)[0]
    assert found.p_value(("PII-only", FIVE), ("DP-only", FIVE)) < 0.05
    assert found.f1("DP-only, lower ε", "mace_t0")[0] > found.f1("DP-only, lower ε", "mv")[0]
    assert found.target_share("gold") == 50 > found.target_share("DP-only") + 10
    assert [found.indicators("original", group) for group in ("target", "rest")] == [60, 0]
    assert found.indicators("DP-only", "target") < 45
    assert found.changed("PII-only")["1"] == 100


@pytest.mark.slow
def test_the_page_is_candid_and_a_rerun_can_resume(toys, tmp_path, capsys):
    arguments = ["--out", str(tmp_path), "--only", "atis", "tripadvisor"]
    program.main(arguments)
    page = (tmp_path / "paper.md").read_text(encoding="utf-8")

    assert "TripAdvisor is SKIPPED" in capsys.readouterr().err
    assert "Our workers are simulated" in page
    assert "| gold | – | 50.0 | *29.4* | skipped | *50.0* | skipped | *50.0* |" in page
    textbook = [line for line in page.splitlines() if "textbook" in line]
    assert textbook and all("(true ε" in line for line in textbook)
    assert (tmp_path / "paper-words-changed.png").read_bytes().startswith(b"\x89PNG")

    trained = len(LosingAdept.trained)
    assert program._texts(toy_dataset("atis"), 0, tmp_path, resume=True)
    assert len(LosingAdept.trained) == trained
    program._texts(toy_dataset("atis"), 1, tmp_path, resume=True)
    assert len(LosingAdept.trained) == 2 * trained


def test_a_missing_data_folder_is_not_taken_for_none(toys, tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        program.main([str(tmp_path / "misspelt")])


@pytest.mark.parametrize(
    ("original", "rewrite", "changed"),
    [
        ("Best hotel in Philly!", "best hotel in philly", 0),
        ("from New York to Boston", "from <LOCATION> to <LOCATION>", 3),
        ("my name is Ann", "my <NAME> is <NAME>", 2),
        ("very very good", "good and very cheap", 1),
    ],
)
def test_words_changed(original, rewrite, changed):
    assert words.words_changed(original, rewrite) == changed


def test_counts_from_seven_share_a_column():
    shares = words.changed_shares(["a " * count for count in (6, 7, 11, 12)], [""] * 4)
    assert {name: share for name, share in shares.items() if share} == {
        "6": 25,
        "7–11": 50,
        "12–16": 25,
    }


def test_indicators_are_whole_words_or_pairs():
    texts = ["How much is the fare? The FARE!", "farewell, how very much"]
    assert words.count_indicators(texts, ("fare", "how much")) == 3


def test_only_clearly_negative_words_count():
    negative = words.negative_words()
    assert {"terrible", "worst"} <= negative
    assert "great" not in negative
    assert "hard" not in negative  # its mean is negative, but raters disagree


def test_the_commonest_words_skip_stop_words_and_keep_placeholders():
    texts = ["add the song to <NAME>'s playlist", "add <NAME> to it", "add a tune"]
    assert words.commonest_words(texts, 2) == ["add", "<NAME>"]
