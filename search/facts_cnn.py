"""Run 3 of Fadaei et al. (2018): a CNN retrained on the weak labels that a first one gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import CrisisrankError
from ..language import cnn
from ..language.paper_text import fadaei_words
from ..language.word2vec import MAX_WORDS, draw
from ..language.word_vectors import Rows, WordVectors
from .corpus import Corpus
from .fact_training import FactOptions, Material
from .hits import Hit, Reason

RANDOM_NEGATIVES = 100
TOP_SHARE, BOTTOM_SHARE = 2000 / 50_000, 1700 / 50_000

Labels = dict[str, bool]  # by sentence, so that the copies of a post have one label


@dataclass(frozen=True)
class Probability:
    network: cnn.Classifier

    def scores(self, texts: Sequence[str]) -> NDArray[np.float64]:
        table = self.network.table
        return self.network.probabilities([table.rows(fadaei_words(text)[:MAX_WORDS]) for text in texts])

    def annotate(self, hit: Hit, explain: bool) -> None:
        if explain:
            hit.why = [Reason("the network's probability", hit.score)]


def weakly_supervised(corpus: Corpus, material: Material, options: FactOptions) -> Probability:
    corrections = _corrections(corpus, options.review)
    table = material.pretrained or material.trained()
    given = {example.sentence: True for example in material.known_examples(table)}
    posts = [p for p in material.posts if p.sentence not in given and len(table.rows(p.sentence.split()))]
    if not posts:
        raise CrisisrankError("cnn needs posts with known words besides the examples. Index more posts.")
    drawn = min(RANDOM_NEGATIVES, -(-len(posts) // 4))  # the posts are in a random order
    first = cnn.train(table, *_data(table, given | {post.sentence: False for post in posts[:drawn]}))
    posts = posts[drawn:] or posts  # it has learnt the drawn ones by heart
    chances = first.probabilities([table.rows(post.sentence.split()) for post in posts])
    top, bottom = ([posts[at] for at in end] for end in extremes(chances))
    if options.on_candidates:
        options.on_candidates(top)
    weak = {post.sentence: True for post in top} | {post.sentence: False for post in bottom}
    sentences, labels = _data(table, weak | given | corrections)
    if options.on_accuracy:
        options.on_accuracy(cnn.cross_validate(table, sentences, labels))
    return Probability(cnn.train(table, sentences, labels))


def extremes(chances: NDArray[np.float64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The places of the most and the least likely posts: the paper's shares, but enough to learn from."""
    order = np.argsort(-chances, kind="stable")
    fewest = min(RANDOM_NEGATIVES, len(order) // 10)
    top, bottom = (max(round(share * len(order)), fewest) for share in (TOP_SHARE, BOTTOM_SHARE))
    return order[:top], order[-max(bottom, 1) :]


def _corrections(corpus: Corpus, review: Mapping[str, bool]) -> Labels:
    stored = corpus.engine.get(list(review)) if review else {}
    if unknown := sorted(set(review) - set(stored)):
        raise CrisisrankError(f"{corpus.engine.name} has no post {unknown[0]}. Take it out of the review.")
    reviewed = draw(((id, stored[id]["text"]) for id in review), fadaei_words)
    return {post.sentence: bool(review[post.id]) for post in reviewed}


def _data(table: WordVectors, labels: Labels) -> tuple[list[Rows], list[bool]]:
    pairs = [(table.rows(sentence.split()), label) for sentence, label in labels.items()]
    return [rows for rows, _ in pairs if len(rows)], [label for rows, label in pairs if len(rows)]
