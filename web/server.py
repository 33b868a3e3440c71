"""Listens on a port and runs the application."""

import errno
import os
import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from ..errors import CrisisrankError


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CrisisrankError(
                f"Port {port} is in use.\nStop what is using it, or choose another with --port."
            ) from None
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such name"
        raise CrisisrankError(
            f"Cannot listen on {host}, port {port}: {reason}.\n"
            "Give --host an address of this machine, and --port a number above 1023."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an ACK
    return listener


def address(listener: socket.socket) -> str:
    """What to open in a browser."""
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Until interrupted. Requests are not logged: what analysts search for is their own affair."""
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, lifespan="off", ws="none", server_header=False
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
