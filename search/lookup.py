"""Typed words that are looked up, such as a place, a name or a phone number: posts that have them come first."""

import re

from ..language.terms import phone_terms, stems, words
from ..queries import Topic
from .cues import cued

_QUOTED = re.compile(r'["“”„]([^"“”„]+)["“”]')
_NUMBER = re.compile(r"\d[\d ().-]{5,}\d")
_MAX_TERMS = 6


def looked_up(topic: Topic) -> tuple[str, ...]:
    """The terms that a post must have to come first. None for a topic, or for words that ask for a kind of post."""
    if topic.description or topic.narrative:
        return ()
    quoted = " ".join(_QUOTED.findall(topic.title))
    text = quoted or topic.title
    phones = {number: found[-1] for number in _NUMBER.findall(text) if (found := phone_terms(number))}
    if phones:
        return tuple(dict.fromkeys(phones.values()))[:_MAX_TERMS]
    terms = tuple(dict.fromkeys(stems(text)))
    return terms if len(terms) <= _MAX_TERMS and (quoted or _is_name(text)) else ()


def _is_name(text: str) -> bool:
    """Not "need water" or "deaths", but "Gorkha", "khalsa aid" and "Children in Need"."""
    parts = words(text)
    if len(parts) > 1 and parts[0].istitle() and parts[-1].istitle():
        return True
    return not cued(text) - {"response", "money", "charity", "official"} and not all(map(cued, parts))
