"""What goes into an exported model."""

import shutil
from pathlib import Path

import pytest

import crowdveil
from crowdveil.exported_model.folder import package_name
from tests.bank import finish, tickets, truth
from tests.workspace import read_csv, write_csv


def test_export_leaves_other_files_alone(done):
    result = done("export", "-o", done.folder)
    assert (result.status, "is in use" in result.err, done.file.exists()) == (2, True, True)


def test_export_replaces_no_package_of_the_owners(done, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "formats" / "model-1", tmp_path / "old")
    (folder / "__init__.py").write_text("mine")
    assert "is in use" in done("export", "-o", folder).err
    (folder / "__init__.py").unlink()
    assert [done("export", "-o", folder).status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("folder", "name"),
    [("model", "model"), ("My Tickets", "my_tickets_model"), ("numpy", "numpy_model"),
     ("2027-model", "model_2027_model"), ("模型", "model")],
)  # fmt: skip
def test_the_package_has_a_name_that_can_be_imported(folder, name):
    assert package_name(Path(folder)) == name


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*.*")}


@pytest.mark.slow
def test_a_shareable_model_owes_nothing_to_records_answers_or_vetoed_texts(bank, tmp_path):
    bank.write_records((id, f"{text} zorblax", label) for id, text, label in bank.records)
    public = [[row["text"]] for row in read_csv(bank.folder / "public.csv")]
    vetoed = [[f"quuxly card {n}"] for n in range(3)]
    write_csv(bank.folder / "public.csv", ["text"], [*public[:40], *vetoed])
    finish(bank, lambda text, worker: "cards" if "card" in text else "loans")
    job, folder = crowdveil.Project.open(bank.file), tmp_path / "model"
    assert b"quuxly" in contents(job.export(folder, shareable=True))["classifier.safetensors"]
    job.veto(words=["quuxly"])
    full = contents(job.export(folder))["classifier.safetensors"]
    assert (b"zorblax" in full, b"quuxly" in full) == (True, False)
    shared = contents(job.export(folder, shareable=True))
    assert not [name for name, data in shared.items() if b"zorblax" in data or b"quuxly" in data]
    assert (
        b"may be given to anyone" in shared["README.md"] and "ε = 0".encode() in shared["README.md"]
    )

    # With other records and with answers, not one byte differs.
    bank.write_records((f"x{i}", *pair) for i, pair in enumerate(tickets(77, 9)))
    job.run()
    job.review(20, ask=truth)
    job.check(20, ask=truth)
    assert contents(job.export(folder, shareable=True)) == shared
    assert list(crowdveil.load_model(folder).predict(["send a new card"])["label"]) == ["cards"]


@pytest.mark.parametrize("kind", ["no guarantee", "simulation"])
@pytest.mark.slow
def test_without_a_true_guarantee_there_is_no_shareable_model(project, tmp_path, kind):
    (project if kind == "no guarantee" else project.nearest().simulate()).complete()
    result = project("export", "-o", tmp_path / "model", "--shareable")
    assert (result.status, kind in result.err, (tmp_path / "model").exists()) == (2, True, False)
    assert project("export", "-o", tmp_path / "model").status == 0
