"""Sheets as the owner fills them in."""

import shutil

import pytest

import crowdveil
from corpus import write_rows
from corpus.tables.table import open_table
from tests.bank import answers, fill, finish
from tests.workspace import read_csv


@pytest.mark.slow
def test_a_workbook_may_be_filled_in_over_several_calls(done):
    sheet = done.run_dir / "review.xlsx"
    assert done("review", "--xlsx", "--size", 6).status == 3
    fill(sheet, rows=slice(4))
    result = done("review", "--sheet")
    assert (result.status, "Learnt:    4" in result.out, "the 2 empty" in result.out) == (
        3,
        True,
        True,
    )
    fill(sheet)
    assert (done("review", "--sheet").status, sheet.exists()) == (0, False)


def test_mistakes_in_a_sheet_are_named_and_cost_no_other_answer(done):
    sheet = done.run_dir / "review.csv"
    done("review", "--sheet", "--size", 6)
    rows = fill(sheet)
    rows[0]["label"] = "theft"
    rows[1]["key"] = "1.2E+10"  # known by its text all the same
    rows[2]["text"] = rows[3]["text"]
    rows.append({"key": "k0", "text": "a row of the owner's own", "label": "cards"})
    write_rows(sheet, list(rows[0]), rows)
    done.write_records((id, t + "!" * (t == rows[4]["text"]), g) for id, t, g in done.records)
    result = done("review", "--sheet")
    assert result.status == 2
    for message in (
        "row 2: unknown label",
        "row 4: the key is another row's",
        "row 6: the record has been edited",
        "row 8: no record has this key",
    ):
        assert message in result.err
    assert not any(row["text"] in result.err for row in rows)
    assert read_csv(sheet) == rows
    assert len(answers(done)) == 3


def annotate(sheet, rows):
    rows = [row | {"note": f"note {n}"} for n, row in enumerate(rows)]
    write_rows(sheet, list(rows[0]), rows)
    return rows


@pytest.mark.slow
def test_a_column_that_the_owner_adds_is_never_erased(done):
    job = crowdveil.Project.open(done.file)
    sheet = job.review(4).sheet
    rows = annotate(sheet, fill(sheet, rows=slice(2)))
    assert (job.review().left, read_csv(sheet)) == (2, rows)
    rows = annotate(sheet, fill(sheet))
    assert job.review().sheet is None
    assert read_csv(done.run_dir / "old-sheets/001-review.csv") == rows

    sheet = job.check(3).sheet
    rows = annotate(sheet, fill(sheet))
    assert read_csv(job.check(5).sheet)[:3] == rows


@pytest.mark.parametrize("command", ["review", "check"])
@pytest.mark.slow
def test_two_rows_with_one_key_must_agree(done, command):
    sheet = done.run_dir / f"{command}.csv"
    done(command, "--sheet", "--size", 3)
    rows = fill(sheet, lambda text: "cards")
    write_rows(sheet, list(rows[0]), [*rows, rows[0] | {"label": "loans"}, rows[1]])
    result = done(command, "--sheet")
    assert (result.status, "row 2: two rows" in result.err, "row 5." in result.err) == (2, 1, 1)
    assert answers(done) == {row["text"]: "cards" for row in rows[1:]}


@pytest.mark.slow
def test_a_text_is_known_though_a_spreadsheet_drops_its_apostrophe(bank):
    bank.write_records((id, f"'tis {text}", label) for id, text, label in bank.records)
    finish(bank)
    sheet = crowdveil.Project.open(bank.file).review(2).sheet
    rows = fill(sheet)
    write_rows(sheet, list(rows[0]), [r | {"key": "1e5", "text": r["text"][1:]} for r in rows])
    assert bank("review", "--sheet").status == 0
    assert [text[:4] for text in answers(bank)] == ["'tis"] * 2


@pytest.mark.parametrize("spoilt", ["theft", '"cards'])
@pytest.mark.slow
def test_forget_takes_one_row_out_of_a_sheet_however_it_was_filled_in(done, spoilt):
    job = crowdveil.Project.open(done.file)
    sheet = job.review(4).sheet
    gone, mistaken, *others = annotate(sheet, fill(sheet))
    lines = sheet.read_text().splitlines(keepends=True)
    lines[2] = lines[2].replace(f",{mistaken['label']},", f",{spoilt},")
    sheet.write_text("".join(lines))
    (done.run_dir / "old-sheets").mkdir()
    old = shutil.copy(sheet, done.run_dir / "old-sheets/001-review.csv")
    job.forget(next(id for id, text, _ in done.records if text == gone["text"]))
    for left in (sheet.read_text(), old.read_text()):
        assert gone["text"] not in left and left.endswith("".join(lines[2:]))
    sheet.write_text(sheet.read_text().replace(spoilt, "cards"))
    assert job.review().answers == 1 + len(others)


@pytest.mark.slow
@pytest.mark.parametrize("start", ["'tis", "'=1+1", "'-5 degrees"])
def test_the_owner_is_shown_each_text_with_its_apostrophe(bank, start):
    bank.write_records((id, f"{start} {text}", label) for id, text, label in bank.records)
    finish(bank)
    job, asked = crowdveil.Project.open(bank.file), []
    job.review(1, ask=asked.append)
    shown = [*asked, read_csv(job.review(1).sheet)[0]["text"]]
    shown += [row.text("text") for row in open_table(job.check(1, xlsx=True).sheet)]
    assert len(shown) == 3
    assert set(shown) <= {text for _, text, _ in bank.records}
    fill(bank.run_dir / "review.csv")
    assert (job.review().learnt, list(bank.run_dir.glob("old-sheets/*"))) == (1, [])
