"""The `synthetic` rewriter: learn a corpus's words privately, and write new texts from them.

`learning` is the only part that reads records. It gives `Keywords`, from which `writing` plans a
brief for each text, and one of the `writers` words it. `words` holds what is public of a language.
"""

from dprewrite.synthetic.briefs_and_pool.pool import write_pool
from dprewrite.synthetic.learning.learner import KeywordLearner

__all__ = ["KeywordLearner", "write_pool"]
