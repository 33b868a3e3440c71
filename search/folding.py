"""Shows the copies of a post as one."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from ..engines.engine import Scored
from ..language.cleaning import copy_key
from ..queries import Filters

Fetch = Callable[[int, Filters], list[Scored]]  # the best so many of the posts that pass


def folded(fetch: Fetch, limit: int, filters: Filters) -> list[tuple[Scored, int]]:
    """The best `limit` distinct posts, each with the number of its copies that pass the filters."""
    size = 2 * limit
    while len(hits := fetch(size, filters)) == size and len(_fold(hits)) < limit:
        size *= 4
    if len(hits) == size:  # there may be more copies further down
        groups = list({first.document["group"] for first, _ in _fold(hits)[:limit]})
        hits = fetch(2**31 - 1, replace(filters, groups=groups))
    return _fold(hits)[:limit]


def are_copies(key: str, other: str) -> bool:
    """Whether two posts of one group, given by their `copy_key`, fold into one row."""
    return key.startswith(other) or other.startswith(key)


def _fold(hits: Iterable[Scored]) -> list[tuple[Scored, int]]:
    """A group is of posts that begin alike. Two appeals on one template may differ later, and both count."""
    firsts: list[Scored] = []
    counts: list[int] = []
    # By group, each row's longest key, in order. None begins another, so a key's match is next to it.
    longest: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for hit in hits:
        key, rows = copy_key(hit.document["text"]), longest[hit.document["group"]]
        at = bisect_left(rows, (key,))
        if at and key.startswith(rows[at - 1][0]):
            at -= 1
            rows[at] = key, rows[at][1]
        elif at == len(rows) or not rows[at][0].startswith(key):
            rows.insert(at, (key, len(firsts)))
            firsts.append(hit)
            counts.append(0)
        counts[rows[at][1]] += 1
    return list(zip(firsts, counts, strict=True))
