"""Dasgupta et al. (2016): S or (S+I)/2 to a topic's word bag (run 1), or to its split bags (runs 2 and 3)."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from ..errors import CrisisrankError
from ..language.encoder import Encoder, Vectors
from ..language.terms import words
from ..language.word_bags import Bag, content_words, expand, split_by_kind
from ..queries import Ranking, Topic, similarity_ranking
from .brief import read_brief
from .corpus import Corpus
from .question import Question

MAX_BAG_WORDS = 20_000


def wordbag(corpus: Corpus, question: Question) -> Ranking:
    # In turns, so that an encoder that reads only the start of a long bag gets each part's own words.
    turns = zip_longest(*_bags(question))
    return _ranking(corpus, question, [[word for turn in turns for word in turn if word]])


def wordbag_split(corpus: Corpus, question: Question) -> Ranking:
    return _ranking(corpus, question, _bags(question))


def topic_bags(topic: Topic) -> list[Bag]:
    return [expand(bag) for bag in topic_words(topic)]


def topic_words(topic: Topic) -> list[Bag]:
    """By kind, the words that the narrative seeks or, where it says nothing, those of the rest of the topic."""
    brief = read_brief(topic)
    kept = content_words(" ".join(brief.narrative))
    text, kept = (topic.narrative, kept) if kept else (topic.text, content_words(" ".join(brief.sought)))
    if not kept:
        raise CrisisrankError(f"The topic {topic.id!r} has no word to put in a bag. Say what you seek.")
    return split_by_kind(text, kept)


def bag_vector(encoder: Encoder, bag: Sequence[str]) -> Vectors:
    """With word vectors, the mean over the bag's distinct known words (section 4.4), or zeros.

    MiniLM reads them as one text: the mean of its vectors of single words is close to no post.
    """
    return encoder.encode([" ".join(dict.fromkeys(words(" ".join(bag).lower())))])[0]


def _bags(question: Question) -> list[Bag]:
    if question.bags is None:
        return topic_bags(question.topic)
    bags = [[bag] if isinstance(bag, str) else list(bag) for bag in question.bags]
    if sum(map(len, bags)) > MAX_BAG_WORDS:
        raise CrisisrankError(f"The bags of a topic may hold {MAX_BAG_WORDS:,} words. Shorten them.")
    return bags or [[]]


def _ranking(corpus: Corpus, question: Question, bags: list[Bag]) -> Ranking:
    """An automatic bag with no known word is left out, so long as another remains."""
    vectors = np.array([bag_vector(corpus.encoder, bag) for bag in bags])
    known = vectors.any(axis=1)
    if not (known.any() if question.bags is None else known.all()):
        raise CrisisrankError(
            f"{corpus.manifest.encoder} knows no word of the bag {' '.join(bags[known.argmin()][:8])!r}.\n"
            "Use other words, or another method such as bm25."
        )
    entities = question.entities or read_brief(question.topic).entities
    return similarity_ranking(vectors[known], entities, question.filters)
