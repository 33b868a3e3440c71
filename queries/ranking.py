"""The one value that every method produces and every engine executes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import CrisisrankError
from ..mappings.fields import Document, field_value
from .filters import Filters

Entities = Literal["loc", "org", "any", "none"]
ENTITY_FLAGS: dict[str, str] = {"loc": "has_location", "org": "has_organization", "any": "has_entity"}


@dataclass(frozen=True, eq=False)
class Ranking:
    """A linear score. For one post it is

        bias
        + vector · (the post's embedding at unit length, or zeros)
        + Σ fields[f] × the post's value of f
        + Σ terms[t] over the terms that the post has, divided by 1 + length_slope × its length
        + phrase_weight, if the post has every term of phrase
        + pins[the post's id]

    A Ranking made of terms alone returns only posts that have one of them.
    """

    vector: NDArray[np.floating] | None = None
    fields: Mapping[str, float] = field(default_factory=dict)
    terms: Mapping[str, float] = field(default_factory=dict)
    length_slope: float = 0.0
    phrase: tuple[str, ...] = ()
    phrase_weight: float = 0.0
    pins: Mapping[str, float] = field(default_factory=dict)
    bias: float = 0.0
    filters: Filters = Filters()

    @property
    def vector_weight(self) -> float:
        return 0.0 if self.vector is None else float(np.linalg.norm(self.vector.astype(np.float64)))

    @property
    def terms_only(self) -> bool:
        return self.vector is None and not self.fields

    @property
    def span(self) -> float:
        """How far apart the vector, fields and terms could put two posts."""
        return 2 * self.vector_weight + sum(map(abs, (*self.fields.values(), *self.terms.values())))

    def __add__(self, other: "Ranking") -> "Ranking":
        """Adds up the vector, fields, terms and bias. All else is this Ranking's."""
        vectors = [ranking.vector for ranking in (self, other) if ranking.vector is not None]
        return replace(
            self,
            vector=np.sum(vectors, axis=0) if vectors else None,
            fields=_summed(self.fields, other.fields),
            terms=_summed(self.terms, other.terms),
            bias=self.bias + other.bias,
        )

    def __mul__(self, factor: float) -> "Ranking":
        """Scales the vector, fields, terms and bias."""
        return replace(
            self,
            vector=None if self.vector is None else factor * self.vector,
            fields={name: factor * weight for name, weight in self.fields.items() if factor},
            terms={term: factor * weight for term, weight in self.terms.items() if factor},
            bias=factor * self.bias,
        )

    def parts(self, document: Document) -> "Parts":
        """What each piece adds to the score of a document that was loaded with its embedding."""
        has = set(document["terms"])
        damping = 1 + self.length_slope * document["length"]
        similar = 0.0
        if self.vector is not None and "embedding" in document:
            similar = float(self.vector @ unit(document["embedding"]))
        return Parts(
            vector=similar,
            fields={name: weight * field_value(document, name) for name, weight in self.fields.items()},
            terms={term: self.terms[term] / damping for term in document["terms"] if term in self.terms},
            phrase=self.phrase_weight if self.phrase and has.issuperset(self.phrase) else 0.0,
            pin=self.pins.get(document["id"], 0.0),
        )


@dataclass(frozen=True)
class Parts:
    vector: float
    fields: dict[str, float]
    terms: dict[str, float]
    phrase: float
    pin: float


def _summed(first: Mapping[str, float], second: Mapping[str, float]) -> dict[str, float]:
    return {key: first.get(key, 0.0) + second.get(key, 0.0) for key in {**first, **second}}


def unit(vectors: ArrayLike) -> NDArray[np.float64]:
    """Vectors at unit length along the last axis. Zeros stay zeros."""
    values = np.asarray(vectors, np.float64)
    lengths = np.linalg.norm(values, axis=-1, keepdims=True)
    return values / np.where(lengths > 0, lengths, 1)


def similarity_ranking(
    vectors: ArrayLike, entities: Entities = "none", filters: Filters = Filters()
) -> Ranking:
    """S, or (S+I)/2 when `entities` names a kind (Dasgupta et al. 2016, section 4.5).

    S is the cosine to one vector, or the mean of the cosines to several.
    """
    direction = unit(np.atleast_2d(vectors)).mean(axis=0)
    if entities == "none":
        return Ranking(vector=direction, filters=filters)
    if entities not in ENTITY_FLAGS:
        raise CrisisrankError(f"{entities!r} is not a kind of entity. Use loc, org, any or none.")
    return Ranking(vector=direction / 2, fields={ENTITY_FLAGS[entities]: 0.5}, filters=filters)
