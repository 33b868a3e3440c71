"""The default ranking."""

from dataclasses import replace

from ..queries import Ranking
from .bm25 import bm25
from .brief import read_brief
from .corpus import Corpus
from .question import Question


def auto(corpus: Corpus, question: Question) -> Ranking:
    text = " ".join(read_brief(question.topic).sought)
    words = bm25(corpus, replace(question, entities=None))
    return replace(words, vector=20 * corpus.encoder.encode([text])[0])
