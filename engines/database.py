"""A SQLite file of the embedded index, and the notes kept in one."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import orjson

from ..errors import CrisisrankError

WAIT_SECONDS = 120


class Database:
    """Short transactions under a rollback journal.

    Unlike a write-ahead log, that opens on a full or read-only disk and keeps no deleted text.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        # SQLite shares one file lock among a process's connections, so threads that read in an
        # unbroken relay would lock another process's writer out. They take turns instead.
        self._turn = threading.Lock()

    @contextmanager
    def transaction(self, *, write: bool = False, create: bool = False) -> Iterator[sqlite3.Connection]:
        uri = f"{self.path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
        try:
            with (
                self._turn,
                closing(sqlite3.connect(uri, WAIT_SECONDS, uri=True, isolation_level=None)) as db,
            ):
                if write:
                    db.execute("PRAGMA secure_delete = ON")
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
                db.execute("COMMIT")
        except (sqlite3.DatabaseError, OSError) as error:
            raise CrisisrankError(self._explain(error, write)) from error

    def _explain(self, error: Exception, write: bool) -> str:
        folder = self.path.parent
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            return f"Another process has held {folder} for {WAIT_SECONDS} seconds.\nTry again when it ends."
        if not folder.exists():
            return f"{folder} has been deleted."
        if write:
            return (
                f"Cannot write to {folder}: {error}.\nWhat was stored before is safe. "
                "Check the free space and the permissions, then run the same command again."
            )
        return f"Cannot read {self.path}: {error}.\nCheck that the folder is whole and readable."


def json_list(values: Sequence[Any]) -> str:
    """Any number of values as one parameter, for `IN (SELECT value FROM json_each(?))`."""
    # SQLite would cut a string at a NUL, and so match another.
    return orjson.dumps([v for v in values if not (isinstance(v, str) and "\0" in v)]).decode()


class SqliteNotes:
    def __init__(self, path: Path) -> None:
        self._database = Database(path)

    def create(self) -> None:
        with self._database.transaction(write=True, create=True) as db:
            db.execute(
                "CREATE TABLE IF NOT EXISTS notes (kind TEXT, key TEXT, value BLOB, UNIQUE (kind, key))"
            )

    def get(self, kind: str, keys: Sequence[str]) -> dict[str, Any]:
        return self._select("kind = ? AND key IN (SELECT value FROM json_each(?))", kind, json_list(keys))

    def all(self, kind: str) -> dict[str, Any]:
        return self._select("kind = ? ORDER BY key", kind)

    def put(self, kind: str, values: Mapping[str, Any]) -> None:
        with self._database.transaction(write=True) as db:
            db.executemany("DELETE FROM notes WHERE kind = ? AND key = ?", [(kind, key) for key in values])
            rows = [(kind, key, orjson.dumps(value)) for key, value in values.items() if value is not None]
            db.executemany("INSERT INTO notes VALUES (?, ?, ?)", rows)

    def _select(self, condition: str, *parameters: str) -> dict[str, Any]:
        with self._database.transaction() as db:
            rows = db.execute(f"SELECT key, value FROM notes WHERE {condition}", parameters).fetchall()
        return {key: orjson.loads(value) for key, value in rows}
