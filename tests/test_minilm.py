import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crisisrank.errors import CrisisrankError
from crisisrank.language.cleaning import clean
from crisisrank.language.minilm import MAX_PIECES, SPEC, WINDOW, load_minilm, split_words
from crisisrank.language.minilm_files import COMMIT, REPOSITORY, model_files

SAMPLE = Path(__file__).parent.parent / "examples" / "sample.jsonl"
SCRIPTS = [
    "Землетрясение в городе",
    "भूकंप से कई घर गिरे",
    "地震で家が倒れた",
    "زلزال قوي",
    "Inundación en São Paulo",
]


@pytest.fixture(scope="module")
def minilm():
    return load_minilm()


@pytest.fixture(scope="module")
def texts():
    posts = SAMPLE.read_text("utf-8").splitlines()[:40]
    return [clean(json.loads(post)["text"]) for post in posts] + SCRIPTS


def test_vectors_are_close_to_the_published_models(minilm, texts):
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    session = InferenceSession(hf_hub_download(REPOSITORY, "onnx/model.onnx", revision=COMMIT))
    tokenizer = Tokenizer.from_file(str(model_files()[1]))
    tokenizer.padding = None
    tokenizer = tokenizer.compile()
    cosines = []
    for text, reading in zip(texts, minilm.read(texts), strict=True):
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        cosines.append(mean @ reading.vector / np.linalg.norm(mean))
        assert len(reading.states) == ids.size - 2
    assert np.mean(cosines) > 0.98
    assert min(cosines) > 0.95


def test_a_reading_does_not_depend_on_its_batch_or_thread(minilm, texts):
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: minilm.read([text])[0], texts))
    for single, batched in zip(alone, minilm.read(texts), strict=True):
        assert np.array_equal(single.vector, batched.vector)
        assert np.array_equal(single.states, batched.states)


def test_vectors_have_unit_length_in_any_script(minilm):
    vectors = minilm.encode(SCRIPTS)
    assert vectors.shape == (len(SCRIPTS), SPEC.dimensions)
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-3)


def test_similar_meanings_are_closer(minilm):
    query, near, far = minilm.encode(
        ["we need drinking water", "nothing clean to drink", "the match ended 2-1"]
    )
    assert query @ near > query @ far + 0.2


def test_encode_cleans_the_text(minilm):
    posted, plain = minilm.encode(["RT @news: #RoadClosed by floods https://t.co/x", "road closed by floods"])
    assert np.array_equal(posted, plain)


def test_a_text_without_words_has_no_vector(minilm):
    assert not minilm.encode(["", "  ", "🙏🙏", "https://t.co/x"]).any()
    assert minilm.encode([]).shape == (0, SPEC.dimensions)
    assert minilm.read([]) == []


def test_a_long_text_gets_the_vector_of_its_start_and_states_up_to_the_limit(minilm):
    start, long = minilm.read(["flood " * WINDOW, "flood " * WINDOW + "fire " * 100_000])
    assert np.array_equal(start.vector, long.vector)
    assert len(long.words) == len(long.states) == long.bounds[-1] == MAX_PIECES


@given(st.text(max_size=30))
def test_words_restore_the_text_and_bound_the_states(text):
    cleaned = clean(text)
    [reading] = load_minilm().read([cleaned])
    assert "".join(split_words(cleaned)) == "".join(reading.words) == cleaned
    assert len(reading.bounds) == len(reading.words) + 1
    assert reading.bounds[-1] == len(reading.states)


def test_a_copied_cache_works_without_the_hub(tmp_path):
    folder = model_files()[0].parent
    shutil.copytree(folder, tmp_path / folder.name)
    script = (
        "import sys; from crisisrank.language.minilm import load_minilm;"
        "assert load_minilm().encode(['flood']).any();"
        "assert not {'huggingface_hub', 'onnx'} & set(sys.modules)"
    )
    settings = {"CRISISRANK_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub")}
    subprocess.run([sys.executable, "-c", script], env=os.environ | settings, check=True)


def test_a_first_run_offline_says_what_to_do(tmp_path):
    script = "from crisisrank.language.minilm import load_minilm; load_minilm()"
    empty = {name: str(tmp_path) for name in ("CRISISRANK_CACHE", "HF_HOME", "HF_HUB_CACHE")}
    settings = os.environ | empty | {"HF_HUB_OFFLINE": "1"}
    result = subprocess.run([sys.executable, "-c", script], env=settings, capture_output=True, text=True)
    assert "CrisisrankError: Could not download" in result.stderr
    assert "once while online" in result.stderr


def test_a_cache_that_cannot_be_written_names_the_setting(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CRISISRANK_CACHE", str(tmp_path / "file"))
    with pytest.raises(CrisisrankError, match="Set CRISISRANK_CACHE"):
        model_files()


@pytest.mark.parametrize("damaged", ["model.onnx", "tokenizer.json"])
def test_a_cache_that_was_copied_in_part_names_the_folder(tmp_path, monkeypatch, damaged):
    folder = model_files()[0].parent
    copy = shutil.copytree(folder, tmp_path / folder.name)
    os.truncate(copy / damaged, 1000)
    monkeypatch.setenv("CRISISRANK_CACHE", str(tmp_path))
    with pytest.raises(CrisisrankError, match=f"Delete .*{folder.name}"):
        load_minilm.__wrapped__()
