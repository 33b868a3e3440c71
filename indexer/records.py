"""What a reader makes of each record of a file."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Post:
    """A post as its source gave it. Every string is valid Unicode and every value has been checked."""

    id: str
    text: str
    created_at: str | None = None  # UTC to the second, as in 2015-04-27T05:33:50Z
    author: str | None = None
    author_id: str | None = None  # what a scrub_geo notice names
    url: str | None = None  # http or https only
    lang: str | None = None
    hashtags: list[str] = field(default_factory=list)  # without "#"; those in the text are added later
    geo: dict[str, float] | None = None  # {"lat": ..., "lon": ...}
    place: str | None = None  # the place that the post itself is tagged with


@dataclass(frozen=True, slots=True)
class Deletion:
    """A notice that a post's author deleted it."""

    id: str


@dataclass(frozen=True, slots=True)
class GeoScrub:
    """A notice that an author withdrew the location of their posts up to and including one id."""

    author_id: str
    up_to_id: str


@dataclass(frozen=True, slots=True)
class Notice:
    """A stream message that asks for nothing, such as a rate limit."""


@dataclass(frozen=True, slots=True)
class Rejected:
    """A record, or the rest of a file, that could not be read."""

    source: str
    line: int | None
    reason: str
    raw: str = ""  # the record as it stood, for mending

    def __str__(self) -> str:
        where = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{where}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Remark:
    """Not a record: something that the summary should say once, with a count, such as a dropped date."""

    message: str  # the same words for every occurrence
    where: str = ""  # file, line and value; the summary shows the first


Record = Post | Deletion | GeoScrub | Notice | Rejected | Remark
