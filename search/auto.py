"""The default ranking: a topic's meaning, words, kind and names, then the event's own posts and the judgments."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ..errors import CrisisrankError
from ..language.cleaning import without_links
from ..language.terms import stems, terms, words
from ..queries import Entities, Ranking
from ..queries.ranking import ENTITY_FLAGS, unit
from .background import Background, fit_background
from .brief import Brief, read_brief
from .corpus import Corpus
from .cues import relief_share, signal_weights
from .features import Features
from .feedback import Learning, with_judgments
from .lookup import with_lookup
from .question import Question
from .resemblance import resembling, self_trained

_MAX_TERMS = 100
_ASKED_FOR = 2.0  # names weigh this many times more when the user asks for them


@dataclass(frozen=True)
class Weights:
    """In standard deviations of similarity in meaning. benchmarks/tuning.py checks the choice."""

    words: float = 0.45
    signals: float = 5.0
    direction: float = 0.75
    names: float = 1.5
    excluded: float = 0.2
    shrinkage: float = 15.0  # less of it whitens the topic's vector more
    learnt: float = 1.0
    learnt_words: float = 0.5
    learning: Learning = Learning()


def auto(corpus: Corpus, question: Question, weights: Weights = Weights()) -> Ranking:
    background = corpus.fitted(fit_background)
    brief = read_brief(question.topic)
    if not (question.like or words(without_links(" ".join(brief.sought)))):
        raise CrisisrankError(
            'The query has no word to search for. Say what you seek, as in "need water" or "tents, not blankets".'
        )
    ranking = _by_names(brief, question.entities) * weights.names
    ranking += _by_meaning(corpus, background, brief, weights) + _by_words(background, brief) * weights.words
    ranking += Ranking(fields=signal_weights(brief, weights.direction)) * weights.signals
    if question.like:
        posts = Features.of(corpus.documents(question.like), background.dimensions)
        ranking += resembling(background, posts, np.full(len(posts), 1 / len(posts)), weights.learnt_words)
    elif weights.learnt and ranking.span:
        rounds = 1 if relief_share(brief) > 0.5 else 2  # a second would drift to the category at large
        ranking = self_trained(corpus, background, ranking, weights.learnt, weights.learnt_words, rounds)
    ranking = with_judgments(corpus, background, ranking, question.judgments, weights.learning)
    ranking = with_lookup(corpus, background, replace(ranking, filters=question.filters), question.topic)
    pins = {**ranking.pins, **dict.fromkeys(question.like, -6 * ranking.span)}  # the user has seen these
    return replace(ranking, pins=pins)


def _by_meaning(corpus: Corpus, background: Background, brief: Brief, weights: Weights) -> Ranking:
    """The whole, its sentences and its title, away from what is excluded."""
    sought, excluded = brief.sought or [""], brief.excluded
    whole, *parts = unit(corpus.encoder.encode([" ".join(sought), *sought, *excluded]))
    vector = unit(whole + np.mean(parts[: len(sought)], axis=0)) + 0.3 * parts[0]
    if excluded:
        vector -= weights.excluded * np.mean(parts[len(sought) :], axis=0)
    return background.by_vector(background.whitened(vector, weights.shrinkage))


def _by_words(background: Background, brief: Brief) -> Ranking:
    text = " ".join(brief.sought)
    counts, wanted = Counter(stems(text)), terms(text)[:_MAX_TERMS]
    rarities = -np.log(background.rates(wanted))
    return background.by_terms(
        {t: (counts[t] or 1) ** 0.5 * r for t, r in zip(wanted, rarities.tolist(), strict=True)}
    )


def _by_names(brief: Brief, entities: Entities | None) -> Ranking:
    if entities is None:
        wanted = {"has_location": brief.names_place, "has_organization": brief.names_organization}
        return Ranking(fields={flag: 1.0 for flag in wanted if wanted[flag]})
    return Ranking(fields={} if entities == "none" else {ENTITY_FLAGS[entities]: _ASKED_FOR})
