"""An index that belongs to another application, and its documents as they stand."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from ..engines.connection import ServerError, describe
from ..engines.remote_index import RemoteIndex
from ..errors import CrisisrankError
from ..mappings.fields import Json
from ..queries.names import ROOT
from .host_fields import HostFields, values_at

PAGE = 500
_KEEP_ALIVE = "10m"  # outlasts the longest wait for a busy server

Pages = Generator[list[Json], None, None]


class HostIndex:
    def __init__(self, named: RemoteIndex) -> None:
        """Searches go through the name as given, so that an alias's filter applies."""
        self.named = named
        mappings = named.mappings()
        if not mappings:
            raise CrisisrankError(f"There is no index at {named}. Check its name.")
        if any(mapping.get("_data_stream_timestamp", {}).get("enabled") for mapping in mappings.values()):
            raise CrisisrankError(
                f"{named} is a data stream or part of one, which `enrich` does not take.\n"
                "Reindex it into a plain index, or pass its records through `crisisrank enrich -`."
            )
        if len(mappings) > 1:
            raise CrisisrankError(f"{named} stands for several indices. Name one, such as {min(mappings)}.")
        [(name, self.mapping)] = mappings.items()
        self.index = RemoteIndex(named.connection, name)
        self.meta: Json = self.mapping.get("_meta", {})

    @cached_property
    def settings(self) -> Json:
        """Flat, and without the prefix "index."."""
        reply = self.index.connection.request("GET", f"{self.index.path}/_settings?flat_settings=true")
        return {key.removeprefix("index."): v for key, v in reply[self.index.name]["settings"].items()}

    def check(self, fields: HostFields) -> None:
        """Refuse, before anything is changed, what cannot be enriched as asked."""
        if self.meta.get("crisisrank", {}).get("root") == "":
            raise CrisisrankError(
                f"crisisrank made {self.named}, so it needs no enriching. Search it as it is."
            )
        if self.mapping.get("_source", {}).get("enabled") is False:
            raise CrisisrankError(f"{self.named} keeps no _source, so its texts cannot be read.")
        mapped = dict(_mapped(self.mapping))
        if ROOT in mapped and f"{ROOT}.lottery" not in mapped:
            raise CrisisrankError(
                f"{self.named} has a field `{ROOT}` of its own, and `enrich` needs that name."
            )
        for name in fields.named:
            if name.partition(".")[0] == ROOT or (name not in mapped and not self._has_unmapped(name)):
                usable = ", ".join(known for known in mapped if not known.startswith(ROOT)) or "none"
                raise CrisisrankError(f"{self.named} has no field {name!r}.\nIts fields are: {usable:.600}.")
        if mapped.get(fields.text) in ("object", "nested"):
            raise CrisisrankError(
                f"{fields.text!r} is an object. Name the field inside it that holds the text."
            )

    def pages(self, body: Json) -> Pages:
        """Every match as of now. A scroll needs no unique field to sort by, and every server has it."""
        with suppress(ServerError):  # one who may only read may not refresh
            self.index.refresh()
        request = self.named.connection.request
        search = {"size": PAGE, "sort": ["_doc"], "track_total_hits": True, **body}
        path = f"{self.named.path}/_search?scroll={_KEEP_ALIVE}&allow_partial_search_results=false"
        reply = request("POST", path, search, patient=True)
        unseen = reply["hits"]["total"]["value"]
        try:
            while page := reply["hits"]["hits"]:
                unseen -= len(page)
                yield page
                if not unseen:
                    return
                more = {"scroll": _KEEP_ALIVE, "scroll_id": reply["_scroll_id"]}
                reply = request("POST", "/_search/scroll", more, patient=True)
        except ServerError as error:
            raise CrisisrankError(f"{error}\nRun the same command again to go on from here.") from error
        finally:
            with suppress(CrisisrankError):  # it expires by itself
                request("DELETE", "/_search/scroll", {"scroll_id": [reply.get("_scroll_id", "")]})
        if unseen:  # a shard failed, or a page was lost on the way and asked for again
            raise CrisisrankError(f"{self.named} left out {unseen} documents.\nRun the same command again.")

    def latest(self, hits: Sequence[Json], includes: Sequence[str]) -> list[Json]:
        """Each of these documents as it is now, refreshed or not. One that is gone has `found` false."""
        wanted = [address(hit) | {"_source": list(includes)} for hit in hits]
        path = f"{self.index.path}/_mget"
        found = self.index.connection.request("POST", path, {"docs": wanted}, patient=True)["docs"]
        if errors := [item["error"] for item in found if "error" in item]:
            raise CrisisrankError(f"{self.index} could not be read: {describe(errors[0])}")
        return found

    def _has_unmapped(self, name: str) -> bool:
        """A mapping that is not dynamic leaves fields out."""
        hits = self.named.search({"size": 1000, "_source": [name]})["hits"]["hits"]
        return any(list(values_at(hit.get("_source"), name)) for hit in hits)


def address(hit: Json) -> Json:
    """How a bulk action or a multi-get names a hit's document."""
    return {"_id": hit["_id"], **({"routing": hit["_routing"]} if "_routing" in hit else {})}


def _mapped(mapping: Json, prefix: str = "") -> Iterator[tuple[str, str]]:
    """The name and type of each field that a source can hold."""
    for name, field in mapping.get("properties", {}).items():
        if field.get("type") != "alias":
            yield prefix + name, field.get("type", "object")
            yield from _mapped(field, f"{prefix}{name}.")
