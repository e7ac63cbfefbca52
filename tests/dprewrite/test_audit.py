import math

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.stats import binomtest

from corpus.errors import CrowdveilError, InputError
from dprewrite import nearest, noise_scale
from dprewrite.adept import mechanism
from dprewrite.audit import audit
from dprewrite.audit.bound import epsilon_from_counts, lower_bound
from dprewrite.audit.games import GAMES
from dprewrite.audit.synthetic_games import STEPS
from dprewrite.noise import Noise
from dprewrite.synthetic.learning import histogram, learner
from flows.cli.commands.audit import command


def test_the_bound_agrees_with_scipys_exact_intervals():
    low = binomtest(900, 1000).proportion_ci(0.95).low
    high = binomtest(30, 1000).proportion_ci(0.95).high
    expected = math.log((low - 0.01) / high)
    assert epsilon_from_counts(900, 30, 1000, 0.01, 0.95) == pytest.approx(expected)
    assert epsilon_from_counts(0, 1000, 1000, 0, 0.95) == -math.inf


def test_the_bound_keeps_its_confidence_though_the_event_is_chosen():
    random = np.random.default_rng(0)
    bounds = [
        lower_bound(*random.normal(size=(2, 400)), delta=0, confidence=0.8) for _ in range(100)
    ]
    assert np.mean(np.array(bounds) > 0) <= 0.1


@pytest.mark.parametrize("sign", [1, -1])
def test_a_leak_is_found_in_either_tail_of_either_input(sign):
    quiet, leaky = np.zeros(4000), sign * (np.arange(4000) % 10 == 0)
    assert lower_bound(quiet, leaky, delta=0, confidence=0.99) > 3
    assert lower_bound(leaky, quiet, delta=0, confidence=0.99) > 3
    assert lower_bound(leaky, quiet, delta=0.1, confidence=0.99) == 0


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.slow
@pytest.mark.real_randomness
def test_the_real_samplers_stay_under_the_claim(name):
    finding = audit(name, epsilon=1, delta=1e-6, trials=500, confidence=1 - 1e-9)
    assert finding.lower_bound <= finding.claim.epsilon <= 1 < finding.reach


@pytest.mark.parametrize(
    ("name", "trials", "least"),
    [
        ("adept-gaussian", 200_000, 0.4),
        ("adept-laplace", 50_000, 0.8),
        ("nearest", 10_000, 0.7),
        ("synthetic-record", 6000, 0.1),
    ],
)
@pytest.mark.slow
def test_the_attack_has_power_and_still_stays_under_the_claim(name, trials, least):
    finding = audit(name, epsilon=1, delta=1e-3, versions=2, trials=trials, seed=0)
    assert least < finding.lower_bound <= 1


@pytest.mark.parametrize(
    ("name", "trials"),
    [
        ("adept-gaussian", 20_000),
        ("adept-laplace", 5000),
        *((f"synthetic-{step}", 30_000) for step in STEPS),
    ],
)
@pytest.mark.slow
def test_half_the_noise_is_caught(name, trials, monkeypatch):
    epsilon = 1 if name.startswith("adept") else 10  # of which a step has only its share
    kind = "laplace" if name == "adept-laplace" else "gaussian"
    add = getattr(Noise, kind)
    monkeypatch.setattr(Noise, kind, lambda self, values, scale: add(self, values, scale / 2))
    assert audit(name, epsilon=epsilon, delta=1e-3, trials=trials, seed=0).refuted


def publish_sensitivity(monkeypatch):
    monkeypatch.setattr(mechanism, "l1_sensitivity", lambda size: 2)


def skip_clipping(monkeypatch):
    monkeypatch.setattr(mechanism, "clip", np.asarray)


def charge_one_version(monkeypatch):
    scale = noise_scale.laplace_scale
    monkeypatch.setattr(
        noise_scale, "laplace_scale", lambda *args, **options: scale(*args, **options) / 2
    )


def favour_neighbours(monkeypatch):
    probability = nearest.near_probability
    monkeypatch.setattr(nearest, "near_probability", lambda *args: 2 * probability(*args))


def give_each_key_a_whole_weight(monkeypatch):
    monkeypatch.setattr(
        histogram, "unit_weights", lambda keys, *_, **__: dict.fromkeys(keys, histogram.ONE)
    )


@pytest.mark.parametrize("step", ["words", "openings", "pairs"])
@pytest.mark.slow
def test_each_step_is_caught_if_a_units_weights_are_not_scaled_down(step, monkeypatch):
    settings = {"epsilon": 6, "delta": 0.01, "trials": 10_000, "seed": 0}
    assert not audit(f"synthetic-{step}", **settings).refuted
    give_each_key_a_whole_weight(monkeypatch)
    assert audit(f"synthetic-{step}", **settings).refuted


def lower_the_threshold(monkeypatch):
    monkeypatch.setattr(histogram, "release_threshold", lambda sigma, delta: 2 * sigma)


def count_every_record_of_a_person(monkeypatch):
    monkeypatch.setattr(learner, "group_units", lambda texts, *_: [[text] for text in texts])


def add_no_noise(monkeypatch):
    monkeypatch.setattr(Noise, "gaussian", lambda self, values, sigma: np.array(values, float))


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("adept-laplace", publish_sensitivity),
        ("adept-laplace", charge_one_version),
        ("adept-gaussian", skip_clipping),
        ("nearest", favour_neighbours),
        ("synthetic-style", add_no_noise),
        ("synthetic-record", add_no_noise),
        ("synthetic-person", count_every_record_of_a_person),
        ("synthetic-rare", lower_the_threshold),
    ],
)
@pytest.mark.slow
def test_other_faults_are_caught(name, fault, monkeypatch):
    settings = {"epsilon": 1, "delta": 1e-6, "versions": 2, "seed": 0}
    settings["trials"] = 2000 if name.startswith("synthetic") else 10_000
    if fault is count_every_record_of_a_person:
        settings |= {"delta": 1e-3, "trials": 4000}
    assert not audit(name, **settings).refuted
    fault(monkeypatch)
    assert audit(name, **settings).refuted


@pytest.mark.parametrize(
    "change", [{"epsilon": 0}, {"delta": 0}, {"trials": 5}, {"confidence": 95}, {"versions": 0}]
)
def test_bad_settings_are_refused_by_name(change):
    with pytest.raises(InputError, match=next(iter(change))):
        audit("adept-gaussian", **{"epsilon": 1, "delta": 1e-6} | change)


def run(*args):
    return CliRunner().invoke(command, ["--trials", "1000", "--seed", "0", *args])


@pytest.mark.slow
def test_the_command_prints_a_bound_for_each_attack():
    result = run("--confidence", "0.999")
    assert result.exit_code == 0
    *lines, note = result.output.splitlines()
    assert [line.split()[0] for line in lines] == list(GAMES)
    assert all("measured ε ≥" in line and "99.9% confidence  not refuted" in line for line in lines)
    assert "seeded" in note


def test_the_command_admits_when_it_could_not_have_refuted():
    result = run("adept", "--epsilon", "300")
    assert result.output.count("untested") == 2
    assert "nearest" not in result.output


def test_the_command_fails_on_a_refuted_claim_or_an_unknown_name(monkeypatch):
    skip_clipping(monkeypatch)
    result = run("adept-laplace")
    assert "REFUTED" in result.output
    assert type(result.exception) is CrowdveilError
    assert isinstance(run("proxy").exception, InputError)
