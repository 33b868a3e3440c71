"""When the best matches of a search were written, and what they name most."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from .collection import Collection
from .triage import View, next_batch

MAX_PERIODS = 24
TOP_NAMES = 8
_FEWEST, _MOST = 40, 200
_HOUR, _DAY = 60, 24 * 60  # in minutes
_STEPS = (1, 5, 15, 30, _HOUR, 2 * _HOUR, 3 * _HOUR, 6 * _HOUR, 12 * _HOUR, _DAY, 2 * _DAY, 7 * _DAY)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Period:
    since: datetime
    until: datetime
    posts: int


@dataclass(frozen=True)
class Count:
    name: str
    posts: int


@dataclass(frozen=True)
class Overview:
    posts: int  # how many matches were counted
    timeline: list[Period]
    places: list[Count]
    organizations: list[Count]
    categories: list[Count]


def overview(posts: Collection, view: View) -> Overview:
    """A ranking orders every post, so only its head says anything about the search: a tenth of the index."""
    size = min(max(posts.engine.count() // 10, _FEWEST), _MOST)
    hits = next_batch(posts, view, size).hits
    hits = [hit for hit in hits if hit.relevant is not False or view.show == "irrelevant"]
    return Overview(
        len(hits),
        timeline([datetime.fromisoformat(hit.created_at) for hit in hits if hit.created_at]),
        top_names(name for hit in hits for name in hit.locations or ()),
        top_names(name for hit in hits for name in hit.organizations or ()),
        top_names(name for hit in hits for name in hit.categories or ()),
    )


def timeline(times: Sequence[datetime]) -> list[Period]:
    """Equal periods of a round length, from the first time to the last."""
    if not times:
        return []
    minutes, step = [int(time.timestamp() // 60) for time in times], 1
    while max(minutes) // step - min(minutes) // step >= MAX_PERIODS:
        step = next((longer for longer in _STEPS if longer > step), 2 * step)
    counts = Counter(minute // step for minute in minutes)
    return [
        Period(_time(n * step), _time((n + 1) * step), counts[n]) for n in range(min(counts), max(counts) + 1)
    ]


def _time(minute: int) -> datetime:
    """The period of a placeholder such as 9999-12-31 would end after the last time that there is."""
    return _EPOCH + min(timedelta(minutes=minute), datetime.max.replace(tzinfo=UTC) - _EPOCH)


def top_names(names: Iterable[str]) -> list[Count]:
    """Case is ignored, as the filters ignore it. Each name has its commonest spelling."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for name in names:
        spellings[name.lower()][name] += 1
    counts = [Count(found.most_common(1)[0][0], found.total()) for found in spellings.values()]
    return sorted(counts, key=lambda count: -count.posts)[:TOP_NAMES]
