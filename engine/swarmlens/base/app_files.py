"""Where the dashboard's own files are: `app.py`, `pages/` and `assets/`."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

# An installed wheel has them inside the package, and a clone has them at its top.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app" / "app.py").is_file() else _PACKAGE.parents[1]
ASSETS_FOLDER = APP_FOLDER / "assets"
ATLAS_FILE = ASSETS_FOLDER / "atlas.json"
