"""What swarmlens adds to Streamlit's web server: Plotly's script, the live feeds, and a cookie for each visitor."""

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

PLOTLY = f"swarmlens/plotly-{get_plotlyjs_version()}.js"  # with the version, so that browsers may keep it for good
VISITOR = "swarmlens_visitor"  # the name of the cookie
_COOKIE_SECONDS = 400 * 86_400  # the longest that browsers allow
_FEED_FOLDER = "swarmlens/feed"


@cache
def _zipped_plotly() -> bytes:
    """Return Plotly's script, compressed at the quickest level, since the first visitor waits for it."""
    return gzip.compress(get_plotlyjs().encode(), compresslevel=1)


def _serve_plotly(request: Request) -> Response:
    """Send Plotly's script from the installed package, so that no page needs the internet."""
    headers = {"cache-control": "max-age=31536000, immutable", "content-encoding": "gzip"}
    return Response(_zipped_plotly(), headers=headers, media_type="text/javascript")


class Feed:
    """An address at which a page's live charts fetch their JSON, which `content` makes anew for each request.

    Rerunning the page for each update would cost the browser three times as much. The address cannot be guessed, and
    it works for as long as something holds on to the feed.
    """

    def __init__(self, content: Callable[[], str]) -> None:
        name = secrets.token_hex(16)
        self.content = content
        self.path = f"{_FEED_FOLDER}/{name}"
        _feeds[name] = self


_feeds: WeakValueDictionary[str, Feed] = WeakValueDictionary()  # by name


def _serve_feed(request: Request) -> Response:
    """Send the current content of the feed that the address names, or 404 if it has gone."""
    feed = _feeds.get(request.path_params["name"])
    if feed is None:
        return Response(status_code=404)
    return Response(feed.content(), headers={"cache-control": "no-store"}, media_type="application/json")


def _with_page_headers(app: ASGIApp) -> ASGIApp:
    """Wrap the app so that the answer to a request for a page gets our own headers."""

    async def wrapped_app(scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on to the app."""

        async def send_with_headers(message: Message) -> None:
            """Send one part of the answer. The first part has the headers."""
            if message["type"] == "http.response.start":
                _add_page_headers(Request(scope), MutableHeaders(scope=message))
            await send(message)

        is_page = scope["type"] == "http" and "text/html" in Request(scope).headers.get("accept", "")
        await app(scope, receive, send_with_headers if is_page else send)

    return wrapped_app


def _add_page_headers(request: Request, headers: MutableHeaders) -> None:
    """Have the browser fetch Plotly at once. Give a new visitor a random cookie, by which they find their studies."""
    headers.append("link", f"</{PLOTLY}>; rel=preload; as=script")
    if VISITOR not in request.cookies:
        cookie = f"{VISITOR}={secrets.token_hex(16)}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
        headers.append("set-cookie", cookie)


ROUTES = [Route(f"/{PLOTLY}", _serve_plotly), Route(f"/{_FEED_FOLDER}/{{name}}", _serve_feed)]
MIDDLEWARE = [Middleware(_with_page_headers)]
