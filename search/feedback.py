"""Learns from judgments: a logistic regression that corrects a Ranking, and is one itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from ..language.cleaning import copy_key
from ..mappings.fields import FLAGS, Document
from ..queries import Filters, Ranking
from .background import Background
from .corpus import Corpus
from .features import FIELDS, Array, Features
from .folding import are_copies

_MAX_LESSONS = 600  # the fit is cubic in their number
_MAX_COPIES = 10_000
_STEPS = 30
_INTERCEPT = 10.0


@dataclass(frozen=True)
class Learning:
    """How a fit weighs what it is shown."""

    trust: float = 0.7  # logits for each standard deviation of the Ranking that it corrects
    usual: float = -4.0  # the logit of the average post
    shrinkage: float = 5.0  # less of it whitens the vectors more
    lesson: float = 2.0  # the weight of a judged post
    sampled: int = 200  # posts of the background, taken as not relevant
    sample: float = 0.6  # the weight of one of those
    vector: float = 1.0  # how freely it may use each kind of feature
    words: float = 1.0
    fields: float = 1.0
    terms: int = 150  # how many it keeps


def with_judgments(
    corpus: Corpus,
    background: Background,
    ranking: Ranking,
    judgments: Mapping[str, bool],
    learning: Learning,
) -> Ranking:
    """The Ranking as users see it: corrected by the judgments, with the judged posts first or last."""
    judged = corpus.documents(list(judgments))
    if not judged:
        return background.presented(ranking)
    lessons = _lessons(judged, judgments)
    ranking = corrected(background, ranking, lessons, [judgments[d["id"]] for d in lessons], learning)
    ranking = background.presented(ranking)
    step = 3 * ranking.span  # as much as a look-up's two bonuses and any other difference together
    pins = {id: step if relevant else -step for id, relevant in _copies(corpus, judged, judgments).items()}
    return replace(
        ranking, pins=pins | {d["id"]: 2 * (step if judgments[d["id"]] else -step) for d in judged}
    )


def corrected(
    background: Background,
    ranking: Ranking,
    lessons: Sequence[Document],
    relevant: Sequence[bool],
    learning: Learning,
) -> Ranking:
    known = {document.get("id") for document in lessons}
    others = [
        document for document in background.documents[: learning.sampled] if document["id"] not in known
    ]
    posts = Features.of([*lessons, *others], background.dimensions)
    prior = background.standardised(ranking, learning.trust)

    centred = posts.vectors - background.mean
    vectors = background.whitened(centred.T, learning.shrinkage).T
    vectors *= learning.vector**2 / ((centred * vectors).sum(axis=1).mean() + 1e-9)
    rarity = np.log(background.rates(posts.vocabulary)) ** 2
    words = rarity * (learning.words**2 * len(posts) / (rarity[posts.columns].sum() + 1e-9))
    fields = np.array([name not in FLAGS for name in FIELDS]) * learning.fields**2
    kernel = centred @ vectors.T + posts.shared_terms(words) + (posts.fields * fields) @ posts.fields.T

    targets = np.r_[np.array(relevant, float), np.zeros(len(others))]
    weights = np.r_[np.full(len(lessons), learning.lesson), np.full(len(others), learning.sample)]
    duals = _fit(kernel + _INTERCEPT, posts.scores(prior) + learning.usual, targets, weights)

    terms = dict(zip(posts.vocabulary, (posts.term_sums(duals) * words).tolist(), strict=True))
    strongest = sorted(terms, key=lambda term: (-round(abs(terms[term]), 9), term))[: learning.terms]
    return prior + Ranking(
        vector=duals @ vectors,
        fields={n: w for n, w in zip(FIELDS, (duals @ posts.fields * fields).tolist(), strict=True) if w},
        terms={term: terms[term] for term in strongest},
    )


def _lessons(judged: Sequence[Document], judgments: Mapping[str, bool]) -> list[Document]:
    """Drawn from each kind in turn, so that a few relevant posts are not lost among thousands of others."""
    drawn = sorted(judged, key=lambda document: document["lottery"])
    kinds = ([document for document in drawn if judgments[document["id"]] == kind] for kind in (True, False))
    return [document for pair in zip_longest(*kinds) for document in pair if document][:_MAX_LESSONS]


def _fit(kernel: Array, offsets: Array, targets: Array, weights: Array) -> Array:
    """Each post's coefficient. Böhning's (1992) bound on the Hessian needs one inverse and cannot diverge."""
    inverse = np.linalg.inv(kernel + np.diag(4 / weights))
    duals = np.zeros(len(targets))
    for _ in range(_STEPS):
        logits = kernel @ duals
        duals = inverse @ (logits + 4 * (targets - (1 + np.tanh((logits + offsets) / 2)) / 2))
    return duals


def _copies(corpus: Corpus, judged: Sequence[Document], judgments: Mapping[str, bool]) -> dict[str, bool]:
    """A judgment goes for the copies of its post too, or the next copy would take a rejected post's place."""
    verdicts: dict[str, dict[str, bool]] = {}  # by group and key; of two that differ, "relevant" stands
    for document in sorted(judged, key=lambda document: judgments[document["id"]]):
        verdicts.setdefault(document["group"], {})[copy_key(document["text"])] = judgments[document["id"]]
    copies = {}
    for other in corpus.passing(Filters(groups=list(verdicts)), _MAX_COPIES):
        key, known = copy_key(other["text"]), verdicts[other["group"]]
        if key in known:
            copies[other["id"]] = known[key]
        elif cut := [relevant for text, relevant in known.items() if are_copies(key, text)]:
            copies[other["id"]] = any(cut)
    return copies
