"""What a user can say about their files when the files do not say it."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ...errors import CrisisrankError


@dataclass(frozen=True)
class ReadOptions:
    """A column is a table's header or a JSON key; `user.name` is a key inside another."""

    id_column: str | None = None
    text_column: str | None = None
    time_column: str | None = None
    author_column: str | None = None
    lat_column: str | None = None
    lon_column: str | None = None
    timezone: str | None = None  # of times that name none: Asia/Kathmandu or +05:45
    date_order: str | None = None  # "dmy" or "mdy"
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.date_order not in (None, "dmy", "mdy"):
            raise CrisisrankError(f"--date-order is dmy or mdy, not {self.date_order!r}.")
        try:
            "".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, ValueError):
            raise CrisisrankError(
                f"--encoding {self.encoding!r} is unknown. Use a name such as utf-8, utf-16 or cp1252."
            ) from None
        try:
            _ = self.zone
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise CrisisrankError(
                f"--timezone {self.timezone!r} is unknown. Use a name such as Asia/Kathmandu, or +05:45."
            ) from None

    @cached_property
    def zone(self) -> tzinfo:
        if self.timezone is None or self.timezone.upper() == "UTC":
            return UTC
        if self.timezone.startswith(("+", "-")):
            return datetime.strptime(self.timezone, "%z").tzinfo or UTC
        return ZoneInfo(self.timezone)

    @cached_property
    def columns(self) -> dict[str, str]:
        """The columns that the user named, by field."""
        fields = ("id", "text", "time", "author", "lat", "lon")
        return {field: name for field in fields if (name := getattr(self, f"{field}_column"))}


DEFAULTS = ReadOptions()
