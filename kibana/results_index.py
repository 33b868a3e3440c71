"""The results on a cluster: an alias that always stands for one whole index."""

import time
import uuid
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import islice

from ..engines.connection import READ_PATIENCE, Connection, ServerError, attempts
from ..engines.remote_index import RemoteIndex
from ..errors import CrisisrankError
from ..mappings.fields import Json
from .results import results_mapping

MARK = "crisisrank_results"  # in an index's _meta: the alias that it was made for
BATCH = 2000
GRACE = 0.5  # seconds for searches that began on the old index to end
ABANDONED_MS = 3_600_000  # an unpublished index this old was left by a process that was killed


class ResultsIndex:
    def __init__(self, connection: Connection, name: str) -> None:
        self.alias = RemoteIndex(connection, name)
        self._connection = connection

    def current(self) -> list[str]:
        """The index behind the alias, if any. Anything there that is not ours is an error."""
        found = self.alias.mappings()
        if self.alias.name in found or not all(map(self._is_ours, found.values())):
            raise CrisisrankError(
                f"{self.alias} exists, and was not made by `crisisrank kibana publish`. It is left as it is.\n"
                "Name another place for the results with --to."
            )
        return list(found)

    def replace(self, documents: Sequence[Json]) -> None:
        draft = RemoteIndex(self._connection, f"{self.alias.name}.{uuid.uuid4().hex[:12]}")
        try:
            self._fill(draft, documents)
        except BaseException:
            with suppress(CrisisrankError):
                draft.drop()
            raise
        try:
            replaced = self._switch_to(draft.name)
        except CrisisrankError:
            with suppress(CrisisrankError):
                self._sweep([draft.name])
            raise
        time.sleep(GRACE if replaced else 0)
        self._sweep(replaced)

    def _fill(self, draft: RemoteIndex, documents: Sequence[Json]) -> None:
        mapping = {"_meta": {MARK: self.alias.name}, **results_mapping()}
        # Unrefreshed, a draft shows nothing even to a wildcard that happens to match its name.
        draft.create({"settings": {"refresh_interval": "-1"}, "mappings": mapping})
        actions = (({"index": {"_id": str(number)}}, document) for number, document in enumerate(documents))
        while batch := list(islice(actions, BATCH)):
            draft.bulk_or_fail(batch)
        draft.refresh()
        stored = draft.search({"size": 0, "track_total_hits": True})["hits"]["total"]["value"]
        if stored != len(documents) or not all(map(self._is_ours, draft.mappings().values())):
            raise CrisisrankError(f"{draft} was changed while it was being written. Publish again.")

    def _switch_to(self, index: str) -> list[str]:
        """Returns the indices that the alias has left.

        An alias may have one write index, so the server refuses this step if another process has
        published since we looked. Without that, the alias would stand for both indices.
        """
        old: list[str] = []
        failure = None
        for _ in attempts(READ_PATIENCE):
            if index in (current := self.current()):  # our request took effect, and its answer was lost
                return old
            old = current
            actions = [{"remove": {"index": name, "alias": self.alias.name}} for name in old]
            add = {"add": {"index": index, "alias": self.alias.name, "is_write_index": True}}
            try:
                self._connection.request("POST", "/_aliases", {"actions": [*actions, add]})
            except ServerError as error:
                if error.status in (401, 403):
                    raise
                failure = error
            else:
                return old
        assert failure is not None
        raise failure

    def _sweep(self, done_with: Collection[str]) -> None:
        """Delete those indices, and abandoned ones. An index that has any alias is in somebody's use."""
        found = self._connection.request("GET", f"{self.alias.path}.*?ignore_unavailable=true")
        ours = {name: index for name, index in found.items() if self._is_ours(index["mappings"])}
        # Ages are taken on the server's clock alone.
        born = {name: int(index["settings"]["index"].get("creation_date", 0)) for name, index in ours.items()}
        for name, index in ours.items():
            if not index["aliases"] and (name in done_with or born[name] < max(born.values()) - ABANDONED_MS):
                RemoteIndex(self._connection, name).drop()

    def _is_ours(self, mapping: Json) -> bool:
        return mapping.get("_meta", {}).get(MARK) == self.alias.name
