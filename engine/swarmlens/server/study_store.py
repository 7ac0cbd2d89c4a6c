"""The studies that a dashboard keeps for its visitors, and the sweeps that go on after their tab has closed."""

import os
import re
import secrets
import threading
from pathlib import Path

from swarmlens.base.errors import InputError
from swarmlens.recipes.attachments import Attachments
from swarmlens.studies.plan import Plan
from swarmlens.studies.study import Study
from swarmlens.studies.sweep import Sweep

MOST_RUNS = 250_000  # in a sweep started on the page
MOST_STUDIES, MOST_BYTES = 30, 2**30  # for one visitor
MOST_RUNNING = 40  # on one server
_running: dict[Path, "Background"] = {}
_failures: dict[Path, Exception] = {}
_lock = threading.RLock()


class Background(threading.Thread):
    def __init__(self, sweep: Sweep, path: Path, visitor: str) -> None:
        super().__init__(daemon=True)
        self.sweep, self.path, self.visitor, self._stopping = sweep, path, visitor, False

    def run(self) -> None:
        try:
            self.sweep.complete(lambda done: self.sweep.job.pause() if self._stopping else None)
        except Exception as error:
            _failures[self.path] = error
        finally:
            del _running[self.path]

    def stop(self) -> None:
        self._stopping = True
        self.sweep.job.pause()
        self.join(5)


class StudyStore:
    """One visitor's folder. A study's name cannot be guessed, and whoever is given its link may look at it."""

    def __init__(self, visitor: str) -> None:
        self.visitor = visitor
        self._root = Path(os.environ.get("SWARMLENS_STUDIES") or Path.home() / ".swarmlens" / "studies")
        self._folder = self._root / visitor

    def studies(self) -> dict[str, Path]:
        """The newest first, after any that the server was started with."""
        opened = [Path(path) for path in os.environ.get("SWARMLENS_OPEN", "").split(os.pathsep) if path]
        own = sorted(self._folder.glob("*.sqlite"), key=lambda path: -path.stat().st_mtime)
        return {f"opened-{n}": path for n, path in enumerate(opened, 1)} | {path.stem: path for path in own}

    def find(self, name: str) -> Path:
        shared = self._root.glob(f"*/{name}.sqlite") if re.fullmatch("[0-9a-f]{24}", name) else iter(())
        if path := self.studies().get(name) or next(shared, None):
            return path
        raise InputError("This server has no such study. Press Start to run it here.")

    def new_path(self) -> Path:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Studies cannot be stored ({error.strerror}): set SWARMLENS_STUDIES to a folder."
            ) from None
        sizes = [path.stat().st_size for path in self._folder.glob("*.sqlite")]
        if len(sizes) >= MOST_STUDIES or sum(sizes) >= MOST_BYTES:
            raise InputError(
                f"You have reached the limit of {MOST_STUDIES} studies or {MOST_BYTES >> 30} GB: delete one first."
            )
        return self._folder / f"{secrets.token_hex(12)}.sqlite"

    def add(self, content: bytes) -> Path:
        path = self.new_path()
        try:
            path.write_bytes(content)
            Study(path, "uploaded")
        except (InputError, OSError) as error:
            path.unlink(missing_ok=True)
            raise InputError(str(error)) from None
        return path

    def owns(self, path: Path) -> bool:
        """Only its owner may change, stop or delete a study."""
        return path.parent == self._folder

    def delete(self, name: str) -> None:
        """One that is gone already is no error."""
        if (path := self.studies().get(name)) and self.owns(path):
            stop(path)
            for each in (path, path.with_name(f".{path.name}.lock")):
                each.unlink(missing_ok=True)

    def start(self, path: Path, plan: Plan, attachments: Attachments) -> None:
        """A visitor has one sweep under way: an earlier one is stopped, and can be resumed."""
        for earlier in list(_running.values()):
            if earlier.visitor == self.visitor:
                earlier.stop()
        with _lock:
            if len(_running) >= MOST_RUNNING:
                raise InputError(f"This server is running its limit of {MOST_RUNNING} sweeps: try again later.")
            _failures.pop(path, None)
            _running[path] = background = Background(Sweep(path, plan, attachments), path, self.visitor)
            background.start()


def is_running(path: Path) -> bool:
    return path in _running


def failure(path: Path) -> Exception | None:
    return _failures.get(path)


def stop(path: Path) -> None:
    if background := _running.get(path):
        background.stop()
