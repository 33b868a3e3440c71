import gzip
import hashlib
import io
import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gensim import downloader
from gensim.models import FastText, KeyedVectors, Word2Vec
from numpy.testing import assert_allclose

from crisisrank.language import pretrained
from crisisrank.language.vector_files import read_vectors
from crisisrank.search import Collection, CrisisrankError, trained_encoder
from crisisrank.search.facts import FACT_METHODS
from crisisrank.search.methods import METHODS

GLOVE = "water 3 0 0\nfood 0 4 0\nneeded 0 0 1.5\n"
WORDS, VECTORS = ["water", "food", "needed"], np.float32([[3, 0, 0], [0, 4, 0], [0, 0, 1.5]])
NO_WORDS = Path(__file__).parent / "inputs" / "no-words.jsonl"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(pretrained, "cache_folder", lambda: tmp_path / "cache")


@pytest.fixture
def glove(tmp_path):
    (tmp_path / "glove.txt").write_text(GLOVE)
    return tmp_path / "glove.txt"


def keyed():
    model = KeyedVectors(3)
    model.add_vectors(WORDS, VECTORS)
    return model


def save_pipeline(path):
    import spacy

    pipeline = spacy.blank("en")
    for word, vector in zip(WORDS, VECTORS, strict=True):
        pipeline.vocab.set_vector(word, vector)
    pipeline.to_disk(path)


WRITERS = {
    "glove.txt": lambda path: path.write_text(GLOVE),
    "windows.txt": lambda path: path.write_bytes(
        f"\ufeff{GLOVE}. . . 1 1 1 \n\n".replace("\n", "\r\n").encode()
    ),
    "glove.txt.gz": lambda path: path.write_bytes(gzip.compress(GLOVE.encode())),
    "word2vec.vec": lambda path: keyed().save_word2vec_format(str(path)),
    "word2vec.bin.gz": lambda path: keyed().save_word2vec_format(str(path), binary=True),
    "small.kv": lambda path: keyed().save(str(path)),
    "large.kv": lambda path: keyed().save(str(path), separately=["vectors"]),
    "pipeline": save_pipeline,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_vectors(tmp_path, name):
    WRITERS[name](tmp_path / name)
    source = pretrained.require_source(str(tmp_path / name))
    table = source.load()
    assert_allclose(table.means([[word] for word in WORDS]), VECTORS)
    assert isinstance(table.vectors.base, np.memmap)
    assert source.dimensions == (None if name.endswith(".kv") else 3)


@pytest.mark.parametrize("model", [Word2Vec, lambda *given, **named: FastText(*given, bucket=10, **named)])
def test_a_whole_gensim_model_is_read(tmp_path, model):
    trained = model([WORDS], vector_size=4, min_count=1, workers=1)
    trained.save(str(tmp_path / "model"))
    assert_allclose(read_vectors(tmp_path / "model").means([["food"]])[0], trained.wv["food"])


@pytest.mark.parametrize(
    "content, message",
    [
        (b"", "it holds none"),
        (b"water 1 2\nfood 1\n", "line 2 has 1 numbers, not 2"),
        (b"We need water\n", "line 1 is not a word and its numbers"),
        (b"water 1 nan\n", "not finite"),
        (b"3 2\nwater 1 2\n", "ends after 1 of its 3 words"),
        (b"3 2\nwater \x00\x00", "unexpected end"),
        (b"PK\x03\x04", "unpack it"),
        (pickle.dumps(os.getcwd), "a pickle of .*getcwd"),
    ],
)
def test_a_faulty_file_is_refused_and_leaves_no_index(tmp_path, content, message):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(CrisisrankError, match=message):
        Collection.open(tmp_path / "index", encoder=tmp_path / "bad").add(["water"])
    assert not (tmp_path / "index").exists()


@pytest.mark.parametrize("name", ["absent.txt", "json", ""])
def test_missing_vectors_are_a_clear_error(tmp_path, name):
    with pytest.raises(CrisisrankError, match="is not an encoder"):
        Collection.open(tmp_path / "index", encoder=name).add(["water"])


def test_vectors_are_downloaded_by_name_through_gensim(tmp_path, monkeypatch, capfd):
    name, release = "glove-twitter-25", tmp_path / "release"
    packed = gzip.compress(("1 25\nwater" + " 2" * 25).encode())
    entry = {"file_name": f"{name}.gz", "parts": 1, "checksum": hashlib.md5(packed).hexdigest()}
    listing = json.dumps({"corpora": {}, "models": {name: entry}}).encode()
    monkeypatch.setattr(downloader, "urlopen", lambda _: io.BytesIO(listing))
    monkeypatch.setattr(downloader, "DOWNLOAD_BASE_URL", release.as_uri())
    monkeypatch.setattr(downloader, "BASE_DIR", str(tmp_path / "gensim-data"))
    with pytest.raises(CrisisrankError, match=f"Could not download {name}"):
        pretrained.require_source(name).load()
    (release / name).mkdir(parents=True)
    (release / name / "__init__.py").touch()
    (release / name / f"{name}.gz").write_bytes(packed)
    assert_allclose(pretrained.require_source(name).load().means([["water"]]), [[2] * 25])
    assert capfd.readouterr().out == ""


def test_a_file_is_known_by_its_content(tmp_path, glove, monkeypatch):
    index = tmp_path / "index"
    Collection.open(index, encoder=glove).add(["water", "food"])
    moved = glove.rename(tmp_path / "moved.txt")
    assert Collection.open(index).search("food", method="cosine")[0].text == "food"
    monkeypatch.setattr(pretrained, "cache_folder", lambda: tmp_path / "another machine")
    with pytest.raises(CrisisrankError, match="missing here or has changed"):
        Collection.open(index).search("food", method="cosine")
    assert Collection.open(index, encoder=moved).search("food", method="cosine")[0].text == "food"
    glove.write_text(GLOVE.replace("4", "5"))
    for other, said in [
        (glove, "the vectors that it holds now"),
        ("glove-twitter-200", r"glove-twitter-200 \(200\)"),
    ]:
        with pytest.raises(CrisisrankError, match=rf"indexed with .*glove.txt \(3 dimensions\), not {said}"):
            Collection.open(index, encoder=other).add(["more"])


@pytest.mark.parametrize("encoder", ["minilm", "word2vec", "file"])
def test_every_method_copes_with_posts_that_have_no_words(where, glove, encoder):
    posts = Collection.open(where, encoder=glove if encoder == "file" else encoder)
    assert posts.add_files(NO_WORDS).stored == 5
    for method in METHODS:
        hits = posts.search("water needed", method=method)
        assert hits[0].id == "5" and np.isfinite([hit.score for hit in hits]).all(), method
    for method in FACT_METHODS:
        scores = [hit.score for hit in posts.facts(["water for 20 in Gorkha"], method=method)]
        assert len(scores) == 5 and np.isfinite(scores).all(), method


def texts(count, word="water"):
    return [f"{word} for village v{number} in district d{number % 7}" for number in range(count)]


def vectors_of(posts):
    return {post["text"]: post.get("embedding") for post in posts.export()}


def stored_sample(corpus):
    return corpus.engine.sample(5)


def assert_consistent(posts):
    stored = vectors_of(posts)
    assert_allclose(list(stored.values()), posts.corpus().encoder.encode(list(stored)), atol=1e-6)


def test_word2vec_is_refitted_when_the_index_has_doubled(where, tmp_path, monkeypatch):
    monkeypatch.setattr(trained_encoder, "_CHUNK", 2**12)
    posts, reader = Collection.open(where, encoder="word2vec"), Collection.open(where)
    posts.add(["hello there"])
    assert_consistent(reader)
    assert "trained on the 41 posts" in str(posts.add(texts(40)))
    assert_consistent(reader)
    at_once = Collection.open(tmp_path / "at once", encoder="word2vec")
    at_once.add([*reversed(texts(40)), "hello there"])
    assert_allclose(at_once.corpus().encoder.encode(texts(3)), reader.corpus().encoder.encode(texts(3)))
    models = {key.split()[0] for key in posts.engine.notes.all("word2vec") if " " in key}
    assert len(models) == 1


def test_a_small_load_keeps_the_vectors_unless_its_words_are_new(tmp_path):
    posts = Collection.open(tmp_path / "index", encoder="word2vec")
    posts.add(texts(40))
    before = vectors_of(posts)
    assert "no word that word2vec knows" in str(posts.add(["water please", "agua"]))
    assert_allclose([vectors_of(posts)[text] for text in before], list(before.values()))
    assert "trained on the 48 posts" in str(posts.add([f"agua x{number}" for number in range(6)]))
    assert_consistent(posts)


@pytest.mark.parametrize("step", ["finish", "_rewrite"])
def test_a_load_that_was_cut_short_is_finished_by_the_next(tmp_path, monkeypatch, step):
    posts = Collection.open(tmp_path / "index", encoder="word2vec")
    posts.add(["hello there"])
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(trained_encoder.LoadingEncoder, step, lambda *_: sys.exit())
        posts.add(texts(20))
    with pytest.raises(CrisisrankError, match="cut short"):
        posts.search("water", method="cosine")
    before = posts.corpus().fitted(stored_sample)
    assert posts.add([]).stored == 0
    assert posts.corpus().fitted(stored_sample) is not before
    assert_consistent(posts)


def test_a_load_adopts_vectors_that_another_fitted_meanwhile(tmp_path):
    posts = Collection.open(tmp_path / "index", encoder="word2vec")
    posts.add(texts(5))

    def slow_source():
        Collection.open(tmp_path / "index").add(texts(20, "food"))
        yield "water for all"

    posts.add(slow_source())
    assert_consistent(posts)


def test_another_process_trains_the_same_vectors_from_standard_input_and_searches_without_gensim(tmp_path):
    def run(*arguments, given=None):
        command = [sys.executable, "-X", "importtime", "-m", "crisisrank", *arguments, "--index", "piped"]
        return subprocess.run(command, input=given, cwd=tmp_path, capture_output=True, text=True, check=True)

    run("index", "-", "--encoder", "word2vec", given="\n".join(texts(20)))
    here = Collection.open(tmp_path / "here", encoder="word2vec")
    here.add(texts(20))
    piped = vectors_of(Collection.open(tmp_path / "piped"))
    assert all((vector == piped[text]).all() for text, vector in vectors_of(here).items())
    search = run("search", "v3", "--method", "cosine")
    assert "v3" in search.stdout and "gensim" not in search.stderr
