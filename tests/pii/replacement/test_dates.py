"""Dates that are shifted, or cut to their year."""

from datetime import date
from pathlib import Path

import pytest

from pii import Redactor
from pii.languages.language import language_of
from pii.replacement.coarse_dates import shifted
from tests.pii.kit import rows


@pytest.mark.parametrize(
    ("code", "written", "expected"),
    [
        ("en", "2020-02-20", "2020-03-01"),
        ("en", "2024-12-25T09:30:00Z", "2025-01-04"),
        ("en", "March 23rd, 2020", "April 2nd, 2020"),
        ("en", "3/4/21", "03/14/21"),
        ("en", "25/12/2020", "04/01/2021"),
        ("en", "14-Feb-2021", "24-February-2021"),
        ("en", "19840309", "19840319"),
        ("de", "3.4.2021", "13.04.2021"),
        ("de", "28. Februar 2021", "10. März 2021"),
        ("es", "5 de mayo de 2020", "15 de mayo de 2020"),
        ("fr", "1er août", "11 août"),
        ("en", "Tuesday", None),
        ("en", "Monday 3 May", None),
        ("en", "3-5 May 2020", None),
        ("en", "2021-02-30", None),
    ],
)
def test_ten_days_later(code, written, expected):
    calendar = language_of(code).calendar
    assert shifted(written, 10, calendar, day_first=calendar.day_first) == expected


def test_each_type_has_its_own_replacement(masked):
    redactor = Redactor("fast", replacements={"date": "year", "EMAIL": "numbered"})
    text = "born 9 March 1984, seen on Tuesday; a@example.org, 202-555-0143"
    assert masked(text, redactor) == "born 1984, seen on <DATE>; <EMAIL_1>, <PHONE>"


@pytest.mark.slow
def test_a_persons_dates_move_together_and_a_key_repeats_the_shift(redact):
    people = [*"aa", *"bcdefg"]
    content = "who,text\n" + "".join(f"{who},2020-03-01 to 2020-03-11\n" for who in people)

    def shifts(*options):
        redact(content, "-o", "out.csv", "--replace", "DATE=shift", "--types", "DATE", *options)
        stays = [list(map(date.fromisoformat, r["text"].split(" to "))) for r in rows("out.csv")]
        assert {(end - start).days for start, end in stays} == {10}
        days = [(start - date(2020, 3, 1)).days for start, _ in stays]
        assert all(0 < abs(shift) <= 365 for shift in days)
        assert len(set(days)) > 2
        return days

    Path("key").write_text("k" * 32)
    keyed, keyless = shifts("--person", "who", "--key", "key"), shifts("--person", "who")
    assert (keyed[0], keyless[0]) == (keyed[1], keyless[1])
    assert keyed == shifts("--person", "who", "--key", "key") != keyless
    assert shifts() != shifts()
