"""Typed words that are looked up, such as a place, a name or a phone number: posts that have them come first."""

import re
from dataclasses import replace

from ..language.cleaning import spelled_out
from ..language.terms import phone_terms, stems, words
from ..mappings.fields import Document
from ..queries import Ranking, Topic
from .background import Background
from .brief import QUOTED, without_exception
from .corpus import Corpus
from .cues import cued

_NUMBER = re.compile(r"\d[\d ().-]{5,}\d")
_MAX_TERMS = 6
_MAX_QUOTED_TERMS = 50
_CHECKED = 1000


def with_lookup(corpus: Corpus, background: Background, ranking: Ranking, topic: Topic) -> Ranking:
    """Posts with all the words go above the rest, and those with them as typed, in a row, above them.

    The words of an exception, as in "hospitals, not Gorkha", together cost as much as one of these steps.
    """
    phrase, quoted, bonus = looked_up(topic), _quoted(topic), ranking.span or 1.0
    if unwanted := _unwanted(topic):
        ranking += Ranking(terms=dict.fromkeys(unwanted, -bonus / len(unwanted)))
    if not (phrase or quoted):
        return ranking
    ranking = replace(ranking, phrase=phrase, phrase_weight=bonus)
    typed = [_spaced(text) for text in quoted or [_typed(topic)]]
    posts = _candidates(corpus, background, ranking)
    in_a_row = [post["id"] for post in posts if all(text in _spaced(post["text"]) for text in typed)]
    if phrase and len(in_a_row) == len(posts) and all(len(text.split()) < 2 for text in typed):
        return ranking
    return replace(ranking, pins={**dict.fromkeys(in_a_row, bonus), **ranking.pins})


def looked_up(topic: Topic) -> tuple[str, ...]:
    """The terms that a post must have to come first. None for a topic, or for words that ask for a kind of post."""
    quoted = " ".join(_quoted(topic))
    text = quoted or _typed(topic)
    phones = {number: found[-1] for number in _NUMBER.findall(text) if (found := phone_terms(number))}
    if phones:
        return tuple(dict.fromkeys(phones.values()))[:_MAX_TERMS]
    terms = tuple(dict.fromkeys(stems(text)))
    if quoted:
        return terms[:_MAX_QUOTED_TERMS]
    return terms if len(terms) <= _MAX_TERMS and _is_name(text) else ()


def _candidates(corpus: Corpus, background: Background, ranking: Ranking) -> list[Document]:
    """The posts that have the terms or, when too many do, the best of them."""
    if phrase := ranking.phrase:
        rarest = phrase[background.rates(phrase).argmin()]
        having = Ranking(terms={rarest: 1.0}, phrase=phrase, phrase_weight=1.0, filters=ranking.filters)
        posts = [post for score, post in corpus.engine.search(having, _CHECKED) if score > 1.5]
        if len(posts) < _CHECKED:
            return posts
    return [post for _, post in corpus.engine.search(ranking, _CHECKED)]


def _typed(topic: Topic) -> str:
    return "" if topic.description or topic.narrative else without_exception(topic.title)[0]


def _unwanted(topic: Topic) -> list[str]:
    if not _typed(topic):
        return []
    sought, *exception = map(stems, without_exception(topic.title))
    return sorted(set().union(*exception) - set(sought))[:_MAX_QUOTED_TERMS]


def _quoted(topic: Topic) -> list[str]:
    return [text for text in QUOTED.findall(_typed(topic)) if words(text)]


def _spaced(text: str) -> str:
    return f" {' '.join(words(spelled_out(text))).casefold()} "


def _is_name(text: str) -> bool:
    """Not "need water" or "deaths", but "Gorkha", "khalsa aid", "Children in Need" and "#missing"."""
    parts = words(text)
    if all(word[0] in "#@" for word in text.split()):
        return True
    if len(parts) > 1 and parts[0].istitle() and parts[-1].istitle():
        return True
    return not cued(text) - {"response", "money", "charity", "official"} and not all(map(cued, parts))
