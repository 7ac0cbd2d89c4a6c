"""`swarmlens` without a command: start the server, and open the dashboard."""

import argparse
import os
from pathlib import Path

from swarmlens.base.loading import by_name
from swarmlens.base.settings import Setting

PORT = Setting("Port", "The port to serve on: 8501, or the next free one.", "integer", 1, 65_535, unset="default")


def declare(parser: argparse.ArgumentParser) -> None:
    """Add the dashboard's flags to the main parser."""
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
    """Return the path of app.py. An installed wheel has it inside the package, and a clone has it at the top."""
    package = Path(__file__).resolve().parents[1]
    in_wheel = package / "_app" / "app.py"
    return in_wheel if in_wheel.is_file() else package.parents[1] / "app.py"


def act(arguments: argparse.Namespace) -> int:
    """Offer the studies and optimisers that the flags name, and then run Streamlit until it is stopped."""
    # These are slow to import, and `--help` needs none of them.
    from streamlit.web.cli import main as streamlit_main

    from swarmlens.cli.common import load_with_own_imports
    from swarmlens.server import offered
    from swarmlens.studies.study import Study

    options = {"port": PORT.validate(arguments.port), "address": arguments.address, "headless": arguments.headless}
    if arguments.open:
        studies = [Study(path) for path in arguments.open]  # opening them refuses a bad one before the server starts
        os.environ["SWARMLENS_OPEN"] = os.pathsep.join(str(study.path.resolve()) for study in studies)
    for name, typed in by_name(arguments.offered).items():
        offered.offer(load_with_own_imports(typed), name)

    server_flags = [f"--server.{name}={value}" for name, value in options.items() if value]
    streamlit_main(["run", str(app_path()), *server_flags], "streamlit")
    return 0
