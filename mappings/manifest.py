"""What an index records about itself."""

import uuid
from dataclasses import asdict, dataclass, field

from ..errors import CrisisrankError
from .fields import Json

FORMAT = 1


@dataclass(frozen=True)
class Manifest:
    encoder: str
    revision: str
    dimensions: int
    tagger: str
    root: str = ""  # in an index that belongs to someone else, the object that holds our fields
    uid: str = field(default_factory=lambda: uuid.uuid4().hex)  # tells an index from its namesakes
    format: int = FORMAT

    @classmethod
    def from_json(cls, stored: Json, index: str) -> "Manifest":
        if stored.get("format") != FORMAT:
            raise CrisisrankError(
                f"{index} has index format {stored.get('format')}, and this release reads format {FORMAT}.\n"
                "Upgrade crisisrank."
            )
        return cls(**stored)

    def to_json(self) -> Json:
        return asdict(self)
