"""Whatever can be scored, as one kind of function: our presets and taggers, spaCy and Presidio."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from corpus.errors import InputError
from pii.detection.options import PRESETS
from pii.redactor import Redactor
from pii.spans import Span
from pii.taggers.tagger import load_tagger

Detector = Callable[[str], Sequence[Span]]
_PRESETS = [preset for preset in PRESETS if preset != "off"]


def open_detector(name: str) -> Detector:
    """A preset, "spacy[:MODEL]", "presidio[:MODEL]", a tagger's folder, or "PRESET+FOLDER"."""
    library, _, model = name.partition(":")
    preset, _, folder = name.partition("+")
    if library == "spacy":
        return _spacy(model or "en_core_web_sm")
    if library == "presidio":
        return _presidio(model or "en_core_web_lg")
    if preset in _PRESETS:
        redactor = Redactor(preset, taggers=[folder] if folder else [])
        return lambda text: redactor.redact_record([text])[0].spans
    if Path(name).is_dir():
        return load_tagger(Path(name)).predict
    raise InputError(
        f"{name!r} is not a detector. Name a tagger's folder, or one of {', '.join(_PRESETS)}, "
        "spacy and presidio."
    )


def is_tagger(name: str) -> bool:
    """Whether `open_detector` takes this name for a tagger's folder."""
    library, preset = name.partition(":")[0], name.partition("+")[0]
    return library not in ("spacy", "presidio") and preset not in _PRESETS


def _spacy_model(model: str) -> Any:
    from pii.ner.spacy_model import load_model

    return load_model(model, without=())


def _spacy(model: str) -> Detector:
    nlp = _spacy_model(model)
    return lambda text: [Span(e.start_char, e.end_char, e.label_) for e in nlp(text).ents]


def _presidio(model: str) -> Detector:
    try:
        presidio = import_module("presidio_analyzer")
    except ImportError:
        raise InputError("Presidio is not installed. Run: pip install presidio-analyzer") from None
    # Left alone, Presidio downloads a missing model, and tldextract a list of domain suffixes.
    tldextract: Any = import_module("tldextract.tldextract")
    tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    engines = import_module("presidio_analyzer.nlp_engine")
    configuration = engines.NlpEngineProvider().nlp_configuration["ner_model_configuration"]
    engine = engines.SpacyNlpEngine(
        models=[{"lang_code": "en", "model_name": model}],
        ner_model_configuration=engines.NerModelConfiguration.from_dict(configuration),
    )
    engine.nlp = {"en": _spacy_model(model)}
    analyzer = presidio.AnalyzerEngine(nlp_engine=engine)
    return lambda text: [
        Span(found.start, found.end, found.entity_type, found.score)
        for found in analyzer.analyze(text, language="en")
    ]
