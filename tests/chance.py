"""Seed what the product draws from the operating system, so that no test fails by chance.

The product has no seed that a real job accepts. So the tests replace what lies under it: the bytes
of `secrets` and `random.SystemRandom`, and OpenDP's samplers, which cannot be seeded. Each test has
a seed of its own, made of its name and $PYTHONHASHSEED, which also fixes the order of sets.

A test that is marked `real_randomness` keeps the real sources, and so does any new process. What
such a test asserts must hold for all but one draw in a million.
"""

import os
import random
import secrets
import sys
import zlib
from contextlib import contextmanager

import hypothesis
import numpy as np
import pytest

SEED = os.environ.get("PYTHONHASHSEED", "0")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "real_randomness: draws from the operating system and OpenDP"
    )
    hypothesis.settings.load_profile("ci")  # the same examples each time, and no deadline


@pytest.fixture(scope="session", autouse=True)
def _no_examples_from_the_source():
    """Hypothesis tries the constants of whichever modules the earlier tests happened to import."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "hypothesis.internal.conjecture.providers.is_local_module_file", lambda path: False
        )
        yield


class SeededBytes:
    """A stream for each module that draws, so that a library's first import shifts no other's."""

    def __init__(self, seed):
        self.seed, self.streams = seed, {}

    def __call__(self, count):
        frame = sys._getframe(1)
        while (module := frame.f_globals.get("__name__")) in ("random", "secrets"):
            frame = frame.f_back
        if module not in self.streams:
            self.streams[module] = random.Random(f"{self.seed} {module}")
        return self.streams[module].randbytes(count)


def add_seeded_noise(array, scale, *, gaussian):
    generator = np.random.default_rng(secrets.randbits(128))
    return (generator.normal if gaussian else generator.laplace)(array, scale, array.shape)


@contextmanager
def seeded(name):
    number = zlib.crc32(f"{SEED} {name}".encode())
    random.seed(number)
    np.random.seed(number)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(number)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(random, "_urandom", SeededBytes(number))
        patch.setattr("dprewrite.noise._add_exactly", add_seeded_noise)
        yield


@pytest.fixture(autouse=True)
def _seeded_test(request):
    if request.node.get_closest_marker("real_randomness"):
        yield
    else:
        with seeded(request.node.nodeid):
            yield


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef):
    """A fixture that tests share is the same whichever of them comes first."""
    if fixturedef.scope == "function":
        return (yield)
    with seeded(fixturedef.argname):
        return (yield)
