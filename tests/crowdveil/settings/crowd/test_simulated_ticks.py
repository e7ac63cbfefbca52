import pytest

from tests.workspace import make_messages, write_csv

LABELS = ("broke", "lamp", "refund")


def answer_for(text):
    return ";".join(label for label in LABELS if label in text) or "none"


@pytest.mark.slow
def test_a_simulated_crowd_ticks_several_labels_and_meets_control_questions(project):
    texts = [text for text, _ in make_messages(60)]
    project.write_records((f"r{n}", text, answer_for(text)) for n, text in enumerate(texts))
    for name, count in (("reader.csv", 80), ("controls.csv", 6)):
        rows = [(text, answer_for(text)) for text, _ in make_messages(count, count, " today")]
        write_csv(project.folder / name, ["text", "label"], rows)
    crowd = {"backend": "simulated", "reader": "reader.csv", "controls": "controls.csv", "votes": 5}
    project.set(task={"labels": list(LABELS), "multiple": True, "target": None}, crowd=crowd)
    result = project("run")
    assert result.status == 0, result.err
    right = [row["label"] == answer_for(t) for row, t in zip(project.labels(), texts, strict=True)]
    assert sum(right) >= 54
