import csv
from pathlib import Path

import pandas as pd
import pytest

from aggregation import aggregate, read_votes, read_wide, write_wide
from corpus.errors import InputError
from flows.cli import main

VOTES = "item,worker,label\n007,a,Sí\n007,b,Sí\n007,c,NA\nNA,a,NA\nNA,b,NA\n1.0,a,?\n"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("votes.csv", VOTES)


def save(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def rows(name):
    return list(csv.reader(Path(name).read_text(encoding="utf-8").splitlines()))


def run(arguments):
    with pytest.raises(SystemExit) as stop:
        main(["aggregate", *arguments.split()])
    return stop.value.code


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (VOTES.replace(",", ";").replace("\n", "\r\n"), "cp1252"),
        (VOTES.replace(",", "\t"), "utf-16"),
        (
            "Votes of March\n\n" + VOTES.replace("item,worker", "Task, Worker ") + ",,\n",
            "utf-8-sig",
        ),
        (VOTES.replace("b,Sí", "b, sí "), "utf-8"),
        (VOTES.replace("b,Sí", "b,Si\u0301"), "utf-8"),
        (VOTES.replace("\n", ",\n").replace("label,", "label,version"), "utf-8"),
    ],
)
def test_votes_as_people_save_them(text, encoding):
    found = read_votes(save("other.csv", text, encoding))
    pd.testing.assert_frame_equal(found, read_votes("votes.csv"))


def test_look_alike_workers_stay_apart_and_never_vote_twice_on_an_item(caplog):
    votes = read_votes(save("other.csv", "item,worker,label\na,ann,1\nb,ANN,1\n"))
    assert votes["worker"].nunique() == 2
    assert "row 3: the worker is nearly the same as in other.csv, row 2" in caplog.text
    for one, other in (("ann", "ANN"), ("7", "7.0")):
        with pytest.raises(InputError, match=r"row 3: .*nearly the same.*row 2"):
            read_votes(save("other.csv", f"item,worker,label\na,{one},1\na,{other},1\n"))


def test_a_number_that_pandas_gave_a_point_is_the_same_label():
    votes = read_votes(save("other.csv", "item,worker,label\na,ann,1.0\nb,ann,1.0\na,bob,1\n"))
    assert set(votes["label"]) == {"1"}


def test_the_command_writes_a_row_for_every_item():
    assert run("votes.csv -o out.csv --method mv --workers w.csv --posteriors p.csv") == 0
    assert rows("out.csv") == [
        ["item", "label", "confidence", "tie"],
        ["007", "Sí", "0.666667", "false"],
        ["NA", "NA", "1.0", "false"],
        ["1.0", "", "", "false"],
    ]
    assert [row[:3] for row in rows("w.csv")[1:]] == [list("a21"), list("b20"), list("c10")]
    assert rows("p.csv")[:2] == [
        ["item", "entropy", "p_NA", "p_Sí"],
        ["007", "0.636514", "0.333333", "0.666667"],
    ]


def test_the_command_scores_and_compares(capsys):
    save("gold.csv", "item,label\n007,sí\nNA,NA\n1.0,Sí\n")
    assert run("votes.csv -o out.csv --target sí --gold gold.csv") == 0
    assert "F1, of Sí 0.667" in " ".join(capsys.readouterr().out.split())
    assert run("votes.csv -o t0.csv --method t0 --target NA --gold gold.csv --against out.csv") == 0
    assert "F1 0.667 against 1.000: a difference of -0.333" in capsys.readouterr().out


def test_controls_are_used_but_not_scored(capsys):
    save("known.csv", "item,label\n007,NA\n")
    save("gold.csv", "item,label\n007,NA\nNA,NA\n")
    assert run("votes.csv -o out.csv --method mv --controls known.csv --gold gold.csv") == 0
    assert rows("out.csv")[1][:2] == ["007", "NA"]
    assert "On 1 gold" in capsys.readouterr().out


def test_keep_withholds_the_least_certain():
    assert run("votes.csv -o out.csv --method mv --keep 0.5") == 0
    assert [row[1] for row in rows("out.csv")[1:]] == ["", "NA", ""]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("", "bad.csv", "bad.csv is empty"),
        ("item,worker,label\n", "bad.csv", "holds no votes"),
        ("item,label\na,x\n", "bad.csv", "no column 'worker'"),
        ("item,worker,label\na,w,x\nsecret,,x\n", "bad.csv", "bad.csv, row 3: the worker is empty"),
        ("item,worker,label\na,w,secret\n", "bad.csv --label x --label y", "bad.csv, row 2"),
        ("item,label\nsecret,x\n", "votes.csv --gold bad.csv", "bad.csv: No item has both"),
        ("item,label\nsecret,x\nsecret,y\n", "votes.csv --gold bad.csv", "bad.csv, row 3"),
        ("item,label\nsecret,NA\n", "votes.csv --controls bad.csv", "No item of bad.csv"),
        ("x,y\nx,y,x\n", "bad.csv --wide", "bad.csv, row 2: 3 columns"),
        ("ann,bob\nx,y\nx,x\n", "bad.csv --wide", "looks like a header"),
        ("Votes,\nx,y\nx,x\n", "bad.csv --wide", "looks like a header"),
        ("".join(f"secret{n},x,y\n" for n in range(10)), "bad.csv --wide", "looks like item ids"),
        ("item,label\n007,0\nNA,1\n", "votes.csv --gold bad.csv", "shares no label"),
        ("", "votes.csv --method t1", "--target"),
        ("", "votes.csv --target maybe", "not one of the labels"),
        ("", "votes.csv --against bad.csv", "--gold"),
        ("", "votes.csv --workers votes.csv", "would be overwritten"),
        ("", "absent.csv", "absent.csv"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(capsys, text, arguments, message):
    save("bad.csv", text)
    assert run(f"{arguments} -o out.csv") == 2
    error = capsys.readouterr().err
    assert message in error
    assert "secret" not in error
    assert not Path("out.csv").exists()
    assert Path("votes.csv").read_text(encoding="utf-8") == VOTES


@pytest.mark.parametrize("delimiter", ",;\t")
def test_wide_results_line_up_with_the_rows(delimiter):
    save("wide.csv", "0,1,,1\n\n,,,\n,0,0,\n".replace(",", delimiter))
    assert run("wide.csv --wide --method mv -o out.csv") == 0
    assert [row[:2] for row in rows("out.csv")[1:]] == [
        ["1", "1"],
        ["2", ""],
        ["3", ""],
        ["4", "0"],
    ]


def test_wide_files_round_trip_and_hold_no_formula():
    votes = pd.DataFrame({"item": ["b", "b", "a"], "worker": [7, 3, 7], "label": "=1,2"})
    items, workers = write_wide(votes, "wide.csv", items=["b", "c", "a"])
    assert (list(items), list(workers)) == (["b", "c", "a"], [3, 7])
    assert rows("wide.csv") == [["'=1,2", "'=1,2"], ["", ""], ["", "'=1,2"]]
    again, numbers = read_wide("wide.csv")
    assert aggregate(again, items=numbers).labels.tolist() == ["=1,2", None, "=1,2"]


def test_the_wide_format_refuses_what_it_cannot_hold():
    votes = pd.DataFrame({"item": "a", "worker": "w", "label": ["x", "y"]})
    for lossy in (votes, votes.assign(version=[1, 2])):
        with pytest.raises(InputError, match="one answer from each worker"):
            write_wide(lossy, "wide.csv")


@pytest.mark.parametrize("multiple", [False, True])
def test_a_spreadsheets_error_is_no_class(multiple):
    path = save("votes.csv", "item,worker,label\n1,a,yes\n1,b,#REF!\n")
    with pytest.raises(InputError, match="row 3: this is a spreadsheet's error"):
        read_votes(path, multiple=multiple)


def test_a_first_row_with_a_label_is_no_row_of_units():
    with pytest.raises(InputError, match="row 2: the item is empty"):
        read_votes(save("votes.csv", "item,worker,label\n,a,yes\n1,b,no\n"))
