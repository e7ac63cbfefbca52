"""The `[pii]` table of the project file."""

import pytest
from pydantic import ValidationError

from corpus.errors import InputError
from crowdveil.settings.pii import PiiSettings


def table(folder, **values):
    return PiiSettings.model_validate(values, context={"folder": folder})


def test_the_table_builds_its_redactor(masked, tmp_path):
    (tmp_path / "deny.txt").write_text("wet\n")
    settings = table(
        tmp_path,
        types=["EMAIL"],
        deny={"TEAM": ["blue"]},
        deny_file="deny.txt",
        replacement="numbered",
    )
    text = masked("blue wet a@example.org 3 May", settings.redactor("default"))
    assert text == "<TEAM_1> <CUSTOM_1> <EMAIL_1> 3 May"
    assert not settings.crosses_records
    assert "blue" not in repr(settings)
    assert table(tmp_path, replacement="pseudonym").crosses_records
    with pytest.raises(InputError, match="key"):
        table(tmp_path, replacement="pseudonym").redactor("default")
    assert table(tmp_path, replacements={"NAME": "pseudonym"}).crosses_records
    with pytest.raises(InputError, match="only the pseudonym"):
        table(tmp_path, replacements={"DATE": "shift"}, key="deny.txt").redactor("default")
    with pytest.raises(ValidationError):
        table(tmp_path, denny=["a"])


@pytest.mark.slow
def test_the_fingerprint_follows_every_key_and_the_files_that_they_name(tmp_path):
    (tmp_path / "folder").mkdir()
    values = {
        "types": ["NAME"],
        "patterns": {"X": "x"},
        "allow": ["a"],
        "deny": ["a"],
        "replacement": "numbered",
        "replacements": {"DATE": "year"},
        "language": "de",
    }
    named = {
        "allow_file": "folder/file",
        "deny_file": "folder/file",
        "key": "folder/file",
        "model": "folder",
        "taggers": ["folder"],
    }
    assert {*values, *named} == set(PiiSettings.model_fields)
    prints = [table(tmp_path, **{key: value}).fingerprint() for key, value in values.items()]
    for content in ("one", "two"):
        (tmp_path / "folder/file").write_text(content)
        prints += [table(tmp_path, **{key: value}).fingerprint() for key, value in named.items()]
    prints.append(PiiSettings().fingerprint())
    assert len(set(prints)) == len(prints)
    assert prints[-1] == table(tmp_path).fingerprint()
