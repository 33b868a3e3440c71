"""An index that exists, as the methods see it."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

from ..engines.engine import Engine
from ..language.encoder import Encoder
from ..mappings.fields import Document
from ..mappings.manifest import Manifest
from ..queries import Filters, Ranking
from .models import index_encoder
from .trained_encoder import applied_fit

T = TypeVar("T")


class Corpus:
    def __init__(self, engine: Engine, manifest: Manifest, encoder_name: str | None) -> None:
        self.engine = engine
        self.manifest = manifest
        self._encoder_name = encoder_name
        self._fitted: dict[Callable, tuple[tuple[int, str], Any]] = {}
        self._fitting = threading.RLock()

    @cached_property
    def encoder(self) -> Encoder:
        return index_encoder(self.engine, self.manifest, self._encoder_name)

    def fitted(self, fit: Callable[["Corpus"], T]) -> T:
        """What `fit` makes of the posts, kept in memory until their number or their vectors change."""
        with self._fitting:
            version = self.engine.count(), applied_fit(self.engine, self.manifest)
            if fit not in self._fitted or self._fitted[fit][0] != version:
                self._fitted[fit] = version, fit(self)
            return self._fitted[fit][1]

    def documents(self, ids: Sequence[str]) -> list[Document]:
        """Those of the posts that are stored, with embeddings, by id."""
        return self.passing(Filters(ids=ids), len(ids), embeddings=True) if ids else []

    def passing(self, filters: Filters, limit: int, *, embeddings: bool = False) -> list[Document]:
        """By id. Quicker than a scan when few posts pass."""
        alike = Ranking(fields={"has_entity": 0.0}, filters=filters)
        return [hit.document for hit in self.engine.search(alike, limit, embeddings=embeddings)]
