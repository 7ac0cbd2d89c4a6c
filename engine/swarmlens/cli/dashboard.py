"""Open the dashboard."""

import argparse
import os
from pathlib import Path

from swarmlens.base.loading import by_name, load_code
from swarmlens.base.settings import Setting

PORT = Setting("Port", "The port to serve on: 8501, or the next free one.", "integer", 1, 65_535, unset="default")


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", help=PORT.help)
    parser.add_argument("--address", help="The address to listen on: 127.0.0.1 unless set. 0.0.0.0 serves a class.")
    parser.add_argument("--headless", action="store_true", help="Do not open a browser.")
    parser.add_argument(
        "--open", metavar="STUDY", action="append", default=[], help="Offer this study on the Sweep page."
    )
    parser.add_argument(
        "--optimiser",
        metavar="FILE.py:NAME",
        dest="offered",
        action="append",
        default=[],
        help="Offer this Python optimiser in the menus. Every visitor can then run it.",
    )
    parser.set_defaults(act=act)


def app_path() -> Path:
    """Inside an installed wheel, or at the top of a clone."""
    package = Path(__file__).resolve().parents[1]
    return next(path for path in (package / "_app/app.py", package.parents[1] / "app.py") if path.is_file())


def act(arguments: argparse.Namespace) -> int:
    from streamlit.web.cli import main  # slow to load, and `--help` needs neither

    from swarmlens.server import offered
    from swarmlens.studies.study import Study

    options = {"port": PORT.validate(arguments.port), "address": arguments.address, "headless": arguments.headless}
    if arguments.open:
        os.environ["SWARMLENS_OPEN"] = os.pathsep.join(str(Study(path).path.resolve()) for path in arguments.open)
    for name, spelt in by_name(arguments.offered).items():
        offered.offer(load_code(spelt), name)
    main(
        ["run", str(app_path()), *(f"--server.{name}={value}" for name, value in options.items() if value)], "streamlit"
    )
    return 0
