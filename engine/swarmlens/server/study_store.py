"""The studies that a dashboard keeps for its visitors, and the sweeps that go on after their tab has closed."""

import os
import re
import secrets
import threading
import time
from pathlib import Path

from swarmlens.base.errors import InputError
from swarmlens.recipes.attachments import Attachments
from swarmlens.running.time_estimate import Pace, evaluations_left
from swarmlens.studies.plan import Plan
from swarmlens.studies.study import Study
from swarmlens.studies.sweep import Sweep

MOST_RUNS = 250_000  # in a sweep started on the page
MOST_STUDIES = 30  # for one visitor
MOST_BYTES = 2**30  # for one visitor
MOST_RUNNING = 40  # sweeps on one server
_STUDY_NAME = re.compile("[0-9a-f]{24}")  # as `new_path` makes them

# These are shared by all visitors, and have the path of the study as their key.
_running: dict[Path, "_BackgroundSweep"] = {}
_failures: dict[Path, Exception] = {}  # why the study's last sweep ended early
_paces: dict[Path, Pace] = {}  # of the study's last sweep, until that is complete
_lock = threading.RLock()


class _BackgroundSweep(threading.Thread):
    """Completes a sweep on a thread of its own, so that it goes on after the visitor has closed the tab."""

    def __init__(self, sweep: Sweep, path: Path, visitor: str) -> None:
        super().__init__(daemon=True)
        self.sweep = sweep
        self.path = path
        self.visitor = visitor
        self.pace = Pace(evaluations_left(sweep.job), time.monotonic())
        self._is_stopping = False

    def run(self) -> None:
        """Make the runs, and keep any error for the page to show."""
        try:
            self.sweep.complete(self._watch)
        except Exception as error:
            _failures[self.path] = error
        finally:
            if not evaluations_left(self.sweep.job):
                _paces.pop(self.path, None)
            del _running[self.path]

    def stop(self) -> None:
        """Pause the sweep, and wait up to five seconds until its finished runs are stored."""
        self._is_stopping = True
        self.sweep.job.pause()
        self.join(timeout=5)

    def _watch(self, finished_runs: int) -> None:
        """Measure the job's pace while it runs, and pause it if it is to stop."""
        self.pace.record(evaluations_left(self.sweep.job), time.monotonic())
        if self._is_stopping:  # a `stop` that came before the job had started would otherwise be lost
            self.sweep.job.pause()


class StudyStore:
    """One visitor's folder of studies. A study's name cannot be guessed, and anyone with its link may look at it."""

    def __init__(self, visitor: str) -> None:
        self.visitor = visitor
        self._root = Path(os.environ.get("SWARMLENS_STUDIES") or Path.home() / ".swarmlens" / "studies")
        self._folder = self._root / visitor

    def studies(self) -> dict[str, Path]:
        """Return the studies by name: those that the server was started with, and then the visitor's, newest first."""
        newest_first = sorted(self._folder.glob("*.sqlite"), key=lambda path: -path.stat().st_mtime)
        return _opened_studies() | {path.stem: path for path in newest_first}

    def find(self, name: str) -> Path:
        """Return the path of the study with this name, which may be another visitor's. Raise if there is none."""
        path = self.studies().get(name)
        if path is None and _STUDY_NAME.fullmatch(name):  # the name comes from a link, so it must be no pattern or path
            path = next(self._root.glob(f"*/{name}.sqlite"), None)
        if path is None:
            raise InputError("This server has no such study. Press Start to run a sweep with the settings shown.")
        return path

    def new_path(self) -> Path:
        """Return a path with a random name for a new study. Raise an `InputError` if the visitor has no room left."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"This server cannot store studies ({error.strerror}). Ask whoever started it to set "
                "SWARMLENS_STUDIES to a folder that it can write to."
            ) from None
        sizes = [path.stat().st_size for path in self._folder.glob("*.sqlite")]
        if len(sizes) >= MOST_STUDIES or sum(sizes) >= MOST_BYTES:
            raise InputError(
                f"You have reached the limit of {MOST_STUDIES} studies or {MOST_BYTES // 2**30} GB. "
                "Delete one under Studies first."
            )
        return self._folder / f"{secrets.token_hex(12)}.sqlite"

    def add(self, content: bytes) -> Path:
        """Store the content of a study file as a new study, and return its path. Anything else is refused."""
        path = self.new_path()
        try:
            path.write_bytes(content)
            Study(path, name="uploaded")  # opening it checks it
        except (InputError, OSError) as error:
            path.unlink(missing_ok=True)
            raise InputError(str(error)) from None
        return path

    def owns(self, path: Path) -> bool:
        """Say whether this study is the visitor's own. Only its owner may change, stop or delete a study."""
        return path.parent == self._folder

    def delete(self, name: str) -> None:
        """Stop and delete one of the visitor's own studies. Any other name is ignored."""
        path = self.studies().get(name)
        if path and self.owns(path):
            stop(path)
            _paces.pop(path, None)
            path.unlink(missing_ok=True)
            path.with_name(f".{path.name}.lock").unlink(missing_ok=True)

    def start(self, path: Path, plan: Plan, attachments: Attachments) -> None:
        """Run a plan into the study at `path`, in the background.

        A visitor may run one sweep at a time. An earlier one is stopped, and can be resumed later.
        """
        for earlier in list(_running.values()):
            if earlier.visitor == self.visitor:
                earlier.stop()
        with _lock:
            if len(_running) >= MOST_RUNNING:
                raise InputError(f"This server is busy with {MOST_RUNNING} sweeps, its limit. Try again later.")
            _failures.pop(path, None)
            background = _BackgroundSweep(Sweep(path, plan, attachments), path, self.visitor)
            _running[path] = background
            _paces[path] = background.pace
            background.start()


def can_be_deleted(name: str) -> bool:
    """Say whether a study in a visitor's list is their own, and not one of those that the server was started with."""
    return name not in _opened_studies()


def _opened_studies() -> dict[str, Path]:
    """Return the studies that `swarmlens --open` offers to all visitors, under names that give no path away."""
    paths = [Path(path) for path in os.environ.get("SWARMLENS_OPEN", "").split(os.pathsep) if path]
    return {f"opened-{number}": path for number, path in enumerate(paths, 1)}


def is_running(path: Path) -> bool:
    """Say whether a sweep is writing to this study in the background."""
    return path in _running


def seconds_left(path: Path) -> float | None:
    """Return about how long this study's missing runs take, at the pace of its last sweep. None if that is unknown."""
    pace = _paces.get(path)
    return pace.seconds_left if pace else None


def failure(path: Path) -> Exception | None:
    """Return the error that ended the study's last sweep, or None if there was none."""
    return _failures.get(path)


def stop(path: Path) -> None:
    """Stop the sweep that is writing to this study, if there is one."""
    background = _running.get(path)
    if background:
        background.stop()
