"""The methods that rank fact-checkable posts, by name. The paper's score posts as they stream past."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from ..engines.engine import Engine, Scored
from ..errors import CrisisrankError
from ..indexer.readers import ReadOptions, read_files
from ..indexer.records import Post, Rejected
from ..queries import Filters
from .corpus import Corpus
from .fact_training import MAX_EXAMPLES, FactOptions, Scorer, gather
from .facts_cosine import nearest_example
from .folding import Fetch
from .hits import Hit
from .results import Listing, list_hits

FACTS = "facts"  # their topic id
FACT_METHODS = ("auto", "mean", "sif", "cnn")
_BATCH = 1000


def read_examples(path: str | Path, options: ReadOptions = ReadOptions()) -> list[str]:
    """The texts of a file of posts in any format that `index` reads."""
    texts = []
    for record in read_files([path], options):
        if isinstance(record, Rejected):
            raise CrisisrankError(
                f"{record}.\nGive fact-checkable posts, one a line or as JSON Lines or CSV."
            )
        if isinstance(record, Post):
            texts.append(record.text)
        if len(texts) > MAX_EXAMPLES:
            raise CrisisrankError(f"{path} has more than {MAX_EXAMPLES:,} examples. Is it the right file?")
    if not texts:
        raise CrisisrankError(
            f"{path} holds no examples.\nWrite some fact-checkable posts in it, one a line."
        )
    return texts


def check_method(method: str, options: FactOptions) -> None:
    if method not in FACT_METHODS:
        raise CrisisrankError(f"{method!r} is not a method of facts. Use one of {', '.join(FACT_METHODS)}.")
    if method != "cnn" and (options.review or options.on_candidates or options.on_accuracy):
        raise CrisisrankError(f"{method} has no review and no validation. Add --method cnn.")
    if method == "auto" and options.pretrained is not None:
        raise CrisisrankError("auto uses no word vectors. Add --method mean, sif or cnn.")


def paper_hits(
    corpus: Corpus,
    method: str,
    examples: Sequence[str],
    options: FactOptions,
    listing: Listing,
    explain: bool,
) -> list[Hit]:
    material = gather(corpus, method, examples, options)
    if not corpus.engine.count():
        return []
    if method == "cnn":
        from .facts_cnn import weakly_supervised

        scorer: Scorer = weakly_supervised(corpus, material, options)
    else:
        scorer = nearest_example(material, sif=method == "sif")
    hits = list_hits(_scored_once(corpus.engine, scorer, listing.filters), listing)
    for hit in hits:
        scorer.annotate(hit, explain)
    return hits


def _scored_once(engine: Engine, scorer: Scorer, filters: Filters) -> Fetch:
    """Only each post's score, id and group are held. Later fetches narrow the filters by group alone."""
    ranked: list[tuple[float, str, str]] = []
    posts = engine.scan(filters)
    while batch := list(islice(posts, _BATCH)):
        texts = list(dict.fromkeys(post["text"] for post in batch))
        scores = dict(zip(texts, scorer.scores(texts).round(6).tolist(), strict=True))
        ranked += [(-scores[post["text"]], post["id"], post["group"]) for post in batch]
    ranked.sort()

    def fetch(size: int, narrowed: Filters) -> list[Scored]:
        groups = set(narrowed.groups)
        best = ((-score, id) for score, id, group in ranked if not groups or group in groups)
        best, found = islice(best, size), []
        while batch := list(islice(best, _BATCH)):
            stored = engine.get([id for _, id in batch])
            found += [Scored(score, stored[id]) for score, id in batch if id in stored]
        return found

    return fetch
