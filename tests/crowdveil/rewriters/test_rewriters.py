"""The rewriters that learn from text, through a whole run."""

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def large(project, messages):
    rows = messages(900)
    project.write_records(
        [
            (f"r{n}", f"{text} zorvex{n}", label, f"p{n // 2}")
            for n, (text, label) in enumerate(rows)
        ],
        ("id", "text", "label", "customer"),
    )
    return project.set(data={"person": ""}, crowd={"max_texts": 60})


@pytest.mark.parametrize("person", ["", "customer"])
def test_synthetic_charges_everyone_once_and_shows_no_rare_word(large, person, quick_writer):
    privacy = {"rewriter": "synthetic", "epsilon": 8}
    result = large.set(data={"person": person}, privacy=privacy).complete()
    assert f"central ε = 8{' a person' if person else ''}," in result.out
    assert "zorvex" not in str(large.outbox())
    assert large.accuracy() >= 0.9
    assert "900 of 900" in large.set(run_dir="second")("run").err


def test_dp_sgd_charges_the_records_that_it_only_trained_on(large):
    large.write_records(large.records[:120], ("id", "text", "label", "customer"))
    result = large.set(privacy={"rewriter": "adept", "epsilon": 300})("run")
    assert (result.status, "central ε = 300," in result.out) == (3, True)
    assert (len(large.outbox()), "zorvex" in str(large.outbox())) == (60, False)
    assert "120 of 120" in large.set(run_dir="second")("run").err


def test_pii_and_dp_together_pretrain_on_text_without_pii(project, monkeypatch):
    from dprewrite import Adept

    seen, fit = [], Adept.fit
    monkeypatch.setattr(
        Adept, "fit", lambda self, texts: seen.extend(texts) or fit(self, texts, cache=False)
    )
    pytest.importorskip("en_core_web_sm")
    lines = (f"{text} ana@example.org\n" for text, _ in project.public[:30])
    (project.folder / "public.csv").write_text("text\n" + "".join(lines))
    privacy = {"pii": "paper", "rewriter": "adept", "epsilon": 10_000, "versions": 2}
    result = project.set(data={"public": "public.csv"}, privacy=privacy)("run")
    assert (result.status, len(project.outbox()), "too large" in result.err) == (3, 80, True)
    assert len(seen) == 30 and all(text.endswith("<EMAIL>") for text in seen)
