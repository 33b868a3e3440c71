"""A cheap query for the posts that can reach the top of a Ranking, so that only those are scored."""

from ..mappings.fields import FLAGS, Json
from ..mappings.templates import Dialect
from .bodies import any_of, filter_clauses, none_of, phrase_clause
from .names import FieldNames
from .ranking import Ranking, unit

MAX_NEIGHBOURS = 10_000  # the servers' limit


def candidate_query(
    ranking: Ranking, size: int, names: FieldNames = FieldNames(), dialect: Dialect = "elasticsearch"
) -> Json | None:
    """Pass the result as `within`. None when the Ranking has no such shortcut."""
    if ranking.vector is None or not ranking.vector_weight or 4 * size > MAX_NEIGHBOURS:
        return None
    required = filter_clauses(ranking.filters, names)
    vector = unit(ranking.vector).round(6).tolist()
    neighbours = min(max(4 * size, 400), MAX_NEIGHBOURS)
    clauses = [
        _nearest(vector, neighbours, required + stratum, names, dialect)
        for stratum in _strata(ranking, names)
    ]
    clauses.append(none_of([{"exists": {"field": names["embedding"]}}]))
    if ranking.phrase:
        clauses.append(phrase_clause(ranking, names))
    if promoted := [id for id, pin in ranking.pins.items() if pin > 0]:
        clauses.append({"terms": {names["id"]: promoted}})
    return any_of(clauses)


def _strata(ranking: Ranking, names: FieldNames) -> list[list[Json]]:
    """Among posts with the same I, (S+I)/2 is in the order of S."""
    flags = [name for name in ranking.fields if name in FLAGS]
    if len(flags) != 1:
        return [[]]
    flagged = any_of([{"term": {names[stored]: {"value": True}}} for stored in FLAGS[flags[0]]])
    return [[flagged], [none_of([flagged])]]


def _nearest(
    vector: list[float], count: int, required: list[Json], names: FieldNames, dialect: Dialect
) -> Json:
    options: Json = {"k": count, **({"filter": {"bool": {"filter": required}}} if required else {})}
    if dialect == "opensearch":
        return {"knn": {names["embedding"]: {"vector": vector, **options}}}
    return {"knn": {"field": names["embedding"], "query_vector": vector, "num_candidates": count, **options}}
