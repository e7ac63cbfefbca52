"""Vaults as a released version left them. Never rewrite these fixtures: migrate instead."""

import shutil
from pathlib import Path

import pytest

from corpus import write_rows
from tests.pii.kit import rows


@pytest.mark.parametrize(
    ("original", "redacted"), [("tickets", "redacted"), ("no-ids", "no-ids-redacted")]
)
def test_a_vault_of_format_1_restores_its_file(command, original, redacted):
    shutil.copytree(Path(__file__).with_name("vault-1"), ".", dirs_exist_ok=True)
    options = ("--vault", f"{original}.vault", "-o", "back.csv")
    assert command("restore", f"{redacted}.csv", *options)[0] == 0
    assert rows("back.csv") == rows(f"{original}.csv")


@pytest.mark.parametrize(
    ("vault", "replies", "restored"),
    [
        ("tickets", "id,reply\nb,Dear <NAME_1>\n", "Dear Renée Dubois"),
        ("tickets", "id,text\na,Another file's <NAME_1>\nb,So is <NAME_1>\n", None),
        ("no-ids", "text\nmail <EMAIL_1>\nask <NAME_1>\n", None),
        ("tickets", "id,reply\nb,Dear <NAME_1> and <NAME_7>\n", None),
        ("no-ids", "reply\nDear <NAME_1>\nThank you\n", None),
    ],
)
def test_format_1_restores_replies_and_refuses_texts_that_differ(command, vault, replies, restored):
    shutil.copytree(Path(__file__).with_name("vault-1"), ".", dirs_exist_ok=True)
    Path("replies.csv").write_text(replies)
    status, _ = command("restore", "replies.csv", "--vault", f"{vault}.vault", "-o", "back.csv")
    assert (rows("back.csv")[0]["reply"] if status == 0 else status) == (restored or 2)


def test_a_vault_of_format_1_is_never_replaced(command):
    shutil.copytree(Path(__file__).with_name("vault-1"), ".", dirs_exist_ok=True)
    status, said = command("redact", "tickets.csv", "-o", "out.csv", "--vault", "tickets.vault")
    assert (status, "would be lost" in said) == (2, True)


def test_replies_with_no_ids_are_restored_beside_their_redacted_texts(command):
    shutil.copytree(Path(__file__).with_name("vault-1"), ".", dirs_exist_ok=True)
    replies = [row | {"reply": f"Re: {row['text']}"} for row in rows("no-ids-redacted.csv")]
    write_rows(Path("replies.csv"), ["text", "reply"], replies)
    options = ("--vault", "no-ids.vault", "--text", "reply", "-o", "back.csv")
    assert command("restore", "replies.csv", *options)[0] == 0
    expected = [f"Re: {row['text']}" for row in rows("no-ids.csv")]
    assert [row["reply"] for row in rows("back.csv")] == expected


@pytest.mark.parametrize(("name", "status"), [("Dubois", 0), ("Martin", 2)])
def test_replies_are_refused_where_another_old_vault_fits_them_too(command, name, status):
    shutil.copytree(Path(__file__).with_name("vault-1"), ".", dirs_exist_ok=True)
    Path("other.vault").write_text(Path("tickets.vault").read_text().replace("Dubois", name))
    Path("replies.csv").write_text("id,reply\nb,Dear <NAME_1>\n")
    result = command("restore", "replies.csv", "--vault", "other.vault", "-o", "back.csv")
    assert (result[0], Path("back.csv").exists()) == (status, not status)
