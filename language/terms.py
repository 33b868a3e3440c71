"""The keywords of a text. They are made here, not by an engine, so that every engine agrees."""

import re
import threading
import unicodedata
from functools import lru_cache

import regex
import Stemmer

from .cleaning import spelled_out, without_links

STOP_WORDS = frozenset(
    """a about after again all also am amp an and any are as at be been being but by can could d did do does
    for from had has have he her here him his how i if in into is it its just ll m me more most my of on or
    our re rt s she should so some such t than that the their them then there these they this those to too u
    ur ve very via was we were what when where which while who whom why will with would you your""".split()
)
MAX_TERM_LENGTH = 64
PHONE_PREFIX = "tel:"

_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\ufe0f\u20e3]]+",
    regex.V1,
)
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_TAG = regex.compile(r"[#@](\w+)")  # re's \w would stop at a Devanagari vowel sign
_ACCENT = re.compile(r"[\u0300-\u036f]")
_DIGIT_RUN = re.compile(r"\d[\d ().-]{5,}\d")
_PHONE_DIGITS = 7
_stemmer = Stemmer.Stemmer("english")
_stemmer_turn = threading.Lock()


def terms(text: str) -> list[str]:
    """The distinct terms of a post: its words' stems, its whole hashtags and handles, its phone numbers."""
    text = without_links(text)
    tags = [tag.replace("_", "") for tag in _TAG.findall(text)]
    return list(dict.fromkeys([*stems(spelled_out(text)), *stems(" ".join(tags)), *phone_terms(text)]))


def words(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text)


def stems(text: str) -> list[str]:
    """The stems of a text's words, in order, without stop words."""
    return [term for term in map(stem, words(text)) if term]


@lru_cache(1 << 15)
def stem(word: str) -> str:
    """Without case, accents or English endings. Empty for a stop word, unless in capitals, as WHO is."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", word[: 4 * MAX_TERM_LENGTH]).casefold())
    if plain in STOP_WORDS and word != "WHO":
        return ""
    with _stemmer_turn:
        return _stemmer.stemWord(plain)[:MAX_TERM_LENGTH].strip()


def phone_terms(text: str) -> list[str]:
    """A term for the last digits of each long number, whatever its spacing or country code.

    Where a number ends cannot be told when another follows it, so every group's end counts as one.
    """
    found = []
    for run in _DIGIT_RUN.findall(text):
        digits = ""
        for group in re.findall(r"\d+", run):
            digits = (digits + "".join(str(int(digit)) for digit in group))[-_PHONE_DIGITS:]
            if len(digits) == _PHONE_DIGITS:
                found.append(PHONE_PREFIX + digits)
    return found
