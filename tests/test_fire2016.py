"""The main job at its real size. `pytest -rP` shows the largest differences."""

import pytest
from synthetic import plain
from test_collection import largest_cosine_error

from crisisrank.engines.opening import open_engine
from crisisrank.search import Collection, load_topics


@pytest.fixture(scope="module")
def embedded(shared, tmp_path_factory):
    posts = Collection.open(tmp_path_factory.mktemp("fire2016"))
    summary = posts.add_files(shared / "data/fire2016/posts.jsonl")
    assert (summary.read, summary.stored) == (11_734, 11_734)
    posts.add(["🙏🙏", "https://t.co/abc"])  # every tweet of the set has a vector, and these have none
    return posts


@pytest.fixture(scope="module")
def documents(embedded):
    return list(embedded.export())


@pytest.fixture(params=["embedded", "cluster"])
def posts(request, embedded, documents):
    """The cluster is given the same documents, so that the models run once."""
    if request.param == "embedded":
        return embedded
    engine = open_engine(request.getfixturevalue("new_url")())
    engine.create(embedded.engine.manifest())
    for start in range(0, len(documents), 1000):
        assert engine.write(documents[start : start + 1000]) == {}
    engine.refresh()
    assert plain(engine.sample(100)) == plain(embedded.engine.sample(100))
    return Collection(engine)


def test_every_cosine_score_is_numpys(posts, documents, shared):
    topics = load_topics(shared / "data/fire2016/topics.txt")
    kinds = ["none", "none", "any", "any", "loc", "org", "loc"]
    errors = [largest_cosine_error(posts, documents, *pair) for pair in zip(topics, kinds, strict=True)]
    print(f"largest difference {max(errors):.1e}")
    assert sum("embedding" not in document for document in documents) >= 2
    assert max(errors) < 1e-5
