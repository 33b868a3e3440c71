"""Shows the copies of a post as one."""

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


def _fold(hits: Iterable[Scored]) -> list[tuple[Scored, int]]:
    """A group is of posts that begin alike. Two appeals on one template may differ later, and both count."""
    firsts: list[Scored] = []
    counts: list[int] = []
    longest: dict[str, dict[int, str]] = defaultdict(dict)  # by group, the longest key of each of its rows
    for hit in hits:
        key, rows = copy_key(hit.document["text"]), longest[hit.document["group"]]
        row = next((r for r, other in rows.items() if key.startswith(other) or other.startswith(key)), None)
        if row is None:
            row = len(firsts)
            firsts.append(hit)
            counts.append(0)
        rows[row] = max(rows.get(row, ""), key, key=len)
        counts[row] += 1
    return list(zip(firsts, counts, strict=True))
