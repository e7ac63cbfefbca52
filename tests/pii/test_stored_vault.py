"""Vaults as a released version left them. Never rewrite these fixtures: migrate instead."""

import shutil
from pathlib import Path

import pytest

from tests.pii.kit import rows


@pytest.mark.parametrize(
    ("original", "redacted"), [("tickets", "redacted"), ("no-ids", "no-ids-redacted")]
)
def test_a_vault_of_format_1_restores_its_file(command, original, redacted):
    shutil.copytree(Path(__file__).with_name("vault-1"), ".", dirs_exist_ok=True)
    options = ("--vault", f"{original}.vault", "-o", "back.csv")
    assert command("restore", f"{redacted}.csv", *options)[0] == 0
    assert rows("back.csv") == rows(f"{original}.csv")
