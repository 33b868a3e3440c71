"""From where an index is to the engine that serves it."""

from pathlib import Path
from typing import Any

from ..errors import CrisisrankError
from .address import Credentials, check_index_name, is_url
from .embedded import EmbeddedEngine
from .engine import Engine


def open_engine(where: str | Path, credentials: Credentials = Credentials(), client: Any = None) -> Engine:
    """`where` is a folder, a URL that ends in an index's name or, with a client, that name alone."""
    if not str(where).strip():
        raise CrisisrankError("The index has no name. Give --index a folder or a URL.")
    if client is None and not is_url(str(where)):
        return EmbeddedEngine(Path(where).expanduser())

    from .cluster import ClusterEngine
    from .connection import Connection
    from .remote_index import RemoteIndex

    if client is None:
        return ClusterEngine.at(str(where), credentials)
    if is_url(str(where)):
        raise CrisisrankError("With a client, give only the index's name.")
    return ClusterEngine(RemoteIndex(Connection.through(client), check_index_name(str(where))))
