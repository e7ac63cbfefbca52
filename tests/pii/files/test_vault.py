"""`redact --vault` and `restore`."""

import re
from pathlib import Path

import pytest

from corpus.errors import InputError
from corpus.tables.table import open_table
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


def placeholders(name="out.csv"):
    """The first name's placeholder in each row."""
    return [re.search(r"<NAME_1_\w+>", row["text"])[0] for row in rows(name)]


@pytest.mark.slow
def test_a_reply_gets_the_values_of_its_own_record(redact, put_back):
    redact(TICKETS, "-o", "out.csv", "--vault", "vault")
    a, b = placeholders()
    second, seventh = a.replace("_1_", "_2_"), a.replace("_1_", "_7_")
    replies = f"ticket,reply\nb,Dear {b}\na,{second} and {a}; {seventh}\nb,no one\n"
    status, said = put_back(replies, "--id", "ticket")
    assert [row["reply"] for row in rows("back.csv")] == [
        "Dear Renée Dubois",
        f"Ana Lopez and Tamsin Okoro; {seventh}",
        "no one",
    ]
    assert (status, "(1, the first at row 3)" in said) == (0, True)


@pytest.mark.parametrize("records", [TICKETS, "text\nask Tamsin Okoro\nask Renée Dubois\n"])
def test_replies_with_no_ids_find_their_records_in_any_order(redact, put_back, records):
    redact(records, "-o", "out.csv", "--vault", "vault")
    a, b = placeholders()
    assert put_back(f"reply\nDear {b}\nno one\nDear {a}\n")[0] == 0
    replies = [row["reply"] for row in rows("back.csv")]
    assert replies == ["Dear Renée Dubois", "no one", "Dear Tamsin Okoro"]


@pytest.mark.parametrize(
    "replies",
    [
        "id,reply\na,Dear {b}\nb,Dear {a}",
        "id,reply\na,Dear {other}",
        "id,reply\na,Dear <NAME_1>",
        "reply\nDear {other}",
        "reply\n{a} and {b}",
    ],
)
@pytest.mark.slow
def test_a_placeholder_of_another_record_or_vault_is_refused(redact, put_back, replies):
    redact(TICKETS, "-o", "other.csv", "--vault", "other")
    redact(TICKETS, "-o", "out.csv", "--vault", "vault")
    (a, b), other = placeholders(), placeholders("other.csv")[0]
    status, said = put_back(replies.format(a=a, b=b, other=other))
    assert (status, "row 2 has a placeholder" in said) == (2, True)
    assert not Path("back.csv").exists()


def test_a_second_run_keeps_the_tags_only_of_records_whose_values_are_the_same(redact):
    redact(TICKETS, "-o", "out.csv", "--vault", "vault")
    Path("allow.txt").write_text("Ana Lopez")
    redact(TICKETS, "-o", "again.csv", "--vault", "vault", "--allow", "allow.txt")
    pairs = zip(placeholders(), placeholders("again.csv"), strict=True)
    assert [first == second for first, second in pairs] == [False, True]


def test_a_tag_does_not_show_that_two_records_hold_the_same_name(redact):
    redact("text\nask Ana Lopez\nask Ana Lopez\n", "-o", "out.csv", "--vault", "vault")
    assert len(set(placeholders())) == 2


def test_invented_names_in_the_wrong_order_or_from_another_vault_are_refused(redact, put_back):
    records = "text\nask Ana Lopez\nask Bo Okoro\n"
    redact(records, "-o", "out.csv", "--vault", "vault", "--replacement", "surrogate")
    first, second = (row["text"] for row in rows("out.csv"))
    assert "invented for another record" in put_back(f"reply\n{second}!\n{first}!\n")[1]
    assert "hardly any row" in put_back("reply\nHi Zorvex\nHi Quillane\n")[1]
    assert not Path("back.csv").exists()


def test_pseudonyms_with_no_ids_are_restored_in_their_order_and_refused_in_another(
    redact, put_back
):
    Path("key").write_text("k" * 32)
    options = "-o out.csv --vault vault --replacement pseudonym --key key"
    redact("text\nask Ana Lopez\nask Bo Okoro\n", *options.split())
    first, second = (row["text"] for row in rows("out.csv"))
    assert put_back(f"reply\n{second}!\n{first}!\n")[0] == 2
    assert put_back(f"reply\n{first}!\n{second}!\n")[0] == 0
    assert rows("back.csv") == [{"reply": "ask Ana Lopez!"}, {"reply": "ask Bo Okoro!"}]


def test_an_id_that_was_masked_still_finds_its_record(redact, put_back):
    redact("id,text\na@example.org,late\nb@example.org,wet\n", "-o", "out.csv", "--vault", "vault")
    assert "example" not in Path("out.csv").read_text()
    assert put_back(Path("out.csv").read_text())[0] == 0
    assert rows("back.csv") == rows("in.csv")


def test_from_python_a_reply_or_an_original_of_another_record_is_refused():
    texts = ["ask Ana Lopez", "ask Bob Okoro"]
    ana, bob = Redactor("fast", replacement="restorable").redact(texts)
    reply = f"Dear {ana.stand_ins[0]}"
    assert restore(reply, texts[0], ana) == "Dear Ana Lopez"
    with pytest.raises(InputError, match="another record"):
        restore(reply, texts[1], bob)
    with pytest.raises(InputError, match="another text"):
        restore(reply, texts[1], ana)
    [numbered] = Redactor("fast", replacement="numbered").redact(texts[:1])
    assert restore(numbered.text, texts[0], numbered) == texts[0]
    with pytest.raises(InputError, match="restorable"):
        restore("Dear <NAME_1>", texts[0], numbered)
    with pytest.raises(InputError, match="another record"):
        restore("Dear <NAME_1> and <NAME_2>", texts[0], numbered)


def test_from_python_a_surrogates_first_name_comes_back_and_a_shared_placeholder_does_not():
    text = "Tamsin Okoro met Ana Lopez"
    [invented] = Redactor("fast", replacement="surrogate").redact([text])
    assert restore(f"Hi {invented.text.split()[0]}!", text, invented) == "Hi Tamsin!"
    [plain] = Redactor("fast").redact([text])
    assert restore("Hi <NAME>!", text, plain) == "Hi <NAME>!"


@pytest.mark.parametrize(
    ("records", "replies", "message"),
    [
        (TICKETS, "reply\nHi\nHi\n", "no column 'id'"),
        (TICKETS, "id,reply\nZorvex,<NAME_1>\n", "no record with the id of row 2"),
        ("text\nask Ana Lopez\nask Bo Okoro\n", "reply\n<NAME_1>\n", "only by their order"),
    ],
)
def test_a_row_that_cannot_be_matched_gets_no_strangers_name(
    redact, put_back, records, replies, message
):
    redact(records, "-o", "out.csv", "--vault", "vault", "--replacement", "surrogate")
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


def test_a_vault_opens_whatever_its_line_ends_but_not_with_a_spoilt_format(redact, put_back):
    redact(TICKETS, "-o", "out.csv", "--vault", "vault")
    kept, replies = Path("vault").read_bytes(), Path("out.csv").read_text()
    for end in (b"\n\n", b"\r", b"\r\n"):
        Path("vault").write_bytes(kept.replace(b"\n", end))
        assert (put_back(replies)[0], rows("back.csv")) == (0, rows("in.csv"))
    for number, message in [(b'"2x"', "damaged"), (b"0", "damaged"), (b"3", "later crowdveil")]:
        Path("vault").write_bytes(kept.replace(b'_vault": 2', b'_vault": ' + number))
        status, said = put_back(replies)
        assert (status, message in said) == (2, True)


@pytest.mark.parametrize("out", ["out.csv", "out.jsonl", "out.xlsx"])
def test_a_leading_apostrophe_comes_through_in_any_format(redact, command, out):
    texts = ["'tis broken", "'=1+1", "'-5 degrees, says Zorvex"]
    options = ("-o", out, "--vault", "vault", "--preset", "off", "--pattern", "CODE=Zorvex")
    assert redact("text\n" + "\n".join(f'"{text}"' for text in texts), *options)[0] == 0
    back = f"back{Path(out).suffix}"
    assert command("restore", out, "--vault", "vault", "-o", back)[0] == 0
    assert [row.as_written().text("text") for row in open_table(Path(back))] == texts
