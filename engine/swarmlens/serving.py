"""What the dashboard's server does besides running pages."""

import gzip
import secrets
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from plotly.offline import get_plotlyjs, get_plotlyjs_version
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

PLOTLY = f"swarmlens/plotly-{get_plotlyjs_version()}.js"


@cache
def _plotly(zipped: bool) -> bytes:
    script = get_plotlyjs().encode()
    return gzip.compress(script, 1) if zipped else script


def _serve_plotly(request: Request) -> Response:
    """From the installed package, so that no page needs the internet."""
    zipped = "gzip" in request.headers.get("accept-encoding", "")
    headers = {"cache-control": "max-age=31536000, immutable", "vary": "accept-encoding"}
    return Response(_plotly(zipped), 200, headers | ({"content-encoding": "gzip"} if zipped else {}), "text/javascript")


ROUTES = [Route(f"/{PLOTLY}", _serve_plotly)]


VISITOR = "swarmlens_visitor"


class _NameVisitors(BaseHTTPMiddleware):
    """A random cookie lets a browser find its own studies again, and nobody else's."""

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = await call_next(request)
        if VISITOR not in request.cookies and "text/html" in request.headers.get("accept", ""):
            response.set_cookie(VISITOR, secrets.token_hex(16), 400 * 86_400, httponly=True, samesite="lax")
        return response


MIDDLEWARE = [Middleware(_NameVisitors)]


def _warm_up() -> None:
    from swarmlens.recipe import Recipe
    from swarmlens.swarms import film, on_flat

    film(on_flat(Recipe("flat")))


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Get the engine ready while the browser is still starting."""
    threading.Thread(target=_warm_up, daemon=True).start()
    yield
