"""A row for each item and a column for each worker, with or without their names."""

import pandas as pd
import pytest

from aggregation import read_wide
from corpus.errors import InputError

TABLE = pd.DataFrame({"ann": [1, 0, 1, 0], "bob": [1, None, None, 0], "cy": [None, 0, None, 1]})


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (TABLE, {}),
        (TABLE.set_axis(range(3), axis=1), {}),
        (TABLE, {"na_rep": "NaN"}),
        (TABLE, {"sep": ";", "decimal": ","}),
        (TABLE, {"header": False, "index": False, "float_format": "%.18e"}),
        (TABLE.set_axis([0.0, 1.0, 2.0, 3.0]), {}),
        (TABLE.assign(**{"": range(4)}), {"index": False}),
        (TABLE, {"header": False, "index": False, "na_rep": "NaN"}),
        (TABLE, {"header": False, "index": False, "na_rep": "NA"}),
    ],
)
def test_wide_tables_from_pandas(tmp_path, table, options):
    table.to_csv(tmp_path / "a.csv", **options)
    votes, items = read_wide(tmp_path / "a.csv")
    assert (items, "".join(votes["item"]), "".join(votes["label"])) == (
        list("1234"),
        "11223444",
        "11001001",
    )


def test_a_wide_tables_own_names_are_kept(tmp_path):
    TABLE.set_axis(list("wxyz")).rename_axis("task").to_csv(tmp_path / "a.csv")
    votes, items = read_wide(tmp_path / "a.csv")
    assert (items, set(votes["worker"])) == (list("wxyz"), {"ann", "bob", "cy"})


NAMED = "item,ann,bob\na1,yes,no\na2,no,\na3,yes,yes\n"


@pytest.mark.parametrize(
    "content",
    [
        NAMED.replace("\n", ",\n"),
        NAMED.replace("item", "").replace("\n", ",\n"),
        NAMED.replace("\n", "\n,,\n"),
        f"Votes of May\n\n{NAMED}",
        f"```csv\n{NAMED}```\n",
        f"sep=;\n{NAMED.replace(',', ';')}",
        "ann,bob,item\nyes,no,a1\nno,,a2\nyes,yes,a3\n",
        f"Votes of May,,\n,,\n{NAMED.replace('item', '')}",
        "item,text,ann,bob,Notes\na1,Hi,yes,no,odd\na2,Bye,no,,\na3,Hi,yes,yes,odd\n",
    ],
)
def test_a_wide_table_with_names_is_read_however_it_is_saved(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    votes, items = read_wide(tmp_path / "a.csv")
    assert (items, list(map(" ".join, votes.to_numpy()))) == (
        ["a1", "a2", "a3"],
        ["a1 ann yes", "a1 bob no", "a2 ann no", "a3 ann yes", "a3 bob yes"],
    )


@pytest.mark.parametrize("corner", ["item", ""])
def test_a_wide_tables_header_alone_is_no_votes(tmp_path, corner):
    (tmp_path / "a.csv").write_text(f"{corner},ann,bob\n")
    with pytest.raises(InputError, match="looks like a header"):
        read_wide(tmp_path / "a.csv")


def test_a_wide_tables_column_that_may_hold_remarks_is_named_and_refused(tmp_path):
    (tmp_path / "a.csv").write_text("item,ann,bob,Why\na1,yes,no,odd\na2,no,yes,\n")
    with pytest.raises(InputError, match=r"the column Why shares no label.*--label"):
        read_wide(tmp_path / "a.csv")
    votes, _ = read_wide(tmp_path / "a.csv", labels=["yes", "no", "odd"])
    assert set(votes["worker"]) == {"ann", "bob", "Why"}


@pytest.mark.parametrize("units", ["-,-,-", ",(0 or 1),[0 or 1]"])
def test_a_row_of_units_is_left_out_and_named(tmp_path, units, caplog):
    (tmp_path / "a.csv").write_text(f",ann,bob\n{units}\n0,1,1\n1,0,0\n2,1,0\n")
    votes, items = read_wide(tmp_path / "a.csv")
    assert (items, "".join(votes["label"])) == (["1", "2", "3"], "110010")
    assert "row 2 has no item or label" in caplog.text
    assert "title" not in caplog.text


def test_a_dash_that_is_a_label_is_no_unit(tmp_path):
    (tmp_path / "a.csv").write_text("item,ann,bob\n,-,-\na2,+,+\na3,+,-\n")
    with pytest.raises(InputError, match="looks like a header"):
        read_wide(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("content", "message"),
    [("0,1,2\n1,1,0\n0,0,0\n", "looks like a header"), ("x,NA\nNA,y\nx,x\n", "missing vote")],
)
def test_a_doubtful_wide_table_is_refused_until_the_labels_are_listed(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=f"{message}.*--label"):
        read_wide(tmp_path / "a.csv")
    votes, _ = read_wide(tmp_path / "a.csv", labels=list("012xy"))
    assert set(votes["label"]) in (set("012"), set("xy"))


BARE = "yes,no\nno,\n" * 5


@pytest.mark.parametrize(
    ("content", "workers"),
    [
        (f"sep=;\n{BARE.replace(',', ';')}", "1 2"),
        (f"```csv\n{BARE}```\n", "1 2"),
        (f"{BARE}\n  \n", "1 2"),
        (f"Votes of May,\n,\n{BARE}", "1 2"),
        (f"# Exported in May\n# By ann\n{BARE}", "1 2"),
        (f"ann,bob\n{BARE}", "ann bob"),
        (f"Votes of May\n\nann,bob\n{BARE}", "ann bob"),
    ],
)
@pytest.mark.parametrize("labels", [None, ["yes", "no"]])
def test_items_are_numbered_from_the_first_row_of_votes(tmp_path, content, workers, labels):
    (tmp_path / "a.csv").write_text(content)
    votes, items = read_wide(tmp_path / "a.csv", labels=labels)
    first, second = workers.split()
    assert items == [str(number) for number in range(1, 11)]
    assert votes.to_numpy().tolist()[:3] == [
        ["1", first, "yes"],
        ["1", second, "no"],
        ["2", first, "no"],
    ]


@pytest.mark.parametrize("start", ["odd,\n,\n", "odd,rare\n,\n"])
def test_a_listed_label_is_never_a_title_and_an_empty_row_is_named(tmp_path, start, caplog):
    (tmp_path / "a.csv").write_text(start + BARE)
    votes, items = read_wide(tmp_path / "a.csv", labels=["yes", "no", "odd", "rare"])
    assert (len(items), votes["label"][0]) == (12, "odd")
    assert "such as row 2, counts as an item" in caplog.text


@pytest.mark.parametrize(
    ("content", "multiple"),
    [("a;b,a;c,b;c\n" + "a,b,c\n" * 10, True), ("bird\n\ncat\ncat\ndog\ndog\n", False)],
)
def test_a_first_row_of_rare_answers_is_not_dropped_on_a_guess(tmp_path, content, multiple):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match="may hold votes"):
        read_wide(tmp_path / "a.csv", multiple=multiple)


def test_a_first_row_of_misspelt_labels_is_not_taken_for_names(tmp_path):
    (tmp_path / "a.csv").write_text("postive,negativ\n" + "positive,negative\n" * 10)
    with pytest.raises(InputError, match="row 1"):
        read_wide(tmp_path / "a.csv", labels=["positive", "negative"])


FULL = "yes,no,yes\nno,,no\n" * 5


@pytest.mark.parametrize("labels", [None, ["yes", "no"]])
@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (f"Votes of May,,\n{FULL}", "row 2 is item 1"),
        (FULL.replace("\n", ",seen\n").replace("seen", "Remarks", 1), "column Remarks is left"),
        ("1,2,3,Notes\n" + FULL.replace("\n", ",odd\n"), "column Notes is left"),
    ],
)
def test_a_title_or_remarks_beside_bare_votes_change_nothing(
    tmp_path, content, warning, labels, caplog
):
    (tmp_path / "clean.csv").write_text(FULL)
    (tmp_path / "a.csv").write_text(content)
    (votes, items), (clean, clean_items) = (
        read_wide(tmp_path / name, labels=labels) for name in ("a.csv", "clean.csv")
    )
    assert (votes.to_numpy().tolist(), items) == (clean.to_numpy().tolist(), clean_items)
    assert warning in caplog.text


@pytest.mark.parametrize("rest", [FULL + "yes,,\n", FULL + "yes,odd,\n", "yes,no,yes\nno,,no\n"])
def test_a_lone_first_cell_may_be_a_vote_among_lone_or_rare_or_few_votes(tmp_path, rest):
    (tmp_path / "a.csv").write_text(f"maybe,,\n{rest}")
    with pytest.raises(InputError, match="may hold votes"):
        read_wide(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("comment,comment,ask\nspam,ask,ask\n", None),
        ("comment,ask,ask\nspam,ask,ask\n", ["ask", "comment", "spam"]),
    ],
)
def test_a_worker_whose_first_vote_is_for_comment_is_kept(tmp_path, content, labels):
    (tmp_path / "a.csv").write_text(content)
    votes, _ = read_wide(tmp_path / "a.csv", labels=labels)
    assert len(votes) == 6
