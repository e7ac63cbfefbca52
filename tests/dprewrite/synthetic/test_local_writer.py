import re

import numpy as np
import pytest

from corpus.models.downloads import fetch_model
from crowd import Task
from dprewrite.synthetic.briefs_and_pool.briefs import Brief
from dprewrite.synthetic.writers import DEFAULT_WRITER, local_writer
from dprewrite.synthetic.writers.local_prompt import prompt

pytestmark = pytest.mark.slow


def tiny_model(kind):
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_attention_heads": 4, "num_hidden_layers": 2, "vocab_size": 99}
    if kind != "gpt2":
        sizes |= {"intermediate_size": 128, "num_key_value_heads": 2}
    if kind == "granitemoehybrid":  # as in the default writer: no experts, and no Mamba layers
        sizes |= {"layer_types": ["attention"] * 2, "num_local_experts": 0}
        sizes |= {"position_embedding_type": "rope", "shared_intermediate_size": 128}
    config = transformers.AutoConfig.for_model(kind, initializer_range=0.2, **sizes)
    return transformers.AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)


@pytest.mark.parametrize("kind", ["llama", "qwen2", "gpt2", "granitemoehybrid"])
def test_branches_agree_with_the_model_reading_each_text_alone(kind):
    import torch

    from dprewrite.synthetic.writers.shared_prefix import Branches, adapt

    model, stems = tiny_model(kind), [[1, 2, 3, 4], [1, 2, 9]]
    expected = [model(torch.tensor([t])).logits[0, -1] for t in ([1, 2, 9, 7, 8], [1, 2, 9, 6])]
    adapt(model, [5, 6, 7, 8, 9])
    branches = Branches(model, stems, slots=3, length=4)
    branches.step([(0, 0, 0, 5), (2, 1, 0, 7)], [])
    found = branches.step([(2, 1, 1, 8), (0, 1, 0, 6)], [0, 1])  # slot 0 starts another text
    assert torch.allclose(found, torch.stack(expected), atol=1e-4)


@pytest.mark.parametrize("kind", ["llama", "granitemoehybrid"])
@pytest.mark.parametrize(("dtype", "error"), [("float32", 1e-4), ("bfloat16", 0.1)])
def test_branches_on_a_gpu_agree_with_the_model_on_a_cpu(kind, dtype, error):
    import torch

    from dprewrite.synthetic.writers.shared_prefix import Branches, adapt

    if not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    model, texts = tiny_model(kind), torch.tensor([[1, 2, 3, 7], [1, 2, 9, 6]])
    expected = model(texts, use_cache=False).logits[:, -1]
    adapt(model.to("cuda", getattr(torch, dtype)), [5, 6, 7, 8, 9])
    branches = Branches(model, [[1, 2], [1, 2, 9]], slots=3, length=4)
    branches.step([(2, 0, 0, 3)], [])
    found = branches.step([(2, 0, 1, 7), (0, 1, 0, 6)], [0, 1])
    assert (found - expected).norm() < error * expected.norm()


def test_integers_keep_small_activations_beside_a_huge_one():
    import torch

    from dprewrite.synthetic.writers.int8 import Int8Linear, quantize

    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(128, 64)).requires_grad_(False)
    inputs = torch.randn(1, 8, 128)
    inputs[0, 0, 3] = 1e4
    expected = model(inputs)
    quantize(model)
    if not isinstance(model[0], Int8Linear):
        pytest.skip("this CPU has no fast 8-bit products")
    errors = (model(inputs) - expected).norm(dim=2) / expected.norm(dim=2)
    assert errors.max() < 0.03


def test_an_adapter_that_is_saved_and_merged_changes_the_model_as_it_did_in_training(tmp_path):
    import torch

    from dprewrite.synthetic.writers import adapter

    trained, fresh, tokens = tiny_model("llama"), tiny_model("llama"), torch.tensor([[1, 2, 3]])
    name, before = "model.layers.1.mlp.up_proj", fresh(tokens).logits
    change = adapter.LowRankChange(trained.get_submodule(name))
    assert torch.equal(trained(tokens).logits, before)
    torch.nn.init.normal_(change.up.weight, std=0.1)
    adapter.save_adapter(trained, {name: change}, file := tmp_path / "adapter")
    assert adapter.has_adapter(fresh, file) and not adapter.has_adapter(tiny_model("qwen2"), file)
    adapter.merge_adapter(fresh, file)
    assert torch.allclose(fresh(tokens).logits, trained(tokens).logits, atol=0.01)
    assert not torch.allclose(fresh(tokens).logits, before, atol=0.1)


def test_tuning_scores_each_text_as_if_it_were_read_alone():
    import torch

    from dprewrite.synthetic.writers.tuning.__main__ import loss
    from dprewrite.synthetic.writers.tuning.briefs_for_examples import Lesson

    def tokenizer(texts):
        return {"input_ids": [[ord(letter) % 99 for letter in text] for text in texts]}

    model, task = tiny_model("llama"), Task("Why?", ("late", "lost"))
    briefs, texts = [Brief(None, ("bus",)), Brief("lost", ("bag",))], ["No bus.", "No bag."]
    alone = []
    for brief, text in zip(briefs, texts, strict=True):
        (tokens,) = tokenizer([f"{''.join(prompt(task, brief))} {text}\n"])["input_ids"]
        labels = [-100] * (len(tokens) - 9) + tokens[-9:]
        alone.append(model(torch.tensor([tokens]), labels=torch.tensor([labels])).loss)
    together = loss(tokenizer, model, Lesson(task, briefs, texts))
    assert together.item() == pytest.approx(np.mean(alone), abs=1e-4)


def test_the_default_writer_writes_sentences_on_their_briefs():
    descriptions = {"cards": "A lost or stolen bank card", "food": "Recipes and cooking"}
    task = Task("What is this request about?", tuple(descriptions), descriptions=descriptions)
    asked = [
        Brief("cards", ("stolen",)),
        Brief("food", ("soup",)),
        Brief(None, ("pasta",), "how do"),
    ]
    writer = local_writer(str(fetch_model(DEFAULT_WRITER)))  # as from a folder that was copied
    texts = writer.write(task, asked * 6, np.random.default_rng(0))
    assert writer._preamble == "", "the adapter was made for other weights"
    assert sum(bool(re.search("card|stole", text)) for text in texts[0::3]) >= 4
    assert sum("soup" in text.lower() for text in texts[1::3]) >= 4
    assert sum(text.startswith("How do ") for text in texts[2::3]) >= 4
    assert not any("=>" in text or "\n" in text for text in texts)
    assert len(set(texts)) >= 12  # though each brief came six times


def test_a_writer_that_has_used_a_telling_word_cannot_use_it_again():
    import torch

    from dprewrite.synthetic.writers.local import _Draft

    writer = local_writer(str(fetch_model(DEFAULT_WRITER)))
    (given, *written), forms = writer._plain([" suitcase my bag is", " bag Bag bags"])
    draft = _Draft(0, 0, [given, *written], 1, {}, 1.0, "")
    (barred,) = writer._steered(torch.zeros(1, writer._width), [draft]).isinf()
    assert barred[forms].all() and not barred[[given, written[0], written[2]]].any()


def test_the_words_of_a_loose_brief_are_not_forced_into_its_text():
    from dprewrite.synthetic.writers.local import _bonus

    short = Brief(None, ("dim", "light"), length=10, stressed=("dim",))
    assert _bonus(short, "dim") > _bonus(short, "light") > 0
    assert _bonus(Brief(None, short.words, is_loose=True), "light") == 0
