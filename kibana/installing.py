"""The two ways into Kibana: its saved-objects API, or a file to import there. Both give the dashboard's address."""

import re
import ssl
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

import orjson
import urllib3

from ..engines.address import Address, Credentials
from ..engines.connection import BUSY, TIMEOUT, attempts
from ..errors import CrisisrankError
from ..mappings.fields import Json
from .saved_objects import PREFIX, to_ndjson

START_PATIENCE = 60.0  # seconds; Kibana answers 503 while it starts
CLUSTER_PORT, KIBANA_PORT = 9200, 5601  # as docker-compose.yml has them
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_OR_FILE = "or write a file to import with --output FILE.ndjson."


class Kibana:
    def __init__(self, address: Address, space: str | None = None) -> None:
        base, in_url = re.fullmatch(r"(.*?)(?:/s/([^/]+))?", address.path).groups()  # type: ignore[union-attr]
        self.address = replace(address, path=base)
        self.space = space or in_url or "default"
        if not re.fullmatch(r"[a-z0-9_-]+", self.space):
            raise CrisisrankError(
                f"{self.space!r} is not the id of a space.\nUse what follows /s/ in the space's address."
            )
        self._in_space = "" if self.space == "default" else f"/s/{self.space}"

    @classmethod
    def of(cls, cluster: Address | None, url: str | None, space: str | None, given: Credentials) -> "Kibana":
        """The Kibana at `url`, or beside a local cluster. It logs in as the cluster does, unless `url` has a user."""
        if url is None:
            if not (
                cluster and cluster.host in _LOOPBACK and cluster.port == CLUSTER_PORT and not cluster.path
            ):
                raise CrisisrankError(
                    f"Kibana's address is not known.\nGive it with --kibana URL, {_OR_FILE}"
                )
            return cls(replace(cluster, scheme="http", port=KIBANA_PORT), space)
        if not url.strip().startswith(("http://", "https://")):
            raise CrisisrankError("Begin --kibana with http:// or https://, as in http://localhost:5601.")
        url = re.sub(r"(?<!/)/app/[^@]*$", "", url)  # as copied from a browser
        if "@" in url:
            return cls(Address.parse(url, Credentials(ca_cert=given.ca_cert)), space)
        address = Address.parse(url, given)
        return cls(replace(address, headers=cluster.headers) if cluster else address, space)

    def install(self, objects: Sequence[Json]) -> str:
        # The import does not check that its space exists.
        if self._in_space and self._send("GET", f"/api/spaces/space/{self.space}")[0] == 404:
            raise CrisisrankError(
                f"{self.address} has no space {self.space!r}.\nCreate it, or check --space."
            )
        file = {"file": ("crisisrank.ndjson", to_ndjson(objects), "application/x-ndjson")}
        status, reply = self._send("POST", f"{self._in_space}/api/saved_objects/_import?overwrite=true", file)
        if status != 200 or "success" not in reply:
            raise self._refusal(status, reply)
        if not reply["success"] or reply.get("successCount") != len(objects):
            errors = [f"{e['type']} {e['id']}: {e['error']['type']}" for e in reply.get("errors") or ()]
            raise CrisisrankError(
                f"{self.address} imported {reply.get('successCount', 0)} of {len(objects)} objects.\n"
                + "".join(f"  {error}\n" for error in errors)
                + "They need Kibana 8.15 or later, with Discover, Dashboard and Maps."
            )
        # An id is unique across spaces, so in a second space Kibana gives the dashboard another.
        renamed = {done["id"]: done.get("destinationId") for done in reply.get("successResults", ())}
        return f"{self.address}{self._in_space}{_page(renamed.get(objects[-1]['id']) or objects[-1]['id'])}"

    def _send(self, method: str, path: str, form: Json | None = None) -> tuple[int, Json]:
        headers = self.address.headers | {"kbn-xsrf": "true"}
        reply = None
        try:
            trusted = ssl.create_default_context() if self.address.scheme == "https" else None
            if trusted and self.address.ca_cert:
                trusted.load_verify_locations(self.address.ca_cert)
            # No redirect is followed: it could lead the credentials to a host that nobody named.
            with urllib3.PoolManager(ssl_context=trusted, timeout=TIMEOUT, retries=False) as http:
                for _ in attempts(START_PATIENCE):
                    url = f"{self.address}{path}"
                    reply = http.request(method, url, fields=form, headers=headers, redirect=False)
                    if reply.status not in BUSY:
                        break
        except (urllib3.exceptions.SSLError, ssl.SSLError):
            fix = "Give its CA certificate with --ca-cert, or use http:// if it has no TLS."
            raise CrisisrankError(f"No trusted TLS connection to {self.address}.\n{fix}") from None
        except urllib3.exceptions.HTTPError:
            fix = f"Wait until it has started, check --kibana, {_OR_FILE}"
            raise CrisisrankError(f"No answer from Kibana at {self.address}.\n{fix}") from None
        assert reply is not None
        return reply.status, _json_object(reply.data)

    def _refusal(self, status: int, reply: Json) -> CrisisrankError:
        fixes = {
            401: "Set CRISISRANK_PASSWORD (and CRISISRANK_USER, unless it is elastic) or CRISISRANK_API_KEY.",
            403: f"The user needs Kibana's privilege for saved objects management in the space {self.space!r}.",
        }
        fix = fixes.get(
            status, f"Check that --kibana is Kibana's own address, with any base path, {_OR_FILE}"
        )
        reason = str(reply.get("message") or "not the result of an import")[:300]
        return CrisisrankError(f"{self.address} answered {status}: {reason}\n{fix}")


class ImportFile:
    """Checked when it is made, so that a bad name costs no work."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        if self.path.suffix != ".ndjson":
            raise CrisisrankError("Kibana imports only files that end in .ndjson. Rename --output.")
        if not self.path.parent.is_dir():
            raise CrisisrankError(f"There is no folder {self.path.parent}. Check --output.")
        if self.path.exists():
            with self.path.open("rb") as file:
                if not f'{{"id": "{PREFIX}'.encode().startswith(file.read(8 + len(PREFIX))):
                    raise CrisisrankError(
                        f"{self.path} holds something else, and is left as it is. Rename --output."
                    )

    def install(self, objects: Sequence[Json]) -> str:
        self.path.write_bytes(to_ndjson(objects))
        return _page(objects[-1]["id"])


def _page(dashboard: str) -> str:
    return f"/app/dashboards#/view/{quote(dashboard)}"


def _json_object(body: bytes) -> Json:
    try:
        value: Any = orjson.loads(body)
    except orjson.JSONDecodeError:
        return {}
    return value if isinstance(value, dict) else {}
