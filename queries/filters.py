"""Which posts a search may return."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from ..errors import CrisisrankError


@dataclass(frozen=True)
class Circle:
    lat: float
    lon: float
    km: float

    def __post_init__(self) -> None:
        if not (abs(self.lat) <= 90 and abs(self.lon) <= 180 and 0 < self.km < float("inf")):
            raise CrisisrankError(
                f"{self.km} km around {self.lat}, {self.lon} is not an area.\n"
                "Give a latitude within ±90, a longitude within ±180 and a distance above 0."
            )


@dataclass(frozen=True)
class Filters:
    """A post must pass every filter that is set, by matching any one of its values. Case is ignored."""

    since: datetime | None = None  # inclusive; UTC when it has no zone
    until: datetime | None = None  # exclusive
    places: Sequence[str] = ()
    organizations: Sequence[str] = ()
    languages: Sequence[str] = ()
    hashtags: Sequence[str] = ()
    categories: Sequence[str] = ()
    near: Circle | None = None
    author_ids: Sequence[str] = ()
    groups: Sequence[str] = ()
    ids: Sequence[str] = ()

    def __post_init__(self) -> None:
        since, until = self.seconds
        if since is not None and until is not None and since >= until:
            raise CrisisrankError("The time range is empty: its start must come before its end.")

    @property
    def seconds(self) -> tuple[int | None, int | None]:
        """The time range in seconds since 1970."""
        return _seconds(self.since), _seconds(self.until)

    @property
    def keywords(self) -> dict[str, list[str]]:
        """The values wanted in each keyword field, as they are indexed."""
        wanted = {
            "locations": [lowered(name) for name in _names(self.places)],
            "organizations": [lowered(name) for name in _names(self.organizations)],
            "lang": [lowered(name) for name in _names(self.languages)],
            "hashtags": [lowered(name).lstrip("#") for name in _names(self.hashtags)],
            "categories": [name.lower() for name in _names(self.categories)],
            "author_id": _names(self.author_ids),
            "group": _names(self.groups),
            "id": _names(self.ids),
        }
        return {field: values for field, values in wanted.items() if values}


CASELESS = ("locations", "organizations", "lang", "hashtags")


def lowered(name: str) -> str:
    """Letter by letter, as a cluster does it. Python alone differs on İ and on a final Σ."""
    return name.replace("İ", "i").replace("Σ", "σ").lower()


def _names(values: Sequence[str]) -> list[str]:
    return [value.strip() for value in ([values] if isinstance(values, str) else values)]


def _seconds(time: datetime | None) -> int | None:
    return None if time is None else int(time.replace(tzinfo=time.tzinfo or UTC).timestamp())
