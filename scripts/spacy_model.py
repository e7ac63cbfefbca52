"""Install spaCy's models, which are not on PyPI, into the running Python's environment.

    python scripts/spacy_model.py [CODE...]

With no language's code, it installs the model of every language in pii/languages/cue_words.
"""

import importlib.util
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from pii.languages.language import described

VERSION = "3.8.0"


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


def install(model: str) -> bool:
    return bool(importlib.util.find_spec(model)) or from_spacy(model) or from_conda_forge(model)


if __name__ == "__main__":
    models = {code: language.model for code, language in described().items() if language.model}
    if unknown := set(sys.argv[1:]) - set(models):
        sys.exit(f"There is no model for {min(unknown)}. Choose from {', '.join(models)}.")
    if failed := [models[code] for code in sys.argv[1:] or models if not install(models[code])]:
        sys.exit(
            f"{', '.join(failed)} could not be fetched from spaCy or, through micromamba, from "
            "conda-forge. The PII presets paper and strict need the English model. Without another "
            "language's model, names in that language are only guessed at, with a warning."
        )
