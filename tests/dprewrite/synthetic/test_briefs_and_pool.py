import itertools
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from crowd import Task
from dprewrite.synthetic import write_pool
from dprewrite.synthetic.briefs_and_pool.briefs import Brief, Voted
from dprewrite.synthetic.briefs_and_pool.fragments import FragmentPlanner
from dprewrite.synthetic.briefs_and_pool.planner import Planner
from dprewrite.synthetic.briefs_and_pool.pool import _clearest_first
from dprewrite.synthetic.briefs_and_pool.ranking import best_first, clarity
from dprewrite.synthetic.briefs_and_pool.word_graph import WordGraph
from dprewrite.synthetic.keywords import Keywords
from dprewrite.synthetic.words.label_vectors import Topics
from dprewrite.synthetic.words.language import languages
from dprewrite.synthetic.words.lexicon import Lexicon
from dprewrite.synthetic.writers import default_writer, keyword_cards
from dprewrite.synthetic.writers.hosted import HostedWriter
from tests.fake_writer import HashEncoder, WordWriter, small_lexicon

DESCRIPTIONS = {"refund": "Money back", "repair": "Fix a lamp, desk or chair", "manual": "A book"}
TASK = Task("What is wanted?", tuple(DESCRIPTIONS), descriptions=DESCRIPTIONS)
KEYWORDS = Keywords({"refund": 90.0, "money": 40.0, "kettle": 500.0, "shit": 99.0})


def write(writer, task=TASK, keywords=KEYWORDS, **options):
    return write_pool(task, keywords, writer=writer, lexicon=small_lexicon(), seed=0, **options)


def briefs(**options):
    write(writer := WordWriter(), **options)
    return writer.calls[0][1]


class Canned:
    kind = "small"

    def __init__(self, *texts):
        self.texts = texts

    def write(self, task, briefs, generator):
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


def test_with_a_cache_no_text_is_encoded_twice_and_the_texts_are_the_same(tmp_path, monkeypatch):
    def two_rounds(**options):
        first = write(WordWriter(), size=20, **options)
        voted = Voted(first, np.eye(3)[np.arange(20) % 3])
        return first + write(WordWriter(), size=20, voted=voted, **options)

    plain, encoded, encode = two_rounds(), [], small_lexicon().encoder.encode
    monkeypatch.setattr(
        small_lexicon().encoder, "encode", lambda texts: encoded.extend(texts) or encode(texts)
    )
    assert two_rounds(cache=tmp_path / "vectors" / "writer") == plain
    assert set(plain) <= set(encoded) and len(encoded) == len(set(encoded))


def test_the_votes_show_what_a_label_without_a_topic_is_about():
    texts = ["refund please"] * 40 + ["a tent", "my tent"]
    keywords = Keywords(dict.fromkeys(["refund", "tent", "lamp", "desk", "chair"], 50.0))
    task, voted = Task("A refund?", ("yes", "no")), Voted(texts, np.eye(2)[[0] * 40 + [1, 1]])
    planned = [b for b in briefs(task=task, keywords=keywords, voted=voted, size=30) if b.label]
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


def test_texts_that_stray_from_their_briefs_are_dropped_first():
    class Straying(WordWriter):
        def write(self, task, briefs, *_):
            return [
                f"{'zebra' if row % 8 == 0 else DESCRIPTIONS[brief.label]} x{row}"
                for row, brief in enumerate(briefs)
            ]

    pool = write(Straying(), keywords=None, size=60)
    assert len(pool) == 60 and "Zebra" not in str(pool)


@pytest.mark.parametrize("labels", [("yes", "no"), ("no", "other")])
def test_a_label_without_a_topic_gets_texts_too(labels):
    planned = briefs(task=Task("Is this a refund?", labels), keywords=None, size=40)
    assert Counter(brief.label for brief in planned) == dict.fromkeys(labels, 28)


def test_a_brief_from_the_corpus_holds_only_words_that_all_go_together():
    groups = [("lamp", "desk", "chair", "how…"), ("tent", "kettle", "chair")]
    pairs = [(*pair, 9.0) for group in groups for pair in itertools.combinations(group, 2)]
    words = dict.fromkeys(["lamp", "desk", "chair", "tent", "kettle"], 50.0)
    planned = briefs(keywords=Keywords(words, {"how…": 50.0}, pairs), size=40)
    found = [{*b.words, *[b.opening + "…"] * bool(b.opening)} for b in planned if not b.label]
    assert all(any(own <= set(group) for group in groups) for own in found)
    assert all(set(group) in found for group in groups)


@pytest.mark.parametrize("length", [10, 40])
@pytest.mark.parametrize("multiple", [False, True])
def test_words_of_two_labels_share_a_brief_only_if_a_record_may_have_both(length, multiple):
    words = dict.fromkeys(["refund", "lamp", "kettle"], 50.0)
    pairs = [(*pair, 9.0) for pair in itertools.combinations(words, 2)]
    keywords, task = Keywords(words, pairs=pairs, length=length), replace(TASK, multiple=multiple)
    found = [set(b.words) for b in briefs(task=task, keywords=keywords, size=40) if not b.label]
    assert any(own >= {"refund", "kettle"} for own in found)
    assert any(own >= {"refund", "lamp"} for own in found) == multiple


def test_a_firm_link_joins_words_of_two_labels_in_short_records():
    pairs = [("lamp", "refund", 30.0), ("book", "refund", 2.0), ("kettle", "refund", 9.0)]
    keywords = Keywords(dict.fromkeys(["refund", "lamp", "book", "kettle"], 50.0), pairs=pairs)
    found = [set(brief.words) for brief in briefs(keywords=keywords, size=40) if not brief.label]
    assert {"refund", "lamp"} in found and {"refund", "book"} not in found


@pytest.mark.parametrize("multiple", [False, True])
def test_a_clause_on_another_label_is_cut_off_unless_a_record_may_have_both(multiple):
    strays, stays = "I want a refund, and repair my lamp.", "A refund is due, so money back."
    pool = write(Canned(strays, stays), replace(TASK, multiple=multiple), size=9)
    assert set(pool) == {strays if multiple else "I want a refund.", stays}


def test_a_text_is_not_saved_from_a_veto_by_losing_its_last_clause():
    writer = Canned("I want a refund, and repair my lamp.", "I want money back.")
    assert write(writer, size=9, is_unwanted=lambda text: "lamp" in text) == ["I want money back."]


def test_a_hosted_writer_gets_no_hints_and_its_texts_are_not_cut():
    class Hosted(HostedWriter):
        def __init__(self):
            self.labels = {}

        def write(self, task, briefs, generator):
            self.labels = self.labels or {brief.words: brief.label for brief in briefs[:1]}
            return ["I want a refund, and repair my lamp."] * len(briefs)

    task = replace(TASK, labels=(*TASK.labels, *(f"topic{number}" for number in range(10))))
    pool = write(writer := Hosted(), task, Keywords({"money": 50.0}), size=9)
    assert pool == ["I want a refund, and repair my lamp."]
    assert writer.labels == {("money",): None}


def test_a_label_that_is_never_the_nearest_still_gets_cards():
    task = Task(TASK.question, ("refund", "repair"))
    topics = Topics(task, small_lexicon())
    topics.by_label = lambda vectors: np.tile([0.6, 0.5], (len(vectors), 1))
    briefer = Planner(task, Keywords(), topics, Voted(), bool, "cards")
    assert {brief.label for brief in briefer.plan(20, np.random.default_rng(0))} == set(task.labels)


@pytest.mark.parametrize(("more", "label"), [(0, None), (10, "refund")])
def test_a_writer_that_is_shown_no_list_of_labels_is_told_the_nearest(more, label):
    task = replace(TASK, labels=(*TASK.labels, *(f"topic{number}" for number in range(more))))
    keywords = Keywords(dict.fromkeys(["money", "kettle"], 50.0))
    from_corpus = briefs(task=task, keywords=keywords, size=40)[:2]
    assert {b.words: b.label for b in from_corpus} == {("money",): label, ("kettle",): None}


def test_a_brief_for_long_records_has_the_corpuss_setting():
    words = ["refund", "lamp", *small_lexicon().words[-100:]]
    keywords = Keywords(dict.fromkeys(words, 20.0) | dict.fromkeys(words[:11], 900.0), length=40)
    planned = briefs(keywords=keywords, size=20)
    assert {(len(brief.words), brief.length) for brief in planned if not brief.label} == {(4, 40)}
    assert {brief.label for brief in planned} == {None, *TASK.labels}
    (setting,) = {brief.setting for brief in planned}
    assert len(setting) == 3 and set(setting) <= set(words[2:11])


def test_briefs_for_long_records_follow_the_corpuss_mix_whatever_the_votes():
    words = [f"{word}ling" for word in small_lexicon().words[200:300]]  # equally rare
    heavy = words[:50]
    keywords = Keywords(dict.fromkeys(words, 20.0) | dict.fromkeys(heavy, 80.0), length=20)
    task = Task(TASK.question, ("refund", "repair", "other"))
    settled = Voted([f"{word}!" for word in heavy[:48]], np.eye(3)[list(range(3)) * 16])
    for voted in (None, settled):
        planned = briefs(task=task, keywords=keywords, voted=voted, size=200)
        used = [word for brief in planned if not brief.label for word in brief.words]
        assert np.isin(used, heavy).mean() == pytest.approx(0.8, abs=0.05)


def test_a_labels_briefs_take_no_typical_word_of_long_records():
    keywords = Keywords({"refund": 20.0, "kettle": 900.0}, pairs=[("kettle", "refund", 9.0)])

    def share_with_kettle(length):
        planned = briefs(keywords=replace(keywords, length=length), size=60)
        return np.mean(["kettle" in brief.words for brief in planned if brief.label == "refund"])

    assert share_with_kettle(40) < 0.1 < 0.5 < share_with_kettle(10)


def test_a_fragment_of_a_long_record_is_not_made_to_start_as_the_record_did():
    learnt = Keywords(KEYWORDS.words, {"why…": 500.0}, [("refund", "why…", 9.0)])
    assert "why" in {brief.opening for brief in briefs(keywords=learnt, size=50)}
    assert {b.opening for b in briefs(keywords=replace(learnt, length=40), size=50)} == {""}


def test_a_walk_is_filled_with_words_as_often_as_records_use_them_and_never_with_a_synonym():
    zipf = dict.fromkeys(["kettle", "boiler", "tea", "tent"], 4.0)
    vectors = np.array([[1, 0, 0], [1, 0, 0], [0.55, 0.835, 0], [0, 0, 1]])
    lexicon = Lexicon(zipf, HashEncoder(), vectors)
    lexicon._vectors = dict(zip(zipf, vectors, strict=True))  # as given, and not centred
    keywords = Keywords({"kettle": 90.0, "boiler": 50.0, "tea": 16.0, "tent": 4.0})
    graph, generator = WordGraph(keywords, [], lexicon), np.random.default_rng(0)
    seconds = [graph.fill([0], 2, lambda _: np.ones(4, bool), generator)[1] for _ in range(100)]
    assert seconds.count(graph.names.index("tea")) == pytest.approx(80, abs=10)
    assert graph.names.index("boiler") not in seconds
    assert graph.without_synonyms([0, 2, 1, 3]) == [0, 2, 3]


def test_a_common_word_far_from_every_label_is_no_brief_by_itself():
    lexicon = small_lexicon()
    common = next(word for word in lexicon.words if 5.2 < lexicon.zipf[word] < 5.8)
    keywords = Keywords(dict.fromkeys(["refund", "kettle", common], 50.0))
    asked = {brief.words for brief in briefs(keywords=keywords, size=20) if not brief.label}
    assert asked == {("refund",), ("kettle",)}


@pytest.mark.parametrize(
    ("labels", "is_asked"), [(TASK.labels, False), (("refund", "other"), True)]
)
def test_a_faint_word_far_from_every_label_is_asked_about_only_if_one_takes_the_rest(
    labels, is_asked
):
    keywords = Keywords({"refund": 90.0, "kettle": 50.0, "tent": 7.0})
    planned = briefs(task=Task(TASK.question, labels), keywords=keywords, size=20)
    assert any(brief.words == ("tent",) and not brief.label for brief in planned) == is_asked


def test_a_text_that_also_fits_another_label_is_less_clear():
    cosines = np.array([[0.6, 0.1], [0.6, 0.5], [0.6, 0.1]])
    one, both, astray = clarity(cosines, np.array([0, 0, 1]))
    assert one > both > astray


def test_a_cut_of_the_ranking_takes_as_much_of_each_group():
    assert best_first(np.array([9, 8, 7, 6, 1, 2]), list("aaaabb"))[:3] == [0, 5, 1]


@pytest.mark.parametrize(("others", "least", "most"), [(0.35, 0.9, 1), (0.1, 0.3, 0.7)])
def test_the_clearer_fragments_are_written_unless_most_are_off_topic(others, least, most):
    words = [f"{word}ling" for word in small_lexicon().words[200:400]]
    topics, clear = Topics(TASK, small_lexicon()), []

    def of_texts(cards):
        clear.extend(cards[::3])
        return np.array([[0.9 if card in clear else others, 0, 0] for card in cards])

    topics.of_texts = of_texts
    keywords = Keywords(dict.fromkeys(words, 20.0), length=20)
    briefer = FragmentPlanner(TASK, keywords, topics, Voted(), bool, "small")
    planned = briefer.plan(100, np.random.default_rng(0))
    assert {brief.is_loose for brief in planned} == {others > 0.3}
    written = {brief.card for brief in planned}
    assert least <= np.mean([card in written for card in clear]) <= most


@pytest.mark.parametrize(
    ("length", "agreed", "third", "share"),
    [
        (10, 60, "manual", 0.35),
        (40, 60, "manual", 0.56),
        (40, 2, "manual", 0.44),
        (40, 60, "other", 0.35),
    ],
)
def test_with_long_records_a_thin_topic_takes_briefs_from_the_corpus(length, agreed, third, share):
    words = [f"{word}ling" for word in small_lexicon().words[200:400]]
    keywords = Keywords(dict.fromkeys(words, 20.0), length=length)
    voted = Voted([f"text {number}" for number in range(agreed)], np.eye(3)[np.arange(agreed) % 2])
    task = Task(TASK.question, ("refund", "repair", third))
    planned = briefs(task=task, keywords=keywords, voted=voted, size=50)
    assert np.mean([bool(brief.label) for brief in planned]) == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize(("length", "first"), [(10, "refund manual"), (40, "refund x")])
def test_only_a_fragment_is_ranked_lower_for_being_between_two_labels(length, first):
    pool = {
        text: Brief(None, tuple(text.split()), length=length)
        for text in ("refund manual", "refund x")
    }
    topics = Topics(TASK, small_lexicon())
    topics.by_label = lambda vectors: np.array([[0.6, 0, 0.5], [0.5, 0, 0]])
    assert _clearest_first(TASK, pool, topics)[0] == first


def test_later_rounds_ask_about_the_topics_that_the_votes_leave_in_doubt():
    words = [f"{word}ling" for word in small_lexicon().words[200:290]]  # rare, and so telling
    keywords = Keywords(dict.fromkeys(words, 20.0))
    known = words[:30] * 3
    voted = Voted([f"{word}!" for word in known], np.eye(3)[list(range(3)) * 30])
    asked = [b.words[0] for b in briefs(keywords=keywords, voted=voted, size=20) if not b.label]
    first = [b.words[0] for b in briefs(keywords=keywords, size=20) if not b.label]
    assert sum(word in known for word in asked) < sum(word in known for word in first)


def test_a_word_occurs_in_any_form_but_not_inside_another():
    vectors = np.eye(4)[[0, 0, 1, 2, 3]]
    zipf = {"lamp": 4.0, "lamps": 3.5, "art": 5.0, "start": 5.0, "how": 6.0}
    lexicon = Lexicon(zipf, HashEncoder(), vectors)
    graph = WordGraph(Keywords({"art": 9.0, "lamp": 9.0}, {"how…": 9.0}), [], lexicon)
    found = graph.occurs_in(["How do I start the LAMPS?", "Art!", ""])
    words = [set(itertools.compress(graph.plain, own)) for own in found]
    assert words == [{"how", "lamp"}, {"art"}, set()]
    assert graph.occurs_in([]).shape == (0, 3)


def test_words_that_were_published_together_are_not_asked_about_again():
    groups = [("lamp", "desk"), ("tent", "kettle")]
    words = dict.fromkeys(itertools.chain(*groups), 50.0)
    keywords = Keywords(words, pairs=[(*pair, 9.0) for pair in groups])
    voted = Voted(["The lamp on my desk", "A tent", "A kettle"], np.eye(3))
    planned = briefs(keywords=keywords, voted=voted, size=40)
    assert [set(brief.words) for brief in planned if not brief.label] == [{"tent", "kettle"}]
    briefer = Planner(TASK, keywords, Topics(TASK, small_lexicon()), voted, bool, "cards")
    assert sum(not brief.label for brief in briefer.plan(40, np.random.default_rng(0))) == 2
    with_rest = Task(TASK.question, ("refund", "repair", "other"))
    assert sum(not b.label for b in briefs(task=with_rest, keywords=keywords, voted=voted)) == 2


def test_a_heavy_word_with_few_walks_does_not_leave_the_round_short():
    words = [f"{word}ling" for word in small_lexicon().words[200:400]]
    keywords = Keywords(dict.fromkeys(words, 20.0) | {"kettle": 2e7})
    planned = briefs(keywords=keywords, size=20)
    assert sum(not brief.label for brief in planned) == round(0.65 * len(planned))


@pytest.mark.parametrize(
    ("task", "length", "agreed", "share"),
    [
        (TASK, 10, 2, 1 / 3),
        (TASK, 10, 0, 38 / 42),
        (TASK, 40, 2, 37 / 42),
        (replace(TASK, multiple=True), 10, 2, 37 / 42),
        (replace(TASK, labels=("other", "repair", "manual"), descriptions={}), 10, 2, 37 / 42),
    ],
)
def test_a_label_whose_texts_are_disputed_does_not_get_ever_more(task, length, agreed, share):
    words = ("refund", "repair", "manual book")
    texts = [f"{word} {number}" for word in words for number in range(36)]
    known = np.eye(3)[[0] * 36 + [1] * 36 + [2] * agreed]
    voted = Voted(texts, np.vstack([known, np.full((36 - agreed, 3), np.nan)]))
    planned = briefs(task=task, keywords=Keywords(length=length), voted=voted, size=30)
    assert np.mean([brief.label == "manual" for brief in planned]) == pytest.approx(share, abs=0.03)


def test_a_text_that_was_asked_again_is_disputed_once_at_most():
    posteriors = np.array([[np.nan, np.nan], [0.5, 0.5], [1, 0], [0.6, 0.4]])
    assert Voted(["a", "b", "a", "b"], posteriors).disputed == ["b"]


@pytest.mark.parametrize(("seen", "fragments"), [(0, 12), (9, 3), (12, 0)])
def test_a_round_has_no_more_fragments_than_words_that_the_crowd_has_yet_to_see(seen, fragments):
    words = [f"{word}ling" for word in small_lexicon().words[200:212]]
    voted = Voted(words[:seen], np.eye(3)[np.arange(seen) % 3])
    keywords = Keywords(dict.fromkeys(words, 20.0), length=20)
    briefer = FragmentPlanner(TASK, keywords, Topics(TASK, small_lexicon()), voted, bool, "small")
    planned = [b for seed in range(3) for b in briefer.plan(100, np.random.default_rng(seed))]
    assert sum(not brief.label for brief in planned) == fragments


def test_cards_for_long_records_do_not_run_out_once_every_word_is_seen():
    words = [f"{word}ling" for word in small_lexicon().words[200:260]]
    keywords, voted = (
        Keywords(dict.fromkeys(words, 20.0), length=20),
        Voted(words, np.ones((60, 3))),
    )
    briefer = FragmentPlanner(TASK, keywords, Topics(TASK, small_lexicon()), voted, bool, "cards")
    assert sum(not brief.label for brief in briefer.plan(100, np.random.default_rng(0))) == 65


def test_another_language_gets_cards_that_say_what_they_are_and_name_no_label():
    task = Task("Worum geht es in dieser Nachricht?", ("x1", "x2"))
    keywords = Keywords({"geld": 50.0, "zurück": 50.0}, {}, [("geld", "zurück", 9.0)], "de")
    pool = write_pool(task, keywords, size=20, lexicon=small_lexicon("de"), seed=0)
    assert {"Stichwörter: geld, zurück", "Stichwörter: zurück, geld"} & set(pool)
    assert all(re.fullmatch(r"Stichwörter: \w+(, \w+)*", text) for text in pool)
    assert "x1" not in str(pool) and sorted(keyword_cards._HEADINGS) == languages()


def test_a_language_with_no_word_list_gets_cards_too():
    keywords = Keywords(dict.fromkeys(["nataka", "pesa", "zangu", "money"], 50.0))
    assert isinstance(default_writer(keywords), keyword_cards.CardWriter)


def test_a_card_has_a_word_near_a_label_or_two_words_of_its_own():
    words = dict.fromkeys(["refund", "tent", "kettle", "bicycle"], 50.0)
    keywords = Keywords(words, {}, [("kettle", "bicycle", 9.0)])
    pool = write(keyword_cards.CardWriter("en"), keywords=keywords, size=200)
    shown = {frozenset(text.removeprefix("Keywords: ").split(", ")) for text in pool}
    assert {"kettle", "bicycle"} in shown and {"refund"} in shown
    assert {"tent"} not in shown
    assert ("tent",) in [brief.words for brief in briefs(keywords=keywords, size=200)]


def test_a_card_that_is_nearer_to_another_label_is_not_shown_for_this_one():
    descriptions = {"refund": "Money back", "credit": "Money later"}
    task = Task(TASK.question, tuple(descriptions), descriptions=descriptions)
    lexicon = small_lexicon()
    topics, keywords = Topics(task, lexicon), Keywords({"money": 900.0, "later": 900.0})

    def misplaced(writer):
        briefer = Planner(task, keywords, topics, Voted(), bool, writer)
        planned = [b for b in briefer.plan(200, np.random.default_rng(0)) if b.label]
        assert {brief.label for brief in planned} == set(task.labels)
        near = topics.by_label(lexicon.encoder.encode(" ".join(b.words) for b in planned))
        return sum(
            b.label != task.labels[own.argmax()] for b, own in zip(planned, near, strict=True)
        )

    assert misplaced("cards") == 0 < misplaced("large")


def test_rare_words_are_stressed_unless_a_label_says_what_is_meant():
    keywords = Keywords({"kettle": 50.0, "the": 50.0}, {}, [("kettle", "the", 9.0)])
    planned = briefs(keywords=keywords, size=30)
    assert {brief.stressed for brief in planned if brief.label is None} == {("kettle",)}
    assert {brief.stressed for brief in planned if brief.label} == {()}
