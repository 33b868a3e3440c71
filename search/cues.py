"""Which of the stored signals a topic asks for, going by its words."""

import re
from statistics import fmean

from .brief import Brief

_CUES = {
    "need": r"need(?:s|ed|ing|y)?|requir\w+|request\w*|shortages?|scarc\w+|lack(?:s|ed|ing)?|want(?:s|ed)?"
    r"|ask(?:s|ed|ing)? for|r[ua]n(?:s|ning)? (?:out|low|short)|appeal\w*|pleas?|call(?:s|ing)? for|sought",
    "offer": r"availab\w+|offer(?:s|ed|ings?)?|provi(?:de[drs]?|ders|ding|sion)|distribut(?:ed|ing|es?|ions? of)"
    r"|deliver\w*|given|giving|free|supplied|sent|dispatch\w*|deploy\w*|handed out|(?:can \w+|to) (?:get|obtain)",
    "damage": r"damag\w*|destr[ou]\w+|collaps\w+|outages?|blackouts?|utilities|restor\w+|wreck\w*|rubble",
    "casualties": r"casualt\w+|deaths?|dead|died|killed|injur\w+|fatalit\w+|wounded",
    "missing": r"missing|trapped|stranded|unaccounted",
    "displaced": r"displac\w+|evacu\w+|homeless\w*|flee(?:s|ing)?|fled",
    "advice": r"warn(?:s|ed|ings?)?|advi[cs]\w+|precaution\w*|caution|guidance|alerts?|tips",
    "sympathy": r"pray(?:s|ed|ing|ers?)?|sympath\w+|condolenc\w+|solidarity|emotional support",
    "money": r"money|monetary|donat\w+|fund(?:s|ed|ing|-?rais\w+)?|cash|financ\w+",
    "response": r"relief|rescue\w*|responders?|aid|volunteer\w*|humanitarian",
    "eyewitness": r"(?:eye-?)?witness\w*|first[- ](?:hand|person|party)",
    "official": r"government\w*|authorit\w+|officials?",
    "charity": r"charit\w+|ngos?|non-?profits?|(?:relief|aid) (?:organi\w+|agenc\w+|groups?)",
}
_PATTERNS = {signal: re.compile(rf"\b(?:{words})\b", re.IGNORECASE) for signal, words in _CUES.items()}
# What is not on offer is needed.
_WITHHELD = re.compile(
    r"(?:\b(?:not|never)|n['’]t) (?:(?:yet|be|been|being) ){0,2}"
    r"(?:available|provided|distributed|delivered|given|supplied|sent)\b"
    r"|\bno (?:\w+ ){1,3}available\b|\b(?:un|non-?)availab\w+",
    re.IGNORECASE,
)
# These say who wrote a post, which the topic's words cannot find, and are never more than mildly probable.
_SOURCES = ("eyewitness", "official", "charity")
_SOURCE_FACTOR = 3.0
_RELIEF = ("need", "offer", "damage", "casualties", "missing", "displaced", "advice", "money", "response")
_OTHER_SIDE = {"need": "offer", "offer": "need"}
_NOISE = 0.2


def cued(text: str) -> set[str]:
    return {signal for signal in _CUES if _count(signal, text)}


def relief_share(brief: Brief) -> float:
    """From 0 to 1: how plainly the topic is about one of the usual relief categories."""
    return min(1.0, max(_emphasis(brief, signal) for signal in _RELIEF))


def signal_weights(brief: Brief, direction: float) -> dict[str, float]:
    """About 1 for a signal that is asked for throughout. `direction` is what the other side of need or offer costs."""
    weights = {signal: _emphasis(brief, signal) for signal in _CUES}
    if brief.names_organization and not weights["need"]:  # an organisation's relief work is what it brings
        weights["offer"] = weights["offer"] or min(1.0, 4 * weights["response"])
    for signal in _SOURCES:
        weights[signal] *= _SOURCE_FACTOR
    for signal, other in _OTHER_SIDE.items():
        if weights[signal] > 0 and not weights[other]:
            weights[other] = -direction * weights[signal]
    for signal in cued(" ".join(brief.excluded)):
        weights[signal] = weights[signal] or -_NOISE
    noise = _NOISE * relief_share(brief)
    weights |= {"sympathy": weights["sympathy"] or -noise, "unrelated": -noise, "factual": noise}
    return {signal: weight for signal, weight in weights.items() if weight}


def _emphasis(brief: Brief, signal: str) -> float:
    """A cue in the title, the description and the narrative counts far more than one in passing."""
    parts = [part for part in (brief.title, " ".join(brief.description), " ".join(brief.narrative)) if part]
    return fmean(min(_count(signal, part), 2) ** 0.5 for part in parts or [""]) ** 2


def _count(signal: str, text: str) -> int:
    return len(_PATTERNS[signal].findall(_WITHHELD.sub(" lacking", text) if signal in _OTHER_SIDE else text))
