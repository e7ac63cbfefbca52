"""Listed words that stand in for learnt ones, so that a label has briefs however little ε found."""

import numpy as np

from dprewrite.label_topics_and_rest import TaskWording
from dprewrite.synthetic.briefs_and_pool.word_graph import MOST_WORDS
from dprewrite.synthetic.keywords import Keywords
from dprewrite.synthetic.words.label_vectors import Topics
from dprewrite.synthetic.words.language import ENGLISH
from dprewrite.synthetic.words.lexicon import UNCOMMON

FOR_A_FACET = 20
FOR_A_FOREIGN_FACET = 5  # outside English the encoder knows single words badly


def public_words(task: TaskWording, topics: Topics, keywords: Keywords) -> list[str]:
    lexicon = topics.lexicon
    nearness = topics.by_facet(lexicon.vectors(lexicon.words))
    count = FOR_A_FACET if keywords.language == ENGLISH else FOR_A_FOREIGN_FACET
    words = [lexicon.words[row] for row in np.argsort(-nearness, axis=0)[:count].ravel()]
    if keywords.language != ENGLISH:
        words += lexicon.keywords(" ".join(task.descriptions.values()))
    if not (topics.is_exhaustive or keywords.pairs):
        # A label with no topic needs words on all sorts of things.
        words += [word for word in lexicon.words if lexicon.zipf[word] < UNCOMMON][:MOST_WORDS]
    return words
