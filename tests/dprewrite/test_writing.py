import itertools
import re
from collections import Counter

import numpy as np
import pytest

from corpus import InputError
from crowd import Task
from dprewrite.steered import Keywords, Voted, open_writer, write_pool
from dprewrite.steered.briefs import Brief
from tests.fake_writer import WordWriter, small_lexicon

DESCRIPTIONS = {"refund": "Money back", "repair": "Fix a lamp, desk or chair", "manual": "A book"}
TASK = Task("What is wanted?", tuple(DESCRIPTIONS), descriptions=DESCRIPTIONS)
KEYWORDS = Keywords({"refund": 90.0, "money": 40.0, "kettle": 500.0, "shit": 99.0})


def write(writer, task=TASK, keywords=KEYWORDS, **options):
    return write_pool(task, keywords, writer=writer, lexicon=small_lexicon(), seed=0, **options)


def briefs(**options):
    write(writer := WordWriter(), **options)
    return writer.calls[0][1]


class Canned:
    def __init__(self, *texts):
        self.texts = texts

    def write(self, task, briefs, vocabulary, generator):
        return [*self.texts, *[""] * len(briefs)][: len(briefs)]


def test_every_label_and_each_thing_that_it_lists_is_covered():
    planned = briefs(size=90)
    assert min(Counter(brief.label for brief in planned)[label] for label in TASK.labels) >= 30
    assert {"lamp", "desk", "chair"} <= {b.words[0] for b in planned if b.label == "repair"}
    assert "kettle" in {brief.words[0] for brief in planned}


def test_later_rounds_go_after_the_thin_class():
    texts = [f"text {number}" for number in range(122)]
    posteriors = np.vstack([np.eye(3)[[0] * 60 + [1] * 60 + [2]], np.full(3, np.nan)])
    planned = briefs(size=40, voted=Voted(texts, posteriors))
    assert sum(brief.label == "manual" for brief in planned) > 0.7 * len(planned)


def test_the_votes_show_what_a_label_without_a_topic_is_about():
    texts = ["refund please"] * 40 + ["a tent", "my tent"]
    keywords = Keywords(dict.fromkeys(["refund", "tent", "lamp", "desk", "chair"], 50.0))
    task, voted = Task("A refund?", ("yes", "no")), Voted(texts, np.eye(2)[[0] * 40 + [1, 1]])
    planned = [b for b in briefs(task=task, keywords=keywords, voted=voted, size=30) if b.label]
    assert Counter(brief.words[0] for brief in planned).most_common(1)[0][0] == "tent"
    assert set(planned[0].like) == {"a tent", "my tent"}


def test_the_order_of_the_texts_hides_their_labels():
    class Telling(WordWriter):
        def write(self, task, briefs, *_):
            return [f"{brief.label} number {row}" for row, brief in enumerate(briefs)]

    labels = [text.split()[0] for text in write(Telling(), size=150)]
    assert np.mean([a == b for a, b in itertools.pairwise(labels)]) < 0.5


def test_offensive_words_reach_no_writer_and_faulty_texts_no_worker():
    write(writer := WordWriter(), size=40)
    assert "shit" not in str(writer.calls)
    faulty = ["I want to do my sister", "Mail ana@example.org now", "Send [item] back", "Hi"]
    faulty += ["What is wanted?", "It is is broken", "x" * 401, "Bad \ud800 text", "Taken before"]
    writer = Canned("my lamp  broke", "My lamp broke!", *faulty)
    assert write(writer, size=40, taken=["taken before."]) == ["My lamp broke"]


def test_texts_that_are_near_no_label_are_dropped_first():
    class Straying(WordWriter):
        def write(self, task, briefs, *_):
            return [
                f"{'zebra' if row % 8 == 0 else DESCRIPTIONS[brief.label]} x{row}"
                for row, brief in enumerate(briefs)
            ]

    pool = write(Straying(), size=60)
    assert len(pool) == 60 and "Zebra" not in str(pool)


@pytest.mark.parametrize("labels", [("yes", "no"), ("no", "other")])
def test_a_label_without_a_topic_gets_texts_too(labels):
    planned = briefs(task=Task("Is this a refund?", labels), keywords=None, size=40)
    assert Counter(brief.label for brief in planned) == dict.fromkeys(labels, 48)


def tiny_model(kind):
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_attention_heads": 4, "num_hidden_layers": 2, "vocab_size": 99}
    if kind != "gpt2":
        sizes |= {"intermediate_size": 128, "num_key_value_heads": 2}
    config = transformers.AutoConfig.for_model(kind, initializer_range=0.2, **sizes)
    return transformers.AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)


@pytest.mark.parametrize("kind", ["llama", "qwen2", "gpt2"])
def test_branches_agree_with_the_model_reading_each_text_alone(kind):
    import torch

    from dprewrite.steered.branches import Branches, adapt

    model, stems = tiny_model(kind), [[1, 2, 3, 4], [1, 2, 9]]
    expected = [model(torch.tensor([t])).logits[0, -1] for t in ([1, 2, 9, 7, 8], [1, 2, 9, 6])]
    adapt(model, [5, 6, 7, 8, 9])
    branches = Branches(model, stems, slots=3, length=4)
    branches.step([(0, 0, 0, 5), (2, 1, 0, 7)], [])
    found = branches.step([(2, 1, 1, 8), (0, 1, 0, 6)], [0, 1])  # slot 0 starts another text
    assert torch.allclose(found, torch.stack(expected), atol=1e-4)


def test_integers_keep_small_activations_beside_a_huge_one():
    import torch

    from dprewrite.steered.int8 import Int8Linear, quantize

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


def test_the_default_writer_writes_sentences_on_their_briefs():
    descriptions = {"cards": "A lost or stolen bank card", "food": "Recipes and cooking"}
    task = Task("What is this request about?", tuple(descriptions), descriptions=descriptions)
    asked = [
        Brief("cards", ("stolen",)),
        Brief("food", ("soup",)),
        Brief(None, ("pasta",), "how do"),
    ]
    texts = open_writer().write(task, asked * 6, [], np.random.default_rng(0))
    assert sum(bool(re.search("card|stole", text)) for text in texts[0::3]) >= 4
    assert sum("soup" in text.lower() for text in texts[1::3]) >= 4
    assert sum(text.startswith("How do ") for text in texts[2::3]) >= 4
    assert not any('"' in text or "\n" in text for text in texts)
    assert len(set(texts)) >= 12  # though each brief came six times


def test_spare_sets_how_many_texts_the_writer_is_asked_for():
    assert len(briefs(size=40, spare=1.5)) == 60
    for bad in (0.5, float("nan"), float("inf")):
        with pytest.raises(InputError, match="1 or more"):
            briefs(size=40, spare=bad)
