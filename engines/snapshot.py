"""Filters and scores the embedded index's columns as they stood at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..mappings.fields import FLAGS, SIGNAL_NAMES
from ..queries import Circle, Filters, Ranking
from .blocks import in_blocks
from .columns import Arrays, hash_keys, keyword_key
from .signs import Rows, disagreements, promising, word_count

EXACT_UP_TO = 200_000  # rows; a scan of this many takes about 30 ms
EARTH_RADIUS_KM = 6371.0087714  # as Lucene has it
_BLOCK = 16_384

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Snapshot:
    columns: Arrays
    alive: Mask

    def passing(self, filters: Filters) -> Mask:
        """Which rows pass every filter but `ids`, which the columns do not hold."""
        mask = self.alive.copy()
        for field, values in filters.keywords.items():
            if field != "id":
                mask &= self._matches([keyword_key(field, value) for value in values]) > 0
        since, until = filters.seconds
        if since is not None:
            mask &= self.columns["time"] >= since
        if until is not None:
            mask &= self.columns["time"] < until
        if filters.near:
            mask &= _distances_km(self.columns["point"], filters.near) <= filters.near.km
        return mask

    def frequencies(self, terms: Sequence[str]) -> list[int]:
        rows, which = self._postings(terms)
        return np.bincount(which[self.alive[rows]], minlength=len(terms)).tolist()

    def best(
        self, ranking: Ranking, pins: dict[int, float], mask: Mask, limit: int, exact: bool
    ) -> tuple[Rows, NDArray[np.float32]]:
        """The `limit` best rows and any that tie with the last, in no order, with their scores."""
        rest = self._without_vector(ranking)
        rest[list(pins)] += np.array(list(pins.values()), np.float32)
        if ranking.terms_only:
            mask = mask & (self._matches(list(ranking.terms)) > 0)
        if ranking.vector is None:
            rows = np.flatnonzero(mask)
            scores = rest[rows]
        else:
            rows = self._shortlist(ranking, rest, mask, limit, exact)
            scores = (rest[rows] + self._cosines(ranking.vector, rows)).astype(np.float32)
        kept = _top(scores, limit)
        return rows[kept], scores[kept]

    def _shortlist(self, ranking: Ranking, rest: NDArray, mask: Mask, limit: int, exact: bool) -> Rows:
        """The rows worth scoring in double precision."""
        assert ranking.vector is not None
        if np.count_nonzero(mask) <= max(limit, len(mask) // 50):
            return np.flatnonzero(mask)
        rest[~mask] = -np.inf
        vector, slack = ranking.vector.astype(np.float32), 1e-5 * (1 + ranking.vector_weight)
        embeddings, scales = self.columns["embedding"], self.columns["inverse_norm"]

        def dots(rows: Rows) -> NDArray[np.float32]:
            parts = in_blocks(lambda part: np.vecdot(embeddings.take(rows[part], 0), vector), len(rows), 700)
            return np.concatenate(parts) * scales[rows]

        if not exact and len(mask) > EXACT_UP_TO:
            signs = [self.columns[f"signs{word}"] for word in range(word_count(len(vector)))]
            if found := promising(disagreements(signs, vector), rest, dots, limit):
                rows, scores = found
                return rows[_top(scores, limit, slack)]
        return _top(rest + embeddings @ vector * scales, limit, slack)

    def _cosines(self, vector: NDArray, rows: Rows) -> NDArray[np.float64]:
        """Row by row, so that equal embeddings tie exactly, which BLAS does not promise."""

        def dots(block: slice) -> NDArray[np.float64]:
            return np.einsum("ij,j->i", self.columns["embedding"][rows[block]], vector, dtype=np.float64)

        return np.concatenate(in_blocks(dots, len(rows), _BLOCK)) * self.columns["inverse_norm"][rows]

    def _without_vector(self, ranking: Ranking) -> NDArray[np.float32]:
        scores = np.full(len(self.alive), ranking.bias, np.float32)
        for name, stored in FLAGS.items():
            if name in ranking.fields:
                scores += np.float32(ranking.fields[name]) * np.any([self.columns[s] for s in stored], axis=0)
        signals = np.array([ranking.fields.get(name, 0) for name in SIGNAL_NAMES], np.float32)
        if signals.any():
            scores += np.einsum("ij,j->i", self.columns["signals"], signals)
        if ranking.terms:
            matched = self._matches(list(ranking.terms), list(ranking.terms.values()))
            scores += matched / (1 + ranking.length_slope * self.columns["length"])
        if ranking.phrase:
            phrase = list(set(ranking.phrase))
            scores[self._matches(phrase) == len(phrase)] += ranking.phrase_weight
        return scores

    def _matches(self, keys: Sequence[str], weights: Sequence[float] | None = None) -> NDArray:
        """How many of the keys each row has, or the sum of their weights."""
        rows, which = self._postings(keys)
        return np.bincount(rows, None if weights is None else np.asarray(weights)[which], len(self.alive))

    def _postings(self, keys: Sequence[str]) -> tuple[Rows, Rows]:
        """Every occurrence of one of the keys: its row, and which key it is."""
        wanted, stored = hash_keys(keys), self.columns["keys"]
        sieve = np.zeros(1 << 16, bool)
        sieve[wanted.astype(np.uint16)] = True
        order = np.argsort(wanted)

        def find(block: slice) -> tuple[Rows, Rows]:
            positions = block.start + np.flatnonzero(sieve.take(stored[block].view("<u2")[::4]))
            found = stored[positions]
            which = order[np.searchsorted(wanted[order], found).clip(max=len(keys) - 1)]
            real = wanted[which] == found
            return np.searchsorted(self.columns["keys_end"], positions[real], side="right"), which[real]

        rows, which = zip(*in_blocks(find, len(stored)), strict=True)
        return np.concatenate(rows), np.concatenate(which)


def _top(scores: NDArray, count: int, slack: float = 0.0) -> Rows:
    """Where the `count` highest scores are, and all others within `slack` of the lowest of them."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.flatnonzero(scores >= np.partition(scores, -count)[-count] - slack)


def _distances_km(points: NDArray, centre: Circle) -> NDArray:
    lat, lon = np.radians(points).T
    lat0, lon0 = np.radians([centre.lat, centre.lon])
    haversine = np.sin((lat - lat0) / 2) ** 2 + np.cos(lat) * np.cos(lat0) * np.sin((lon - lon0) / 2) ** 2
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(haversine.clip(max=1)))
