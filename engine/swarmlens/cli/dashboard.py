"""Open the dashboard."""

import argparse
import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from swarmlens.settings import Setting

PORT = Setting("Port", "The port to serve on: 8501, or the next free one.", "integer", 1, 65_535, unset="default")


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", help=PORT.help)
    parser.add_argument("--address", help="The address to listen on: 127.0.0.1 unless set. 0.0.0.0 serves a class.")
    parser.add_argument("--headless", action="store_true", help="Do not open a browser.")
    parser.add_argument(
        "--open", metavar="STUDY", action="append", default=[], help="Offer this study on the Sweep page."
    )
    parser.set_defaults(act=act)


def app_path() -> Path:
    """Inside an installed wheel, or at the top of a clone."""
    package = Path(__file__).resolve().parents[1]
    return next(path for path in (package / "_app/app.py", package.parents[1] / "app.py") if path.is_file())


def act(arguments: argparse.Namespace) -> int:
    options = {"port": PORT.check(arguments.port), "address": arguments.address, "headless": arguments.headless}
    if arguments.open:
        from swarmlens.sweeps.study import Study

        os.environ["SWARMLENS_OPEN"] = os.pathsep.join(str(Study(path).path.resolve()) for path in arguments.open)
    gc.disable()  # the server turns it on again when all is loaded
    flags = [f"--server.{name}={value}" for name, value in options.items() if value]
    _streamlit()(["run", str(app_path()), *flags], "streamlit")
    return 0


def _streamlit() -> Callable[..., object]:
    """Streamlit's command, without three chores that delay the first page. Where one has moved, it is simply done."""
    unloaded = "plotly.graph_objects" not in sys.modules
    if unloaded:  # a theme for Plotly's Python figures, of which the pages make none
        sys.modules["plotly.graph_objects"] = None  # type: ignore[assignment]
    from streamlit import delta_generator
    from streamlit.web.cli import main

    if unloaded:
        del sys.modules["plotly.graph_objects"]
    delta_generator._use_warning_has_been_displayed = True  # a search of all modules, to see if this is a REPL
    with suppress(ImportError):  # a search of all installed packages for components
        import_module("streamlit.components.v2.manifest_scanner").scan_component_manifests = list  # type: ignore[attr-defined]
    return main
