"""Requests that score only the posts that can plausibly reach the top of a Ranking."""

from ..mappings.fields import FLAGS, Json
from ..mappings.templates import Dialect
from .bodies import (
    any_of,
    constant,
    filter_clauses,
    has_term,
    none_of,
    phrase_clause,
    pin_clauses,
    rescore_clause,
    search_body,
)
from .names import FieldNames
from .ranking import Ranking, unit

MAX_SIZE = 1000  # servers give 10,000 neighbours at most, and rescore as many
_WINDOW = 10_000
_NEIGHBOURS = 3000
_STRONG = 0.1  # a signal whose weight is this share of the vector's helps to choose the candidates


def shortcut_body(
    ranking: Ranking, size: int = 20, *, names: FieldNames = FieldNames(), dialect: Dialect = "elasticsearch"
) -> Json:
    """As `search_body`, for a large index: scores are exact, but a few of the best posts may be missed."""
    if not ranking.vector_weight or size > MAX_SIZE:
        return search_body(ranking, size, names=names, dialect=dialect)
    if not (ranking.terms or ranking.phrase or ranking.pins) and set(ranking.fields) <= {_flag(ranking)}:
        nearest = _nearest(ranking, max(10 * size, 1000), _strata(ranking, names), names, dialect)
        unembedded = none_of([{"exists": {"field": names["embedding"]}}])
        return search_body(ranking, size, within=any_of([*nearest, unembedded]), names=names, dialect=dialect)
    body = search_body(ranking, size, names=names, dialect=dialect)
    del body["sort"]  # a rescore allows none
    window = min(_WINDOW, 2 * _NEIGHBOURS + 10 * size + len(ranking.pins))
    rescore = rescore_clause(ranking, window, names=names, dialect=dialect)
    return body | {"query": _first_pass(ranking, size, names, dialect), "rescore": rescore}


def _first_pass(ranking: Ranking, size: int, names: FieldNames, dialect: Dialect) -> Json:
    """Needs no script. The pinned and the nearest posts come first, and then the best by all but the vector."""
    rejected = [id for id, pin in ranking.pins.items() if pin < 0]
    demoted = [{"terms": {names["id"]: rejected}}] if rejected else []
    eligible = [none_of(demoted)] if rejected else []
    strata = [eligible, [phrase_clause(ranking, names), *eligible]] if ranking.phrase else [eligible]
    first = ranking.span + ranking.phrase_weight
    evidence = [
        constant(near, first) for near in _nearest(ranking, _NEIGHBOURS + size, strata, names, dialect)
    ]
    evidence += [constant(has_term(term, names), w) for term, w in ranking.terms.items() if w > 0]
    for name, weight in ranking.fields.items():
        if name in FLAGS and weight > 0:
            evidence.append(constant(_flagged(name, names), weight))
        elif weight > _STRONG * ranking.vector_weight:
            evidence.append(constant({"range": {names[f"signals.{name}"]: {"gte": 0.5}}}, 0.75 * weight))
    if ranking.phrase:
        evidence.append(constant(phrase_clause(ranking, names), ranking.phrase_weight))
    evidence += [constant(ids, first + pin) for pin, ids in pin_clauses(ranking, names).items() if pin > 0]
    required = {"filter": filter_clauses(ranking.filters, names), "must_not": demoted}
    return {"bool": any_of(evidence)["bool"] | required}


def _flag(ranking: Ranking) -> str | None:
    return next((name for name in ranking.fields if name in FLAGS), None)


def _flagged(flag: str, names: FieldNames) -> Json:
    return any_of([{"term": {names[stored]: {"value": True}}} for stored in FLAGS[flag]])


def _strata(ranking: Ranking, names: FieldNames) -> list[list[Json]]:
    """Among posts with the same I, (S+I)/2 is in the order of S."""
    flag = _flag(ranking)
    return [[_flagged(flag, names)], [none_of([_flagged(flag, names)])]] if flag else [[]]


def _nearest(
    ranking: Ranking, count: int, strata: list[list[Json]], names: FieldNames, dialect: Dialect
) -> list[Json]:
    """A kNN query for each stratum."""
    assert ranking.vector is not None
    vector, field, queries = unit(ranking.vector).round(6).tolist(), names["embedding"], []
    for stratum in strata:
        required = filter_clauses(ranking.filters, names) + stratum
        options: Json = {"k": count, **({"filter": {"bool": {"filter": required}}} if required else {})}
        if dialect == "opensearch":
            queries.append({"knn": {field: {"vector": vector, **options}}})
        else:
            queries.append(
                {"knn": {"field": field, "query_vector": vector, "num_candidates": count, **options}}
            )
    return queries
