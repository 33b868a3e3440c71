"""A load is idempotent, honours notices in any order, and accounts for every record."""

import itertools
import json
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import plain
from tweets import POINT, deletion, scrub, tweet

from crisisrank.indexer.batches import batches
from crisisrank.language.minilm import MiniLM
from crisisrank.search import Collection

LONG = "Ward 4 in Barpak has had no drinking water since Saturday and 300 families still need tents"


def counts(summary):
    parts = {
        name: getattr(summary, name) for name in ("stored", "duplicates", "deleted", "notices", "rejected")
    }
    assert summary.read == sum(parts.values())
    return {name: count for name, count in parts.items() if count}


def stored(posts):
    return {document["id"]: document for document in plain(posts.export())}


@pytest.fixture
def posts(where):
    return Collection.open(where)


@pytest.fixture
def texts_read(monkeypatch):
    texts, read = [], MiniLM.read
    monkeypatch.setattr(MiniLM, "read", lambda self, batch: texts.extend(batch) or read(self, batch))
    return texts


def test_a_second_load_adds_only_what_is_new(posts, texts_read):
    first = [tweet("1", "Water needed #Gorkha"), tweet("2"), "A post with no id"]
    assert counts(posts.add(first)) == {"stored": 3}
    before = stored(posts)
    texts_read.clear()
    assert counts(posts.add([*first, tweet("3", "Tents"), tweet("3", "Tents")])) == {
        "stored": 1,
        "duplicates": 4,
    }
    assert texts_read == ["Tents"]
    after = stored(posts)
    assert after.pop("3")["text"] == "Tents"
    assert after == before


def test_models_run_once_for_equal_texts(posts, texts_read):
    copies = [{"id": str(n), "text": f"RT @user{n}: Water needed https://t.co/{n}"} for n in range(1100)]
    assert counts(posts.add(copies)) == {"stored": 1100}
    assert texts_read == ["Water needed"]
    assert posts.info()["posts"] == 1100


@pytest.mark.parametrize("order", [1, -1])
def test_a_poorer_copy_takes_nothing_away(posts, order):
    for copy in [tweet("1", LONG), {"id": "1", "text": LONG[:50] + "…", "lang": "en"}][::order]:
        posts.add([copy])
    document = stored(posts)["1"]
    assert (document["text"], document["geo"], document["lang"]) == (LONG, POINT, "en")


def test_another_text_under_one_id_replaces_it_and_is_reported(posts):
    posts.add([{"id": "1", "text": "Road closed #old"}])
    summary = posts.add([{"id": "1", "text": "Clinic open #new"}])
    assert "replaced another text" in str(summary)
    assert stored(posts)["1"]["hashtags"] == ["new"]
    assert posts.search("road", method="bm25") == []


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("loads", [1, 2])
def test_notices_hold_whichever_comes_first(posts, order, loads):
    tweets = [tweet("8"), tweet("9"), tweet("10"), tweet("11"), tweet("7", author="2")]
    parts = [tweets, [deletion("8"), scrub("10"), scrub("9")]][::order]
    for part in parts if loads == 2 else [parts[0] + parts[1]]:
        summary = counts(posts.add(part))
    if loads == 1:
        assert summary == {"stored": 4, "deleted": 1, "notices": 3}
    assert counts(posts.add(tweets)) == {"duplicates": 4, "deleted": 1}
    documents = stored(posts)
    assert {id: "geo" in d for id, d in documents.items()} == {"9": False, "10": False, "11": True, "7": True}
    assert "lalitpur" not in json.dumps([documents["9"], documents["10"]]).lower()


def test_notices_reach_posts_of_earlier_batches(posts):
    records = [*(tweet(str(n)) for n in range(1, 2101)), deletion("5"), deletion("1500"), scrub("1600")]
    assert counts(posts.add(records)) == {"stored": 2098, "deleted": 2, "notices": 3}
    located = {int(d["id"]): "geo" in d for d in posts.export(embeddings=False)}
    assert located == {n: n > 1600 for n in range(1, 2101) if n not in (5, 1500)}


def test_notices_met_by_another_process_just_before_a_write_hold(posts, where, monkeypatch):
    write = posts.engine.write

    def overtaken(documents):
        monkeypatch.undo()
        Collection.open(where).add([deletion("1"), scrub("2")])
        return write(documents)

    monkeypatch.setattr(posts.engine, "write", overtaken)
    assert counts(posts.add([tweet("1"), tweet("2"), tweet("3")])) == {"stored": 2, "deleted": 1}
    assert {id: "geo" in document for id, document in stored(posts).items()} == {"2": False, "3": True}


def test_bad_records_cost_only_themselves(posts):
    summary = posts.add([{"id": "a", "text": "Water"}, 7, {"id": "a\0b", "text": "Food"}, {"nothing": 1}])
    assert counts(summary) == {"stored": 1, "rejected": 3}
    assert [document["text"] for document in posts.export()] == ["Water"]


def test_the_largest_values_are_stored(posts):
    post = {"id": "é" * 256, "text": "#" + "語" * 99_000, "author": "語" * 2048, "created_at": "1971-01-01"}
    assert counts(posts.add([post])) == {"stored": 1}
    assert stored(posts)[post["id"]]["text"] == post["text"]


@pytest.mark.parametrize("given", [3, 1000])
def test_what_a_failing_source_gave_is_stored(posts, given):
    def source():
        yield from ({"id": str(n), "text": "Water"} for n in range(given))
        raise ConnectionResetError

    with pytest.raises(ConnectionResetError):
        posts.add(source())
    assert posts.info()["posts"] == given


@given(st.lists(st.integers(), max_size=50), st.integers(1, 8))
def test_batches_keep_every_item_in_order(items, size):
    cut = list(batches(items, size))
    assert list(itertools.chain(*cut)) == items
    assert max(map(len, cut)) <= size


def test_batches_read_only_one_batch_ahead_and_stop_when_closed():
    numbers, ended = itertools.count(), threading.Event()

    def endless():
        try:
            yield from (number for number in numbers)
        finally:
            ended.set()

    cut = batches(endless(), 10)
    assert next(cut) == list(range(10))
    cut.close()
    assert ended.wait(30)
    assert next(numbers) <= 21
