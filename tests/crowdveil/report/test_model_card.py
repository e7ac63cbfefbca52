"""What an exported model's card says that it learnt from."""

import pandas as pd

from crowdveil import Project


def test_the_card_counts_the_answers_that_hold_in_part(project):
    def add(**labels):
        frame = pd.DataFrame(labels.items(), columns=["id", "label"])
        Project.open(project.file).add_labels(frame)

    project.write_records(project.records[:8])
    project.set(data={"gold": None}, task={"multiple": True}, labels={"transfer": True})
    add(r0="yes", r1="no")
    project.set(task={"labels": ["yes", "no", "urgent"]}).complete()
    add(r2="urgent")
    assert project("export", "-o", project.folder / "model").status == 0
    card = (project.folder / "model" / "README.md").read_text(encoding="utf-8")
    assert "on 3 answers of the owner. Of those, 2 were given in earlier labels" in card
