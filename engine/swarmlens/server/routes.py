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
def _plotly(zipped: bool) -> bytes:
    script = get_plotlyjs().encode()
    return gzip.compress(script, 1) if zipped else script


def _serve_plotly(request: Request) -> Response:
    """From the installed package, so that no page needs the internet."""
    local = request.client is not None and request.client.host in ("127.0.0.1", "::1")
    zipped = not local and "gzip" in request.headers.get("accept-encoding", "")
    headers = {"cache-control": "max-age=31536000, immutable", "content-encoding": "gzip" if zipped else "identity"}
    return Response(_plotly(zipped), 200, headers | {"vary": "accept-encoding"}, "text/javascript")


class Feed:
    """JSON that a page's charts fetch for themselves. Rerunning a page costs its browser three times as much."""

    def __init__(self, content: Callable[[], str]) -> None:
        self.content, self.path = content, f"swarmlens/feed/{secrets.token_hex(16)}"
        _feeds[f"/{self.path}"] = self  # for as long as its visitor holds on to it


_feeds: WeakValueDictionary[str, Feed] = WeakValueDictionary()


def _serve_feed(request: Request) -> Response:
    feed = _feeds.get(f"/swarmlens/feed/{request.path_params['name']}")
    return (
        Response(feed.content(), 200, {"cache-control": "no-store"}, "application/json")
        if feed
        else Response(status_code=404)
    )


ROUTES = [Route(f"/{PLOTLY}", _serve_plotly), Route("/swarmlens/feed/{name}", _serve_feed)]


VISITOR = "swarmlens_visitor"


def _greet(app: ASGIApp) -> ASGIApp:
    """With each page: a hint to fetch Plotly at once, and a random cookie by which a browser finds its own studies."""

    async def greeting(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_more(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("link", f"</{PLOTLY}>; rel=preload; as=script")
                if VISITOR not in Request(scope).cookies:
                    lasting = f"Max-Age={400 * 86_400}; Path=/; HttpOnly; SameSite=Lax"
                    headers.append("set-cookie", f"{VISITOR}={secrets.token_hex(16)}; {lasting}")
            await send(message)

        is_page = scope["type"] == "http" and "text/html" in Request(scope).headers.get("accept", "")
        await app(scope, receive, send_more if is_page else send)

    return greeting


MIDDLEWARE = [Middleware(_greet)]
