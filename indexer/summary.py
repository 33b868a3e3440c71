"""The account of a load."""

from dataclasses import dataclass, field

from .records import Rejected, Remark

KEPT_REJECTIONS = 100


@dataclass
class Summary:
    """read = stored + duplicates + deleted + notices + rejected, once the load has ended."""

    read: int = 0
    stored: int = 0
    duplicates: int = 0  # already stored, with nothing new
    deleted: int = 0  # posts of this load that a delete notice names
    notices: int = 0
    rejected: int = 0
    rejections: list[Rejected] = field(default_factory=list)  # the first hundred
    remarks: dict[str, tuple[int, str]] = field(default_factory=dict)  # message: how often, and where first

    def reject(self, rejection: Rejected) -> None:
        self.rejected += 1
        if len(self.rejections) < KEPT_REJECTIONS:
            self.rejections.append(rejection)

    def remark(self, remark: Remark) -> None:
        count, where = self.remarks.get(remark.message, (0, remark.where))
        self.remarks[remark.message] = count + 1, where

    def __str__(self) -> str:
        lines = [
            f"read {self.read} = stored {self.stored} + duplicates {self.duplicates} + deleted {self.deleted}"
            f" + notices {self.notices} + rejected {self.rejected}"
        ]
        for message, (count, where) in self.remarks.items():
            lines.append(f"note: {message} ({count}×{f', first at {where}' if where else ''})")
        return "\n".join(lines)
