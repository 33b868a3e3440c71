"""Documents made without models, and a plain reference for what an engine should return."""

import math
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest

from crisisrank.engines.opening import open_engine
from crisisrank.mappings.fields import SIGNAL_NAMES
from crisisrank.mappings.manifest import Manifest
from crisisrank.queries import Circle, Filters, Ranking, similarity_ranking

DIMENSIONS = 8
TERMS = ["water", "food", "tent", "road", "bridg", "doctor", "पानी", "tel:5550123"]
START = datetime(2015, 4, 25, tzinfo=UTC)
VECTOR = np.random.default_rng(1).normal(size=DIMENSIONS)

RANKINGS = {
    "S": similarity_ranking(VECTOR),
    "S and a place": similarity_ranking(VECTOR, "loc"),
    "S and an organisation": similarity_ranking(VECTOR, "org"),
    "S and either": similarity_ranking([VECTOR, VECTOR[::-1]], "any"),
    "no query vector": similarity_ranking(np.zeros(DIMENSIONS), "loc"),
    "fields": Ranking(fields={"need": 2.0, "sympathy": -1.5, "has_organization": -0.25}),
    "terms": Ranking(terms={"water": 2.0, "पानी": 1.0, "absent": 5.0}, length_slope=0.1),
    "no terms": Ranking(),
    "negative terms": Ranking(terms={"water": 1.0, "food": -2.0}, length_slope=0.3),
    "phrase": Ranking(vector=VECTOR / 4, phrase=("road", "bridg"), phrase_weight=3.0),
    "pins": Ranking(vector=VECTOR / 4, pins={"7": 4.0, "14": 4.0, "21": -4.0, "28": -1.5, "absent": 1.0}),
    "bias": Ranking(vector=VECTOR / 4, bias=-5.0),
    "everything": Ranking(
        vector=VECTOR / 2,
        fields={"has_entity": 0.5, "damage": 1.0, "unrelated": -2.0},
        terms={"tent": 1.5, "doctor": -0.75, "tel:5550123": 0.5},
        length_slope=0.2,
        phrase=("water", "food"),
        phrase_weight=1.25,
        pins={"35": 2.0, "42": -2.0},
        bias=0.7,
        filters=Filters(languages=["en", "ne"], since=START, near=Circle(27.7, 85.3, 150)),
    ),
}
FILTERS = {
    "since": Filters(since=START + timedelta(hours=5)),
    "until": Filters(until=START + timedelta(hours=5)),
    "one hour in another zone": Filters(
        since=START.astimezone(timezone(timedelta(hours=5, minutes=45))), until=START + timedelta(hours=1)
    ),
    "places": Filters(places=["GORKHA", "new road"]),
    "a Turkish capital": Filters(places=["İzmir"]),
    "a final sigma": Filters(places=["ΒΟΛΟΣ"]),
    "organisation": Filters(organizations=["red cross"]),
    "language": Filters(languages=["PT-br"]),
    "hashtag": Filters(hashtags=["#nepalquake"]),
    "category": Filters(categories=["need"]),
    "near": Filters(near=Circle(27.7, 85.3, 60)),
    "author": Filters(author_ids=["3"]),
    "groups": Filters(groups=["g1", "g2"]),
    "ids": Filters(ids=["7", "70", "absent"]),
    "several": Filters(places=["Gorkha"], languages=["en"], since=START, near=Circle(27, 85, 300)),
}


def make_documents(count, seed=0):
    """A tenth have no vector, and every fifth scores as the one before it does. Ids are in no order."""
    random = np.random.default_rng(seed)

    def some(values, chance):
        return [value for value in values if random.random() < chance]

    documents = []
    for number, id in enumerate(map(str, random.permutation(count) * 7)):
        if number % 5 == 4:
            documents.append(documents[-1] | {"id": id})
            continue
        terms = some(TERMS, 0.3)
        places = some(["Gorkha", "New Road", "İzmir", "ΒΟΛΟΣ"], 0.15)
        organizations = some(["Red Cross", "WHO"], 0.2)
        optional = {
            "embedding": (random.normal(size=DIMENSIONS) * random.uniform(0.1, 9)).astype(np.float32),
            "created_at": f"{START + timedelta(hours=int(random.integers(-24, 72))):%Y-%m-%dT%H:%M:%SZ}",
            "geo": {"lat": 27.7 + random.normal(), "lon": 85.3 + random.normal()},
            "lang": ["en", "ne", "pt-BR"][random.integers(3)],
            "author_id": str(random.integers(5)),
        }
        documents.append(
            {
                "id": id,
                "text": " ".join(terms),
                "clean_text": " ".join(terms),
                "hashtags": some(["NepalQuake", "relief"], 0.3),
                "locations": places,
                "organizations": organizations,
                "has_location": bool(places),
                "has_organization": bool(organizations),
                "categories": some(["need", "damage"], 0.3),
                "signals": dict(zip(SIGNAL_NAMES, random.random(len(SIGNAL_NAMES)).tolist(), strict=True)),
                "group": f"g{random.integers(20)}",
                "terms": terms,
                "length": len(terms),
                "lottery": int(random.integers(count)),
                **{name: optional[name] for name in some(optional, 0.9)},
            }
        )
    return documents


def filled(where, documents, shards=None, client=None):
    engine = open_engine(where, client=client)
    engine.create(Manifest("synthetic", "1", DIMENSIONS, "none"), shards)
    for start in range(0, len(documents), 4000):
        assert engine.write(documents[start : start + 4000]) == {}
    engine.refresh()
    return engine


def plain(documents):
    """Fit to be compared with ==."""
    return [{k: v.tolist() if k == "embedding" else v for k, v in d.items()} for d in documents]


def passes(document, filters):
    def listed(wanted, field, fold=str.casefold):
        values = document.get(field, [])
        values = [values] if isinstance(values, str) else values
        return not wanted or bool({fold(value) for value in values} & {fold(value) for value in wanted})

    time = datetime.fromisoformat(document["created_at"]) if "created_at" in document else None
    return (
        listed(filters.places, "locations")
        and listed(filters.organizations, "organizations")
        and listed(filters.languages, "lang")
        and listed([tag.lstrip("#") for tag in filters.hashtags], "hashtags")
        and listed(filters.categories, "categories")
        and listed(filters.author_ids, "author_id", str)
        and listed(filters.groups, "group", str)
        and listed(filters.ids, "id", str)
        and (not filters.since or (time is not None and time >= filters.since))
        and (not filters.until or (time is not None and time < filters.until))
        and (
            not filters.near or ("geo" in document and _km(document["geo"], filters.near) <= filters.near.km)
        )
    )


def _km(point, centre):
    """By the chord between the points, where the engines use the haversine."""
    ends = [
        (math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat))
        for lat, lon in np.radians([[point["lat"], point["lon"]], [centre.lat, centre.lon]])
    ]
    return 2 * 6371.0088 * math.asin(math.dist(*ends) / 2)


def reference_scores(documents, ranking):
    """By id, the score of each document that the Ranking returns."""
    scores = {}
    for document in documents:
        has = set(document["terms"])
        if not passes(document, ranking.filters):
            continue
        if ranking.vector is None and not ranking.fields and has.isdisjoint(ranking.terms):
            continue
        values = document | document["signals"]
        values["has_entity"] = document["has_location"] or document["has_organization"]
        score = ranking.bias + sum(weight * values[name] for name, weight in ranking.fields.items())
        if ranking.vector is not None and "embedding" in document:
            embedding = document["embedding"].astype(np.float64)
            score += float(ranking.vector @ embedding / np.linalg.norm(embedding))
        matched = sum(weight for term, weight in ranking.terms.items() if term in has)
        score += matched / (1 + ranking.length_slope * document["length"])
        if ranking.phrase and has >= set(ranking.phrase):
            score += ranking.phrase_weight
        scores[document["id"]] = score + ranking.pins.get(document["id"], 0)
    return scores


def assert_ranks_right(engine, documents, ranking, limit, tolerance=1e-5):
    expected = reference_scores(documents, ranking)
    hits = [(hit.score, hit.document["id"]) for hit in engine.search(ranking, limit, exact=True)]
    ids = [id for _, id in hits]
    assert len(set(ids)) == len(ids) == min(limit, len(expected))
    assert hits == sorted(hits, key=lambda hit: (-hit[0], hit[1]))
    found = [score for score, _ in hits]
    np.testing.assert_allclose(found, [expected[id] for id in ids], atol=tolerance, rtol=0)
    np.testing.assert_allclose(found, sorted(expected.values(), reverse=True)[:limit], atol=tolerance, rtol=0)
    if ids:  # of those that tie with the last hit, the lowest ids were taken
        tied = sorted(id for id, score in expected.items() if score == expected[ids[-1]])
        taken = [id for id in ids if expected[id] == expected[ids[-1]]]
        assert taken == tied[: len(taken)]


def by_id(documents):
    return sorted(plain(documents), key=lambda document: document["id"])


def assert_holds(engine, documents):
    bare = by_id({k: v for k, v in document.items() if k != "embedding"} for document in documents)
    assert engine.count() == len(documents)
    assert plain(engine.scan(embeddings=True)) == by_id(documents)
    assert list(engine.scan()) == bare
    assert engine.get([*(d["id"] for d in documents), "absent"]) == {d["id"]: d for d in bare}
    drawn = sorted(documents, key=lambda document: (document["lottery"], document["id"]))
    for size in (17, 1000):
        assert plain(engine.sample(size)) == plain(drawn[:size])
    statistics = engine.statistics([*TERMS, "absent"])
    assert statistics.posts == len(documents)
    assert statistics.mean_length == pytest.approx(
        sum(d["length"] for d in documents) / (len(documents) or 1)
    )
    assert statistics.frequencies == {t: sum(t in d["terms"] for d in documents) for t in [*TERMS, "absent"]}


def assert_keeps_notes(engine):
    values = {"b": {"weights": [0.5, None]}, "a": False, "नेपाल / 1": "x" * 50_000}
    assert engine.notes.all("kind") == engine.notes.get("kind", ["a"]) == {}
    engine.notes.put("kind", values)
    engine.notes.put("other", {"a": 1})
    assert engine.notes.all("kind") == values
    engine.notes.put("kind", {"b": None, "a": True, "never there": None})
    engine.notes.put("kind", {})
    assert engine.notes.get("kind", ["a", "b"]) == {"a": True}
    assert engine.notes.all("other") == {"a": 1}
