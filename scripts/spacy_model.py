"""Install spaCy's English model, which is not on PyPI, into the running Python's environment."""

import importlib.util
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

MODEL, VERSION = "en_core_web_sm", "3.8.0"


def from_spacy(model: str) -> bool:
    command = [sys.executable, "-m", "spacy", "download", "--direct", f"{model}-{VERSION}"]
    try:
        # Without retries, pip says at once that the host cannot be reached.
        done = subprocess.run([*command, "--retries", "0"], capture_output=True, timeout=300)
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0


def from_conda_forge(model: str) -> bool:
    if (micromamba := shutil.which("micromamba")) is None:
        return False
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "env")
        command = [micromamba, "create", "--yes", "--quiet", "--no-deps", "--prefix", str(prefix)]
        package = ["--override-channels", "-c", "conda-forge", f"spacy-model-{model}={VERSION}"]
        if subprocess.run([*command, *package]).returncode != 0:
            return False
        metadata = next(prefix.rglob(f"{model}-{VERSION}.dist-info"))
        for folder in (metadata, metadata.with_name(model)):
            target = Path(sysconfig.get_path("purelib"), folder.name)
            shutil.copytree(folder, target, dirs_exist_ok=True)
    return True


if __name__ == "__main__":
    if not (importlib.util.find_spec(MODEL) or from_spacy(MODEL) or from_conda_forge(MODEL)):
        sys.exit(
            f"{MODEL} could not be fetched from spaCy or, through micromamba, from conda-forge. "
            "The PII presets paper and strict need it."
        )
