"""A loopback proxy in front of a real server, to add TLS, a fault or another dialect."""

import http.client
import json
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from crisisrank.engines.address import Address


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    lines: list  # the JSON values of the body

    @property
    def endpoint(self):
        return urlsplit(self.path).path.rsplit("/", 1)[-1]


class Proxy:
    """`handle` takes a Request and gives a status and a reply, or None to hang up. It may call `forward`."""

    def __init__(self, upstream, tls=None):
        self.handle = self.forward
        self.requests = []
        self._upstream = Address.parse(upstream)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.proxy = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def to(self, url):
        """The proxy's URL for an index of the server."""
        return f"{self.url}/{url.rsplit('/', 1)[1]}"

    def forward(self, request):
        kind = "x-ndjson" if request.endpoint in ("_bulk", "_msearch") else "json"
        headers = {"content-type": f"application/{kind}", **self._upstream.headers}
        body = "".join(json.dumps(line) + "\n" for line in request.lines)
        with closing(http.client.HTTPConnection(self._upstream.host, self._upstream.port)) as server:
            server.request(request.method, request.path, body or None, headers)
            reply = server.getresponse()
            return reply.status, json.loads(reply.read())


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, list(map(json.loads, body.splitlines())))
        self.server.proxy.requests.append(request)
        if answer := self.server.proxy.handle(request):
            status, reply = answer
            content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
            with suppress(OSError):  # the client may have given up
                self.send_response(status)
                self.send_header(
                    "content-type", "text/html" if isinstance(reply, str) else "application/json"
                )
                self.send_header("content-length", len(content))
                self.send_header("x-elastic-product", "Elasticsearch")
                self.end_headers()
                self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = serve

    def log_message(self, *_):
        pass
