"""`redact --vault` and `restore`."""

from pathlib import Path

import pytest

from pii import Redactor, restore
from tests.pii.kit import rows

TICKETS = """id,text,team
a,"Tamsin Okoro (t@example.org) and Ana Lopez wrote. Ms Okoro typed <NAME_1>.",cards
b,ask Ren&eacute;e Dubois on 3 May 2021,fraud
"""


@pytest.fixture
def put_back(command):
    def run(replies, *options):
        Path("replies.csv").write_text(replies)
        return command("restore", "replies.csv", "--vault", "vault", "-o", "back.csv", *options)

    return run


@pytest.mark.parametrize("way", ["placeholder", "numbered", "surrogate"])
def test_the_output_comes_back_to_the_character(redact, put_back, way):
    redact(TICKETS, "-o", "out.csv", "--vault", "vault", "--replacement", way)
    assert "Okoro" not in Path("out.csv").read_text()
    assert put_back(Path("out.csv").read_text())[0] == 0
    assert rows("back.csv") == rows("in.csv")
    assert [Path(name).stat().st_mode & 0o077 for name in ("vault", "back.csv")] == [0, 0]


def test_a_reply_gets_the_values_of_its_own_record(redact, put_back):
    redact(TICKETS, "-o", "out.csv", "--vault", "vault")
    replies = "ticket,reply\nb,Dear <NAME_1>\na,<NAME_2> and <NAME_1>; <NAME_7>\nb,no one\n"
    status, said = put_back(replies, "--id", "ticket")
    assert [row["reply"] for row in rows("back.csv")] == [
        "Dear Renée Dubois",
        "Ana Lopez and Tamsin Okoro; <NAME_7>",
        "no one",
    ]
    assert (status, "(1, the first at row 3)" in said) == (0, True)


@pytest.mark.parametrize(("column", "warns"), [("text", True), ("reply", False)])
def test_another_files_vault_brings_a_warning_if_a_text_shows_it(redact, put_back, column, warns):
    redact(TICKETS + "c,thanks,cards\n", "-o", "out.csv", "--vault", "vault")
    assert "another file's vault" not in put_back(Path("out.csv").read_text())[1]
    _, said = put_back(f"id,{column}\na,Hi <NAME_1>\nc,thanks\n")
    assert ("another file's vault" in said) == warns


def test_from_python_a_surrogates_first_name_comes_back_and_a_shared_placeholder_does_not():
    text = "Tamsin Okoro met Ana Lopez"
    [invented] = Redactor(replacement="surrogate").redact([text])
    assert restore(f"Hi {invented.text.split()[0]}!", text, invented) == "Hi Tamsin!"
    [plain] = Redactor().redact([text])
    assert restore("Hi <NAME>!", text, plain) == "Hi <NAME>!"


@pytest.mark.parametrize(
    ("records", "replies", "message"),
    [
        (TICKETS, "reply\n<NAME_1>\n<NAME_1>\n", "no column 'id'"),
        (TICKETS, "id,reply\nZorvex,<NAME_1>\n", "no record with the id of row 2"),
        ("text\nask Ana Lopez\nask Bo Okoro\n", "reply\n<NAME_1>\n", "only by their order"),
    ],
)
def test_a_row_that_cannot_be_matched_gets_no_strangers_name(
    redact, put_back, records, replies, message
):
    redact(records, "-o", "out.csv", "--vault", "vault")
    status, said = put_back(replies)
    assert (status, message in said, "Zorvex" in said) == (2, True, False)
    assert not Path("back.csv").exists()


def test_another_files_vault_is_not_overwritten_and_a_damaged_one_is_refused(redact, put_back):
    redact(TICKETS, "-o", "out.csv", "--vault", "vault")
    kept = Path("vault").read_text()
    status, said = redact("text\nask Bo Okoro\n", "-o", "out.csv", "--vault", "vault")
    assert (status, "would be lost" in said, Path("vault").read_text()) == (2, True, kept)
    for content, message in [(kept[:-20], "damaged at line 3"), ("text\n", "not a vault")]:
        Path("vault").write_text(content)
        status, said = put_back("id,reply\na,<NAME_1>\n")
        assert (status, message in said) == (2, True)


def test_a_column_or_a_phrase_that_every_file_shares_hides_no_wrong_vault(redact, put_back):
    texts = ["Mail a@example.org", "Lost card of b@example.org", "Refund c@example.org"]
    lines = "".join(f"{n},p{n}@example.org,{text}\n" for n, text in enumerate(texts))
    columns = ("--text", "contact", "--text", "text")
    redact("id,contact,text\n" + lines, *columns, "-o", "out.csv", "--vault", "vault")
    redacted = Path("out.csv").read_text()
    assert "another file's vault" not in put_back(redacted)[1]
    other = redacted.replace("Lost", "New").replace("Refund", "Charge")
    assert "another file's vault" in put_back(other)[1]
