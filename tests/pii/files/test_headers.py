"""Headers whose cells no detector would know by their values alone."""

import pytest

from pii.rules.fields import type_of_field


@pytest.mark.parametrize(
    ("kind", "headers"),
    [
        ("USERNAME", ["twitter", "LinkedIn", "linkedin", "TikTok", "GitHub", "customer_instagram"]),
        ("NAME", ["Next of kin", "emergencyContact", "guardian", "initials"]),
        ("EMAIL", ["E-Mail-Adresse"]),
        (None, ["twitter_followers", "facebook post"]),
    ],
)
def test_a_header_names_an_account_or_a_contact(kind, headers):
    assert [type_of_field(header) for header in headers] == [kind] * len(headers)
