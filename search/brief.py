"""Reads a topic as a person does: what is sought, what is ruled out, and whether a name must be given."""

import re
from dataclasses import dataclass

from ..queries import Entities, Topic

QUOTED = re.compile(r'(?<!\d)["“”„«]([^"“”„«»]+)["“”»]')  # after a digit, the mark means inches
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)[.!?]\s+(?=[^a-z])|;\s+|\n\s*\n"
    r"|(?<=relevant),?\s+(?:but|while|whereas|(?:al)?though)\s++(?!not\b)"
)
_DENIED = r"""(?:\bnot|n't|\bnever)\ (?:(?!(?:is|are)\b)\w+\ ){0,3}
    (?:relevant|count|qualify|wanted|of\ interest|included?)\b
    | \b(?:non-?\ ?|ir)relevant\b
    | ^\W*(?:ignore|exclude|reject|disregard|skip|omit|leave\ out|neither|nor)\b
    | \b(?:outside|out\ of)\ (?:the\ |this\ )?(?:scope|topic) | \bof\ no\ (?:use|interest) | \boff-topic"""
# These may also be said of the subject, as in "posts that say the water is not enough are relevant".
_DISMISSED = r"""\b(?:is|are)(?:\ not|n't)\ (?:enough|sufficient) | \b(?:do|does|is|are)(?:\ not|n't)\W*$
    | \b(?:be|are|is)\ (?:excluded|ignored|disregarded|rejected|left\ out)"""
_DENIES = re.compile(_DENIED, re.IGNORECASE | re.VERBOSE)
_RULES_OUT = re.compile(f"{_DENIED} | {_DISMISSED}", re.IGNORECASE | re.VERBOSE)
_RULES_IN = re.compile(r"^(?:an? )?relevant\b|\b(?:is|are|(?<!to )be) (?:also )?relevant\W*$", re.IGNORECASE)
_WAIVED = re.compile(
    r"\bneed(?: not|n't)\b|\b(?:do|does)(?: not|n't) (?:have|need) to\b"
    r"|\b(?:is|are)(?: not|n't) (?:required|needed|necessary)\b|\b(?:is|are) optional\b",
    re.IGNORECASE,
)
_EXCEPT = re.compile(r"(?:,\s*|\bbut\s+)not\s+(?!enough|yet|only)|\b(?:except|excluding|rather than)\s", re.I)
# In a sentence that rules posts out, what follows one of these is what they lack, and so is sought.
_LACKING = re.compile(
    r"\b(?:without|unless|with no|(?:that|which) (?:do(?:es)? not|don't|lacks?))\b(.*?)"
    r"(?=\b(?:or|and|nor) (?:messages|posts|tweets|documents|those)\b|$)",
    re.IGNORECASE,
)
# The words in which a topic speaks of posts and of judging them, as against its subject.
_BOILERPLATE = re.compile(
    r"""\b(?:(?:non-?|ir)?relevan\w+ | messages? | tweets? | documents? | microblogs? | posts? | statements?
    | identif(?:y|ies) | find | retrieve | look\ for | mention\w* | describ\w+ | inform(?:s|ing|ation)?
    | contain\w* | reports? | report(?:ed|ing) | says? | states? | discuss\w* | refer\w* | relat(?:ed|ing)
    | must | should | would | will | be | being | also | however | consider\w* | judged | counts? | qualify
    | e\.g | i\.e | etc | and\ so\ on | such\ as | as\ well\ as | like | including | for\ (?:example|instance)
    | some | any | both | various | different | specific | particular | general\w* | only | alone | merely
    | (?:we|i|users?|analysts?|searchers?)\ (?:wants?|needs?)(?:\ to\ \w+)? | information\ need
    | what\ (?:were|was|are|is) | what | were | which | assessors? | topic | accept | ignore | excluded?)\b\.?""",
    re.IGNORECASE | re.VERBOSE,
)
_LEAD_IN = re.compile(r"^(?:\W|(?:an?|the|that|to|about|of|on|is|are|if|it|they)\b)+", re.IGNORECASE)
_NAMED = (
    r"(?:specific|particular|exact|precise|stated|named|names?|naming|geographic(?:al)?|identif\w+|gives?)"
)
_PLACE = (
    r"(?:locations?|places?|areas?|localit\w+|towns?|villages?|districts?|streets?|address\w*|regions?"
    r"|cit(?:y|ies))"
)
_BODY = r"(?:organi[sz]ations?|NGOs?|agenc(?:y|ies)|charit(?:y|ies)|compan(?:y|ies)|business(?:es)?|institutions?)"


def _must_name(kind: str) -> re.Pattern[str]:
    return re.compile(rf"\b{_NAMED}\W+(?:\w+\W+){{0,3}}{kind}\b|\b{kind} (?:must be |is |by )?name", re.I)


_NAMES_PLACE, _NAMES_BODY = _must_name(_PLACE), _must_name(_BODY)


@dataclass(frozen=True)
class Brief:
    """Each part is without the words that only say how to judge, and may be empty."""

    title: str
    description: list[str]  # its sentences that say what is sought
    narrative: list[str]  # the same
    excluded: list[str]
    names_place: bool
    names_organization: bool

    @property
    def sought(self) -> list[str]:
        return [part for part in (self.title, *self.description, *self.narrative) if part]

    @property
    def entities(self) -> Entities:
        """Whether the topic is ranked by (S+I)/2 or by S alone."""
        return "any" if self.names_place or self.names_organization else "none"


def read_brief(topic: Topic) -> Brief:
    title, *excluded = without_exception(topic.title)
    required = [title]
    parts: list[list[str]] = []
    for text in (topic.description, topic.narrative):
        parts.append([])
        for sentence in (" ".join(part.split()) for part in _SENTENCE_END.split(text.replace("’", "'"))):
            if (_DENIES if _RULES_IN.search(sentence) else _RULES_OUT).search(sentence):
                required += _LACKING.findall(sentence)
                excluded.append(_RULES_OUT.sub(" ", _LACKING.sub(" ", sentence)))
            else:
                sought, *others = without_exception(sentence)
                parts[-1].append(_WAIVED.sub(" ", sought))
                excluded += others
                required += [] if re.search(r"\balso\b", sought) or _WAIVED.search(sought) else [sought]
    description, narrative = map(_subjects, parts)
    subject = _subject(title) if topic.description or topic.narrative else ""
    return Brief(
        title=subject if subject or description or narrative else title.strip(),
        description=description,
        narrative=narrative,
        excluded=_subjects(excluded),
        names_place=any(map(_NAMES_PLACE.search, required)),
        names_organization=any(map(_NAMES_BODY.search, required)),
    )


def without_exception(text: str) -> list[str]:
    """What is sought and then, if there is one, the exception: "tents, not blankets". Quotes are left whole."""
    unquoted = QUOTED.sub(lambda quote: "_" * len(quote[0]), text)
    found = _EXCEPT.search(unquoted)
    return [text[: found.start()], text[found.end() :]] if found else [text]


def _subjects(sentences: list[str]) -> list[str]:
    return [subject for subject in map(_subject, sentences) if subject]


def _subject(sentence: str) -> str:
    text = " ".join(_BOILERPLATE.sub(" ", sentence).split())
    return _LEAD_IN.sub("", text).rstrip(" ,.")
