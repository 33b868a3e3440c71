"""Rankings as the documents of mappings/results.json. Kibana's filters never score, so ranks are stored."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.resources import files

from .. import mappings
from ..engines.engine import Scored
from ..errors import CrisisrankError
from ..mappings.fields import Json, field_value
from ..queries import Entities, Filters, Topic
from ..search import Collection, Hit
from ..search.facts import FACTS
from ..search.folding import folded
from .places import Region

DISTINCT = 100  # by default a ranking goes down to this many posts that are not copies
MAX_LIMIT = 10_000  # Kibana's tables and maps show no more
REGION_SAMPLE = 2000
FACTS_LABEL = "Fact-checkable posts"


def results_mapping() -> Json:
    return json.loads((files(mappings) / "results.json").read_bytes())


_FIELDS = frozenset(results_mapping()["properties"])


def rank_topics(
    posts: Collection,
    topics: Sequence[Topic],
    method: str,
    entities: Entities | None,
    limit: int | None,
    filters: Filters,
) -> list[Json]:
    """One document for each topic and post, in order, and then the fact-checkable posts."""
    _check(topics, limit)
    rankings: list[tuple[str, str, list[Hit]]] = []
    for topic in topics:
        hits = _down_to(
            limit, partial(posts.search, topic, method=method, entities=entities, filters=filters)
        )
        _add_similarity(posts, topic, hits)
        rankings.append((_label(topic), method, hits))
    rankings.append((FACTS_LABEL, "auto", _down_to(limit, partial(posts.facts, filters=filters))))
    region = region_of(posts)
    return [_document(hit, label, method, region) for label, method, hits in rankings for hit in hits]


def region_of(posts: Collection) -> Region:
    """From a fixed sample of the whole collection, so that no topic or filter moves a place."""
    return Region(posts.corpus().engine.sample(REGION_SAMPLE))


def _check(topics: Sequence[Topic], limit: int | None) -> None:
    if limit is not None and limit > MAX_LIMIT:
        raise CrisisrankError(f"Kibana shows at most {MAX_LIMIT:,} posts of a topic. Lower -n.")
    ids = [topic.id for topic in topics]
    if FACTS in ids:
        raise CrisisrankError(
            f"The fact-checkable posts are always published, as the topic {FACTS!r}.\n"
            "Give your topic another id, or other words."
        )
    if len(set(ids)) < len(ids):
        raise CrisisrankError(f"Two topics have the id {max(ids, key=ids.count)!r}. Leave one out.")


def _down_to(limit: int | None, search: Callable[..., list[Hit]]) -> list[Hit]:
    """The first `limit` hits or, with no limit, as many as hold DISTINCT posts. Only a first has `copies`."""
    size = 3 * DISTINCT if limit is None else limit
    hits = search(limit=size)
    while limit is None and len(hits) == size < MAX_LIMIT and len(_copies(hits)) <= DISTINCT:
        size = min(6 * size, MAX_LIMIT)
        hits = search(limit=size)
    if limit is None and len(firsts := list(_copies(hits))) > DISTINCT:
        hits = hits[: [hit.id for hit in hits].index(firsts[DISTINCT])]
    copies = _copies(hits)
    return [replace(hit, copies=copies.get(hit.id)) for hit in hits]


def _copies(hits: Sequence[Hit]) -> dict[str, int]:
    """The id of each row that a folded table would have, in order, and how many of the hits it stands for."""
    sizes = Counter(hit.group for hit in hits)  # most posts are alone in their group, and need no comparing
    alike = [Scored(hit.score, hit.document) for hit in hits if sizes[hit.group] > 1]
    counts = {first.document["id"]: n for first, n in folded(lambda *_: alike, len(alike) + 1, Filters())}
    return {hit.id: counts.get(hit.id, 1) for hit in hits if sizes[hit.group] == 1 or hit.id in counts}


def _add_similarity(posts: Collection, topic: Topic, hits: Sequence[Hit]) -> None:
    """S for a method that has none of its own: the cosine between the post and the topic's text."""
    if ids := [hit.id for hit in hits if hit.similarity is None]:
        found = posts.search(
            topic, method="cosine", entities="none", limit=len(ids), filters=Filters(ids=ids), exact=True
        )
        cosines = {hit.id: hit.similarity for hit in found}
        for hit in hits:
            hit.similarity = cosines.get(hit.id, hit.similarity)


def _label(topic: Topic) -> str:
    """What the selector shows. It has the id, where that says more, since titles may repeat."""
    title = " ".join((topic.title or topic.description).split())[:200]
    return title if Topic.of(topic.title).id == topic.id else f"{topic.id}: {title}"


def _document(hit: Hit, label: str, method: str, region: Region) -> Json:
    towns = list(dict.fromkeys(filter(None, map(region.place, hit.locations))))
    return {
        "entity": int(field_value(hit.document, "has_entity")),  # unless the method has an I of its own
        **{name: value for name, value in hit.to_json().items() if name in _FIELDS},
        "topic_label": label,
        "method": method,
        "is_copy": hit.copies is None,
        "towns": [f"{town.name}, {town.country}" for town in towns],
        "town_points": [{"lat": town.lat, "lon": town.lon} for town in towns],
    }
