import hmac
import re

from pii import Redactor
from pii.entity_types import TYPES
from pii.replacement.replacer import Replacer

KEY = b"0123456789abcdef"


def test_numbers_follow_the_value_not_its_spelling_and_start_again_in_each_record():
    texts = [
        "Tamsin Okoro (202-555-0143) met Ana Lopez. Ms Okoro has (202) 555 0143.",
        "ask Ana Lopez",
    ]
    assert [result.text for result in Redactor("fast", replacement="numbered").redact(texts)] == [
        "<NAME_1> (<PHONE_1>) met <NAME_2>. <NAME_1> has <PHONE_1>.",
        "ask <NAME_1>",
    ]


def test_a_surname_that_two_people_share_gets_a_number_of_its_own():
    values = [("NAME", name) for name in ("Ana Okoro", "Bo Okoro", "Okoro")]
    assert Replacer("numbered", None)(values) == ["<NAME_1>", "<NAME_2>", "<NAME_3>"]


def test_the_fields_of_a_record_share_mentions_and_numbers():
    fields = ["vexil is late", "", "a@example.org", "Dr Vexil, b@example.org, a@example.org"]
    assert [r.text for r in Redactor("fast", replacement="numbered").redact_record(fields)] == [
        "<NAME_1> is late",
        "",
        "<EMAIL_1>",
        "<NAME_1>, <EMAIL_2>, <EMAIL_1>",
    ]


def test_surrogates_agree_within_a_record_and_keep_its_case(masked):
    text = "Tamsin Okoro; OKORO; a@corp.com; b@corp.com; a@corp.com"
    name, surname, first, second, third = masked(
        text, Redactor("fast", replacement="surrogate")
    ).split("; ")
    assert re.fullmatch(r"[A-Z]\w+ [A-Z]\w+", name)
    assert surname == name.split()[1].upper() != "OKORO"
    assert first == third != second
    assert re.fullmatch(r"\w+@example\.\w+", first)


def test_a_surrogate_is_no_function_of_its_value_even_when_faker_is_seeded():
    from faker import Faker

    def draw():
        Faker.seed(0)
        return Replacer("surrogate", None)([("NAME", "Tamsin Okoro")])[0]

    assert len({draw() for _ in range(10)}) > 5


def test_every_type_has_a_surrogate_and_the_users_own_keep_their_placeholder():
    *known, own = Replacer("surrogate", None)([(kind, "Zq7") for kind in (*TYPES, "WARD")])
    assert all(surrogate and "<" not in surrogate and "Zq7" not in surrogate for surrogate in known)
    assert own == "<WARD>"


def test_pseudonyms_hold_across_records_and_depend_on_the_key(masked):
    digest = hmac.new(KEY, b"tamsin okoro", "sha256").hexdigest()[:16]
    redactor = Redactor("fast", replacement="pseudonym", key=KEY)
    assert masked("ask Tamsin Okoro", redactor) == f"ask <NAME_{digest}>"
    assert masked("to Dr. TAMSIN OKORO", redactor) == f"to <NAME_{digest}>"
    assert digest not in masked(
        "ask Tamsin Okoro", Redactor("fast", replacement="pseudonym", key=KEY * 2)
    )
