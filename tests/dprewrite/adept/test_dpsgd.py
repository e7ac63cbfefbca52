import copy
import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils import parameters_to_vector

from corpus.errors import CrowdveilError
from dprewrite.adept import network
from dprewrite.adept.dpsgd import PrivateDescent
from dprewrite.adept.mechanism import calibrate
from dprewrite.noise import Noise


def moves(module, loss, *, records, rate=1.0, sigma=0.0, count=1, seed=None):
    """Each step's noisy sum of gradients."""
    descent = PrivateDescent([row % 7 for row in range(records)], rate, sigma, Noise(seed))
    weights = [parameters_to_vector(module.parameters()).detach()]
    for _ in descent.steps(count, module, torch.optim.SGD(module.parameters(), lr=1), loss):
        weights.append(parameters_to_vector(module.parameters()).detach())
    return -torch.stack(weights).diff(dim=0)


def linear_moves(gradients, **options):
    layer = nn.Linear(gradients.shape[1], 1, bias=False)
    return moves(
        layer, lambda rows: layer(gradients[rows]).sum(), records=len(gradients), **options
    )


def test_a_step_sums_each_records_own_clipped_gradient(monkeypatch):
    """Against plain autograd, record by record: tied weights and padding could mislead hooks."""
    monkeypatch.setattr(network, "_WORD_DROPOUT", 0)
    monkeypatch.setattr(network, "_LATENT_DROPOUT", 0)
    mechanism = replace(calibrate("laplace", 1, 0, size=3), scale=0)
    generator = torch.Generator().manual_seed(0)
    model = network.Autoencoder(features=5, latent=3, tokens=9, width=4, hidden=8)
    model.initialise(torch.ones(9), generator)
    features = torch.randn(40, 5, generator=generator)
    texts = [torch.randint(1, 9, (row % 6,), generator=generator).tolist() for row in range(40)]

    def loss(model, rows):
        targets = network.pad_targets([texts[row] for row in rows])
        logits = model.logits(model(features[rows], targets, mechanism, Noise()))
        return functional.cross_entropy(logits.transpose(1, 2), targets, reduction="sum")

    plain, expected = copy.deepcopy(model), 0
    for row in range(40):
        gradient = parameters_to_vector(torch.autograd.grad(loss(plain, [row]), plain.parameters()))
        expected += gradient * min(1, 0.999 / gradient.norm())
    (move,) = moves(model, lambda rows: loss(model, rows), records=40)
    torch.testing.assert_close(move, expected, atol=1e-4, rtol=1e-4)


def test_records_are_sampled_independently_and_clipped():
    steps = linear_moves(1e6 * torch.eye(100), rate=0.2, count=200, seed=0)
    assert 0.99 < steps.max() <= 1
    sizes = steps.round().sum(dim=1)
    assert sizes.mean() == pytest.approx(20, abs=1)
    assert sizes.var() == pytest.approx(100 * 0.2 * 0.8, rel=0.3)


@pytest.mark.parametrize("rate", [0, 1])
def test_noise_is_added_once_a_step_even_to_an_empty_sample(rate):
    steps = linear_moves(torch.zeros(70, 20_000), rate=rate, sigma=3.0, count=2)
    assert np.cov(steps) == pytest.approx(9 * np.eye(2), abs=0.6)


@pytest.mark.real_randomness
def test_no_global_seed_fixes_the_noise_or_the_sample():
    def step(**options):
        torch.manual_seed(0)
        np.random.seed(0)
        return linear_moves(torch.eye(100), **options)

    assert not torch.equal(step(sigma=1.0), step(sigma=1.0))
    assert not torch.equal(step(rate=0.5), step(rate=0.5))


def test_an_undefined_gradient_stops_training():
    with pytest.raises(CrowdveilError, match="discarded"):
        linear_moves(torch.tensor([[1.0], [math.nan]]), sigma=1.0)
