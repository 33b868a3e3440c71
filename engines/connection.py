"""HTTP to a cluster, with retries, and with errors that give the fix.

It uses the official client's transport with plain JSON media types, which Elasticsearch 8 and 9 and
OpenSearch all accept. The client's own layer would refuse OpenSearch and, in version 9, server 8.
"""

import logging
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import elastic_transport as elastic
import orjson

from ..errors import CrisisrankError
from ..mappings.fields import Json
from ..mappings.templates import Dialect
from .address import Address

BUSY = (429, 502, 503, 504)
READ_PATIENCE = 5.0
LOAD_PATIENCE = 300.0  # seconds; outlasts a restart
TIMEOUT = 120.0

Send = Callable[[str, str, bytes | None, dict[str, str]], tuple[int, Any]]

logging.getLogger("elastic_transport").addHandler(logging.NullHandler())


class ServerError(CrisisrankError):
    def __init__(self, message: str, status: int, kind: str) -> None:
        super().__init__(message)
        self.status = status
        self.kind = kind


class Connection:
    def __init__(self, send: Send, name: str) -> None:
        self.name = name
        self._send = send
        self._reached = False

    @classmethod
    def to(cls, address: Address, *, exact: bool = False) -> "Connection":
        """`exact` reads replies more slowly, and keeps integers beyond 64 bits and half characters."""
        node = elastic.NodeConfig(
            address.scheme,
            address.host,
            address.port,
            address.path,
            headers=address.headers,
            request_timeout=TIMEOUT,
            connections_per_node=32,
            ca_certs=address.ca_cert if address.scheme == "https" else None,
        )
        try:
            transport = elastic.Transport(
                [node],
                max_retries=0,
                serializers={} if exact else {"application/json": elastic.OrjsonSerializer()},
            )
        except (ValueError, OSError) as error:
            raise CrisisrankError(f"Cannot set up TLS for {address}: {error}. Check --ca-cert.") from error

        def send(method: str, path: str, body: bytes | None, headers: dict[str, str]) -> tuple[int, Any]:
            meta, reply = transport.perform_request(method, path, body=body, headers=headers)
            return meta.status, reply

        return cls(send, str(address))

    @classmethod
    def through(cls, client: Any) -> "Connection":
        """Over a host application's own `elasticsearch.Elasticsearch`, with its nodes and credentials."""

        def send(method: str, path: str, body: bytes | None, headers: dict[str, str]) -> tuple[int, Any]:
            try:
                reply = client.perform_request(method, path, body=body, headers=headers)
            except Exception as error:
                meta = getattr(error, "meta", None)  # the client's ApiError, whichever package it is from
                if meta is None or meta.status < 300:
                    raise
                return meta.status, getattr(error, "body", None)
            return reply.meta.status, reply.body

        return cls(send, "the cluster")

    @cached_property
    def version(self) -> Json:
        reply = self.request("GET", "/")
        if not isinstance(reply, dict) or not isinstance(reply.get("version"), dict):
            raise CrisisrankError(
                f"{self.name} is not Elasticsearch or OpenSearch. Check the URL and its port."
            )
        return reply["version"]

    @property
    def dialect(self) -> Dialect:
        return "opensearch" if self.version.get("distribution") == "opensearch" else "elasticsearch"

    def request(
        self, method: str, path: str, body: Json | list[Json] | None = None, *, patient: bool = False
    ) -> Any:
        """Send JSON, or a list as NDJSON. Only idempotent requests may come here, since they are retried."""
        headers = {"accept": "application/json"}
        if body is not None:
            headers["content-type"] = "application/x-ndjson" if isinstance(body, list) else "application/json"
        data = None if body is None else b"".join(map(_line, body if isinstance(body, list) else [body]))
        failure = None
        for _ in attempts(LOAD_PATIENCE if patient else READ_PATIENCE):
            try:
                status, reply = self._send(method, path, data, headers)
            except elastic.TransportError as error:
                failure = self._unreachable(error)
                if not self._reached:
                    break
                continue
            self._reached = True
            if status < 300:
                return reply
            # A server that is coming back may answer before it has loaded its users and keys.
            waking = status == 401 and failure is not None
            failure = self._refusal(status, reply)
            if status not in BUSY and not waking:
                break
        assert failure is not None
        raise failure

    def _unreachable(self, error: elastic.TransportError) -> CrisisrankError:
        if isinstance(error, elastic.TlsError):
            fix = "Give its CA certificate with --ca-cert, or use http:// if it has no TLS."
            return CrisisrankError(f"No trusted TLS connection to {self.name}.\n{fix}")
        fix = "Start the server (docker compose up -d), or check the URL and whether it needs https://."
        return CrisisrankError(f"No answer from {self.name}.\n{fix}")

    def _refusal(self, status: int, reply: Any) -> ServerError:
        error = reply.get("error") if isinstance(reply, dict) else None
        kind = error.get("type", "") if isinstance(error, dict) else ""
        if status == 401:
            message = (
                f"{self.name} did not accept the credentials.\n"
                "Set CRISISRANK_PASSWORD (and CRISISRANK_USER, unless it is elastic) or CRISISRANK_API_KEY."
            )
        else:
            message = f"{self.name} answered {status}: {describe(error)}"
        if status == 403 and kind == "security_exception":
            message += "\nAsk for the privileges that docs/elasticsearch.md lists."
        return ServerError(message, status, kind)


def attempts(patience: float) -> Iterator[None]:
    """Yield at once, then after ever longer pauses until `patience` seconds have passed."""
    deadline, pause = time.monotonic() + patience, 0.25
    yield
    while time.monotonic() + pause < deadline:
        time.sleep(pause)
        pause = min(2 * pause, 8)
        yield


def describe(error: Any) -> str:
    """A server's error, down to its first cause."""
    if not isinstance(error, dict):
        return str(error or "no reason given")[:300]
    shards = error.get("failed_shards")
    cause = shards[0]["reason"] if shards else error.get("caused_by")
    return describe(cause) if cause else str(error.get("reason") or error.get("type"))[:500]


def _line(value: Json) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)
