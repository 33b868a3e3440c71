"""What every engine does."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from ..mappings.fields import Document, Json
from ..mappings.manifest import Manifest
from ..queries import Filters, Ranking


class Scored(NamedTuple):
    score: float
    document: Document


@dataclass(frozen=True)
class Statistics:
    posts: int
    mean_length: float
    frequencies: dict[str, int]  # how many posts have each term that was asked for


class Notes(Protocol):
    """JSON values kept with an index, by kind and key: judgments, notices, whatever was fitted."""

    def get(self, kind: str, keys: Sequence[str]) -> dict[str, Any]: ...

    def all(self, kind: str) -> dict[str, Any]: ...

    def put(self, kind: str, values: Mapping[str, Any]) -> None:
        """Store values durably. None removes a key."""
        ...


class Engine(Protocol):
    @property
    def name(self) -> str:
        """Where the index is, fit to be printed."""
        ...

    @property
    def notes(self) -> Notes: ...

    def manifest(self) -> Manifest | None:
        """None when there is no index yet. Anything there that is not ours is an error."""
        ...

    def create(self, manifest: Manifest, shards: int | None = None) -> None:
        """Make the index, unless another process just did."""
        ...

    def drop(self) -> None: ...

    def write(self, documents: Sequence[Document]) -> dict[str, str]:
        """Store or replace documents with distinct ids, durably. Returns the reason for each id refused."""
        ...

    def delete(self, ids: Sequence[str]) -> list[str]:
        """Returns the ids that were there."""
        ...

    def refresh(self) -> None:
        """Make every write so far visible to searches."""
        ...

    def get(self, ids: Sequence[str]) -> dict[str, Document]:
        """The latest version of each stored id, refreshed or not, without embeddings."""
        ...

    def count(self) -> int: ...

    def statistics(self, terms: Sequence[str]) -> Statistics: ...

    def search(
        self, ranking: Ranking, limit: int, *, exact: bool = False, embeddings: bool = False
    ) -> list[Scored]:
        """The best posts, ties by id. Scores are exact; unless `exact`, a large index may miss a few posts."""
        ...

    def request(self, ranking: Ranking, limit: int, *, exact: bool = False) -> Json:
        """The `_search` body that does what `search` does."""
        ...

    def scan(self, filters: Filters = Filters(), *, embeddings: bool = False) -> Iterator[Document]:
        """Every post that passes, by id, in bounded memory."""
        ...

    def sample(self, size: int) -> list[Document]:
        """The posts with the lowest lottery numbers, with embeddings: the same on every engine."""
        ...
