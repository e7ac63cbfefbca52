import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.errors import InputError
from pii.spans import Span
from pii.taggers import Settings
from pii.taggers.examples import Example
from pii.taggers.known_terms import KnownTerms, label_texts, read_lexicon
from pii.taggers.networks.characters import fuse, roles
from pii.taggers.networks.labeller import Labeller
from pii.taggers.units import split_passages


def passages(text, limit):
    return [text[start:end] for start, end in split_passages(text, limit)]


def test_a_passage_ends_at_a_sentence_then_a_clause_then_anywhere():
    assert passages("一二。三四，五六。七八，九十一二三四五六七八", 8) == [
        *("一二。", "三四，五六。", "七八，"),
        *("九十一二三四五六", "七八"),
    ]
    assert passages("Pay 3.50 now or later", 10) == ["Pay 3.50 ", "now or ", "later"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text("a字 ，。\n", max_size=60), st.integers(1, 20))
def test_passages_drop_nothing(text, limit):
    parts = passages(text, limit)
    assert "".join(parts) == text
    assert all(0 < len(part) <= limit for part in parts)


def test_terms_match_in_mixed_text_but_not_inside_a_latin_word():
    lexicon = KnownTerms({"ID": "A", "设备": "B", "设备id": "C", "OpenID": "D"})
    text = "收集设备ＩＤ、openid和VIDEO的设备"
    assert [text[s.start : s.end] for s in lexicon.matches(text)] == [
        *("设备", "设备ＩＤ", "ＩＤ"),
        *("openid", "设备"),
    ]
    assert [span.type for span in lexicon.label(text)] == ["C", "D", "B"]


@pytest.mark.parametrize("term", ["位置，信息", "长" * 130])
def test_labelling_never_cuts_a_term(term):
    text = "字" * 97 + term + "字" * 120
    examples = list(label_texts([text], KnownTerms({term: "DATA"})))
    assert "".join(example.text for example in examples) == text
    assert [e.text[s.start : s.end] for e in examples for s in e.spans] == [term]


def test_lexicon_files(tmp_path):
    (tmp_path / "terms.txt").write_text("AAID\n位置\n", encoding="utf-8")
    assert read_lexicon(tmp_path / "terms.txt") == {"aaid": "SENSITIVE", "位置": "SENSITIVE"}
    (tmp_path / "terms.csv").write_text("Term;Type\nAAID;device id\naaid;other\n")
    with pytest.raises(InputError, match="row 3: an earlier row gives it another type"):
        read_lexicon(tmp_path / "terms.csv")


def test_a_match_reaches_each_character_in_its_role_and_padding_reaches_none():
    sets = roles(torch.tensor([[[1, 5, 1], [0, 0, 0]]]), 6)[0]
    assert sets[..., 0].tolist() == [[0, 1, 0, 0, 0, 0], [0, 0, 1, 1, 0, 0], [0, 0, 0, 0, 1, 0]]
    assert not sets[..., 1].any()


def test_fusion_is_a_softmax_within_each_set_and_head():
    torch.manual_seed(0)
    terms, scores = torch.randn(1, 3, 2, 4), torch.randn(1, 3, 2, 1)
    fused = fuse(torch.tensor([[[1.0, 0, 1], [0, 0, 0]]]), terms, scores)[0]
    expected = (scores[0, [0, 2]].softmax(0) * terms[0, [0, 2]]).sum(0).flatten()
    torch.testing.assert_close(fused, torch.stack([expected, torch.zeros(8)]))


def test_an_example_does_not_see_a_term_that_only_it_put_in_the_lexicon():
    examples = [Example(text, (Span(0, 2, "X"),)) for text in ("甲乙在", "丙丁在", "丙丁来")]
    model = Labeller.create(Settings(model="cps-lstm").with_defaults(), examples, {"戊己": "X"})

    def has_match(pieces):
        return [bool(piece.inputs["matches"].any()) for piece in pieces]

    assert has_match(model.training_pieces(examples)) == [False, True, True]
    assert has_match(c.pieces[0] for c in model.cut(["甲乙在", "戊己", "在"])) == [
        True,
        True,
        False,
    ]
