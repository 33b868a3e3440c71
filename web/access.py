"""Who may use the server, and the headers that keep its replies to itself."""

import hmac
import socket
from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import CrisisrankError

MAX_BODY = 1 << 20
MIN_TOKEN = 16
_MAKE_TOKEN = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"'
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"  # where the server listens
    token: str | None = field(default=None, repr=False)
    names: Sequence[str] = ()  # further names by which browsers reach it

    def __post_init__(self) -> None:
        if self.token is None:
            if self.names or not _is_loopback(self.host):
                raise CrisisrankError(
                    f"Other machines could reach {[*self.names, self.host][0] or 'every address'}, so it needs "
                    f"a token.\nSet CRISISRANK_TOKEN or --token. {_MAKE_TOKEN}"
                )
        elif len(self.token) < MIN_TOKEN or not all("!" <= letter <= "~" for letter in self.token):
            raise CrisisrankError(
                f"The token must be {MIN_TOKEN} or more ASCII characters, with no spaces.\n{_MAKE_TOKEN}"
            )

    def answers_to(self, host_header: str) -> bool:
        """A stranger's site can point its own name at this machine, but cannot go by our name or address."""
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
        except ValueError:
            return False
        if _is_loopback(name) or name in map(str.lower, self.names):
            return True
        if _is_loopback(self.host):
            return False
        machine = socket.gethostname().lower()
        return _address(name) is not None or name in (self.host.lower(), machine, f"{machine}.local")

    def admits(self, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        return self.token is None or (
            scheme.lower() == "bearer" and hmac.compare_digest(token.encode(), self.token.encode())
        )


class Guard:
    """Refuses a request before any of its body is read. The page's own files hold no data and need no token."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        api = scope["path"].startswith("/api/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"Cache-Control": "no-store" if api else "no-cache"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        reply = self._refusal(Headers(scope=scope), api) or self._app
        await reply(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers, api: bool) -> JSONResponse | None:
        host = headers.get("host", "")
        if not self._access.answers_to(host):
            return error(403, "The server does not go by that name. Use its address, or add --allow-host.")
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return error(403, "Requests from other sites are refused.")
        if api and not self._access.admits(headers.get("authorization", "")):
            refusal = error(401, "The token is missing or wrong.")
            refusal.headers["WWW-Authenticate"] = "Bearer"
            return refusal
        if "transfer-encoding" in headers:
            return error(411, "The request must state its Content-Length.")
        if int(headers.get("content-length", 0)) > MAX_BODY:
            return error(413, f"The request is larger than {MAX_BODY >> 20} MB.")
        return None


def error(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status)


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"
