"""Old encodings, packed files, folders, and rows that are not data."""

import gzip
import json
import re

import pandas as pd
import pytest

from corpus import read_records, write_rows
from corpus.columns.guess_text_and_id import guess_columns, has_header
from corpus.errors import InputError
from corpus.records import read_frame
from corpus.tables.table import open_table


def texts(path, **options):
    return [record.text for record in read_records(path, **options)]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "please refund Łukasz Wałęsa today"),
        ("cp1250", "I spoke to Jiří Dvořák about it"),
        ("cp1250", "ask Erdős and Győző"),
        ("cp1250", "Grzegorz Brzęczyszczykiewicz"),
        ("mac-roman", "José Muñoz and Zoë Müller"),
        ("cp1254", "please refund Ayşe Yılmaz"),
        ("cp1254", "ask Serda Güçlü Şensoy"),
        ("iso8859-2", "I spoke to Maksymilian Kuryś"),
        ("cp850", "Frédéric Guérin never got it"),
        ("cp1257", "Jānis Bērziņš called"),
        ("cp1251", "ask Иван"),
        ("cp1253", "ask Γιώργος"),
        ("big5", "我是陳大文，請退款。"),
        ("gbk", "我是陈大文"),
        ("shift_jis", "山田太郎です"),
        ("euc_kr", "김민수입니다"),
    ],
)
def test_one_name_in_another_encoding_is_never_misread(save, encoding, text):
    path = save("a.csv", f"id,text\n1,hello\n2,{text}\n", encoding)
    assert texts(path, encoding=encoding) == ["hello", text]
    try:
        assert texts(path) == ["hello", text]
    except InputError as refusal:
        assert re.search(r"line 3: not UTF-8.* is not sure.*data\.encoding", str(refusal))


@pytest.mark.parametrize(("encoding", "name"), [("gbk", "陈芳"), ("cp1250", "Nieścioruk")])
def test_an_unsure_guess_stops_the_reading(save, encoding, name):
    with pytest.raises(InputError, match=r"is not sure.*data\.encoding"):
        texts(save("a.csv", f"text\nPlease refund {name} for the kettle\n", encoding))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "please refund Łukasz Wałęsa today"),
        ("mac-roman", "José Muñoz and Zoë Müller"),
        ("cp1251", "Здравствуйте, моя посылка до сих пор не пришла. Верните деньги."),
        ("koi8-r", "Здравствуйте, моя посылка до сих пор не пришла. Верните деньги."),
        ("big5", "我是陳大文，我的包裹還沒有送到，請盡快退款給我。"),
        ("shift_jis", "山田太郎です。荷物がまだ届いていません。"),
    ],
)
def test_a_sure_guess_is_taken_and_reported(save, caplog, encoding, text):
    assert texts(save("a.csv", f"text\nhello\n{text}\n", encoding)) == ["hello", text]
    assert "line 3: not UTF-8, so it is read as" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "José Muñoz and Zoë Müller want a refund",
        "I paid £5 in the café",
        "It’s broken – I paid £5 or €6… “really”",
        "Søren Kierkegård ringede",
        "„Spaß“ für João à Liège, 25°C, 5µg, ½ price, Acme™",
        "¿Dónde está mi pedido? ¡Rápido!",
    ],
)
def test_windows_1252_needs_no_naming(save, text):
    assert texts(save("a.txt", text, "cp1252")) == [text]


@pytest.mark.parametrize("row", ['{{"text": "{}"}}\n', '{{"text": "{}"}} '])
def test_one_windows_row_does_not_garble_the_utf8_ones(save, row):
    content = row.format("5 μg").encode() * 500 + row.format("café").encode("cp1252")
    with pytest.raises(InputError, match="mixes encodings"):
        read_records(save("a.json", content))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_is_saved_again_as_unicode_reads_alike(save, encoding):
    assert texts(save("a.csv", "text\nŁukasz", encoding), encoding="cp1250") == ["Łukasz"]


def test_a_wrong_encoding_is_refused(save):
    with pytest.raises(InputError, match=r"line 2: not UTF-8\. It is to be read as utf-8"):
        read_records(save("a.txt", "hi\nŁukasz", "cp1250"), encoding="utf-8")
    for name in ("klingon", "hex"):
        with pytest.raises(InputError, match="not an encoding"):
            read_records(save("a.txt", "a"), encoding=name)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.json", "a.txt"])
def test_gzip_in_and_out(tmp_path, name):
    rows = [{"text": "Zoë, hi"}, {"text": "bye"}]
    plain, packed = tmp_path / name, tmp_path / f"{name}.gz"
    for path in (plain, packed):
        write_rows(path, ["text"], rows)
    assert gzip.decompress(packed.read_bytes()) == plain.read_bytes()
    assert texts(packed) == ["Zoë, hi", "bye"]
    packed.write_bytes(packed.read_bytes()[:-5])
    with pytest.raises(InputError, match="cut short"):
        read_records(packed)


def test_a_gzip_bomb_is_refused(save, monkeypatch):
    monkeypatch.setattr("corpus.tables.size_limits.MAX_UNPACKED", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_records(save("a.txt.gz", gzip.compress(b"a\n" * 10**6)))


EMAIL = """From: Ana <Ana@Example.org>
Subject: =?iso-8859-2?q?Od_=A3ukasza?=
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/html; charset=utf-8
Content-Transfer-Encoding: quoted-printable

<style>p {}</style><p>Zo=C3=AB <b>Ok</b>oro</p><p>R&amp;D</p>
--b
Content-Type: text/plain
Content-Disposition: attachment

not the body
--b--
"""


def test_a_folder_has_a_record_for_each_file(save, caplog):
    folder = save("mail/b.eml", EMAIL).parent
    save("mail/a.txt", "two\r\nlines, café\r\n", "cp1252")
    save("mail/old/a.txt", "Zoë")
    save("mail/.hidden.txt", "no"), save("mail/photo.png", "no")
    assert [(r.id, r.text) for r in read_records(folder)] == [
        ("a.txt", "two\nlines, café"),
        ("b.eml", "Od Łukasza\nZoë Okoro\nR&D"),
        ("old/a.txt", "Zoë"),
    ]
    assert "left out (1)" in caplog.text
    assert open_table(folder, expect=["text"]).columns == ["id", "text"]
    (email,) = read_records(folder / "*.eml", text=["body"], person="from")
    assert (email.text, email.person) == ("Zoë Okoro\nR&D", "ana@example.org")


MIME = "Subject: Late\nContent-Type: multipart/{}; boundary={}\n\n{}--{}--\n"
PLAIN, HTML = "Content-Type: text/plain\n\n", "Content-Type: text/html\n\n"


@pytest.mark.parametrize("boundary", ["----=_Part_7_11", '"----=_Part_7_11"', "a/b:c?d", "=_x.1"])
@pytest.mark.parametrize(
    ("kind", "parts"),
    [
        ("alternative", [PLAIN + "one\ntwo", HTML + "<p>again</p>"]),
        ("alternative", [PLAIN, HTML + "<p>one</p><p>two</p>"]),
        ("mixed", [PLAIN + "one", "Content-Type: image/png\n\nxx", PLAIN + "two"]),
    ],
)
def test_an_email_keeps_its_whole_body(save, boundary, kind, parts):
    bare = boundary.strip('"')
    body = "".join(f"--{bare}\n{part}\n" for part in parts)
    assert texts(save("a.eml", MIME.format(kind, boundary, body, bare))) == ["Late\none\ntwo"]


@pytest.mark.parametrize("name", ["a.eml", "a.mbox"])
def test_a_soft_line_break_loses_nothing_with_the_line_ends_of_old_macs(save, name):
    email = (
        "From x\rSubject: Hi\rContent-Transfer-Encoding: quoted-printable\r\rone tw=\ro\rthree\r"
    )
    assert texts(save(name, email)) == ["Hi\none two\nthree"]


def test_a_stray_cr_in_a_body_starts_no_message_in_an_mbox_packed_or_not(save):
    content = b"From x\nSubject: Hi\n\none\rFrom two\n"
    for path in (save("a.mbox", content), save("a.mbox.gz", gzip.compress(content))):
        assert texts(path) == ["Hi\none\nFrom two"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_an_mbox_has_a_record_for_each_message(save, line_end):
    message = "From x Mon Mar  3 09:00:00 2025\nFrom: Bo <{}>\nSubject: Hi\n\n{}\n\n"
    content = message.format("A@example.org", ">From me") + message.format("b@example.org", "Zoë")
    records = read_records(save("a.mbox", content.replace("\n", line_end)), person="from")
    assert [(r.id, r.text, r.person) for r in records] == [
        ("1", "Hi\nFrom me", "a@example.org"),
        ("2", "Hi\nZoë", "b@example.org"),
    ]
    with pytest.raises(InputError, match="no mbox"):
        read_records(save("b.mbox", "Subject: Hi\n\nlost\n" + content))


def test_a_glob_of_slack_exports_is_one_table(save, tmp_path):
    save("help/2025-01-01.json", json.dumps([{"user": "U1", "text": "a", "ts": "1.0"}]))
    save("help/2025-01-02.json", "[]")
    save("sales/2025-01-01.json", json.dumps([{"bot_id": "B1", "Text": "b", "ts": "2.0"}]))
    table = open_table(tmp_path / "*" / "*.json", expect=["text"])
    assert table.columns == ["user", "text", "ts", "bot_id"]
    assert [(row.number, row.text("text")) for row in table] == [(1, "a"), (2, "b")]


@pytest.mark.parametrize("beside", [{}, {"annotations": [{"result": []}], "project": 1}])
@pytest.mark.parametrize("count", [1, 2])
def test_label_studios_tasks_are_records(save, beside, count):
    tasks = [{"id": n + 7, "data": {"text": f"hi {n}"}, **beside} for n in range(count)]
    path = save("a.json", json.dumps(tasks if count > 1 else tasks[0]))
    assert [(r.id, r.text) for r in read_records(path)] == [("7", "hi 0"), ("8", "hi 1")][:count]
    assert [row.cells for row in open_table(path, expect=["data"])] == tasks


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"text\nsecret", r"no \.txt or \.eml"),
        ("a.eml", b"Content-Type: multipart/mixed; boundary=a\n\nsecret", "boundary is missing"),
        ("a.eml", b"just a secret", "not a whole email"),
        ("a.eml", b"Content-Type: text/plain; charset=utf-8\n\nsecret \xff", "not in the encoding"),
    ],
)
def test_a_bad_folder(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read_records(save(f"mail/{name}", content).parent)


IMPORT_IDS = '"{""ImportId"":""_recordId""}","{""ImportId"":""QID2_TEXT""}"\n'


@pytest.mark.parametrize(
    "head",
    [
        "ResponseId,Q2\nResponse ID,Tell us more\n" + IMPORT_IDS,
        "ResponseId,Q2\nResponse ID,Tell us more\n",
        "EndDate,Q2\nEnd Date,Tell us more\n" + IMPORT_IDS,
    ],
)
def test_qualtrics_headers_are_no_records(save, head, caplog):
    path = save("a.csv", head + "R_1,late\nR_2,broken\n")
    assert texts(path, text=["Q2"]) == ["late", "broken"]
    assert [record.text for record in read_frame(pd.read_csv(path), text="Q2")] == [
        "late",
        "broken",
    ]
    assert "row 2 is a survey's header" in caplog.text


@pytest.mark.parametrize("total", ["Total,,", "TOTAL:,,£9.50", "Total 2 rows,,", "Total: 2"])
def test_a_total_that_has_no_text_is_no_record(save, total, caplog):
    path = save("a.csv", f"id,text,paid\n1,Total,4\nTotal,a real text,5\n{total}\n")
    assert texts(path) == ["Total", "a real text"]
    assert "row 4 is a total" in caplog.text


@pytest.mark.parametrize("header", ["text,stars", "Anliegen,stars"])
def test_a_review_that_looks_like_a_total_is_kept(save, header):
    reviews = ["The lid was cracked", "Sum", "Total", "Subtotal: 4", "Total: 3 days"]
    path = save("a.csv", "\n".join([header, *(f"{text},1" for text in reviews)]))
    column = header.split(",")[0]
    assert texts(path, text=column) == reviews
    assert [record.text for record in read_frame(pd.read_csv(path), text=column)] == reviews


@pytest.mark.parametrize("last", [",Grand total,12", "TOTAL:,2,£9.50", ",Total,"])
def test_a_last_row_that_may_be_a_total_or_a_record_is_named(save, last):
    with pytest.raises(InputError, match="row 3: this last row may be a total or a record"):
        list(open_table(save("a.csv", f"id,text,paid\n1,a,4\n{last}\n")))


def test_jiras_repeated_columns_are_passed_over(save):
    header = "Summary,Issue key,Description,Comment,Comment\n"
    row = "Lid is broken,S-{},It came in two parts,{words},{words}\n"
    path = save("a.csv", header + "".join(row.format(i, words="we looked " * 20) for i in (1, 2)))
    guess = guess_columns(open_table(path))
    assert (guess.text, guess.id) == (("Summary", "Description"), "Issue key")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1,I was charged twice\n2,It never came\n3,Thanks a lot", False),
        ("Refund Okonkwo\nIt never came\nThanks a lot", False),
        ("email,Refund Okonkwo\nphone,It never came\nemail,Thanks a lot", False),
        ("nr,inhalt\n1,wo ist mein Paket\n2,es ist kaputt", True),
        ("wer,Body\nAna,It never came", True),
    ],
)
def test_a_first_record_is_not_taken_for_a_header(save, content, expected):
    table = open_table(save("a.csv", content))
    assert has_header(table, guess_columns(table).text) == expected


def test_naming_an_encoding_does_not_garble_a_mixed_file(tmp_path):
    (path := tmp_path / "a.txt").write_bytes("5 μg\n".encode() * 500 + "café".encode("cp1252"))
    with pytest.raises(InputError, match=r"line 501: .* mixes encodings"):
        read_records(path, encoding="cp1252")


def test_a_folder_may_hold_utf8_beside_the_named_encoding(tmp_path):
    for encoding in ("cp1250", "utf-8", "utf-16-le"):
        (tmp_path / f"{encoding}.txt").write_text("Michał wrote", encoding=encoding)
    assert [r.text for r in read_records(tmp_path, encoding="cp1250")] == ["Michał wrote"] * 3


def test_a_survey_with_only_answers_is_refused_since_a_respondent_can_type_its_header(save):
    path = save("a.csv", 'Q2\nTell us\n"{""ImportId"":""QID2""}"\nhello\n')
    with pytest.raises(InputError, match="Delete it, and row 2 too"):
        read_records(path, text="Q2")


def test_a_folder_of_parquet_parts_is_refused_with_the_pattern_that_reads_it(tmp_path):
    pd.DataFrame({"text": ["late"]}).to_parquet(tmp_path / "part-0.parquet")
    (tmp_path / "_SUCCESS").touch()
    with pytest.raises(InputError, match=r"\*\.parquet"):
        read_records(tmp_path)
    assert texts(tmp_path / "*.parquet") == ["late"]
