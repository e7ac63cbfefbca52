"""Listed words that stand in for learnt ones, so that a label has briefs however little ε found."""

import numpy as np

from dprewrite.label_topics_and_rest import TaskWording
from dprewrite.synthetic.keywords import Keywords
from dprewrite.synthetic.words.label_vectors import Topics
from dprewrite.synthetic.words.language import ENGLISH

FOR_A_FACET = 20
FOR_A_FOREIGN_FACET = 5  # outside English the encoder knows single words badly
FAMILIAR = 0.1  # in cosine: what it counts for that a word is ten times as common
EVERYDAY = (4.5, 5.3)  # the Zipf frequencies of the words for a label with no topic


def public_words(task: TaskWording, topics: Topics, keywords: Keywords) -> list[str]:
    lexicon = topics.lexicon
    familiar = FAMILIAR * np.minimum(lexicon.zipfs(lexicon.words), EVERYDAY[1])
    nearness = topics.by_facet(lexicon.vectors(lexicon.words)) + familiar[:, None]
    count = FOR_A_FACET if keywords.language == ENGLISH else FOR_A_FOREIGN_FACET
    words = [lexicon.words[row] for row in np.argsort(-nearness, axis=0)[:count].ravel()]
    if keywords.language != ENGLISH:
        words += lexicon.keywords(" ".join(task.descriptions.values()))
    if not (topics.is_exhaustive or keywords.pairs):
        words += [word for word in lexicon.words if EVERYDAY[0] < lexicon.zipf[word] < EVERYDAY[1]]
    return words
