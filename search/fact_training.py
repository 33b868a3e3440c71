"""What the methods of Fadaei et al. (2018) are given, and what they return."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..errors import CrisisrankError
from ..language import word2vec
from ..language.paper_text import fadaei_words
from ..language.pretrained import require_source
from ..language.word2vec import Drawn
from ..language.word_vectors import WordVectors
from .corpus import Corpus
from .hits import Hit

DIMENSIONS = 300
MAX_EXAMPLES = 10_000


@dataclass(frozen=True)
class FactOptions:
    """`pretrained` serves mean, sif and cnn; the rest serve cnn alone."""

    pretrained: str | Path | None = None  # word vectors, by name or file
    review: Mapping[str, bool] = field(default_factory=dict)  # corrections to the weak labels, by post id
    on_candidates: Callable[[Sequence[Drawn]], None] | None = None  # is given the posts to review, best first
    on_accuracy: Callable[[float], None] | None = None  # asks for 10-fold validation, and is given its result


class Scorer(Protocol):
    def scores(self, texts: Sequence[str]) -> NDArray[np.float64]: ...

    def annotate(self, hit: Hit, explain: bool) -> None:
        """Add what the method can say of a hit's score."""
        ...


class Material(NamedTuple):
    """All that a method is fitted to. Filters do not change it."""

    posts: list[Drawn]
    examples: list[Drawn]
    pretrained: WordVectors | None

    def trained(self) -> WordVectors:
        """word2vec of the posts, as wide as the pretrained vectors that may overwrite it."""
        return word2vec.train_once(self.posts, self.pretrained.dimensions if self.pretrained else DIMENSIONS)

    def known_examples(self, table: WordVectors) -> list[Drawn]:
        if known := [example for example in self.examples if len(table.rows(example.sentence.split()))]:
            return known
        raise CrisisrankError(
            "No word of the examples has a vector.\nGive examples in the language of the posts and the vectors."
        )


def gather(corpus: Corpus, method: str, examples: Sequence[str], options: FactOptions) -> Material:
    if not any(example.strip() for example in examples):
        raise CrisisrankError(f"{method} learns from fact-checkable posts. Give some with --examples FILE.")
    if len(examples) > MAX_EXAMPLES:
        raise CrisisrankError(f"{method} takes {MAX_EXAMPLES:,} examples, not {len(examples):,}. Give fewer.")
    pretrained = None if options.pretrained is None else require_source(str(options.pretrained)).load()
    drawn = word2vec.draw((("", example) for example in examples), fadaei_words)
    posts = word2vec.draw(((post["id"], post["text"]) for post in corpus.engine.scan()), fadaei_words)
    return Material(posts, drawn, pretrained)
