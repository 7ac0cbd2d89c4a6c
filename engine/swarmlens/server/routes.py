"""The server's own routes: Plotly's script and the live feeds. And the cookie that names a visitor."""

import gzip
import secrets
from collections.abc import Callable
from functools import cache
from weakref import WeakValueDictionary

from plotly.offline import get_plotlyjs, get_plotlyjs_version
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

PLOTLY = f"swarmlens/plotly-{get_plotlyjs_version()}.js"  # browsers keep it by this name


@cache
def _zipped_plotly() -> bytes:
    return gzip.compress(get_plotlyjs().encode(), 1)


def _serve_plotly(request: Request) -> Response:
    """From the installed package, so that no page needs the internet."""
    headers = {"cache-control": "max-age=31536000, immutable", "content-encoding": "gzip"}
    return Response(_zipped_plotly(), 200, headers, "text/javascript")


class Feed:
    """JSON that a page's charts fetch for themselves. Rerunning a page costs its browser three times as much."""

    def __init__(self, content: Callable[[], str]) -> None:
        self.content, self.path = content, f"swarmlens/feed/{secrets.token_hex(16)}"
        _feeds[f"/{self.path}"] = self  # for as long as its visitor holds on to it


_feeds: WeakValueDictionary[str, Feed] = WeakValueDictionary()


def _serve_feed(request: Request) -> Response:
    if feed := _feeds.get(f"/swarmlens/feed/{request.path_params['name']}"):
        return Response(feed.content(), 200, {"cache-control": "no-store"}, "application/json")
    return Response(status_code=404)


ROUTES = [Route(f"/{PLOTLY}", _serve_plotly), Route("/swarmlens/feed/{name}", _serve_feed)]


VISITOR = "swarmlens_visitor"


def _greet(app: ASGIApp) -> ASGIApp:
    """A browser's first page brings a random cookie, by which it finds its own studies."""

    async def greeting(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_more(message: Message) -> None:
            if message["type"] == "http.response.start" and VISITOR not in Request(scope).cookies:
                lasting = f"Max-Age={400 * 86_400}; Path=/; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("set-cookie", f"{VISITOR}={secrets.token_hex(16)}; {lasting}")
            await send(message)

        is_page = scope["type"] == "http" and "text/html" in Request(scope).headers.get("accept", "")
        await app(scope, receive, send_more if is_page else send)

    return greeting


MIDDLEWARE = [Middleware(_greet)]
