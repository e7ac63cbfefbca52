"""Languages other than English, with and without a model."""

import sys
from pathlib import Path

import pytest

from pii import Redactor
from pii.languages import cue_words
from pii.languages.language import described, language_of
from pii.languages.passages import split_by_language
from tests.pii.kit import check_masks, rows

pytestmark = pytest.mark.slow

CASES = {
    "de": [
        "Guten Tag, mein Name ist ⟦Annegret Pohlmann⟧ und meine Bestellung ist beschädigt.",
        "Die Rechnung für ⟦Herrn Özdemir⟧ aus ⟦Gelsenkirchen⟧ ist falsch.",
        "Ich wohne in der ⟦Lindenstraße 14, 50674 Köln⟧ und warte seit dem ⟦3. März⟧ darauf.",
        "Das Gerät ist kaputt.\n\nMit freundlichen Grüßen\n⟦Jens Koch⟧",
        "hallo ich bin ⟦lukas⟧ und mein passwort ist ⟦sonne123⟧",
        "hallo ich bin ⟦torsten⟧ aus ⟦bielefeld⟧ und mein paket fehlt",
        "hallo, hier ist ⟦sabine krüger⟧ und mein paket fehlt",
        "das hat mir ⟦anke fischer⟧ gesagt und ⟦lukas⟧ kommt auch nicht weiter",
        "ich habe mit ⟦thomas⟧ gesprochen und er meinte das ernst",
        "Vorname;Nachname;PLZ\n⟦Ernst⟧;⟦Koch⟧;⟦50667⟧",
        "Mein iPhone lädt nicht und PayPal hat zweimal abgebucht.",
        "Meine Kundennummer lautet ⟦48213⟧, geboren am ⟦12.04.1979⟧.",
    ],
    "es": [
        "Buenas tardes, me llamo ⟦Íñigo Etxeberria Ruiz⟧ y no puedo acceder a mi cuenta.",
        "El paquete de ⟦Rocío⟧ sigue en ⟦Albacete⟧ desde el ⟦5 de mayo⟧.",
        "Vivo en la ⟦calle Mayor 12, 28013 Madrid⟧ y mi DNI es ⟦54362315K⟧.",
        "hola soy ⟦carmen⟧ y mi tarjeta termina en ⟦4419⟧",
        "el paquete es para ⟦carmen rubio⟧ y no ha llegado",
        "la factura de ⟦pilar blanco⟧ está mal y la funda rosa no llegó",
        "La factura está mal.\n\nUn saludo,\n⟦Paz⟧",
        "Mi hermano volvió a ⟦Dodge City⟧ con el paquete.",
        "Mi madre llamó desde ⟦León⟧ por la factura.",
        "Quiero cancelar mi suscripción. Gracias por su ayuda.",
    ],
    "fr": [
        "Bonjour, ⟦Mme Lefèvre⟧ attend son colis à ⟦Clermont-Ferrand⟧ depuis ⟦lundi⟧.",
        "J'habite au ⟦8 rue des Lilas, 69003 Lyon⟧ et mon numéro est le ⟦06 12 34 56 78⟧.",
        "Le produit est cassé.\n\nCordialement,\n⟦Pierre Petit⟧",
        "J'ai parlé avec ⟦Océane⟧ «du Service» Client.",
        "mon colis est bloqué alors que j'habite à ⟦rennes⟧",
        "Agent : Et votre nom de famille ?\nClient : ⟦Petit⟧.\nAgent : Merci, je regarde.",
        "c'est pour ⟦pierre boulanger⟧ mais la notice n'est pas claire",
        "la pierre est tombée de la bague",
        "Un jour, le colis est parti pour l'⟦Égypte⟧.",
        "mon numéro est le ⟦zéro six, douze, trente-quatre, cinquante-six, soixante-dix-huit⟧",
        "Je n'arrive pas à me connecter. Merci de réinitialiser mon compte.",
    ],
    "it": [
        "sono ⟦gennaro scognamiglio⟧ e il mio pacco non è arrivato a ⟦sassuolo⟧",
        "Il ⟦3 maggio⟧ ho cambiato il codice segreto ⟦4471⟧ ma non funziona.",
        "La caldaia perde acqua e il termostato segna sempre errore.",
    ],
    "pl": [
        "wczoraj dzwoniłem do ⟦bożeny kaczmarek⟧ z ⟦olsztyna⟧, ale nikt nie odebrał",
        "Moje hasło to ⟦wiosna77⟧ i nie działa od ⟦3 maja⟧.",
        "Piec przecieka, a termostat cały czas pokazuje błąd.",
    ],
    "nl": ["ik heb met ⟦femke⟧ uit ⟦zwolle⟧ gebeld en mijn wachtwoord is ⟦zomer77⟧"],
    "pt": ["falei com ⟦edilson⟧ em ⟦uberaba⟧ e a minha senha é ⟦verao77⟧ mas não funciona"],
}


@pytest.mark.parametrize(
    ("code", "case"), [(code, case) for code, cases in CASES.items() for case in cases]
)
def test_a_language_is_detected_and_read(default, code, case):
    result = check_masks(default, case)
    assert (result.language, result.unread) == (code, ())


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("from las vegas to los angeles via el paso", "en"),
        ("ask Juan de la Cruz", "en"),
        ("Carly Jones\nSuite 757", "en"),
        ("Bernard Novak\n12 Mill Road\nSalvador", "en"),
        ("Kundennummer,Geburtsdatum\n48213,19790412", "de"),
        ("Apellido;Contraseña\nSmith;tulips", "es"),
        ("audi mercedes", "en"),
        ("Passwort vergessen", "de"),
        (
            "Please see what they wrote to me, which is below.\n"
            "Leider ist das Paket bis heute nicht bei uns angekommen.",
            "en de",
        ),
        ("I would like to have my money back, as it has not come. bo mnie nie ma w domu", "en pl"),
        ("It never came, so please look into it.\n王小梅", "en"),
        ("包裹一直没有送到", "zh"),
        ("мой адрес198.51.100.23не работает", "ru"),
    ],
)
def test_the_languages_of_a_records_lines(text, codes):
    assert [passage.language.code for passage in split_by_language(text)] == codes.split()


SWEDISH = "jag heter torbjörn och mitt paket har inte kommit fram"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (SWEDISH, "sv"),
        ("Посылка для Дмитрия Орлова не пришла", "ru"),
        ("benim adım gülşen ve paketim hala bana gelmedi", "tr"),
        ("我给欧阳修远寄的包裹一直没有送到，请帮我查一下现在在哪里", "zh"),
    ],
)
def test_a_record_that_no_model_reads_stops_the_command(redact, text, code):
    status, said = redact(f"text\nthe parcel is late\n{text}\n", "-o", "out.csv")
    assert (status, Path("out.csv").exists()) == (2, False)
    assert f"1 of 2 records (such as row 3) are in a language that no model reads ({code}" in said
    assert "--language and --model" in said


def test_a_stray_record_or_line_is_masked_whole_and_stops_nothing(redact):
    quoted = "Please see what they wrote to me about the order, which I have pasted here below."
    quoted += " It has been a long wait, and I would like to have my money back.\n"
    texts = [SWEDISH, f"{quoted}Посылка для Дмитрия Орлова не пришла", *["late"] * 100]
    lines = ["id,text", *(f'r{row},"{text}"' for row, text in enumerate(texts))]
    status, said = redact("\n".join(lines), "-o", "out.csv")
    assert [row["text"] for row in rows("out.csv")[:3]] == ["<UNREAD>", f"{quoted}<UNREAD>", "late"]
    assert (status, "2 of 102 records (such as row 2)" in said) == (0, True)


@pytest.mark.parametrize(
    "foreign",
    [
        "\n这是小龙的包裹请尽快处理",
        "\nさくらに荷物を届けてください",
        "\n택배는 하늘이에게 전해주세요",
        " kan ni ringa sten i morgon, han har inte fått något",
        " lütfen bunu yarın umut için bu adrese gönderin",
    ],
)
def test_an_english_record_loses_a_line_or_sentence_that_no_model_reads(masked, foreign):
    english = "My parcel has not arrived and I would like to have my money back as soon as you can."
    assert masked(english + foreign) == f"{english}{foreign[0]}<UNREAD>"


def test_short_or_mixed_english_stops_nothing(redact):
    texts = ["ok", "ciao bella", "pasta al dente", "per se", "na na na", "lorem ipsum", "ETA?"]
    texts += ["play la vita è bella for me", "add con te partirò to my playlist", "ty vm, np"]
    status, _ = redact("\n".join(["text", *(f'"{text}"' for text in texts)]), "-o", "out.csv")
    assert (status, rows("out.csv")[0]["text"]) == (0, "ok")


def test_a_file_of_short_texts_that_no_model_reads_stops_too(redact):
    status, said = redact("text\njag heter dag\n请退款\n", "-o", "out.csv")
    assert (status, "2 of 2 records are in a language" in said) == (2, True)


@pytest.mark.parametrize(
    "text",
    [
        *("jag heter dag", "jeg hedder mark", "benim adım barış", "tôi tên là long", "hilsen dag"),
        *("zovem se nada", "cảm ơn an", "меня зовут слава", "اسم من امید است", "min kod är 4471"),
        *("给小龙退款", "さくらです", "はのです", "ติดต่อสมชายครับ"),
    ],
)
def test_a_few_words_that_no_model_reads_go_however_common_they_are(masked, default, text):
    assert masked(text) == masked(text, default) == "<UNREAD>"


@pytest.mark.parametrize(
    "case",
    [
        *("⟦我是陳大文⟧，請退款。", "⟦黎明的卡号是4242424242424242⟧"),
        *("⟦이은⟧ 입니다", "密码是⟦4471⟧"),
        *("спасибо, ⟦вера⟧", "मेरा ⟦नाम प्रेम⟧ है", "⟦하늘이에게⟧ 연락 주세요"),
    ],
)
def test_only_labels_and_courtesies_stay_of_a_few_such_words(fast, case):
    check_masks(fast, case)


@pytest.mark.parametrize(
    "case",
    [
        "The customer wrote ⟦jag heter love⟧ and then hung up.",
        "My parcel is late again and nobody answers. ⟦Nama saya bunga⟧",
        "Please refund the order.\n⟦hälsa my från mig⟧",
        "Where is my parcel? ⟦Saygılar, can⟧",
        *("My parcel is late. ⟦tack, love⟧", "⟦olen mark⟧"),
        *("⟦mvh love⟧", "⟦minu nimi on mark⟧", "⟦jmenuji se hope⟧"),
        *(
            "git grep",
            "I had chia and protein.",
            "It hurt patients undergoing intra-arterial treatment.",
        ),
        "The model that we built with keras is slow, and the attributes aren't set.",
        "We met ⟦Yücel Doğan⟧ and a lawyer practising in ⟦Ankara⟧.",
    ],
)
def test_an_english_sentence_loses_a_phrase_that_no_model_reads(default, case):
    check_masks(default, case)


def test_a_foreign_town_makes_no_foreign_phrase(fast):
    assert next(fast.redact(["sunny in oslo"])).unread == ()


def test_a_few_such_short_records_stop_nothing(redact):
    status, said = redact("text\n给小龙退款\nit is late\nit is wet\n", "-o", "out.csv")
    assert (status, rows("out.csv")[0]["text"], "1 of 3 records" in said) == (0, "<UNREAD>", True)


def test_fast_reads_only_english_even_where_the_other_model_is_here(redact, default):
    assert default.nlp  # which fetches the model
    status, said = redact("text\nDie Rechnung für Zorvex Quillane ist falsch\n", "-o", "out.csv")
    assert (status, "The default preset has one" in said) == (2, True)


def test_a_named_language_is_not_detected(masked):
    for code, expected in [("de", "TAN <PIN>"), ("en", "TAN 4471")]:
        assert masked("TAN 4471", Redactor(language=code, types=["PIN"])) == expected
    [result] = Redactor(language="en").redact(["Посылка для Дмитрия"])
    assert (result.text, result.language) == ("<NAME>", "en")


def test_surrogates_are_in_the_records_language(masked):
    redactor = Redactor(types=["DATE"], replacement="surrogate")
    assert masked("llegó el 5 de mayo y no funciona", redactor).count(" de ") == 2


@pytest.fixture
def swedish(tmp_path, monkeypatch):
    (tmp_path / "swedish.py").write_text(
        "from pii.languages.language import Cues, Language\n"
        "LANGUAGE = Language('sv', 'Swedish', locale='sv_SE',\n"
        "                    own_cues=Cues(labels={'PIN': 'hemliga_kod'}))\n"
    )
    monkeypatch.setattr(cue_words, "__path__", [*cue_words.__path__, str(tmp_path)])
    caches = (described, language_of)
    for cache in caches:
        cache.cache_clear()
    yield
    sys.modules.pop("pii.languages.cue_words.swedish")
    for cache in caches:
        cache.cache_clear()


def test_one_file_adds_a_language(masked, swedish):
    text = "men min hemliga kod 4471 fungerar inte"
    assert masked(text, Redactor(types=["PIN"])) == "men min hemliga kod <PIN> fungerar inte"
