"""The preprocessing of each paper. It feeds their word vectors only."""

import re

import regex

from .cleaning import without_links

_HANDLE = re.compile(r"(?<!\w)@\w+:?")
_INSIDE_WORDS = regex.compile(r"['’]|[[\p{L}\p{M}]--\p{ASCII}]", regex.V1)
_PUNCTUATION = re.compile(r"[.,]{2,}|[^A-Za-z0-9.,]")
_ASCII_WORD = re.compile(r"[a-z0-9]+")

_NOT_UTF8 = re.compile("[\ud800-\udfff\ufffd]")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d)")
_RELAY_AND_BRACKETS = re.compile(r"\bRT\b|[(,)]")
_RUN = re.compile(r"([.!])\1{2,}")
_TOKEN = regex.compile(r"\.\.\.|!!!|[\p{L}\p{N}]\w*(?:['’.]\w+)*")


def dasgupta_text(text: str) -> str:
    """Lower-case ASCII without handles, links or punctuation other than a lone . or , (section 4.1)."""
    text = _INSIDE_WORDS.sub("", _HANDLE.sub(" ", without_links(text)))
    return " ".join(_PUNCTUATION.sub(" ", text).lower().split())


def dasgupta_words(text: str) -> list[str]:
    return _ASCII_WORD.findall(dasgupta_text(text))


def fadaei_text(text: str) -> str:
    """Without handles, RT, brackets, commas or links, and with runs of . or ! cut to three (step 2)."""
    text = _THOUSANDS.sub("", _HANDLE.sub(" ", without_links(_NOT_UTF8.sub("", text))))
    return " ".join(_RUN.sub(r"\1\1\1", _RELAY_AND_BRACKETS.sub(" ", text)).split())


def fadaei_words(text: str) -> list[str]:
    """Case is kept, and ... and !!! count as words."""
    return _TOKEN.findall(fadaei_text(text))
