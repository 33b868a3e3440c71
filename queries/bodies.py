"""Request bodies for a Ranking, as plain dicts."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from ..errors import CrisisrankError
from ..mappings.fields import Json
from ..mappings.templates import Dialect
from .filters import Filters
from .names import FieldNames
from .ranking import Ranking
from .script import script_params, script_source


class Buildable(Protocol):
    """A query of `elasticsearch.dsl`, or anything like it."""

    def to_dict(self) -> Json: ...


HostQuery = Mapping[str, Any] | Buildable


def filter_clauses(filters: Filters, names: FieldNames = FieldNames()) -> list[Json]:
    """The clauses of a `bool.filter`."""
    clauses: list[Json] = []
    for field, values in filters.keywords.items():
        if field in names.renamed and field != "id":  # a host's field has no lower-case twin
            caseless = [{"term": {names[field]: {"value": v, "case_insensitive": True}}} for v in values]
            clauses.append(any_of(caseless))
        else:
            clauses.append({"terms": {names.keyword(field): values}})
    bounds = {
        key: str(time) for key, time in zip(("gte", "lt"), filters.seconds, strict=True) if time is not None
    }
    if bounds:
        clauses.append({"range": {names["created_at"]: {**bounds, "format": "epoch_second"}}})
    if near := filters.near:
        point = {"lat": near.lat, "lon": near.lon}
        clauses.append({"geo_distance": {"distance": f"{near.km}km", names["geo"]: point}})
    return clauses


def score_query(
    ranking: Ranking,
    *,
    within: HostQuery | None = None,
    names: FieldNames = FieldNames(),
    dialect: Dialect = "elasticsearch",
) -> Json:
    """The query whose `_score` is the Ranking's score plus `score_shift`, over the matches of `within`."""
    required = filter_clauses(ranking.filters, names)
    if within is not None:
        required.append(_plain(within))
    if names.root:  # a host's index may also hold documents without our fields
        required.append({"exists": {"field": f"{names.root}.id"}})
    if ranking.terms_only:
        required.append({"terms": {names["terms"]: list(ranking.terms)}})
    matches: Json = {"filter": required or [{"match_all": {}}]}
    if ranking.terms:
        matches["should"] = [
            _weighted(has_term(term, names), weight) for term, weight in ranking.terms.items()
        ]
    script = {"source": script_source(dialect), "params": script_params(ranking, names)}
    query = {"script_score": {"query": {"bool": matches}, "script": script}}
    bonuses = [_weighted(clause, pin) for pin, clause in pin_clauses(ranking, names).items()]
    if ranking.phrase:
        bonuses.append(constant(phrase_clause(ranking, names), ranking.phrase_weight))
    return {"bool": {"must": [query], "should": bonuses}} if bonuses else query


def search_body(
    ranking: Ranking,
    size: int = 20,
    *,
    within: HostQuery | None = None,
    names: FieldNames = FieldNames(),
    dialect: Dialect = "elasticsearch",
) -> Json:
    """A whole `_search` body: best first, ties by id, without the bulky fields."""
    return {
        "size": size,
        "query": score_query(ranking, within=within, names=names, dialect=dialect),
        "sort": [{"_score": {"order": "desc"}}, {names["id"]: {"order": "asc", "unmapped_type": "keyword"}}],
        "_source": {"excludes": [names["embedding"]]},
        "track_total_hits": False,
    }


def rescore_clause(
    ranking: Ranking,
    window: int = 500,
    *,
    host_weight: float = 0.0,
    names: FieldNames = FieldNames(),
    dialect: Dialect = "elasticsearch",
) -> Json:
    """The `rescore` that reorders the top of a host's own search, keeping `host_weight` of its score."""
    query = score_query(ranking, names=names, dialect=dialect)
    return {
        "window_size": window,
        "query": {"rescore_query": query, "query_weight": host_weight, "rescore_query_weight": 1.0},
    }


def phrase_clause(ranking: Ranking, names: FieldNames) -> Json:
    return {"bool": {"filter": [has_term(term, names) for term in ranking.phrase]}}


def pin_clauses(ranking: Ranking, names: FieldNames) -> dict[float, Json]:
    """For each value among the pins, lowest first, the posts that have it."""
    return {
        value: {"terms": {names["id"]: [id for id, pin in ranking.pins.items() if pin == value]}}
        for value in sorted(set(ranking.pins.values()))
    }


def has_term(term: str, names: FieldNames) -> Json:
    return {"term": {names["terms"]: {"value": term}}}


def any_of(clauses: Sequence[Json]) -> Json:
    return {"bool": {"should": list(clauses), "minimum_should_match": 1}}


def none_of(clauses: Sequence[Json]) -> Json:
    return {"bool": {"must_not": list(clauses)}}


def constant(clause: Json, score: float) -> Json:
    return {"constant_score": {"filter": clause, "boost": float(score)}}


def _plain(query: HostQuery) -> Json:
    clause = dict(query) if isinstance(query, Mapping) else query.to_dict()
    if len(clause) != 1 or "query" in clause:
        raise CrisisrankError(
            '`within` takes one query, such as {"match": {"body": "water"}}.\n'
            'Of a whole request or a Search, give only its "query" part.'
        )
    return clause


def _weighted(clause: Json, weight: float) -> Json:
    """A boost cannot be negative, so a penalty rewards the other posts, and is taken off again later."""
    return constant(clause if weight >= 0 else none_of([clause]), abs(weight))
