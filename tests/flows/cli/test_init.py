import csv
import io
import json
import tomllib

import pytest

from crowdveil import Project
from crowdveil.inputs import Inputs

READING = {"encoding": "utf-8", "separator": ","}
TEXTS = ["my card was stolen last night", "please close my account", "the app will not open"]


@pytest.fixture
def init(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(rows, *options, file="data.csv"):
        if rows:
            with (tmp_path / file).open("w", newline="", encoding="utf-8") as sink:
                csv.writer(sink).writerows(rows)
        result = cli("init", file, *options)
        written = tmp_path / "project.toml"
        result.tables = tomllib.loads(written.read_text()) if written.exists() else None
        return result

    return run


def tickets(*columns):
    return [("text", *columns), *((t, *(f"v{i}" for _ in columns)) for i, t in enumerate(TEXTS))]


@pytest.mark.parametrize(("persons", "epsilon"), [(299, 0), (300, 3)])
def test_a_corpus_that_is_too_small_for_epsilon_to_pay_spends_none(init, persons, epsilon):
    rows = [("customer_id", "text"), *((n % persons, TEXTS[n % 3]) for n in range(600))]
    result = init(rows, "--question", "Stolen?", "--person", "customer_id")
    assert Project.open("project.toml").settings.guarantee.epsilon == epsilon
    assert ("fewer than 300 people" in result.out) == (epsilon == 0)


@pytest.mark.slow
def test_delta_is_not_worked_out_from_the_number_of_records(init, cli):
    options = ("--question", "Stolen?", "--text", "text", "--person", "")
    written = init([("text",), *[("a",)] * 100_001], *options).tables
    assert written["privacy"] == {"pii": "default", "rewriter": "synthetic", "epsilon": 3}
    refused = cli("preview", "project.toml")
    assert (refused.status, "δ is public" in refused.err) == (2, True)


def test_the_defaults_protect_persons_at_epsilon_three(init, monkeypatch):
    monkeypatch.setattr("flows.cli.commands.init.FEWEST_UNITS", 0)
    options = ["--question", "Which team?", "--labels", "cards,fraud,other"]
    result = init(tickets("ticket_id", "customer_id"), *options, "--describe", "Fraud=Theft, a=b")
    settings = Project.open("project.toml").settings
    assert (settings.guarantee.epsilon, settings.guarantee.unit) == (3, "person")
    assert (settings.data.id, settings.data.person) == ("ticket_id", "customer_id")
    assert (settings.task.target, settings.task.descriptions) == (None, {"fraud": "Theft, a=b"})
    assert "Describe each label" in result.out


def test_two_labels_have_a_target(init):
    assert init(tickets()).tables["task"]["target"] == "yes"


@pytest.mark.parametrize(
    ("columns", "person"),
    [
        (["Customer Name", "Customer Email", "Customer Age"], "Customer Email"),
        (["email", "userId"], "userId"),
        (["Assignee", "Reporter"], "Reporter"),
        (["E-mail", "status"], "E-mail"),
        (["username"], "username"),
        (["PATIENT_NO"], "PATIENT_NO"),
        (["id", "agent_id", "Customer Satisfaction Rating", "account_type", "name"], None),
    ],
)
def test_which_column_names_a_person(init, columns, person):
    assert init(tickets(*columns)).tables["data"].get("person") == person


def with_repeats(column):
    return [("text", column), *((f"{TEXTS[n % 3]} {n}", f"K{n % 4}0021") for n in range(12))]


def test_a_column_that_may_name_persons_is_not_decided_without_the_owner(init, tmp_path):
    result = init(with_repeats("Kunde"))
    assert (result.status, result.tables, "K00021" in result.err) == (2, None, False)
    assert '--person "Kunde"' in result.err and '--person ""' in result.err
    assert init(None, "--person", "Kunde").tables["data"]["person"] == "Kunde"


@pytest.mark.parametrize(("answer", "person"), [("Kunde", "Kunde"), ("none", "")])
def test_at_a_terminal_it_asks_for_the_person(init, monkeypatch, answer, person):
    typed = io.StringIO(f"\n\n{answer}\n")
    typed.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", typed)
    result = init(with_repeats("Kunde"), "--question", "Lost?", "--labels", "yes,no")
    assert result.tables["data"]["person"] == person


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        ("customer_says", "agent_response"),
        ("instruction", "response"),
        ("message", "reply"),
        ("Anliegen", "Agent Notes"),
        ("Nachricht", "Antwort"),
        ("inbound", "outbound"),
    ],
)
def test_neither_a_reply_nor_a_number_for_each_row_is_chosen(init, said, reply):
    thanks = (
        "Thank you for writing to us. We have passed case {} to the right team, who will reply."
    )
    rows = [(f"C{n}", f"fern{n % 4}", f"{TEXTS[n % 3]} {n}", thanks.format(n)) for n in range(12)]
    data = init([("contact_id", "screen_name", said, reply), *rows]).tables["data"]
    assert (data["text"], data["person"]) == (said, "screen_name")


def test_length_alone_does_not_choose_between_two_columns_of_sentences(init):
    rows = [(n, f"{TEXTS[0]} {n}", f"{TEXTS[1]}, {TEXTS[2]} {n}") for n in range(12)]
    result = init([("nr", "vraag", "reactie"), *rows])
    assert (result.status, "'reactie', 'vraag'" in result.err) == (2, True)
    assert init(None, "--text", "vraag").tables["data"]["text"] == "vraag"


def test_a_contacts_number_for_each_row_is_no_person(init):
    assert "person" not in init(tickets("contact_id")).tables["data"]


def test_a_person_is_found_within_an_object(init, tmp_path):
    posts = [{"text": TEXTS[n % 3], "user": {"id": n % 2, "posts": n}} for n in range(6)]
    (tmp_path / "posts.json").write_text(json.dumps(posts))
    result = init(None, "--question", "Lost?", file="posts.json")
    assert "column 'user.id' names 2" in result.out


def test_in_a_survey_the_response_is_the_text(init):
    rows = [("What went wrong with your order?", f"{TEXTS[n % 3]} {n}") for n in range(12)]
    assert init([("question", "response"), *rows]).tables["data"]["text"] == "response"


def test_the_encoding_and_separator_that_it_finds_are_those_of_the_job(init, tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("id;text\n1;please refund Łukasz Wałęsa, today\n", encoding="cp1250")
    written = init(None, "--question", "Lost?").tables["data"]
    assert (written["encoding"], written["separator"]) == ("cp1250", ";")
    with data.open("a", encoding="cp1252") as file:
        file.writelines(f"{n};très désolé, ça coûte £5 à l’hôtel\n" for n in range(2, 50))
    records, _ = Inputs(Project.open("project.toml").settings).read_records()
    assert records[0].text == "please refund Łukasz Wałęsa, today"


def test_a_person_column_with_gaps_is_not_passed_over(init):
    rows = [*tickets("customer_id"), ("one more message from nobody", "")]
    result = init(rows)
    assert (result.status, result.tables, "row 5" in result.err) == (2, None, True)
    assert init(rows, "--person", "").tables["data"]["person"] == ""


def test_at_a_terminal_it_asks_for_the_task(init, monkeypatch):
    typed = io.StringIO('Which team?\ncards, fraud,other\nA "lost" card\nTheft\n\n')
    typed.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", typed)
    assert init(tickets()).tables["task"] == {
        "question": "Which team?",
        "labels": ["cards", "fraud", "other"],
        "descriptions": {"cards": 'A "lost" card', "fraud": "Theft"},
    }


@pytest.mark.parametrize(
    "options",
    [["--labels", "a,A"], ["--describe", "yes"], ["--labels", "a,b", "--describe", "c=what"]],
)
def test_unusable_labels_write_nothing(init, options):
    result = init(tickets(), *options)
    assert (result.status, result.tables) == (2, None)


@pytest.mark.parametrize("numbered", [False, True])
def test_a_file_with_no_header_is_refused_and_not_quoted(init, numbered):
    result = init([(str(i), text)[not numbered :] for i, text in enumerate(TEXTS)])
    assert (result.status, result.tables) == (2, None)
    assert ("header" in result.err, "stolen" in result.err) == (True, False)


def test_columns_can_be_named_and_files_globbed(init, tmp_path):
    for month in ("jan", "feb"):
        (tmp_path / f"{month}.csv").write_text(f"Nr,Anliegen\n{month}1,{TEXTS[0]}\n")
    result = init(None, "--text", "Anliegen", "--id", "Nr", file="*.csv")
    assert result.tables["data"] == {"path": "*.csv", "text": "Anliegen", "id": "Nr"} | READING
    assert "for 2 records" in result.out


def test_repeated_columns_do_not_stop_it(init):
    rows = [(f"BUG-{i}", text, "ok then", "a b c d e f g h i j") for i, text in enumerate(TEXTS)]
    result = init([("Issue key", "Description", "Comment", "Comment"), *rows])
    assert (
        result.tables["data"]
        == {"path": "data.csv", "text": "Description", "id": "Issue key"} | READING
    )


def test_a_survey_and_a_chat_log_have_their_text_found(init, tmp_path):
    ids = [f'{{"ImportId":"QID{n}"}}' for n in range(3)]
    head = [("StartDate", "Q1", "Q2"), ("Start Date", "How was it?", "Tell us more"), ids]
    survey = init([*head, *(("2026-01-02 10:00:00", 4, text) for text in TEXTS)])
    assert (survey.tables["data"]["text"], "3 records" in survey.out) == ("Q2", True)
    (tmp_path / "project.toml").unlink()
    (tmp_path / "a.jsonl").write_text('{"id": 1, "turns": [{"said": "my card was stolen"}]}')
    assert init(None, file="a.jsonl").tables["data"]["text"] == "turns"


def test_a_column_of_known_labels_is_taken_for_nothing_else(init):
    rows = [(f"{TEXTS[n % 3]} {n}", f"team-{n % 6}") for n in range(12)]
    data = init([("text", "user_id"), *rows], "--known", "user_id").tables["data"]
    assert (data["known"], "person" in data) == ("user_id", False)
