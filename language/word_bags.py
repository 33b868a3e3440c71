"""Word bags (Dasgupta et al. 2016, section 4.2): a topic's words by kind, with their other forms."""

import re
from collections.abc import Iterable, Sequence

from .terms import STOP_WORDS, stem, words
from .wordnet import commonest_sense

Bag = list[str]

_NEW_LIST = re.compile(r"(?<!\be\.g)[.!?;:]\s|\b(?:like|such as|including|for example|e\.g)\b", re.IGNORECASE)
_NEED_OR_SUPPLY = frozenset(
    map(stem, "need require lack shortage request available availability offer donation".split())
)
_SHORTEST_LIST = 3


def content_words(text: str) -> Bag:
    """The distinct words in lower case, without punctuation or stop words (section 4.1)."""
    return _distinct(word.lower() for word in words(text) if stem(word))


def split_by_kind(text: str, kept: Sequence[str]) -> list[Bag]:
    """The `kept` words of a text: each list of things sought, then the words of need, supply or action."""
    actions = [word for word in kept if stem(word) in _NEED_OR_SUPPLY or commonest_sense(word).action]
    left = set(kept) - set(actions)
    lists: list[Bag] = [[]]
    for part in (*_NEW_LIST.split(text), " ".join(kept)):
        things = [word for word in _distinct(map(str.lower, words(part))) if word in left]
        left -= set(things)
        if len(set(map(stem, lists[-1]))) >= _SHORTEST_LIST and len(things) > 1:
            lists.append([])
        lists[-1] += things
    return [bag for bag in (*lists, actions) if bag]


def expand(bag: Sequence[str]) -> Bag:
    """The words, then their synonyms, then the forms of the verbs, then all those without vowels."""
    senses = [commonest_sense(word) for word in bag]
    synonyms = [synonym for sense in senses for synonym in sense.synonyms]
    forms = [form for sense in senses if sense.verb for verb in sense.synonyms for form in verb_forms(verb)]
    spelt_out = [*synonyms, *forms]
    others = [*spelt_out, *map(without_vowels, [*bag, *spelt_out])]
    return _distinct([*bag, *(word for word in others if len(word) > 1 and word not in STOP_WORDS)])


def verb_forms(verb: str) -> list[str]:
    """Its past, past participle and present participle."""
    from lemminflect import getInflection

    return _distinct(form for tag in ("VBD", "VBN", "VBG") for form in getInflection(verb, tag)[:1])


def without_vowels(word: str) -> str:
    return word[:1] + re.sub("[aeiou]", "", word[1:])


def _distinct(found: Iterable[str]) -> Bag:
    return list(dict.fromkeys(found))
