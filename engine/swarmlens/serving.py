"""What the dashboard's server does besides running pages."""

import gc
import gzip
import secrets
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from weakref import WeakValueDictionary

from plotly.offline import get_plotlyjs, get_plotlyjs_version
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from swarmlens.charts.script import KINDS, trimmed

PLOTLY = f"swarmlens/plotly-{get_plotlyjs_version()}-{'-'.join(KINDS)}.js"  # browsers keep it by this name


@cache
def _plotly(whole: bool, zipped: bool) -> bytes:
    script = (get_plotlyjs() if whole else trimmed(get_plotlyjs())).encode()
    return gzip.compress(script, 1) if zipped else script


def _serve_plotly(request: Request) -> Response:
    """From the installed package, so that no page needs the internet."""
    local = request.client is not None and request.client.host in ("127.0.0.1", "::1")
    zipped = not local and "gzip" in request.headers.get("accept-encoding", "")
    headers = {"cache-control": "max-age=31536000, immutable", "content-encoding": "gzip" if zipped else "identity"}
    return Response(
        _plotly("whole" in request.query_params, zipped), 200, headers | {"vary": "accept-encoding"}, "text/javascript"
    )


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


_FIRST_PAGE = ("swarmlens.lesson", "swarmlens.sweeps.shelf", "swarmlens.reports.formats", "PIL.Image")
_importing = threading.Lock()  # two threads that import the same libraries at once can each see half of them


def wait_for_imports() -> None:
    with _importing:
        pass


def _warm_up() -> None:
    try:
        for name in _FIRST_PAGE:
            import_module(name)
        from swarmlens.judging.comparison import Comparison
        from swarmlens.recipe import Recipe
        from swarmlens.runner import Batch, Job
    finally:
        gc.freeze()  # what is loaded stays, so collections need not look at it
        gc.enable()
        _importing.release()
    job = Job([Batch(Recipe(name, budget=40)) for name in ("flat", "rosenbrock")], [2, 2])  # what the Lab opens with
    job.complete()
    gc.freeze()
    time.sleep(3)  # the first screen comes before the tests of its verdict
    Comparison.of([job.batches[1].runs(planned=True)] * 2).adjusted  # noqa: B018


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Get the engine ready while the browser is still starting."""
    sys.setswitchinterval(0.001)  # a worker waits this long for the GIL after each run
    gc.disable()  # until the libraries are loaded, which it would slow by a tenth
    _importing.acquire()
    threading.Thread(target=_warm_up, daemon=True).start()
    yield
