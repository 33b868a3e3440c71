"""From a Ranking, or any other order of posts, to Hits."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..engines.engine import Engine, Scored
from ..errors import CrisisrankError
from ..language.categories import CATEGORIES
from ..queries import Filters, Ranking
from .folding import Fetch, folded
from .hits import Hit, reasons, similarity_and_entity


@dataclass(frozen=True)
class Listing:
    """How much of a ranking to return, and in what form."""

    topic: str
    limit: int
    filters: Filters
    fold: bool
    judgments: Mapping[str, bool]

    def __post_init__(self) -> None:
        if self.limit < 1:
            raise CrisisrankError("The number of posts to return must be 1 or more.")
        check_categories(self.filters)


def check_categories(filters: Filters) -> None:
    if unknown := set(filters.keywords.get("categories", ())) - set(CATEGORIES):
        raise CrisisrankError(f"{min(unknown)!r} is not a category. Use {', '.join(CATEGORIES)}.")


def list_hits(fetch: Fetch, listing: Listing) -> list[Hit]:
    if listing.fold:
        rows = folded(fetch, listing.limit, listing.filters)
    else:
        rows = [(scored, None) for scored in fetch(listing.limit, listing.filters)]
    return [
        Hit(listing.topic, rank, score, post, copies=copies, relevant=listing.judgments.get(post["id"]))
        for rank, ((score, post), copies) in enumerate(rows, 1)
    ]


def execute(
    engine: Engine, ranking: Ranking, listing: Listing, *, exact: bool, explain: bool, paper: bool = False
) -> list[Hit]:
    def fetch(size: int, filters: Filters) -> list[Scored]:
        return engine.search(replace(ranking, filters=filters), size, exact=exact, embeddings=explain)

    hits = list_hits(fetch, listing)
    for hit in hits:
        if paper:
            hit.similarity, hit.entity = similarity_and_entity(ranking, hit.score, hit.document)
        if explain:
            hit.why = reasons(ranking, hit.document)
            hit.document.pop("embedding", None)
    return hits
