"""Any token-classification model will do. These are tiny ones that know a single drug."""

import numpy as np
import pytest
import torch
import transformers
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, processors

from corpus.errors import InputError
from pii import Redactor
from pii.entity_types import type_of_label
from pii.ner import model_loading

pytestmark = pytest.mark.slow

SENTENCE = "she takes zorvex with her tea"


def train_tokenizer(family):
    if family == "Bert":
        tokenizer = BertWordPieceTokenizer()
    else:
        tokenizer = ByteLevelBPETokenizer(add_prefix_space=True)
    specials = ["[UNK]", "[PAD]", "[CLS]", "[SEP]"]
    tokenizer.train_from_iterator([SENTENCE] * 9, special_tokens=specials, show_progress=False)
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer._tokenizer)


def save_model(folder, family, head="ForTokenClassification", label="B-drug"):
    torch.manual_seed(0)
    tokenizer = train_tokenizer(family)
    config = getattr(transformers, f"{family}Config")(
        vocab_size=len(tokenizer),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=16,
        max_position_embeddings=32,
        id2label={0: "O", 1: label},
    )
    model = getattr(transformers, family + head)(config)
    if head == "ForTokenClassification":
        drug = tokenizer.encode("zorvex")[1]
        with torch.no_grad():
            model.get_input_embeddings().weight[:, 0] = -1
            model.get_input_embeddings().weight[drug, 0] = 1
            model.classifier.weight[1, 0] = 2
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr(model_loading, "cache_dir", lambda name: folder)
    monkeypatch.setattr(model_loading, "_has_gpu", lambda: False)
    return folder


@pytest.mark.parametrize("family", ["Bert", "Roberta"])
def test_a_folder_is_converted_once_and_reads_past_its_length(masked, family, tmp_path, cache):
    model = save_model(tmp_path, family)
    text = " ".join([SENTENCE] * 30)
    assert masked(text, Redactor(model=model, types=["DRUG"])) == text.replace("zorvex", "<DRUG>")
    with pytest.raises(InputError, match="types are DRUG"):
        masked(SENTENCE, Redactor(model=model, types=["DRUGS"]))

    [graph] = cache.glob("*.onnx")
    written = graph.stat().st_mtime_ns
    loaded = model_loading.load_model.__wrapped__(str(model))
    assert graph.stat().st_mtime_ns == written
    ids = loaded.tokenizer.encode(SENTENCE).ids
    assert np.allclose(loaded.logits(ids), model_loading.torch_forward(model, "cpu")(ids), atol=0.2)


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        ("B-PER S-private_person PATIENT I-NAME_STUDENT B_first_name I-LASTNAME2", "NAME"),
        ("B-private_address STREET_ADDRESS", "ADDRESS"),
        ("E-private_email EMAIL_ADDRESS", "EMAIL"),
        ("B-user_name", "USERNAME"),
        ("national_id US_SSN", "NATIONAL_ID"),
        ("B-blood-type", "BLOOD_TYPE"),
        ("O B-MISC WORK_OF_ART", None),
    ],
)
def test_the_common_schemes_of_labels_are_known(labels, kind):
    assert {type_of_label(label) for label in labels.split()} == {kind}


@pytest.mark.parametrize("label", ["S-private_person", "PATIENT", "B-NAME_STUDENT"])
def test_another_schemes_person_is_masked_as_a_name(masked, tmp_path, monkeypatch, label):
    redactor = Redactor(model=save_model(tmp_path, "Bert", label=label), types=["NAME"])
    monkeypatch.delattr("pii.ner.model_choice.load_small_model")
    assert masked(SENTENCE, redactor) == "she takes <NAME> with her tea"


def test_a_download_does_not_wait_for_a_record_in_another_language(tmp_path, monkeypatch):
    """A request at that point would tell the hub of the record."""
    loads = []
    monkeypatch.setattr("pii.detection.spacy_components.multilingual_reader", loads.append)
    options = {"model": save_model(tmp_path, "Bert", label="B-PER"), "types": ["NAME"]}
    for preset, language in [("fast", "auto"), ("default", "en"), ("default", "de")]:
        assert Redactor(preset, language=language, **options).nlp and not loads
    assert Redactor(**options).nlp and loads


def test_the_small_model_finds_the_names_that_a_named_model_cannot(masked, tmp_path):
    redactor = Redactor("fast", model=save_model(tmp_path, "Bert"), types=["DRUG", "NAME"])
    assert masked("Your agent Destiny hung up.", redactor) == "Your agent <NAME> hung up."


def test_a_model_with_no_wanted_type_stops_the_run(masked, tmp_path):
    model = save_model(tmp_path, "Bert", label="B-SUSPECT")
    with pytest.raises(InputError, match=r"none of the types.*SUSPECT"):
        masked(SENTENCE, Redactor(model=model, types=["NAME"]))


def test_a_model_that_does_not_convert_runs_in_pytorch(masked, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(model_loading, "convert", lambda *args: 1 // 0)
    redactor = Redactor(model=save_model(tmp_path, "Bert"), types=["DRUG"])
    assert masked(SENTENCE, redactor) == "she takes <DRUG> with her tea"
    assert "does not convert" in caplog.text
    monkeypatch.delattr(model_loading, "_export")  # a later load does not try again
    assert model_loading.load_model.__wrapped__(str(tmp_path)).labels == ["O", "B-drug"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("family", ["Bert", "Roberta"])
def test_on_a_gpu_no_record_changes_anothers_masks(family, tmp_path, cache, monkeypatch):
    monkeypatch.setattr(model_loading, "_has_gpu", lambda: True)
    redactor = Redactor("fast", model=save_model(tmp_path, family), types=["DRUG"])
    texts = [SENTENCE, "her tea", " ".join([SENTENCE] * 30)]
    together = list(redactor.redact(texts))
    assert [found.text for found in together] == [t.replace("zorvex", "<DRUG>") for t in texts]
    assert together == [next(redactor.redact([text])) for text in texts]
    assert not list(cache.glob("*.onnx"))

    loaded = model_loading.load_model(str(tmp_path))
    first, other = (loaded.tokenizer.encode(text).ids for text in texts[:2])
    before, _, after = map(loaded.logits, (first, other, first))
    assert np.array_equal(before, after)
    assert np.allclose(before, model_loading.torch_forward(tmp_path, "cpu")(first), atol=1e-4)


def test_a_gpu_that_cannot_take_the_model_is_named_as_the_cause(tmp_path, monkeypatch):
    def full(*_):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    model = save_model(tmp_path, "Bert")
    monkeypatch.setattr(model_loading, "_has_gpu", lambda: True)
    monkeypatch.setattr(torch.nn.Module, "to", full)
    with pytest.raises(InputError, match="CUDA_VISIBLE_DEVICES"):
        model_loading.load_model(str(model))


def test_a_model_with_no_trained_head_is_refused(masked, tmp_path):
    with pytest.raises(InputError, match="not trained to classify tokens"):
        masked(SENTENCE, Redactor(model=save_model(tmp_path, "Bert", head="Model")))


def test_a_folder_with_no_model_is_refused(masked, tmp_path):
    with pytest.raises(InputError, match="could not be loaded"):
        masked(SENTENCE, Redactor(model=tmp_path))
