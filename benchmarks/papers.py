"""Every method on the FIRE 2016 slice and on the facts set, and the papers' findings put to the test.

    python benchmarks/papers.py DATA --work FOLDER

DATA holds fire2016/ (posts.jsonl, topics.txt, qrels.txt) and facts/ (posts.jsonl, examples.jsonl, qrels.txt).
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from harness import EVERY_POST, indexed, options, print_table, scores, work_folder

from crisisrank.evaluation import Qrels, Run, compare, evaluate, read_qrels
from crisisrank.queries import Entities
from crisisrank.search import Collection, FactOptions, Topic, load_topics, read_examples
from crisisrank.search.brief import read_brief
from crisisrank.search.facts import FACTS
from crisisrank.search.wordbag import topic_words

TOPIC_MEASURES = ("P@20", "R@1000", "MAP@1000", "MAP")
FACT_MEASURES = ("P@100", "R@100", "R@1000", "MAP@100", "MAP", "nDCG@100", "nDCG")


def topic_run(
    posts: Collection, topics: Iterable[Topic], method: str, entities: Entities | None = None
) -> Run:
    return {
        topic.id: scores(posts.search(topic, method=method, entities=entities, limit=EVERY_POST))
        for topic in topics
    }


def topics_table(folder: Path, pretrained: str, work: Path) -> None:
    topics, qrels = load_topics(folder / "topics.txt"), read_qrels(folder / "qrels.txt")
    named = [topic for topic in topics if read_brief(topic).entities != "none"]
    rows, findings = [], []
    for encoder in ("minilm", pretrained, "word2vec"):
        posts = indexed(folder / "posts.jsonl", folder.name, work, encoder)
        methods = ["bm25"] * (encoder == "minilm") + ["cosine", "wordbag", "wordbag-split", "auto"]
        runs = {method: topic_run(posts, topics, method) for method in methods}
        runs["wordbag, not expanded"] = {
            topic.id: scores(posts.search(topic, method="wordbag", bags=topic_words(topic), limit=EVERY_POST))
            for topic in topics
        }
        rows += [
            [method, "" if method == "bm25" else encoder, *evaluate(qrels, run, TOPIC_MEASURES).values()]
            for method, run in runs.items()
        ]
        without = topic_run(posts, named, "wordbag", "none")
        findings += [
            ["split bags, one bag", encoder, *versus(qrels, runs["wordbag-split"], runs["wordbag"])],
            [
                f"S, (S+I)/2 on {' and '.join(without)}",
                encoder,
                *versus({topic: qrels[topic] for topic in without}, without, runs["wordbag"]),
            ],
        ]
    print_table(["method", "vectors", *TOPIC_MEASURES], rows)
    print_table(["first, second", "vectors", "MAP of the first", "of the second", "p"], sorted(findings))


def versus(qrels: Qrels, first: Run, second: Run) -> list[float | str]:
    one, other = compare(qrels, {"first": first, "second": second}, ["MAP"])
    return [one.values["MAP"], other.values["MAP"], other.p["MAP"] if other.p else ""]


def facts_table(folder: Path, pretrained: str, work: Path) -> None:
    posts, qrels = indexed(folder / "posts.jsonl", folder.name, work), read_qrels(folder / "qrels.txt")
    examples = read_examples(folder / "examples.jsonl")
    rows = []

    def add(method: str, vectors: str, run: Mapping[str, float]) -> None:
        rows.append([method, vectors, *evaluate(qrels, {FACTS: run}, FACT_MEASURES).values()])

    for vectors in (None, pretrained):
        name, chosen = vectors or "word2vec", FactOptions(vectors)
        for method in ("mean", "sif"):
            hits = posts.facts(examples, method=method, options=chosen, limit=EVERY_POST)
            add(method, name, scores(hits))
            add(f"{method}, no sentiment filter", name, {hit.id: hit.similarity or 0 for hit in hits})
        candidates = []
        chosen = FactOptions(vectors, on_candidates=candidates.extend)
        add("cnn", name, scores(posts.facts(examples, method="cnn", options=chosen, limit=EVERY_POST)))
        # The paper's authors judged half of the candidates. Here the qrels do.
        chosen = FactOptions(vectors, {post.id: qrels[FACTS].get(post.id, 0) > 0 for post in candidates[::2]})
        hits = posts.facts(examples, method="cnn", options=chosen, limit=EVERY_POST)
        add("cnn, reviewed", name, scores(hits))
    add("auto", "minilm", scores(posts.facts(examples, limit=EVERY_POST)))
    print_table(["method", "vectors", *FACT_MEASURES], rows)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--pretrained", default="en_core_web_lg", help="word vectors, by name or file")
    arguments = parser.parse_args()
    with work_folder(arguments.work) as work:
        topics_table(arguments.data / "fire2016", arguments.pretrained, work)
        facts_table(arguments.data / "facts", arguments.pretrained, work)


if __name__ == "__main__":
    main()
