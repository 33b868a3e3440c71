"""The default rankings beside their baselines, and what each of their parts adds.

    python benchmarks/quality.py DATA --work FOLDER

DATA holds fire2016/, six-events/, facts/ and crisislex-t26/. Every run ranks all the posts.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from harness import EVERY_POST, Task, indexed, options, print_table, qrels_of, scores, topic_sets, work_folder
from sklearn.metrics import roc_auc_score

from crisisrank.evaluation import Run, evaluate, evaluate_topics, read_qrels
from crisisrank.queries import Ranking
from crisisrank.search import Collection, read_examples
from crisisrank.search.auto import Weights, auto
from crisisrank.search.facts_auto import FactWeights, facts_ranking
from crisisrank.search.question import Question

Scores = dict[str, float]
Method = Callable[[Task], Scores]

ROUNDS, ROUND_SIZE = 5, 10
PARTS = {  # each on top of those before it
    "+ whitening": "shrinkage",
    "+ words": "words",
    "+ away from what is excluded": "excluded",
    "+ categories": "signals",
    "+ need against offer": "direction",
    "+ names": "names",
    "+ learning from the best hits = auto": "learnt",
}


def named(method: str) -> Method:
    return lambda task: scores(task.posts.search(task.topic, method=method, limit=EVERY_POST))


def executed(posts: Collection, ranking: Ranking) -> Scores:
    return {post["id"]: score for score, post in posts.engine.search(ranking, EVERY_POST)}


def weighted(task: Task, weights: Weights = Weights(), judgments: dict[str, bool] | None = None) -> Scores:
    return executed(
        task.posts, auto(task.posts.corpus(), Question(task.topic, judgments=judgments or {}), weights)
    )


def hybrid(task: Task) -> Scores:
    """The usual hybrid: the z-scores of BM25 and of MiniLM's cosine, summed."""
    dense = scores(task.posts.search(task.topic, method="cosine", entities="none", limit=EVERY_POST))
    words = named("bm25")(task)
    parts = np.array([list(dense.values()), [words.get(id, 0.0) for id in dense]])
    return dict(
        zip(dense, sum((part - part.mean()) / (part.std() or 1) for part in parts).tolist(), strict=True)
    )


def run(tasks: Iterable[Task], method: Method) -> Run:
    return {task.topic.id: method(task) for task in tasks}


def methods_table(sets: dict[str, list[Task]], trained: Collection) -> None:
    def row(name: str, method: Method, only: Sequence[str] = tuple(sets)) -> list[float | str]:
        cells: list[float | str] = [name]
        for key, tasks in sets.items():
            cells += (
                evaluate(qrels_of(tasks), run(tasks, method), ("MAP", "P@20")).values()
                if key in only
                else ["", ""]
            )
        return cells

    header = ["method", *(f"{name} {measure}" for name in sets for measure in ("MAP", "P@20"))]
    rows = [row(name, named(name)) for name in ("bm25", "cosine", "wordbag", "wordbag-split")]
    rows.append(
        row("wordbag on word2vec", lambda task: named("wordbag")(replace(task, posts=trained)), ["fire2016"])
    )
    print_table(header, [*rows, row("hybrid", hybrid), row("auto", named("auto"))])

    weights = Weights(words=0, excluded=0, signals=0, direction=0, names=0, learnt=0, shrinkage=1e6)
    rows = [row("meaning of what is sought", partial(weighted, weights=weights))]
    for name, part in PARTS.items():
        weights = replace(weights, **{part: getattr(Weights(), part)})
        rows.append(row(name, partial(weighted, weights=weights)))
    print_table(["part", *header[1:]], rows)


def topics_table(tasks: list[Task]) -> None:
    usual, ours = (
        evaluate_topics(qrels_of(tasks), run(tasks, method), ["MAP"]) for method in (hybrid, named("auto"))
    )
    print_table(
        ["AP", *usual],
        [[name, *(ap["MAP"] for ap in aps.values())] for name, aps in (("hybrid", usual), ("auto", ours))],
    )


def direction_table(offers: Task, needs: Task) -> None:
    """Among the posts that are relevant to just one of the two topics, how often is a need put above an offer?"""
    ids = sorted(relevant(offers) ^ relevant(needs))
    signals = {post["id"]: post["signals"] for post in needs.posts.export(embeddings=False)}
    pairs = {
        name: (method(needs), method(offers))
        for name, method in (("hybrid", hybrid), ("auto", named("auto")))
    }
    pairs["categories"] = tuple(
        {id: values[name] for id, values in signals.items()} for name in ("need", "offer")
    )
    truth = [id in relevant(needs) for id in ids]
    rows = [
        [
            name,
            roc_auc_score(truth, [need[id] for id in ids]),
            roc_auc_score(truth, [-offer[id] for id in ids]),
            str(len(set(best(need, 100)) & relevant(offers) - relevant(needs))),
        ]
        for name, (need, offer) in pairs.items()
    ]
    print_table(
        ["method", "AUC, ranking for needs", "AUC, ranking for offers", "offers in the top 100 needs"], rows
    )


def lookup_table(posts: Collection) -> None:
    """R-precision: with n posts that contain what was typed, their share of the top n."""
    documents = list(posts.export(embeddings=False))
    rows = []
    for kind, field in (("places", "locations"), ("organisations", "organizations")):
        counts = Counter(name.lower() for document in documents for name in document[field])
        names = random.Random(0).sample(
            sorted(name for name, count in counts.items() if 2 <= count <= 50), 50
        )
        rows.append([kind, *lookups(posts, documents, names)])
    numbers = {
        word for d in documents for word in d["clean_text"].split() if word.isdecimal() and len(word) >= 7
    }
    rows.append(["phone numbers", *lookups(posts, documents, sorted(numbers)[:50])])
    print_table(["typed", "cosine", "bm25", "auto"], rows)


def lookups(posts: Collection, documents: list[dict], typed: list[str]) -> list[float]:
    holders = {
        text: {
            d["id"] for d in documents if re.search(rf"(?<!\w){re.escape(text)}(?!\w)", d["clean_text"], re.I)
        }
        for text in typed
    }
    return [
        fmean(
            len(ids & {hit.id for hit in posts.search(text, method=method, limit=len(ids))}) / len(ids)
            for text, ids in holders.items()
        )
        for method in ("cosine", "bm25", "auto")
    ]


def feedback_row(name: str, tasks: list[Task]) -> list[float | str]:
    """The qrels judge the ten best posts that are not yet judged, five times over."""
    whole, rest, before, rest_qrels = {}, {}, {}, {}
    for task in tasks:
        first = latest = weighted(task)
        judgments: dict[str, bool] = {}
        for _ in range(ROUNDS):
            judgments |= {id: id in relevant(task) for id in best(without(latest, judgments), ROUND_SIZE)}
            latest = weighted(task, judgments=judgments)
        id = task.topic.id
        whole[id], rest[id], before[id] = latest, without(latest, judgments), without(first, judgments)
        rest_qrels[id] = dict.fromkeys(relevant(task) - judgments.keys(), 1)
    runs = ((qrels_of(tasks), whole), (rest_qrels, before), (rest_qrels, rest))
    return [name, *(evaluate(qrels, ranked, ["MAP"])["MAP"] for qrels, ranked in runs)]


def sizes_table(tasks: list[Task]) -> None:
    """An index grows from 50 posts, a fifth of them relevant to some topic, by posts in a random order."""
    posts = list(tasks[0].posts.export(embeddings=False))
    random.Random(0).shuffle(posts)
    wanted = set().union(*map(relevant, tasks))
    first = [post for post in posts if post["id"] in wanted][:10] + [
        p for p in posts if p["id"] not in wanted
    ][:40]
    rows = []
    with Collection.temporary() as growing:
        for added in (first, posts[:500], posts[500:3000]):
            growing.add(added)
            stored = growing.stored(wanted)
            now = [Task(growing, task.topic, dict.fromkeys(relevant(task) & stored, 1)) for task in tasks]
            now = [task for task in now if task.judged]
            values = [
                evaluate(qrels_of(now), run(now, method), ["MAP"])["MAP"]
                for method in (hybrid, named("auto"))
            ]
            rows.append([str(growing.info()["posts"]), *values])
    print_table(["posts", "hybrid MAP", "auto MAP"], rows)


def facts_table(folder: Path, work: Path) -> None:
    posts, qrels = indexed(folder / "posts.jsonl", "facts", work), read_qrels(folder / "qrels.txt")
    examples = read_examples(folder / "examples.jsonl")
    runs = {
        f"{m}, with examples": scores(posts.facts(examples, method=m, limit=EVERY_POST))
        for m in ("mean", "sif")
    }
    for name, weights in {
        "the signal factual": FactWeights(sympathy=0, reports=0, central=0),
        "+ not sympathy": FactWeights(reports=0, central=0),
        "+ like a report": FactWeights(central=0),
    }.items():
        runs[name] = executed(posts, facts_ranking(posts.corpus(), [], {}, weights))
    runs["+ central = auto"] = scores(posts.facts(limit=EVERY_POST))
    runs["auto, with examples"] = scores(posts.facts(examples, limit=EVERY_POST))
    rows = [
        [name, *evaluate(qrels, {"facts": ranked}, ("MAP", "P@100")).values()]
        for name, ranked in runs.items()
    ]
    print_table(["facts", "MAP", "P@100"], rows)


def relevant(task: Task) -> set[str]:
    return {id for id, grade in task.judged.items() if grade > 0}


def best(ranked: Scores, count: int) -> list[str]:
    return sorted(ranked, key=lambda id: (-ranked[id], id))[:count]


def without(ranked: Scores, judged: dict[str, bool]) -> Scores:
    return {id: score for id, score in ranked.items() if id not in judged}


def main() -> None:
    arguments = options(__doc__).parse_args()
    with work_folder(arguments.work) as work:
        sets = topic_sets(arguments.data, work)
        fire, six = sets["fire2016"], sets["six-events"]
        methods_table(
            sets, indexed(arguments.data / "fire2016" / "posts.jsonl", "fire2016", work, "word2vec")
        )
        topics_table(fire + six)
        direction_table(*fire[:2])
        lookup_table(fire[0].posts)
        header = [
            "50 judgments",
            "MAP, judged posts counted",
            "the rest, without feedback",
            "the rest, with it",
        ]
        print_table(header, [feedback_row("fire2016", fire), feedback_row("six-events", six)])
        sizes_table(fire)
        facts_table(arguments.data / "facts", work)


if __name__ == "__main__":
    main()
