"""BM25 (Robertson and Zaragoza 2009) with Lucene's IDF. Posts are short, so a term counts once in each."""

import math
from collections import Counter

from ..errors import CrisisrankError
from ..language.terms import stems, terms
from ..queries import Ranking
from .corpus import Corpus
from .question import Question

K1, B = 1.2, 0.75
MAX_TERMS = 300  # servers refuse a query of more than 1,024 clauses


def idf(frequency: int, posts: int) -> float:
    return math.log(1 + (posts - frequency + 0.5) / (frequency + 0.5))


def bm25(corpus: Corpus, question: Question) -> Ranking:
    """1 / (1 + k1 (1 - b + b length / mean)) is written as a constant over 1 + slope × length."""
    if question.entities not in (None, "none"):
        raise CrisisrankError("bm25 ranks by words alone. Leave out --entities, or use another method.")
    counts = Counter(stems(question.topic.text))
    wanted = terms(question.topic.text)
    if len(wanted) > MAX_TERMS:
        raise CrisisrankError(f"bm25 takes {MAX_TERMS} distinct words, not {len(wanted)}. Shorten the query.")
    statistics = corpus.engine.statistics(wanted)
    constant = 1 + K1 * (1 - B)
    return Ranking(
        terms={
            t: (counts[t] or 1) * idf(statistics.frequencies[t], statistics.posts) / constant for t in wanted
        },
        length_slope=K1 * B / (statistics.mean_length or 1) / constant,
        filters=question.filters,
    )
