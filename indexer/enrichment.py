"""The account of a run of `enrich`."""

from collections.abc import Callable
from dataclasses import dataclass

from .records import Post, Record, Remark
from .summary import Summary


@dataclass
class Enrichment(Summary):
    """`stored` records were enriched, `duplicates` had been already, and `deleted` ones went meanwhile."""

    without_text: int = 0
    removed: int = 0  # from a copy, because the original no longer has them
    index: str = ""  # the name of the index to search

    def post_among(self, records: list[Record]) -> Post | None:
        """The post, once the remarks beside it have been counted."""
        for record in records:
            if isinstance(record, Remark):
                self.remark(record)
        return next((record for record in records if isinstance(record, Post)), None)

    def __str__(self) -> str:
        counts = {
            "already done": self.duplicates,
            "without text": self.without_text,
            "deleted meanwhile": self.deleted,
            "notices": self.notices,
        }
        others = "".join(f" + {name} {count}" for name, count in counts.items() if count)
        lines = [f"read {self.read} = enriched {self.stored}{others} + rejected {self.rejected}"]
        if self.removed:
            lines.append(f"removed {self.removed} that the original no longer has")
        return "\n".join(lines + super().__str__().splitlines()[1:])


OnEnriched = Callable[[Enrichment], None]
