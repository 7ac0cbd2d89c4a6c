"""One visitor's runs, uploads and work in progress, which last for as long as their tab is open.

An *experiment* is a set of recipes that run side by side while the visitor watches. A *place* is a part of the
dashboard that shows one experiment at a time, and goes by a short name such as "lab" or "drift". A *batch* holds the
runs of one recipe. Batches outlast their experiments, so a visitor who goes back to earlier settings need not wait.
"""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn, TypeVar

import streamlit as st

from swarmlens.analysis.samples.planned_runs import PlannedRuns
from swarmlens.base.errors import InputError
from swarmlens.randomness.bit_files import BitFile
from swarmlens.recipes.attachments import Attachments
from swarmlens.recipes.fields import MAX_RUNS
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import row_type
from swarmlens.running.batch import Batch
from swarmlens.server import offered
from swarmlens.server.experiment import Experiment
from swarmlens.server.routes import VISITOR
from swarmlens.server.study_store import StudyStore
from swarmlens.teaching.conclusions import Conclusion
from ui.page_values import PageValues
from ui.visitor import visitors
from ui.visitor.address import Address

T = TypeVar("T")

# What one visitor may hold, so that a whole class fits into the memory of one server.
MAX_SHOWN_BYTES = 160 * 2**20  # of the runs of experiments
MAX_SPARE_BYTES = 40 * 2**20  # of runs that belong to no experiment any more
MAX_BIT_FILES = 4

_PAUSE_TIMEOUT_SECONDS = 1  # how long to wait for the workers of a paused experiment to come to rest


class _PlacedExperiment(NamedTuple):
    """The experiment of a place, with the recipes that it was made for."""

    recipes: tuple[Recipe, ...]
    experiment: Experiment


class _Memo(NamedTuple):
    """A result that is kept, with the key that it was computed for."""

    key: object
    result: Any


class Session:
    """All that the server holds for one browser tab."""

    def __init__(self) -> None:
        self.address = Address()
        self.study_store = StudyStore(_visitor_name())
        self.files: dict[str, bytes] = {}  # results that were uploaded or pasted, by name
        self.bits: dict[str, BitFile] = {}  # uploaded files of random bits, by their SHA-256, the newest last
        self.upload_refusals: dict[str, str] = {}  # why an uploader's latest file was refused, by its name

        # The page that is being drawn leaves these here for the frame around it. They are cleared before each rerun.
        self.page_values: PageValues | None = None
        self.active_experiment: Experiment | None = None
        self.conclusion: Conclusion | None = None

        self._experiments: dict[str, _PlacedExperiment] = {}  # by place, the newest last
        self._planned_runs: defaultdict[str, PlannedRuns] = defaultdict(PlannedRuns)  # by place
        self._batches: dict[Recipe, Batch] = {}  # the most recently used last
        self._memos: dict[str, _Memo] = {}

    def turn_to(self, page: str) -> None:
        """Begin a rerun of this page. If the visitor comes from another one, pause the work that they cannot see."""
        self.page_values = None
        self.active_experiment = None
        self.conclusion = None
        previous_page = self.address.page
        has_arrived = self.address.enter(page)
        if has_arrived:
            self.upload_refusals.clear()
        if has_arrived and page != previous_page:
            self.pause()

    def pause(self, but: Experiment | None = None) -> None:
        """Pause all of the visitor's experiments, except the one given as `but`."""
        for placed in self._experiments.values():
            if placed.experiment is not but:
                placed.experiment.pause()

    def empty(self) -> None:
        """Free the memory of a visitor who has left for good."""
        for placed in self._experiments.values():
            placed.experiment.discard()
        for collection in (self.files, self.bits, self._experiments, self._batches, self._memos):
            collection.clear()

    def experiment(self, place: str, recipes: Sequence[Recipe], fresh: bool = False) -> Experiment:
        """Return the place's experiment for these recipes, and make it the active one. This does not start it.

        If the place had other recipes, its experiment is replaced, so that old runs never mix with new ones.
        With `fresh`, it is replaced in any case.
        """
        placed = self._experiments.get(place)
        if placed and placed.recipes == tuple(recipes) and not fresh:
            self.active_experiment = placed.experiment
            return placed.experiment

        require_room(recipes)
        self._record_seen_runs(place)
        self._experiments.pop(place, None)
        if placed:
            placed.experiment.pause()
            placed.experiment.job.wait(_PAUSE_TIMEOUT_SECONDS)  # the new experiment may go on with the same batches

        experiment = Experiment([self._batch(recipe) for recipe in recipes], [recipe.runs for recipe in recipes])
        self.active_experiment = experiment
        self._experiments[place] = _PlacedExperiment(tuple(recipes), experiment)
        self._drop_old_experiments()
        self._drop_old_batches()
        return experiment

    def experiment_at(self, place: str) -> Experiment | None:
        """Return the experiment that a place has, or None if it has none."""
        placed = self._experiments.get(place)
        return placed.experiment if placed else None

    def recipes_at(self, place: str) -> tuple[Recipe, ...]:
        """Return the recipes of a place's experiment. There are none if it has no experiment."""
        placed = self._experiments.get(place)
        return placed.recipes if placed else ()

    def planned_runs(self, place: str) -> PlannedRuns:
        """Return the record of which runs the visitor has seen at a place, including those that it shows at present.

        The record tells whether a number of runs was fixed before anyone looked. Only then may the runs be tested.
        """
        self._record_seen_runs(place)
        return self._planned_runs[place]

    def keep_bits(self, bits: BitFile) -> None:
        """Keep a file of random bits for the recipes that name it. If there are too many, the oldest is dropped."""
        self.bits.pop(bits.sha256, None)
        oldest_first = [*self.bits.items(), (bits.sha256, bits)]
        self.bits = dict(oldest_first[-MAX_BIT_FILES:])

    def attachments(self, recipe: Recipe) -> Attachments:
        """Return what a recipe names but cannot hold: the visitor's bit file, and an optimiser that the server offers.

        A recipe that names any other code is refused with an `InputError`.
        """
        return offered.attachments(recipe, self.bits.get(recipe.bits_sha256 or ""))

    def memo(self, name: str, key: object, make: Callable[[], T]) -> T:
        """Return the result of `make()`, which is computed again only when the key differs from the last one.

        One result is kept under each `name`. Keys are compared with `!=`, so they need not be hashable.
        """
        if name not in self._memos or self._memos[name].key != key:
            self._memos[name] = _Memo(key, make())
        return self._memos[name].result

    def _record_seen_runs(self, place: str) -> None:
        """Note that the visitor has seen the runs of a place's experiment, if every recipe has some to show."""
        placed = self._experiments.get(place)
        if placed and all(placed.experiment.counts):
            self._planned_runs[place].record_seen(placed.recipes)

    def _batch(self, recipe: Recipe) -> Batch:
        """Return the batch for a recipe, with any runs that it has already, and mark it as the most recently used."""
        key = recipe.replace(runs=1)  # recipes that differ only in their number of runs share their first runs
        batch = self._batches.pop(key, None)
        if batch is None:
            batch = Batch(recipe, self.attachments(recipe))
        self._batches[key] = batch
        return batch

    def _drop_old_experiments(self) -> None:
        """Keep the newest experiments that fit into the visitor's share of memory, and drop the older ones."""
        total_bytes = 0
        for place, placed in reversed(list(self._experiments.items())):
            total_bytes += _size_in_bytes(placed.recipes, placed.experiment.job.goals)
            if total_bytes > MAX_SHOWN_BYTES:
                del self._experiments[place]
                placed.experiment.pause()

    def _drop_old_batches(self) -> None:
        """Of the batches that belong to no experiment, keep only the most recently used that fit into their share."""
        in_use = {batch for placed in self._experiments.values() for batch in placed.experiment.job.batches}
        spare_bytes = 0
        for key, batch in reversed(list(self._batches.items())):
            if batch in in_use:
                continue
            spare_bytes += batch.size_in_bytes
            if spare_bytes > MAX_SPARE_BYTES:
                del self._batches[key]


def _visitor_name() -> str:
    """Return the name of the visitor's folder of studies. Without our cookie, that is a new one for each session."""
    cookie = st.context.cookies.get(VISITOR)
    if isinstance(cookie, str):
        return hashlib.sha256(cookie.encode()).hexdigest()[:32]  # a cookie may hold anything, such as a path
    return secrets.token_hex(16)


def max_runs_per_recipe(recipes: Sequence[Recipe]) -> int:
    """Return the most runs that a page may make of each of these recipes, when it shows them together."""
    bytes_for_one_run_of_each = _size_in_bytes(recipes, [1] * len(recipes))
    return min(MAX_RUNS, MAX_SHOWN_BYTES // bytes_for_one_run_of_each)


def require_room(recipes: Sequence[Recipe]) -> None:
    """Refuse recipes whose runs would take more memory than one visitor may have."""
    if _size_in_bytes(recipes, [recipe.runs for recipe in recipes]) > MAX_SHOWN_BYTES:
        raise InputError(
            f"These runs would need more memory than a page may use ({MAX_SHOWN_BYTES >> 20} MB). "
            "Ask for fewer runs, or make them on the command line."
        )


def _size_in_bytes(recipes: Sequence[Recipe], run_counts: Sequence[int]) -> int:
    """Return the memory that so many runs of each recipe take."""
    return sum(row_type(recipe).itemsize * count for recipe, count in zip(recipes, run_counts, strict=True))


def session() -> Session:
    """Return the session of the visitor whose page is being drawn, and count them as present."""
    if "session" not in st.session_state:
        st.session_state.session = Session()
    visitors.attend(st.session_state.session)
    return st.session_state.session


def redraw() -> NoReturn:
    """Stop drawing, and rerun the whole page."""
    # A click or a Back may be waiting for its own rerun, and `st.rerun` would take its place. Streamlit gives way to a
    # waiting rerun whenever its session state is read, so the state is read first.
    session()
    st.rerun()
