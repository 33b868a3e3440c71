"""The text that the models read, a post's hashtags, and the key that its copies share."""

import html
import re
import unicodedata

import regex

_URL = re.compile(r"(?:https?:/|\bwww\.|pic\.twitter\.com/)\S*|\bh(?:t|tt|ttp|ttps)?:?(?=…$)", re.IGNORECASE)
_RELAY = re.compile(r"\b(?:RT|MT|via)\b:? ?@\w+(?:[.@]\w+)*:?|^RT\b:?", re.IGNORECASE)
_ADDRESSEES = re.compile(r"^[\s\"“]*(?:@\w+[\s:,]*)+")
_MENTION = re.compile(r"(?<!\w)@\w+")
_HASHTAG = regex.compile(r"(?<![\w&])#(\w*\p{L}\w*)")
_TAG = regex.compile(r"(?<![\w&])[#@](\w+)")
_WORD_BREAK = re.compile(
    r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{2})(?=\d)|(?<=\d)(?=[A-Z][a-z])"
)
_UNSEEN = regex.compile(r"[[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{So}\p{Sk}\ufe0f]--[\u200c\u200d°]]+", regex.V1)
_PILED_ACCENTS = regex.compile(r"[\p{M}\uff9e\uff9f]{30,}")  # normalising is quadratic in such a run
_NOT_WORD = regex.compile(r"[^\p{L}\p{N}\p{M}]+")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_CUT_OFF = re.compile(r"(?:…|\.\.\.)\s*+(?:https?://\S{0,100}+)?\s*+$")
_ENTITY = re.compile(r"&#?\w{1,10};")  # html.unescape alone would read "rice&parathas" as "rice¶thas"


def clean(text: str) -> str:
    """Drop links, emoji, retweet marks and addressees; spell out hashtags and handles. Case is kept.

    The result is empty when no word is left.
    """
    text = spelled_out(_body(text))
    return " ".join(text.split()) if _LETTER_OR_DIGIT.search(text) else ""


def without_links(text: str) -> str:
    return _URL.sub(" ", unescaped(text))


def unescaped(text: str) -> str:
    """With HTML entities as the characters that they stand for."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def spelled_out(text: str) -> str:
    """With #RoadClosed and @Red_Cross as plain words."""
    return _TAG.sub(lambda tag: " " + _WORD_BREAK.sub(" ", tag[1]), text)


def hashtags(text: str) -> list[str]:
    """The distinct hashtags of a text, without "#", in order."""
    return list(dict.fromkeys(_HASHTAG.findall(_URL.sub(" ", text)))) if "#" in text else []


def copy_key(text: str) -> str:
    """What is left of a text without all that differs between copies: links, handles, case, punctuation."""
    return _NOT_WORD.sub("", _MENTION.sub(" ", _body(text))).casefold() or text


def is_cut_from(text: str, whole: str) -> bool:
    """Whether `text` is `whole` cut off with an ellipsis, as retweets are."""
    return bool(_CUT_OFF.search(text)) and copy_key(whole).startswith(copy_key(text))


def _body(text: str) -> str:
    text = without_links(text)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", _UNSEEN.sub(" ", _PILED_ACCENTS.sub("", text)))
    return _ADDRESSEES.sub("", _RELAY.sub(" ", text))
