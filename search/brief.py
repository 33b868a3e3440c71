"""Reads a topic as a person does: what is sought, what is ruled out, and whether a name must be given."""

import re
from dataclasses import dataclass

from ..queries import Entities, Topic

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?]\s+(?=[^a-z])|;\s+|\n\s*\n")
_RULES_OUT = re.compile(
    r"""\b(?:not|n't|never)\ (?:\w+\ ){0,3}(?:relevant|count|qualify|wanted|of\ interest|included?)\b
    | n't\ (?:count|qualify) | \b(?:is|are)\ not\ (?:enough|sufficient) | \bdo(?:es)?\ not\W*$
    | \b(?:non-?\ ?|ir)relevant\b | \b(?:be|are|is)\ (?:excluded|ignored|disregarded|rejected|left\ out)
    | ^\W*(?:ignore|exclude|reject|disregard|skip|omit|leave\ out|neither|nor)\b
    | \b(?:outside|out\ of)\ (?:the\ |this\ )?(?:scope|topic) | \bof\ no\ (?:use|interest) | \boff-topic""",
    re.IGNORECASE | re.VERBOSE,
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
    title, *excluded = _EXCEPT.split(topic.title, maxsplit=1)
    required = [title]
    parts: list[list[str]] = []
    for text in (topic.description, topic.narrative):
        parts.append([])
        for sentence in (" ".join(part.split()) for part in _SENTENCE_END.split(text)):
            if _RULES_OUT.search(sentence):
                required += _LACKING.findall(sentence)
                excluded.append(_RULES_OUT.sub(" ", _LACKING.sub(" ", sentence)))
            else:
                sought, *others = _EXCEPT.split(sentence, maxsplit=1)
                parts[-1].append(sought)
                excluded += others
                required += [] if re.search(r"\balso\b", sought) else [sought]
    description, narrative = map(_subjects, parts)
    return Brief(
        title=_subject(title) if topic.description or topic.narrative else title.strip(),
        description=description,
        narrative=narrative,
        excluded=_subjects(excluded),
        names_place=any(map(_NAMES_PLACE.search, required)),
        names_organization=any(map(_NAMES_BODY.search, required)),
    )


def _subjects(sentences: list[str]) -> list[str]:
    return [subject for subject in map(_subject, sentences) if subject]


def _subject(sentence: str) -> str:
    text = " ".join(_BOILERPLATE.sub(" ", sentence).split())
    return re.sub(
        r"^(?:\W|(?:an?|the|that|to|about|of|on|is|are|if|it|they)\b)+|[\s,.]+$", "", text, flags=re.I
    )
