"""The application: the API and the page's files, behind the guard."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from ..errors import CrisisrankError
from .access import Access, Guard, error
from .api import Served, routes

_STATIC = Path(__file__).parent / "static"


def make_app(served: Served, access: Access = Access()) -> ASGIApp:
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, and modules then do not load
    app = FastAPI(
        title="crisisrank",
        version=version("crisisrank"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # both of these pages load from a CDN
        redoc_url=None,
    )
    for kind in (CrisisrankError, OSError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _explain)
    described = [Depends(HTTPBearer(auto_error=False))] if access.token else []  # the guard does the checking
    app.include_router(routes(served), dependencies=described)
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    return Guard(app, access)


def _explain(_: Request, problem: Exception) -> Response:
    if isinstance(problem, CrisisrankError):
        return error(400, str(problem))
    if isinstance(problem, RequestValidationError):
        first = problem.errors()[0]
        field = next((part for part in first["loc"][1:] if isinstance(part, str)), "The request")
        return error(422, f"{field[:60]}: {first['msg']}.")
    if isinstance(problem, HTTPException):
        return error(problem.status_code, f"{problem.detail}.")
    if isinstance(problem, OSError):
        return error(500, f"The server cannot use its files: {problem.strerror}.")
    return error(500, "The server failed. Its terminal says why.")
