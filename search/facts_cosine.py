"""Runs 1 and 2 of Fadaei et al. (2018): a neutral post's highest cosine to an example."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import shorten

import numpy as np
from numpy.typing import NDArray

from ..language.encoder import Vectors
from ..language.paper_text import fadaei_words
from ..language.sentence_vectors import first_component, multiplied, overwritten, removed, sif_weights
from ..language.sentiment import is_neutral
from ..queries.ranking import unit
from .fact_training import Material
from .hits import Hit, Reason

ELIMINATED = -3.0  # added to a cosine, it leaves the post below every neutral one
_COMPONENT_POSTS = 10_000


@dataclass(frozen=True)
class NearestExample:
    embed: Callable[[Sequence[str]], Vectors]
    examples: list[str]
    directions: NDArray[np.float64]  # of the examples

    def scores(self, texts: Sequence[str]) -> NDArray[np.float64]:
        vectors = self.embed(texts)
        kept = vectors.any(axis=1) & np.array(list(map(is_neutral, texts)))
        return self._cosines(vectors).max(axis=1) + np.where(kept, 0, ELIMINATED)

    def annotate(self, hit: Hit, explain: bool) -> None:
        penalty = ELIMINATED if hit.score < ELIMINATED / 2 else 0
        hit.similarity = hit.score - penalty
        if explain:
            nearest = self.examples[self._cosines(self.embed([hit.text])).argmax()]
            hit.why = [Reason(f"like “{shorten(nearest, 60, placeholder='…')}”", hit.similarity)]
            hit.why += [Reason("not neutral, or no known word", penalty)] if penalty else []

    def _cosines(self, vectors: Vectors) -> NDArray[np.float64]:
        return unit(vectors) @ self.directions.T


def nearest_example(material: Material, *, sif: bool) -> NearestExample:
    """Run 1 multiplies mean vectors with the first component; run 2 (`sif`) weights words and removes it."""
    counts = Counter(word for post in material.posts for word in post.sentence.split())
    table = material.trained()
    if material.pretrained:
        table = overwritten(table, material.pretrained, list(counts))
    examples = material.known_examples(table)
    weights = sif_weights(table, counts) if sif else None
    neutral = [post for post in material.posts[:_COMPONENT_POSTS] if is_neutral(post.text)]
    component = first_component(
        table.means([post.sentence.split() for post in (*neutral, *examples)], weights)
    )

    def embed(texts: Sequence[str]) -> Vectors:
        return (removed if sif else multiplied)(
            table.means(list(map(fadaei_words, texts)), weights), component
        )

    texts = [example.text for example in examples]
    return NearestExample(embed, texts, unit(embed(texts)))
