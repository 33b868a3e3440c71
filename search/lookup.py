"""Typed words that are looked up, such as a place, a name or a phone number: posts that have them come first."""

import re
from dataclasses import replace

from ..language.cleaning import spelled_out
from ..language.terms import phone_terms, stems, words
from ..queries import Ranking, Topic
from .background import Background
from .corpus import Corpus
from .cues import cued

_QUOTED = re.compile(r'["“”„]([^"“”„]+)["“”]')
_NUMBER = re.compile(r"\d[\d ().-]{5,}\d")
_MAX_TERMS = 6
_CHECKED = 1000


def with_lookup(corpus: Corpus, background: Background, ranking: Ranking, topic: Topic) -> Ranking:
    """Posts with all the words go above the rest, and those with the words in a row above them."""
    phrase, bonus = looked_up(topic), ranking.span or 1.0
    if not phrase:
        return ranking
    typed, in_a_row = _spaced(_sought(topic)), []
    if len(typed.split()) > 1:
        rarest = phrase[background.rates(phrase).argmin()]
        hits = corpus.engine.search(Ranking(terms={rarest: 1.0}, phrase=phrase, phrase_weight=1.0), _CHECKED)
        in_a_row = [post["id"] for _, post in hits if typed in _spaced(post["text"])]
    pins = {**dict.fromkeys(in_a_row, bonus), **ranking.pins}
    return replace(ranking, phrase=phrase, phrase_weight=bonus, pins=pins)


def looked_up(topic: Topic) -> tuple[str, ...]:
    """The terms that a post must have to come first. None for a topic, or for words that ask for a kind of post."""
    if topic.description or topic.narrative:
        return ()
    text = _sought(topic)
    phones = {number: found[-1] for number in _NUMBER.findall(text) if (found := phone_terms(number))}
    if phones:
        return tuple(dict.fromkeys(phones.values()))[:_MAX_TERMS]
    terms = tuple(dict.fromkeys(stems(text)))
    return terms if len(terms) <= _MAX_TERMS and (text != topic.title or _is_name(text)) else ()


def _sought(topic: Topic) -> str:
    return " ".join(_QUOTED.findall(topic.title)) or topic.title


def _spaced(text: str) -> str:
    return f" {' '.join(words(spelled_out(text))).casefold()} "


def _is_name(text: str) -> bool:
    """Not "need water" or "deaths", but "Gorkha", "khalsa aid" and "Children in Need"."""
    parts = words(text)
    if len(parts) > 1 and parts[0].istitle() and parts[-1].istitle():
        return True
    return not cued(text) - {"response", "money", "charity", "official"} and not all(map(cued, parts))
