"""S, or (S+I)/2, between a post and the topic's text as given."""

from ..errors import CrisisrankError
from ..queries import Ranking, similarity_ranking
from .brief import read_brief
from .corpus import Corpus
from .question import Question


def cosine(corpus: Corpus, question: Question) -> Ranking:
    vectors = corpus.encoder.encode([question.topic.text])
    if not vectors.any():
        raise CrisisrankError(
            f"{corpus.manifest.encoder} knows no word of the query. Use other words, or bm25."
        )
    return similarity_ranking(
        vectors, question.entities or read_brief(question.topic).entities, question.filters
    )
