"""The embedded engine: a folder of SQLite files and memory-mapped columns.

A batch is appended to the columns and synced, and then committed in posts.db, which says how long the
columns are. A crash at any point therefore leaves the last committed state.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import orjson

from ..errors import CrisisrankError
from ..mappings.fields import Document, Json
from ..mappings.manifest import Manifest
from ..queries import Filters, Ranking, search_body
from .columns import Columns, Extent
from .database import Database, SqliteNotes, json_list
from .engine import Scored, Statistics
from .snapshot import Mask, Snapshot

_SCHEMA = (
    "CREATE TABLE state (manifest BLOB, rows INTEGER, keys INTEGER, deaths INTEGER, wiped INTEGER)",
    "CREATE TABLE posts (row INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, document BLOB NOT NULL)",
    "CREATE TABLE dead (death INTEGER PRIMARY KEY, row INTEGER NOT NULL)",
)
_ANY = "IN (SELECT value FROM json_each(?))"
_PAGE = 2000


class EmbeddedEngine:
    def __init__(self, folder: Path) -> None:
        self.name = str(folder)
        self.notes = SqliteNotes(folder / "notes.db")
        self._folder = folder
        self._database = Database(folder / "posts.db")
        self._latest: tuple[tuple, Snapshot] | None = None

    def manifest(self) -> Manifest | None:
        if self._database.path.exists():
            with self._database.transaction() as db:
                tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
                if tables >= {"state", "posts", "dead"}:
                    return self._manifest(db)
            if not tables:  # its creation was interrupted
                return None
        elif not self._folder.exists() or (self._folder.is_dir() and not any(self._folder.glob("[!.]*"))):
            return None
        elif self._database.path.exists():  # another process made it just now
            return self.manifest()
        raise CrisisrankError(
            f"{self.name} is not a crisisrank index, and is left as it is.\n"
            "Give --index a new or empty folder, or one that `crisisrank index` made."
        )

    def create(self, manifest: Manifest, shards: int | None = None) -> None:
        if shards is not None:
            raise CrisisrankError("Only an index on a cluster has shards. Leave out --shards.")
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CrisisrankError(f"Cannot create {self.name}: {error.strerror}.") from error
        with self._database.transaction(write=True, create=True) as db:
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                self.notes.create()
                for statement in _SCHEMA:
                    db.execute(statement)
                db.execute("INSERT INTO state VALUES (?, 0, 0, 0, 0)", [orjson.dumps(manifest.to_json())])

    def drop(self) -> None:
        with self._database.transaction(write=True) as db:
            paths = self._columns(db).paths()
        for path in (*paths, self._folder / "notes.db", self._database.path):
            path.unlink(missing_ok=True)
        with suppress(OSError):  # the user's own files stay
            self._folder.rmdir()

    def write(self, documents: Sequence[Document]) -> dict[str, str]:
        if not documents:
            return {}
        bodies = [orjson.dumps({k: v for k, v in d.items() if k != "embedding"}) for d in documents]
        ids = [document["id"] for document in documents]
        with self._database.transaction(write=True) as db:
            replaced = self._remove(db, ids)
            extent = self._extent(db)
            db.execute("UPDATE state SET rows = ?, keys = ?", self._columns(db).append(documents, extent))
            rows = range(extent.rows, extent.rows + len(ids))
            db.executemany("INSERT INTO posts VALUES (?, ?, ?)", zip(rows, ids, bodies, strict=True))
        if replaced:
            self._wipe()
        return {}

    def delete(self, ids: Sequence[str]) -> list[str]:
        with self._database.transaction(write=True) as db:
            removed = self._remove(db, ids)
        self._wipe()
        return removed

    def refresh(self) -> None:
        """A committed write is visible at once. This finishes a wipe that was interrupted."""
        self._wipe()

    def get(self, ids: Sequence[str]) -> dict[str, Document]:
        with self._database.transaction() as db:
            found = db.execute(f"SELECT id, document FROM posts WHERE id {_ANY}", [json_list(ids)]).fetchall()
        return {id: orjson.loads(body) for id, body in found}

    def count(self) -> int:
        with self._database.transaction() as db:
            return db.execute("SELECT rows - deaths FROM state").fetchone()[0]

    def statistics(self, terms: Sequence[str]) -> Statistics:
        snapshot = self._snapshot()
        lengths = snapshot.columns["length"][snapshot.alive]
        mean = float(lengths.mean(dtype=np.float64)) if len(lengths) else 0.0
        return Statistics(len(lengths), mean, dict(zip(terms, snapshot.frequencies(terms), strict=True)))

    def search(
        self, ranking: Ranking, limit: int, *, exact: bool = False, embeddings: bool = False
    ) -> list[Scored]:
        while True:  # again, if a writer replaced one of the best posts in the meantime
            snapshot = self._snapshot()
            pins = {row: ranking.pins[id] for row, id in self._rows(snapshot, list(ranking.pins)).items()}
            rows, scores = snapshot.best(
                ranking, pins, self._passing(snapshot, ranking.filters), limit, exact
            )
            if (hits := self._first(snapshot, rows, scores, limit, embeddings)) is not None:
                return hits

    def request(self, ranking: Ranking, limit: int, *, exact: bool = False) -> Json:
        return search_body(ranking, limit)

    def sample(self, size: int) -> list[Document]:
        while True:
            snapshot = self._snapshot()
            rows = np.flatnonzero(snapshot.alive)
            luck = -snapshot.columns["lottery"][rows].astype(np.float64)
            if len(rows) > size:
                drawn = luck >= np.partition(luck, -size)[-size]
                rows, luck = rows[drawn], luck[drawn]
            if (hits := self._first(snapshot, rows, luck, size, embeddings=True)) is not None:
                return [hit.document for hit in hits]

    def scan(self, filters: Filters = Filters(), *, embeddings: bool = False) -> Iterator[Document]:
        ids = filters.keywords.get("id")
        query = f"SELECT row, id FROM posts WHERE id > ? {f'AND id {_ANY}' if ids else ''} ORDER BY id LIMIT {_PAGE}"
        last, known, mask = "", None, np.empty(0, bool)
        while True:
            with self._database.transaction() as db:
                snapshot = self._snapshot_in(db)
                if snapshot is not known:
                    known, mask = snapshot, snapshot.passing(filters)
                page = db.execute(query, [last, json_list(ids)] if ids else [last]).fetchall()
                rows = [row for row, _ in page if mask[row]]
                documents = self._load(db, snapshot, rows, embeddings)
            yield from (documents[row] for row in rows)
            if len(page) < _PAGE:
                return
            last = page[-1][1]

    def _first(
        self, snapshot: Snapshot, rows: np.ndarray, scores: np.ndarray, limit: int, embeddings: bool
    ) -> list[Scored] | None:
        """The best `limit` of some rows, ties by id. None if any of them is no longer stored."""
        score_of = dict(zip(rows.tolist(), scores.tolist(), strict=True))
        with self._database.transaction() as db:
            ids = db.execute(
                f"SELECT row, id FROM posts WHERE row {_ANY}", [json_list(list(score_of))]
            ).fetchall()
            if len(ids) < len(score_of):
                return None
            best = [row for row, _ in sorted(ids, key=lambda pair: (-score_of[pair[0]], pair[1]))[:limit]]
            documents = self._load(db, snapshot, best, embeddings)
        return [Scored(score_of[row], documents[row]) for row in best]

    def _load(
        self, db: sqlite3.Connection, snapshot: Snapshot, rows: list[int], embeddings: bool
    ) -> dict[int, Document]:
        found = db.execute(f"SELECT row, document FROM posts WHERE row {_ANY}", [json_list(rows)])
        documents = {row: orjson.loads(body) for row, body in found}
        if embeddings:
            embedded = [
                row for row, norm in zip(rows, snapshot.columns["inverse_norm"][rows], strict=True) if norm
            ]
            for row, embedding in zip(embedded, snapshot.columns["embedding"][embedded], strict=True):
                documents[row]["embedding"] = embedding
        return documents

    def _passing(self, snapshot: Snapshot, filters: Filters) -> Mask:
        mask = snapshot.passing(filters)
        if ids := filters.keywords.get("id"):
            named = np.zeros_like(mask)
            named[list(self._rows(snapshot, ids))] = True
            mask &= named
        return mask

    def _rows(self, snapshot: Snapshot, ids: list[str]) -> dict[int, str]:
        if not ids:
            return {}
        with self._database.transaction() as db:
            query = f"SELECT row, id FROM posts WHERE id {_ANY} AND +row < ?"
            return dict(db.execute(query, [json_list(ids), len(snapshot.alive)]))

    def _snapshot(self) -> Snapshot:
        with self._database.transaction() as db:
            return self._snapshot_in(db)

    def _snapshot_in(self, db: sqlite3.Connection) -> Snapshot:
        version = db.execute("SELECT manifest, rows, deaths FROM state").fetchone()
        if self._latest is None or self._latest[0] != version:
            extent = self._extent(db)
            alive = np.ones(extent.rows, bool)
            alive[[row for (row,) in db.execute("SELECT row FROM dead")]] = False
            try:
                columns = self._columns(db).read(extent)
            except ValueError as error:  # NumPy's word for a file that is too short to map
                raise OSError("a column is shorter than it was") from error
            self._latest = version, Snapshot(columns, alive)
        return self._latest[1]

    def _remove(self, db: sqlite3.Connection, ids: Sequence[str]) -> list[str]:
        found = db.execute(f"SELECT row, id FROM posts WHERE id {_ANY}", [json_list(ids)]).fetchall()
        rows = [(row,) for row, _ in found]
        db.executemany("DELETE FROM posts WHERE row = ?", rows)
        db.executemany("INSERT INTO dead (row) VALUES (?)", rows)
        db.execute("UPDATE state SET deaths = deaths + ?", [len(rows)])
        return [id for _, id in found]

    def _wipe(self) -> None:
        """Only once their death is committed may rows be overwritten."""
        with self._database.transaction(write=True) as db:
            rows = [
                row for (row,) in db.execute("SELECT row FROM dead WHERE death > (SELECT wiped FROM state)")
            ]
            if rows:
                self._columns(db).wipe(rows, self._extent(db))
                db.execute("UPDATE state SET wiped = deaths")

    def _manifest(self, db: sqlite3.Connection) -> Manifest:
        return Manifest.from_json(
            orjson.loads(db.execute("SELECT manifest FROM state").fetchone()[0]), self.name
        )

    def _columns(self, db: sqlite3.Connection) -> Columns:
        return Columns(self._folder, self._manifest(db).dimensions)

    def _extent(self, db: sqlite3.Connection) -> Extent:
        return Extent(*db.execute("SELECT rows, keys FROM state").fetchone())
