"""Votes as other tools export them. Every shape holds the same five votes and one abstention."""

import json
from unicodedata import normalize

import pandas as pd
import pytest
from click.testing import CliRunner

from aggregation import aggregate, read_votes
from corpus.errors import InputError
from flows.cli.commands.aggregate import command

VOTES = {
    "a1": {"ann": "yes", "bob": "yes", "cy": "no"},
    "a2": {"ann": "no", "bob": "no", "cy": None},
}
LONG = [(item, worker, label) for item in VOTES for worker, label in VOTES[item].items()]


def triples(frame):
    return sorted((i, w, label if isinstance(label, str) else None) for i, w, label in frame.values)


def save(path, rows):
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".csv":
        pd.DataFrame(rows).to_csv(path, index=False)
    else:
        path.write_text(json.dumps(rows))
    return path


def listed(label):
    return [label] if label else []


@pytest.mark.parametrize("suffix", [".json", ".csv"])
def test_a_label_in_a_list(tmp_path, suffix):
    rows = [{"item": i, "worker": w, "label": listed(label)} for i, w, label in LONG]
    assert triples(read_votes(save(tmp_path / f"a{suffix}", rows))) == LONG
    assert aggregate(pd.DataFrame(rows), method="mv").labels.tolist() == ["yes", "no"]


@pytest.mark.parametrize(("suffix", "wrap"), [(".json", listed), (".csv", lambda label: label)])
def test_doccano_has_a_file_for_each_worker(tmp_path, suffix, wrap):
    for worker in VOTES["a1"]:
        rows = [{"id": i, "text": "x", "label": wrap(VOTES[i][worker])} for i in VOTES]
        path = save(tmp_path / "export" / f"{worker}{suffix}", rows)
    assert triples(read_votes(path.parent)) == LONG
    assert triples(read_votes(path.with_stem("*"))) == LONG
    with pytest.raises(InputError, match=r"--worker-column.*name the folder"):
        read_votes(path, item="id")


@pytest.mark.parametrize("suffix", [".json", ".csv"])
def test_argilla_flattened(tmp_path, suffix):
    rows = [
        {
            "id": item,
            "q.responses": [label or "yes" for label in votes.values()] + ["yes"],
            "q.responses.users": [*votes, "dee"],
            "q.responses.status": [(v and "submitted") or "discarded" for v in votes.values()]
            + ["draft"],
        }
        for item, votes in VOTES.items()
    ]
    rows.append({"id": "unanswered", "q.responses": None})
    assert triples(read_votes(save(tmp_path / f"a{suffix}", rows))) == LONG[:-1]
    rows[0]["q.responses.users"].pop()
    with pytest.raises(InputError, match="do not match"):
        read_votes(save(tmp_path / f"a{suffix}", rows))


def test_argilla_nested_with_two_questions(tmp_path):
    answers = {i: [{"value": v, "user_id": w} for w, v in VOTES[i].items()] for i in VOTES}
    rows = [{"id": item, "responses": {"why": [], "q": answers[item]}} for item in VOTES]
    assert triples(read_votes(save(tmp_path / "a.json", rows), label="q")) == LONG
    with pytest.raises(InputError, match=r"why, q.*--label-column"):
        read_votes(tmp_path / "a.json")


def test_label_studio_names_the_label_after_its_control(tmp_path):
    rows = [
        {"annotation_id": n, "annotator": w, "id": i, "sentiment": label, "text": "x"}
        for n, (i, w, label) in enumerate(LONG)
    ]
    assert triples(read_votes(save(tmp_path / "a.csv", rows))) == LONG
    with pytest.raises(InputError, match="--label-column"):
        read_votes(save(tmp_path / "a.csv", [row | {"source": "web"} for row in rows]))


def test_label_studios_votes_under_a_second_name_are_not_passed_over(tmp_path):
    def task(id, name):
        result = {"type": "choices", "from_name": name, "value": {"choices": ["yes"]}}
        return {"id": id, "annotations": [{"completed_by": 1, "result": [result]}]}

    path = save(tmp_path / "a.json", [task(1, "label"), task(2, "mood")])
    with pytest.raises(InputError, match=r'"mood", and not to "label".*--label-column'):
        read_votes(path)
    assert triples(read_votes(path, label="mood")) == [("2", "1", "yes")]
    for names in (("label", "Label."), ("humeur générale", normalize("NFD", "humeur générale"))):
        path = save(tmp_path / "a.json", [task(*pair) for pair in enumerate(names)])
        assert triples(read_votes(path)) == [("0", "1", "yes"), ("1", "1", "yes")]


def test_named_columns_and_a_total(tmp_path):
    rows = [{"Doc": i, "Who": w, "Says": label or "NaN"} for i, w, label in LONG]
    path = save(tmp_path / "a.csv", [*rows, {"Doc": "Total", "Who": "", "Says": 6}])
    assert triples(read_votes(path, item="doc", worker="who", label="says")) == LONG


@pytest.mark.parametrize(
    "both", [["a", "b"], "['a', 'b']", '{"choices": ["a", "b"]}', "a#c", "b, a"]
)
def test_several_labels_in_a_vote_are_refused(tmp_path, both):
    rows = [{"item": 1, "worker": w, "label": label} for w, label in enumerate(["a", "b", both])]
    with pytest.raises(InputError, match=r"row 3.*one label a vote"):
        read_votes(save(tmp_path / "a.json", rows))
    if isinstance(both, str):
        assert read_votes(tmp_path / "a.json", labels=["a", "b", both])["label"][2] == both
    else:
        with pytest.raises(InputError, match="Vote 3 holds several"):
            aggregate(pd.DataFrame(rows))


@pytest.mark.parametrize("users", ["['u1' 'u2']", "[UUID('u1'), UUID('u2')]"])
def test_argilla_as_numpy_and_python_print_it(tmp_path, users):
    path = tmp_path / "a.csv"
    path.write_text(f"id,q.responses,q.responses.users\na,['yes' 'no'],\"{users}\"\n")
    assert read_votes(path).to_numpy().tolist() == [["a", "u1", "yes"], ["a", "u2", "no"]]


def test_label_studios_unlabelled_tasks_are_no_votes(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("annotation_id,annotator,id,mood,text\n1,3,7,glad,hi\n,,8,,bye\n")
    assert read_votes(path).to_numpy().tolist() == [["7", "3", "glad"]]


def test_the_command_takes_the_columns_names_and_an_encoding(tmp_path):
    votes, gold, out = (tmp_path / name for name in ("votes.csv", "gold.csv", "out.csv"))
    votes.write_text("Nr,Kto,Ocena,Wariant\n1,Michał,żal,a\n1,Ola,żal,b\n", encoding="cp1250")
    gold.write_text("Nr,Ocena\n1,żal\n", encoding="utf-8")
    names = {"item": "Nr", "worker": "Kto", "label": "Ocena", "version": "Wariant"}
    options = [f"--{role}-column={name}" for role, name in names.items()]
    arguments = [str(votes), "-o", str(out), "--gold", str(gold), "--encoding", "cp1250", *options]
    result = CliRunner().invoke(command, [*arguments, "--method", "mv_mv"])
    assert "On 1 gold labels" in result.output
    assert out.read_text(encoding="utf-8").splitlines()[1].startswith("1,żal,")


def test_argillas_nested_export_is_refused_where_it_could_hide_a_draft(tmp_path):
    def export(*records):
        rows = [
            {"id": n, "status": status, "responses": {"q": responses}}
            for n, (status, responses) in enumerate(records)
        ]
        return save(tmp_path / "a.json", rows)

    ann, bob = ({"value": "yes", "user_id": user} for user in ("ann", "bob"))
    assert len(read_votes(export(("completed", [ann]), ("completed", [bob]), ("pending", [])))) == 2
    for doubtful in (("pending", [bob]), ("completed", [ann, bob])):
        with pytest.raises(InputError, match="flatten=True"):
            read_votes(export(("completed", [ann]), doubtful))
    marked = [ann | {"status": "Submitted "}, bob | {"status": "draft"}]
    assert triples(read_votes(export(("pending", marked)))) == [("0", "ann", "yes")]


def test_argilla_1_has_a_response_for_each_user(tmp_path):
    responses = [
        {"user_id": user, "values": {"q": {"value": "yes"}}, "status": status}
        for user, status in (("ann", "submitted"), ("bob", "discarded"))
    ]
    path = save(tmp_path / "a.json", [{"external_id": "a", "responses": responses}])
    assert triples(read_votes(path)) == [("a", "ann", "yes")]


@pytest.mark.parametrize(("key", "wrap"), [("label", str), ("accept", listed)])
def test_prodigy_counts_only_what_was_accepted(tmp_path, key, wrap):
    answers = [(1, "a", "spam", "reject"), (1, "a", "ham", "accept"), (1, "b", "spam", "ignore")]
    rows = [
        {"_input_hash": item, "_annotator_id": worker, key: wrap(label), "answer": answer}
        for item, worker, label, answer in [*answers, (2, "a", "spam", "reject")]
    ]
    path = save(tmp_path / "a.json", rows)
    assert triples(read_votes(path)) == [("1", "a", "ham"), ("2", "a", None)]
    assert list(read_votes(path, label="answer")["label"]) == ["reject", "accept", "reject"]


MTURK = "HITId,AssignmentId,WorkerId,AssignmentStatus,Input.item,Answer.topic\n"


def test_mturks_rejected_work_is_left_out_of_a_file_and_of_a_frame(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(MTURK + "H,1,W1,Approved,a,ham\nH,2,W2,Rejected,a,x\nH,3,W3,Rejected,a,x\n")
    assert triples(read_votes(path)) == [("a", "W1", "ham")]
    names = {"Input.item": "item", "WorkerId": "worker", "Answer.topic": "label"}
    result = aggregate(pd.read_csv(path).rename(columns=names), method="mv")
    assert (list(result.labels), list(result.posteriors)) == (["ham"], ["ham"])
    assert not result.workers["abstentions"].any()


def test_of_several_days_exports_the_last_decision_holds(tmp_path):
    (tmp_path / "b.csv").write_text(MTURK + "H,1,W1,Submitted,a,ham\nH,2,W2,Rejected,a,spam\n")
    (tmp_path / "a.csv").write_text(MTURK + "H,1,W1,Rejected,a,ham\nH,2,W2,Approved,a,spam\n")
    assert triples(read_votes(tmp_path)) == [("a", "W2", "spam")]


@pytest.mark.parametrize(("other", "votes"), [("rejected", 2), ("paid", 1)])
def test_a_status_that_is_the_items_own_withdraws_no_vote(tmp_path, other, votes):
    path = tmp_path / "a.csv"
    path.write_text(f"item,worker,label,status\na,ann,yes,rejected\na,bob,yes,{other}\n")
    assert read_votes(path)["label"].count() == votes


@pytest.mark.parametrize(("user", "joint"), [("user", ":::"), ("user_id", ".")])
def test_potato_has_a_column_for_each_choice(tmp_path, user, joint):
    rows = [
        {user: worker, "instance_id": item, "displayed_text": 'a "b"', f"q{joint}{label}": "true"}
        for item, worker, label in LONG[:-1]
    ]
    rows[0] |= {"span_annotation:::sure": "[]", f"why{joint}text_box": "it says so"}
    path = tmp_path / "annotated_instances.tsv"
    pd.DataFrame(rows).to_csv(path, sep="\t", index=False)
    assert triples(read_votes(path)) == LONG[:-1]
    rows.append({user: "ann", "instance_id": "consent.html", f"I agree{joint}Yes": 1})
    pd.DataFrame(rows).to_csv(path, sep="\t", index=False)
    assert triples(read_votes(path, label="q")) == LONG[:-1]
    with pytest.raises(InputError, match=r"q, I agree.*--label-column"):
        read_votes(path)


def test_a_task_whose_labels_are_accept_and_reject_keeps_its_votes():
    votes = pd.DataFrame({"item": [1, 2], "worker": "ann", "label": ["accept", "reject"]})
    assert list(aggregate(votes.assign(answer=votes["label"])).labels) == ["accept", "reject"]
