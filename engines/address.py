"""Where an index is, and how to be let in."""

import base64
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ..errors import CrisisrankError

_EXAMPLE = "as in http://localhost:9200/floods"
_LIKE_AN_ADDRESS = re.compile(r"[\w.-]{2,}:(\d+(/|$)|\S*@)|\S+@[\w.-]+:\d|https?:")


@dataclass(frozen=True)
class Credentials:
    """Whatever is left out is read from the URL, then from CRISISRANK_API_KEY, _USER, _PASSWORD and _CA_CERT."""

    api_key: str | None = field(default=None, repr=False)
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_cert: str | Path | None = None


@dataclass(frozen=True)
class Address:
    """A server, with the credentials taken out of its URL."""

    scheme: str
    host: str
    port: int
    path: str
    headers: dict[str, str] = field(repr=False)
    ca_cert: str | None

    @classmethod
    def parse(cls, url: str, credentials: Credentials = Credentials()) -> "Address":
        try:
            parts = urlsplit(url.strip())
            port = parts.port or {"http": 80, "https": 443}[parts.scheme]
            if not parts.hostname or parts.scheme not in ("http", "https") or "@" in parts.path:
                raise ValueError
            if parts.query or parts.fragment:
                raise ValueError
        except (ValueError, KeyError):
            raise CrisisrankError(
                f"The server's URL cannot be read. Write it {_EXAMPLE}, and put a password in CRISISRANK_PASSWORD."
            ) from None
        ca_cert = credentials.ca_cert or os.environ.get("CRISISRANK_CA_CERT")
        if ca_cert and not Path(ca_cert).is_file():
            raise CrisisrankError(f"There is no CA certificate at {ca_cert}. Check --ca-cert.")
        headers = _authorization(credentials, unquote(parts.username or ""), unquote(parts.password or ""))
        path = parts.path.rstrip("/")
        return cls(parts.scheme, parts.hostname, port, path, headers, str(ca_cert) if ca_cert else None)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}{self.path}"


def is_url(where: str) -> bool:
    if "://" not in where and _LIKE_AN_ADDRESS.match(where):
        raise CrisisrankError(
            f"The index looks like a server's address. Begin it with http:// or https://, {_EXAMPLE}."
        )
    return "://" in where


def check_index_name(name: str) -> str:
    if not name:
        raise CrisisrankError(f"The URL names no index. End it in the index's name, {_EXAMPLE}.")
    if name != name.lower() or re.search(r'^[-_+.]|[\\/*?"<>|,#:%\s]', name) or len(name.encode()) > 200:
        raise CrisisrankError(f"{name!r} cannot name one index. Use lower-case letters, digits, - and _.")
    return name


def _authorization(given: Credentials, url_user: str, url_password: str) -> dict[str, str]:
    password = given.password or url_password
    api_key = given.api_key or (None if password else os.environ.get("CRISISRANK_API_KEY"))
    if api_key:
        if not re.fullmatch(r"[\w+/=-]+", api_key.strip(), re.ASCII):
            raise CrisisrankError("The API key is not in its encoded form. Use the value named `encoded`.")
        return {"authorization": f"ApiKey {api_key.strip()}"}
    if password := password or os.environ.get("CRISISRANK_PASSWORD"):
        user = given.user or url_user or os.environ.get("CRISISRANK_USER") or "elastic"
        return {"authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}
    return {}
