"""Kibana's saved-objects import on loopback, as its API reference and source describe it."""

import json
import threading
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockKibana:
    def __init__(self, spaces=("relief",), base=""):
        self.spaces = {space: {} for space in ("default", *spaces)}
        self.base = base
        self.authorization = None  # what a request must send, if anything
        self.unsupported = ()  # types that it does not know
        self.answers = []  # (status, body, headers) to give before it behaves
        self.requests = []
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                mock.requests.append((self.path, self.headers.get("authorization")))
                status, reply, headers = (
                    mock.answers.pop(0) if mock.answers else (*mock.answer(self, body), {})
                )
                data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
                self.send_response(status)
                for name, value in {"content-length": len(data), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self.server.server_port
        self.url = f"http://127.0.0.1:{self.port}{base}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def answer(self, request, body):
        if self.authorization and request.headers.get("authorization") != self.authorization:
            return 401, {"message": "Unauthorized"}
        if not request.path.startswith(self.base):
            return 404, {"message": "Not Found"}
        path, space = request.path.removeprefix(self.base), "default"
        if path.startswith("/api/spaces/space/"):
            return (200, {}) if path.split("/")[-1] in self.spaces else (404, {"message": "Not Found"})
        if path.startswith("/s/"):
            space = path.split("/")[2]
            path = path.removeprefix(f"/s/{space}")
        path, _, query = path.partition("?")
        if (request.command, path) != ("POST", "/api/saved_objects/_import"):
            return 404, {"message": "Not Found"}
        if "kbn-xsrf" not in request.headers:
            return 400, {"message": "Request must contain a kbn-xsrf header."}
        form = BytesParser().parsebytes(
            f"content-type: {request.headers['content-type']}\n\n".encode() + body
        )
        (part,) = form.get_payload()
        if part.get_param("name", header="content-disposition") != "file":
            return 400, {"message": "[request body.file]: expected value"}
        if not part.get_filename().endswith(".ndjson"):
            return 400, {"message": "Invalid file extension"}
        objects = [json.loads(line) for line in part.get_payload(decode=True).splitlines()]
        return 200, self._import(objects, space, query == "overwrite=true")

    def _import(self, objects, space, overwrite):
        held, done, errors = self.spaces.setdefault(space, {}), [], []
        known = {*held, *(saved["id"] for saved in objects)}
        for saved in objects:
            name = {"type": saved["type"], "id": saved["id"]}
            if saved["type"] in self.unsupported:
                errors.append(name | {"error": {"type": "unsupported_type"}})
            elif any(reference["id"] not in known for reference in saved["references"]):
                errors.append(name | {"error": {"type": "missing_references"}})
            elif saved["id"] in held and not overwrite:
                errors.append(name | {"error": {"type": "conflict"}})
            elif any(saved["id"] in other for other in self.spaces.values() if other is not held):
                held[f"{space}-{saved['type']}"] = saved
                done.append(name | {"destinationId": f"{space}-{saved['type']}"})
            else:
                held[saved["id"]] = saved
                done.append(name)
        reply = {"success": not errors, "successCount": len(done), "successResults": done}
        return reply | ({"errors": errors} if errors else {})
