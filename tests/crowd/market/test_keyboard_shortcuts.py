import pytest

from crowd.market.keyboard_shortcuts import shortcuts


@pytest.mark.parametrize(
    ("labels", "keys"),
    [
        (["yes", "no"], "120"),
        (["1", "0"], "10?"),
        (["-1", "0", "1"], "a01?"),
        (["1-2", "1", "2.5", "10"], "a1bc?"),
        (["tier 2", "tier 1", "A"], "bca?"),
        (["٢", "١"], "21?"),
    ],
)
def test_no_key_spells_another_label(labels, keys):
    assert "".join(shortcuts(labels).values()) == keys
