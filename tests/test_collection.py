"""The Python interface, on both engines, with the real models."""

from concurrent.futures import ThreadPoolExecutor

import bm25s
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import plain, reference_scores

from crisisrank.engines.engine import Scored
from crisisrank.language.minilm import load_minilm
from crisisrank.language.terms import terms
from crisisrank.queries import Topic
from crisisrank.search import Collection, CrisisrankError, Filters
from crisisrank.search.folding import folded

APPEAL = (
    "Urgent appeal from the district relief committee to all volunteers who can reach the valley today: bring"
)
FLAGS = {"loc": ["has_location"], "org": ["has_organization"], "any": ["has_location", "has_organization"]}


def largest_cosine_error(posts, documents, topic, entities):
    """Against S or (S+I)/2 worked out here, over every post."""
    query = load_minilm().encode([topic.text])[0].astype(np.float64)
    vectors = np.array([document.get("embedding", np.zeros(384)) for document in documents], np.float64)
    lengths = np.linalg.norm(vectors, axis=1) * np.linalg.norm(query)
    similarity = np.divide(vectors @ query, lengths, out=np.zeros(len(vectors)), where=lengths > 0)
    entity = np.array([any(d[flag] for flag in FLAGS.get(entities, ())) for d in documents])
    score = similarity if entities == "none" else (similarity + entity) / 2
    assert similarity.min() < 0

    hits = posts.search(topic, method="cosine", entities=entities, limit=len(documents) + 1)
    position = {document["id"]: at for at, document in enumerate(documents)}
    order = [position[hit.id] for hit in hits]
    assert sorted(order) == list(range(len(documents)))
    assert [hit.rank for hit in hits] == list(range(1, len(hits) + 1))
    assert hits == sorted(hits, key=lambda hit: (-hit.score, hit.id))
    np.testing.assert_allclose([hit.similarity for hit in hits], similarity[order], atol=1e-5, rtol=0)
    assert entities == "none" or [hit.entity for hit in hits] == entity[order].tolist()
    return np.abs([hit.score for hit in hits] - score[order]).max()


@pytest.mark.parametrize("entities", ["none", "loc", "org", "any"])
def test_cosine_is_the_papers_formula(sample, entities):
    assert largest_cosine_error(sample, list(sample.export()), Topic.of("baby formula"), entities) < 1e-5


@pytest.mark.parametrize("query", ["drinking water needed", "bridge collapsed road blocked", "Moquegua zzzz"])
def test_bm25_agrees_with_bm25s(sample, query):
    documents = list(sample.export(embeddings=False))
    other = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
    other.index([document["terms"] for document in documents], show_progress=False)
    expected = {d["id"]: s for d, s in zip(documents, other.get_scores(terms(query)), strict=True) if s > 0}
    hits = sample.search(query, method="bm25", limit=1000)
    assert len(hits) > 3
    assert {hit.id: hit.score for hit in hits} == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("method", ["auto", "cosine", "bm25"])
def test_scores_are_those_of_the_ranking_and_their_reasons_add_up(sample, method):
    expected = reference_scores(list(sample.export()), sample.ranking("who needs water", method=method))
    hits = sample.search("who needs water", method=method, explain=True, exact=True)
    assert [hit.score for hit in hits] == pytest.approx([expected[hit.id] for hit in hits], abs=1e-4)
    assert [sum(r.value for r in hit.why) for hit in hits] == pytest.approx([h.score for h in hits], abs=1e-4)
    assert all(hit.embedding is None for hit in hits)


def test_threads_share_a_collection(sample):
    def ranked(query):
        return [(hit.id, hit.score) for hit in sample.search(query, method="cosine")]

    queries = ["water", "bridge", "hospital", "tents"] * 4
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ranked, queries)) == list(map(ranked, queries))


def test_copies_fold_with_a_count(where):
    texts = [
        *(f"RT @user{n}: Water needed in Barpak! https://t.co/{n}" for n in range(40)),
        f"{APPEAL} water and rope",
        f"RT @desk: {APPEAL} water and…",
        f"{APPEAL} water filters",
        "Water is back on",
    ]
    posts = Collection.open(where)
    posts.add(
        {"id": f"{n:02}", "text": text, "lang": "ne" if n < 5 else "en"} for n, text in enumerate(texts)
    )

    def rows(**options):
        hits = posts.search("water needed in Barpak", method="cosine", entities="none", fold=True, **options)
        return [(hit.id, hit.copies) for hit in hits]

    assert rows(limit=1) == [("00", 40)]
    assert rows(limit=1, filters=Filters(languages=["en"])) == [("05", 35)]
    assert sorted(copies for _, copies in rows(limit=10)) == [1, 1, 2, 40]
    assert rows(limit=3) == rows(limit=10)[:3]
    assert len(posts.search("water", method="cosine", limit=100)) == len(texts)


@given(st.lists(st.text("ab", min_size=2, max_size=5), max_size=30), st.integers(1, 6))
def test_folding_loses_no_post_and_merges_only_beginnings(texts, limit):
    hits = [Scored(-n, {"id": str(n), "text": text, "group": text[:2]}) for n, text in enumerate(texts)]

    def fetch(size, filters):
        return [hit for hit in hits if not filters.groups or hit.document["group"] in filters.groups][:size]

    everything = folded(fetch, 100, Filters())
    assert folded(fetch, limit, Filters()) == everything[:limit]
    assert sum(copies for _, copies in everything) == len(texts)
    longest = {text for text in texts if not any(other != text and other.startswith(text) for other in texts)}
    assert len(everything) == len(longest)


def test_judgments_are_kept_with_the_index(where):
    posts = Collection.open(where)
    posts.add([{"id": "1", "text": "Water needed"}, {"id": "2", "text": "Water is back"}])
    posts.label("Need  WATER", {"1": True, "2": False})
    with pytest.raises(CrisisrankError, match="no post 3"):
        posts.label("need water", {"1": False, "3": True})
    again = Collection.open(where)
    assert {hit.id: hit.relevant for hit in again.search("need water", method="bm25")} == {
        "1": True,
        "2": False,
    }
    again.label("need water", {"2": None})
    assert posts.all_judgments() == {"need-water": {"1": True}}
    assert posts.info()["judgments"] == {"need-water": 1}
    assert posts.judgments("another") == {}


def test_an_export_indexes_to_the_same_documents(sample_index, new_url, cli, tmp_path):
    exported = cli("export", "--index", sample_index).stdout
    (tmp_path / "export.jsonl").write_text(exported)
    other = "copy" if sample_index.startswith("http") else new_url()
    assert cli("index", "export.jsonl", "--index", other).returncode == 0
    assert plain(Collection.open(other).export()) == plain(Collection.open(sample_index).export())
    assert cli("export", "--index", other).stdout == exported


def test_a_temporary_collection_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with Collection.temporary() as posts:
        posts.add("Water needed")
        assert [hit.text for hit in posts.search("water", method="cosine")] == ["Water needed"]
    assert list(tmp_path.iterdir()) == []
