"""The default ranking of fact-checkable posts: factual, newslike and about what many posts are about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import CrisisrankError
from ..language.cleaning import clean
from ..mappings.fields import Document
from ..queries import Ranking
from ..queries.ranking import unit
from .background import SAMPLE_SIZE, Background, fit_background
from .corpus import Corpus
from .feedback import Learning, corrected, with_judgments

_REPORTS = (
    "Breaking: people killed and injured, officials say",
    "A strong disaster struck the city, according to reports",
    "Police confirm several people hurt",
    "Thousands evacuated as emergency declared",
)
_MAX_EXAMPLES = 600
_NEIGHBOURS = 0.1  # of the sample


@dataclass(frozen=True)
class FactWeights:
    """In standard deviations of the signal `factual`."""

    sympathy: float = 1.0
    reports: float = 0.5
    central: float = 1.0
    examples: Learning = Learning(
        trust=0.5, shrinkage=1e6, lesson=3, sampled=SAMPLE_SIZE, sample=0.15, vector=0.7, terms=200
    )


def facts_ranking(
    corpus: Corpus,
    examples: Sequence[str],
    judgments: Mapping[str, bool],
    weights: FactWeights = FactWeights(),
) -> Ranking:
    background = corpus.fitted(fit_background)
    parts = (
        (Ranking(fields={"factual": 1.0}), 1.0),
        (Ranking(fields={"sympathy": -1.0}), weights.sympathy),
        (Ranking(vector=unit(corpus.encoder.encode(_REPORTS)).mean(axis=0)), weights.reports),
        (corpus.fitted(_central), weights.central),
    )
    ranking = sum((_standard(background, part) * weight for part, weight in parts), Ranking())
    if examples:
        lessons = _as_documents(corpus, examples)
        ranking = corrected(background, ranking, lessons, [True] * len(lessons), weights.examples)
    return with_judgments(corpus, background, ranking, judgments, Learning())


def _standard(background: Background, ranking: Ranking) -> Ranking:
    """A signal that hardly varies, as where no post is sympathetic, must not be blown up."""
    standard = background.standardised(ranking)
    return standard * min(1.0, 10 / standard.span) if ranking.fields else standard


def _central(corpus: Corpus) -> Ranking:
    """The linear score nearest to how closely a post is surrounded by others."""
    background = corpus.fitted(fit_background)
    vectors = background.posts.vectors
    if len(vectors) < 2:
        return Ranking()
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -1)
    count = 1 + int(_NEIGHBOURS * len(vectors))
    density = np.partition(cosines, -count, axis=1)[:, -count:].mean(axis=1)
    return Ranking(vector=background.whitened((density - density.mean()) @ vectors, 0.3))


def _as_documents(corpus: Corpus, examples: Sequence[str]) -> list[Document]:
    from ..indexer.enricher import Enricher, Models
    from ..indexer.records import Post
    from ..language.tagger import load_tagger

    texts = [text for text in dict.fromkeys(examples) if clean(text)]
    if not texts:
        raise CrisisrankError("The examples have no words. Give the texts of posts that can be checked.")
    texts = texts[:: -(-len(texts) // _MAX_EXAMPLES)]
    with Enricher(Models(corpus.encoder, load_tagger(corpus.manifest.tagger))) as enricher:
        return enricher.start([Post("", text) for text in texts])()
