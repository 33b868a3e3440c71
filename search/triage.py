"""A ranking as one works through it: copies are one post, and what has been read is not shown again."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ..language.cleaning import copy_key
from ..mappings.fields import Document
from ..queries import Filters, Topic
from .collection import Collection
from .facts import FACTS
from .hits import Hit
from .question import ask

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
    judged_as: dict[str, str]  # for a hit of which a copy was judged, that copy's id
    like: list[Document]


def next_batch(
    posts: Collection, view: View, limit: int, read: Sequence[str] = (), *, explain: bool = False
) -> Batch:
    """The best distinct posts, but for those whose ids are in `read` and their copies.

    Which copy stands for a post changes with the ranking, so a judgment of any copy holds for the hit.
    """
    if view.topic is None:
        topic, judgments = FACTS, posts.judgments(FACTS)
    else:
        question = ask(posts.corpus(), view.topic, None, view.filters, view.like, None, feedback=True)
        topic, judgments = question.topic.id, dict(question.judgments)
    known = posts.engine.get(list({*judgments, *read, *view.like}))
    judged, passed = (
        _Copies(known[id] for id in ids if id in known) for ids in (judgments, [*read, *view.like])
    )
    wanted = _JUDGMENTS[view.show]
    size = limit + 1 + len(read) + len(view.like) + (0 if view.show == "all" else len(judgments))
    if None in wanted:
        ranked = _rank(posts, view, size, explain)
    else:
        groups = [known[id]["group"] for id in known if judgments.get(id) in wanted]
        within = replace(view, filters=replace(view.filters, groups=groups))
        ranked = _rank(posts, within, size, explain) if groups else []
    hits, judged_as = [], {}
    for hit in ranked:
        if hit.id not in judgments and (copy := judged.find(hit.document)):
            judged_as[hit.id], hit.relevant = copy, judgments[copy]
        if hit.relevant in wanted and not passed.find(hit.document):
            hits.append(replace(hit, rank=len(read) + len(hits) + 1))
    like = [known[id] for id in view.like if id in known]
    return Batch(topic, hits[:limit], len(hits) > limit, judgments, judged_as, like)


def _rank(posts: Collection, view: View, limit: int, explain: bool) -> list[Hit]:
    if view.topic is None:
        return posts.facts(limit=limit, filters=view.filters, fold=True, explain=explain)
    return posts.search(
        view.topic, like=view.like, limit=limit, filters=view.filters, fold=True, explain=explain
    )


class _Copies:
    def __init__(self, documents: Iterable[Document]) -> None:
        self._groups: dict[str, list[Document]] = defaultdict(list)
        for document in documents:
            self._groups[document["group"]].append(document)

    def find(self, document: Document) -> str | None:
        """The id of one of these posts that folds into one row with `document`."""
        for other in self._groups.get(document["group"], ()):
            shorter, longer = sorted((copy_key(document["text"]), copy_key(other["text"])), key=len)
            if longer.startswith(shorter):
                return other["id"]
        return None
