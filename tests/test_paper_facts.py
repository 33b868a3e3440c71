import json
import re
from pathlib import Path

import numpy as np
import pytest

from crisisrank.language import pretrained, word2vec
from crisisrank.search import Collection, CrisisrankError, FactOptions, Filters, read_examples
from crisisrank.search.facts_cosine import NearestExample

EXAMPLES = [f"{number} trucks entered the town at dusk" for number in range(1, 21)]
FACTUAL = [f"{number} trucks entered the town at noon" for number in range(1, 21)]
CHATTER = [
    f"{who} {does} {what}"
    for who in ("I", "we", "they", "you", "people")
    for does in ("wonder", "think", "ask", "talk", "guess", "read")
    for what in ("about it", "so much", "all day", "why so", "again now")
]
PAPER = ["mean", "sif", "cnn"]


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        for module in (pretrained, word2vec):
            patch.setattr(module, "cache_folder", lambda: folder)
        yield folder


def fill(place):
    texts = [*FACTUAL, *CHATTER, f"RT @x: {FACTUAL[0]}", "Wonderful, 1 trucks entered the town at dusk"]
    Collection.open(place).add(
        {"id": f"p{number}", "text": text, "lang": "ne" if number % 2 else "en"}
        for number, text in enumerate(texts)
    )
    return place


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("facts") / "index")


@pytest.fixture(scope="module")
def posts(index):
    return Collection.open(index)


@pytest.fixture(scope="module")
def remote(new_url):
    return Collection.open(fill(new_url()))


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    words = sorted({word.lower() for text in (*EXAMPLES, *FACTUAL, *CHATTER) for word in text.split()})
    numbers = np.random.default_rng(0).normal(size=(len(words), 8)).round(3)
    path = tmp_path_factory.mktemp("vectors") / "small.txt"
    path.write_text(
        "".join(f"{w} {' '.join(map(str, row))}\n" for w, row in zip(words, numbers, strict=True))
    )
    return path, dict(zip(words, numbers, strict=True))


def scores(posts, method, options=FactOptions(), filters=Filters()):
    hits = posts.facts(EXAMPLES, method=method, options=options, filters=filters, limit=1000)
    return {hit.id: hit.score for hit in hits}


@pytest.mark.parametrize("method", PAPER)
def test_posts_like_the_examples_rank_high_and_alike_on_both_engines(posts, remote, method):
    found = scores(posts, method)
    assert min(found[f"p{n}"] for n in range(20)) > np.median([found[f"p{n}"] for n in range(20, 170)])
    assert list(scores(remote, method).items()) == list(found.items())


@pytest.mark.parametrize("method", ["mean", "sif"])
def test_a_whole_run_agrees_with_numpy(tmp_path, vectors, method):
    path, table = vectors
    texts, examples = [*FACTUAL[:3], *CHATTER[-3:]], ["1 trucks at noon", "people read the town"]
    posts = Collection.open(tmp_path / "index")
    posts.add(texts)
    seen = " ".join(texts).split()

    def mean(text):
        weights = {w: 0.001 / (0.001 + seen.count(w) / len(seen)) if method == "sif" else 1 for w in seen}
        return np.mean([weights[word] * table[word] for word in text.split()], axis=0)

    means = np.array([mean(text) for text in (*texts, *examples)])
    first = np.linalg.svd(means).Vh[0]
    means = means * first if method == "mean" else means - np.outer(means @ first, first)
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    expected = dict(zip(texts, (means[:6] @ means[6:].T).max(axis=1), strict=True))
    hits = posts.facts(examples, method=method, options=FactOptions(path))
    assert {hit.text: hit.score for hit in hits} == pytest.approx(expected, abs=1e-4)


def test_a_post_with_sentiment_ranks_last_except_for_the_cnn(posts):
    last = posts.facts(EXAMPLES, method="mean", limit=1000, explain=True)[-1]
    assert last.text.startswith("Wonderful") and last.similarity > 0.9
    assert sum(reason.value for reason in last.why) == pytest.approx(last.score)
    assert scores(posts, "cnn")[last.id] > 0.5


def test_filters_choose_posts_and_change_no_score(posts):
    english = {id: score for id, score in scores(posts, "sif").items() if int(id[1:]) % 2 == 0}
    assert scores(posts, "sif", filters=Filters(languages=["en"])) == pytest.approx(english, abs=2e-6)


def test_folding_scores_each_post_once_and_a_second_run_trains_nothing(posts, monkeypatch):
    scores(posts, "mean")
    scored, original = [], NearestExample.scores
    monkeypatch.setattr(word2vec, "train", None)
    monkeypatch.setattr(
        NearestExample, "scores", lambda self, texts: scored.extend(texts) or original(self, texts)
    )
    (hit,) = posts.facts([FACTUAL[0]], method="mean", limit=1, fold=True)
    assert (hit.id, hit.copies) == ("p0", 2) and len(scored) == len(set(scored)) == 172


def test_the_review_turns_false_positives_into_negatives(cli, index, vectors, tmp_path):
    (tmp_path / "examples").write_text("\n".join(EXAMPLES))
    command = (
        "facts",
        "--index",
        index,
        "--examples",
        "examples",
        "--method",
        "cnn",
        "--pretrained",
        vectors[0],
    )

    def run(*arguments):
        result = cli(*command, "--format", "jsonl", "-n", "1000", *arguments)
        return {hit["id"]: hit["score"] for hit in map(json.loads, result.stdout.splitlines())}, result.stderr

    before, _ = run("--write-review", "review")
    review = (tmp_path / "review").read_text()
    number = int(re.findall(r"facts 0 p(\d+) 1", review)[2])
    assert f"# {FACTUAL[number]}\nfacts 0 p{number} 1\n" in review
    (tmp_path / "review").write_text(re.sub(r"(town at noon\n.*) 1", r"\1 0", review))
    after, said = run("--review", "review", "--cross-validate")
    assert before[f"p{number}"] > 0.5 > after[f"p{number}"] and re.search(
        r"10-fold accuracy .* \d\.\d+", said
    )
    assert "review exists" in run("--write-review", "review")[1]


@pytest.mark.parametrize(
    "name, text",
    [
        ("a.txt", "5 dead\r\n\r\nM7, 3 km\r\n"),
        ("a.csv", 'id,text\n1,5 dead\n2,"M7, 3 km"'),
        ("a.jsonl", '{"text":"5 dead"}\n{"text":"M7, 3 km"}'),
    ],
)
def test_examples_come_in_any_format_of_posts(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_examples(tmp_path / name) == ["5 dead", "M7, 3 km"]


@pytest.mark.parametrize(
    "examples, arguments, message",
    [
        ("", [], "holds no examples"),
        ("\n \n", ["--method", "cnn"], "holds no examples"),
        ('{"text": "a"}\n{"text": ', [], "line 2"),
        ("zzz qqq", ["--method", "sif"], "No word of the examples has a vector"),
        ("5 trucks", ["--method", "best"], "not a method of facts"),
        (
            "5 trucks",
            ["--method", "mean", "--pretrained", "absent.bin"],
            "no word vectors called 'absent.bin'",
        ),
        ("5 trucks", ["--method", "mean", "--cross-validate"], "Add --method cnn"),
        ("5 trucks", ["--pretrained", "x"], "Add --method mean"),
        ("5 trucks", ["--method", "mean", "--request"], "Only the method auto"),
    ],
)
def test_clear_errors(cli, index, examples, arguments, message):
    Path("examples").write_text(examples)
    result = cli("facts", "--index", index, "--examples", "examples", *arguments)
    assert (result.returncode, result.stdout) == (1, "") and message in result.stderr


def test_the_papers_methods_need_examples_and_a_review_of_stored_posts(posts):
    with pytest.raises(CrisisrankError, match="--examples FILE"):
        posts.facts(method="mean")
    with pytest.raises(CrisisrankError, match="has no post gone"):
        scores(posts, "cnn", FactOptions(review={"gone": False}))
