"""The wheel, installed outside the checkout. Its dependencies are this environment's."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from crowdveil import load_model

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
PACKAGES = ("aggregation", "corpus", "crowd", "crowdveil", "dprewrite", "flows", "pii")
# The demo must do without spaCy's model and every extra, so importing one is made to fail.
# Its ids, order and samples are seeded, and its noise is OpenDP's.
DRIVER = """
import random, runpy, sys
sys.modules.update(dict.fromkeys(
    "en_core_web_sm openpyxl opacus boto3 torchcrf seqeval matplotlib vaderSentiment prefect_dask"
    .split()
))
import flows.cli
assert flows.__file__.startswith(sys.argv[1])
chance = runpy.run_path(sys.argv[2])
random._urandom = chance["SeededBytes"](chance["SEED"])
flows.cli.main(sys.argv[3:])
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True)
    return folder


def crowdveil(site, folder, *args):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
    environment |= {"PYTHONPATH": str(site), "PREFECT_HOME": str(folder / "prefect")}
    command = [sys.executable, "-c", DRIVER, site, ROOT / "tests" / "chance.py", *args]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_the_wheel_holds_every_file_of_the_packages_and_the_licence(site):
    for package in PACKAGES:
        assert (site / package / "py.typed").exists()
        for path in (ROOT / package).rglob("*.*"):
            assert "__pycache__" in path.parts or (site / path.relative_to(ROOT)).exists()
    assert list(site.glob("crowdveil-*.dist-info/licenses/LICENSE"))


def test_the_demo_runs(site, tmp_path):
    done = crowdveil(site, tmp_path, "demo", "--out", "out")
    assert done.returncode == 0, done.stderr
    assert all(word in done.stdout for word in ("simulated", "PII-only", "adept", "proxy"))
    tables = [(tmp_path / "out" / name).read_text() for name in ("private.csv", "labels.csv")]
    gold, found = (list(csv.DictReader(table.splitlines())) for table in tables)
    assert sum(a["label"] == b["label"] for a, b in zip(gold, found, strict=True)) >= 170
    score = re.search(r"^proxy\+owner .* (\d\.\d{3}) \(", done.stdout, re.MULTILINE)[1]
    page = (tmp_path / "out" / "report.html").read_text()
    assert f"<b>{score}</b>Macro-F1" in page and f"(simulated): {score}" in done.stdout
    assert re.search(r'proxy\+owner</th>.*?"whole">([\d.]+)', page, re.DOTALL)[1] == score
    assert "macro-F1 (simulated): " in (tmp_path / "out" / "model" / "README.md").read_text()
    model = load_model(tmp_path / "out" / "model")
    found = model.predict(["Where is my package?", "I forgot my password."])
    assert list(found["label"]) == ["delivery", "account"]


def test_the_demo_leaves_a_folder_of_other_files_alone(site, tmp_path):
    (tmp_path / "private.csv").write_text("mine")
    assert crowdveil(site, tmp_path, "demo", "--out", ".").returncode == 2
    assert (tmp_path / "private.csv").read_text() == "mine"


def test_a_missing_extra_names_its_install_command(site, tmp_path):
    (tmp_path / "votes.csv").write_text("item,worker,label\na,w,yes\n")
    done = crowdveil(site, tmp_path, "aggregate", "votes.csv", "-o", "out.xlsx")
    assert (done.returncode, 'pip install ".[xlsx]"' in done.stderr) == (2, True)
