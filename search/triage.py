"""A ranking as one works through it: copies are one post, and what has been read is not shown again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ..engines.engine import Engine
from ..language.cleaning import copy_key
from ..mappings.fields import Document
from ..queries import Filters, Ranking, Topic
from .collection import Collection
from .facts import FACTS
from .folding import are_copies
from .hits import Hit
from .methods import make_ranking
from .question import ask
from .results import Listing, execute

Show = Literal["all", "unjudged", "relevant", "irrelevant"]
_JUDGMENTS = {"all": (None, True, False), "unjudged": (None,), "relevant": (True,), "irrelevant": (False,)}


@dataclass(frozen=True)
class View:
    topic: str | Topic | None  # None for the fact-checkable posts
    like: Sequence[str] = ()
    filters: Filters = Filters()
    show: Show = "all"


class Batch(NamedTuple):
    topic: str  # the id under which its judgments are kept
    hits: list[Hit]
    more: bool
    judgments: dict[str, bool]
    judged_as: dict[str, str]  # by a hit's id, that of its judged copy, or else its own
    like: list[Document]


def next_batch(
    posts: Collection, view: View, limit: int, read: Sequence[str] = (), *, explain: bool = False
) -> Batch:
    """The best distinct posts, but for those whose ids are in `read` and their copies.

    Which copy stands for a post changes with the ranking, so a judgment of any copy holds for the hit.
    """
    topic, judgments, ranking = _rank(posts, view)
    known = posts.engine.get(list({*judgments, *read, *view.like}))
    judged = _Copies(known[id] for id in judgments if id in known)
    passed = _Copies(known[id] for id in (*read, *view.like) if id in known)
    verdicts = _JUDGMENTS[view.show]

    def wanted(post: Document) -> bool:
        return not passed.find(post) and judgments.get(judged.find(post)) in verdicts

    if None in verdicts:
        unwanted = len(read) + (0 if view.show == "all" else len(judgments))
        groups = _best_groups(posts.engine, ranking, wanted, limit + 1, unwanted)
    else:
        groups = {post["group"] for id, post in known.items() if judgments.get(id) in verdicts}
    # Folding and explaining cost the most, so only these groups get them, however much has been read.
    size = limit + 1 + sum(post["group"] in groups for post in known.values())
    listing = Listing(topic, size, replace(view.filters, groups=list(groups)), True, judgments)
    ranked = execute(posts.engine, ranking, listing, exact=True, explain=explain) if groups else []
    hits = [hit for hit in ranked if wanted(hit.document)]
    judged_as = {hit.id: judged.find(hit.document) or hit.id for hit in hits}
    for rank, hit in enumerate(hits, len(read) + 1):
        hit.rank, hit.relevant = rank, judgments.get(judged_as[hit.id])
    like = [known[id] for id in view.like if id in known]
    return Batch(topic, hits[:limit], len(hits) > limit, judgments, judged_as, like)


def _rank(posts: Collection, view: View) -> tuple[str, dict[str, bool], Ranking]:
    if view.topic is None:
        return FACTS, posts.judgments(FACTS), posts.facts_ranking(filters=view.filters)
    corpus = posts.corpus()
    question = ask(corpus, view.topic, None, view.filters, view.like, None, feedback=True)
    ranking = replace(make_ranking(corpus, "auto", question), filters=view.filters)
    return question.topic.id, dict(question.judgments), ranking


def _best_groups(
    engine: Engine, ranking: Ranking, wanted: Callable[[Document], bool], count: int, unwanted: int
) -> set[str]:
    """The groups of the best wanted posts. About `unwanted` others may rank above them."""
    size = 2 * (count + unwanted)
    while True:
        groups, hits = set(), engine.search(ranking, size)
        for _, post in hits:
            if post["group"] not in groups and wanted(post):
                groups.add(post["group"])
                if len(groups) == count:
                    return groups
        if len(hits) < size:
            return groups
        size *= 4


class _Copies:
    def __init__(self, posts: Iterable[Document]) -> None:
        self._groups: dict[str, dict[str, str]] = defaultdict(dict)  # texts by id
        for post in posts:
            self._groups[post["group"]][post["id"]] = post["text"]

    def find(self, post: Document) -> str:
        """The id of one of these posts that folds into one row with `post`. Empty if there is none."""
        texts = self._groups.get(post["group"], {})
        if post["id"] in texts:
            return post["id"]
        for id, text in texts.items():
            if are_copies(copy_key(post["text"]), copy_key(text)):
                return id
        return ""
