"""The optional `[pii]` table of the project file."""

import hashlib
import json
from importlib.metadata import version
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationInfo

from corpus.errors import InputError
from crowdveil.file_digests import digest_files
from crowdveil.settings_base import ProjectPath, SettingsTable
from pii import Redactor
from pii.detection.user_lists import read_phrases
from pii.replacement.replacer import read_key
from pii.words.lexicon_sources import PACKAGES

_LIBRARIES = (*PACKAGES, "onnxruntime", "phonenumbers", "python-stdnum", "spacy", "tlds")


def _folder_or_name(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str) or not value:
        return value
    folder = (info.context or {}).get("folder", Path.cwd()) / Path(value).expanduser()
    return str(folder) if folder.is_dir() else value


class PiiSettings(SettingsTable):
    """The options of `pii.Redactor`. `privacy.pii` names the preset that they adjust."""

    types: list[str] | None = None
    patterns: dict[str, str | list[str]] = Field(default={}, repr=False)
    allow: list[str] = Field(default=[], repr=False)
    deny: list[str] | dict[str, list[str]] = Field(default=[], repr=False)
    allow_file: ProjectPath | None = None
    deny_file: ProjectPath | None = None
    model: Annotated[str, BeforeValidator(_folder_or_name)] | None = None
    taggers: list[ProjectPath] = Field(default=[])
    replacement: Literal["placeholder", "numbered", "surrogate", "pseudonym"] = "placeholder"
    replacements: dict[str, str] = Field(default={})
    key: ProjectPath | None = None
    language: str = "auto"

    @property
    def crosses_records(self) -> bool:
        """Whether the replacements link one record to another."""
        return "pseudonym" in (self.replacement, *self.replacements.values())

    def redactor(self, preset: str) -> Redactor:
        """Checks the settings and loads no model, so it is cheap to call anywhere."""
        if self.key and not self.crosses_records:
            raise InputError(
                "In [pii], only the pseudonym replacement uses a key. Choose it, or drop the key."
            )
        return Redactor(preset, **self._options())

    def fingerprint(self) -> str:
        """Changes with the settings, the files that they name, and the detectors themselves."""
        options = self._options()
        options["taggers"] = [digest_files(folder) for folder in self.taggers]
        if self.model and Path(self.model).is_dir():
            options["model"] = digest_files(Path(self.model))
        kinds = ("*.py", "*.onnx", "*.safetensors")
        code = [digest_files(Path(str(files("pii"))), kind) for kind in kinds]
        installed = [*_LIBRARIES, *filter(find_spec, ["en_core_web_sm"])]
        parts = [options, code, {library: version(library) for library in installed}]
        return hashlib.sha256(json.dumps(parts, default=bytes.hex).encode()).hexdigest()

    def _options(self) -> dict[str, Any]:
        deny = dict(self.deny) if isinstance(self.deny, dict) else {"CUSTOM": self.deny}
        deny["CUSTOM"] = deny.get("CUSTOM", []) + read_phrases(self.deny_file)
        return {
            "types": self.types,
            "patterns": self.patterns,
            "allow": self.allow + read_phrases(self.allow_file),
            "deny": {kind: phrases for kind, phrases in deny.items() if phrases},
            "model": self.model,
            "taggers": self.taggers,
            "replacement": self.replacement,
            "replacements": self.replacements,
            "language": self.language,
            "key": self.key and read_key(self.key),
        }
