"""A ranked post, and the account of its score."""

from dataclasses import dataclass, field
from typing import Any

from ..language.terms import stem, words
from ..mappings.fields import FLAGS, Document, Json, field_value, post_mapping
from ..queries import Ranking

_FIELDS = frozenset(post_mapping()["properties"])
_INTERNAL = ("embedding", "terms", "length", "lottery")
_FLAG_LABELS = {"has_location": "a place", "has_organization": "an organisation", "has_entity": "a name"}
_REASONS = 6


@dataclass(frozen=True)
class Reason:
    """What one thing adds to a score."""

    label: str
    value: float

    def __str__(self) -> str:
        return f"{self.label} {self.value:+.2f}"


@dataclass
class Hit:
    """The document's fields read as attributes: `hit.text`, `hit.locations`. One that it lacks is None."""

    topic: str
    rank: int
    score: float
    document: Document = field(repr=False)
    similarity: float | None = None  # S and I, for the papers' methods
    entity: int | None = None
    copies: int | None = None  # when folded: how many posts the hit stands for, itself included
    relevant: bool | None = None  # its judgment for this topic
    why: list[Reason] | None = None  # when explained: they add up to the score

    def __getattr__(self, name: str) -> Any:
        if name not in _FIELDS:
            raise AttributeError(name)
        return self.document.get(name)

    def to_json(self) -> Json:
        why = self.why and [{"label": reason.label, "value": round(reason.value, 6)} for reason in self.why]
        extras = {name: getattr(self, name) for name in ("similarity", "entity", "copies", "relevant")}
        return {
            "topic": self.topic,
            "rank": self.rank,
            "score": self.score,
            **{name: value for name, value in {**extras, "why": why}.items() if value is not None},
            **{name: value for name, value in self.document.items() if name not in _INTERNAL},
        }


def similarity_and_entity(ranking: Ranking, score: float, document: Document) -> tuple[float, int]:
    """S and I, given a score that is S or (S+I)/2."""
    entity = int(field_value(document, next(iter(ranking.fields), "has_entity")))
    return (2 * score - entity if ranking.fields else score), entity


def reasons(ranking: Ranking, document: Document) -> list[Reason]:
    """The largest parts of the score of a document that was loaded with its embedding, then the rest."""
    parts = ranking.parts(document)
    spelling = {stem(word): word for word in words(document["clean_text"])}
    word_for_word = parts.pin == ranking.phrase_weight
    found = [
        Reason("meaning", parts.vector),
        Reason("has what was typed", parts.phrase),
        Reason(
            "has it word for word" if word_for_word else "judged relevant" if parts.pin > 0 else "set aside",
            parts.pin,
        ),
        *(Reason(f"word “{spelling.get(term, term)}”", value) for term, value in parts.terms.items()),
        *(
            Reason(f"names {_FLAG_LABELS[name]}" if name in FLAGS else f"reads as {name}", value)
            for name, value in parts.fields.items()
        ),
    ]
    found = sorted((reason for reason in found if reason.value), key=lambda reason: -abs(reason.value))
    rest = ranking.bias + sum(reason.value for reason in found[_REASONS:])
    return found[:_REASONS] + ([Reason("other", rest)] if rest else [])
