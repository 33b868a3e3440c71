"""One index on a cluster, whatever it holds. No failure of a shard or an item passes unnoticed."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote

from ..errors import CrisisrankError
from ..mappings.fields import Json
from .connection import BUSY, LOAD_PATIENCE, READ_PATIENCE, Connection, ServerError, attempts, describe

MISSING = "index_not_found_exception"
PAGE = 2000

Action = tuple[Json, Json | None]  # a bulk action's line, and its document if it has one


class RemoteIndex:
    def __init__(self, connection: Connection, name: str) -> None:
        self.connection = connection
        self.name = name
        self.path = f"/{quote(name)}"

    def __str__(self) -> str:
        return f"{self.connection.name}/{self.name}"

    def mappings(self, *, patient: bool = False) -> dict[str, Json]:
        """The mapping of each index behind the name, which may be an alias. Empty when there is none."""
        self.connection.version  # noqa: B018 (refuses what is not a cluster)
        try:
            reply = self.connection.request("GET", f"{self.path}/_mapping", patient=patient)
        except ServerError as error:
            if error.kind == MISSING:
                return {}
            raise
        return {name: index["mappings"] for name, index in reply.items()}

    def create(self, body: Json) -> None:
        try:
            self.connection.request("PUT", self.path, body, patient=True)
        except ServerError as error:
            if error.kind != "resource_already_exists_exception":
                raise

    def drop(self) -> None:
        self.connection.request("DELETE", f"{self.path}?ignore_unavailable=true")

    def refresh(self) -> None:
        for _ in attempts(LOAD_PATIENCE):
            shards = self.connection.request("POST", f"{self.path}/_refresh", patient=True)["_shards"]
            if shards["successful"] and not shards["failed"]:
                return
        raise CrisisrankError(f"{self} could not be refreshed. Check the cluster's health.")

    def bulk(self, actions: Sequence[Action]) -> list[Json]:
        """One result for each action, in order. Items that met a busy server are sent again."""
        results: list[Json] = [{} for _ in actions]
        waiting = list(range(len(actions)))
        for _ in attempts(LOAD_PATIENCE):
            if waiting:
                for position, result in zip(waiting, self._send([actions[i] for i in waiting]), strict=True):
                    results[position] = result
                waiting = [position for position in waiting if _is_passing(results[position])]
            if not waiting:
                return results
        reason = describe(results[waiting[0]].get("error"))
        raise CrisisrankError(f"{self} stayed too busy to write: {reason}\nRun the same command again later.")

    def bulk_or_fail(self, actions: Sequence[Action]) -> list[Json]:
        results = self.bulk(actions)
        for result in results:
            if "error" in result:
                raise CrisisrankError(f"{self} refused {result.get('_id')}: {describe(result['error'])}")
        return results

    def get(self, ids: Sequence[str], without: str = "") -> dict[str, Json]:
        """The latest source of each id that exists, less one field."""
        path = f"{self.path}/_mget" + (f"?_source_excludes={without}" if without else "")
        errors = []
        for _ in attempts(LOAD_PATIENCE):
            found = (
                self.connection.request("POST", path, {"ids": list(ids)}, patient=True)["docs"] if ids else []
            )
            errors = [item["error"] for item in found if "error" in item and item["error"]["type"] != MISSING]
            if not errors:
                return {item["_id"]: item["_source"] for item in found if item.get("found")}
            if errors[0]["type"] in ("security_exception", "index_closed_exception"):
                break
        raise CrisisrankError(f"{self} could not be read: {describe(errors[0])}")

    def search(self, body: Json, *, patient: bool = False) -> Json:
        path = f"{self.path}/_search?allow_partial_search_results=false"
        return self._whole(self.connection.request("POST", path, body, patient=patient))

    def search_many(self, bodies: Sequence[Json]) -> list[Json]:
        lines = [line for body in bodies for line in ({}, body)]
        replies = []
        for _ in attempts(READ_PATIENCE):
            replies = self.connection.request("POST", f"{self.path}/_msearch", lines)["responses"]
            if not any(reply.get("status") in BUSY for reply in replies):
                break
        return [self._whole(reply) for reply in replies]

    def hits(self, body: Json, limit: int | None = None, *, patient: bool = False) -> Iterator[Json]:
        """Page through a search whose sort ends in a unique field."""
        while limit is None or limit > 0:
            size = PAGE if limit is None else min(limit, 5 * PAGE)
            page = self.search({**body, "size": size}, patient=patient)["hits"]["hits"]
            yield from page
            if len(page) < size:
                return
            limit = None if limit is None else limit - size
            body = {**body, "search_after": page[-1]["sort"]}

    def _send(self, actions: Sequence[Action]) -> list[Json]:
        lines = [line for action in actions for line in action if line is not None]
        try:
            items = self.connection.request("POST", f"{self.path}/_bulk", lines, patient=True)["items"]
        except ServerError as error:
            if error.status != 413 or len(actions) == 1:
                raise
            return self._send(actions[: len(actions) // 2]) + self._send(actions[len(actions) // 2 :])
        if len(items) != len(actions):
            raise CrisisrankError(
                f"{self} accounted for {len(items)} of {len(actions)} writes. Run the command again."
            )
        return [next(iter(item.values())) for item in items]

    def _whole(self, reply: Json) -> Json:
        if "error" in reply:
            reason = describe(reply["error"])
        elif reply["timed_out"]:
            reason = "it timed out"
        elif (shards := reply["_shards"])["failed"] or shards["successful"] < shards["total"]:
            reason = f"only {shards['successful']} of {shards['total']} shards answered"
        else:
            return reply
        raise CrisisrankError(
            f"The search of {self} is incomplete: {reason}.\nCheck the cluster's health and try again."
        )


def _is_passing(result: Json) -> bool:
    """Whether an item failed for the server's state and not for its own content."""
    return result["status"] in BUSY or result["status"] == 500
