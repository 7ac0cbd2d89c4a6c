"""One visitor's runs, uploads and work in progress."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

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
from ui.visitor import visitors
from ui.visitor.address import Address

if TYPE_CHECKING:
    from ui.controls.form import Form

T = TypeVar("T")
MOST_BYTES = 160 * 2**20  # of runs that pages show
KEPT_BYTES = 40 * 2**20  # of runs that no page shows any more
KEPT_BIT_FILES = 4


class Session:
    def __init__(self) -> None:
        self.address = Address()
        self.form: Form | None = None  # of the page being drawn, like the next two
        self.active_experiment: Experiment | None = None
        self.conclusion: Conclusion | None = None
        cookie = st.context.cookies.get(VISITOR)
        self.study_store = StudyStore(
            hashlib.sha256(cookie.encode()).hexdigest()[:32] if isinstance(cookie, str) else secrets.token_hex(16)
        )
        self.files: dict[str, bytes] = {}  # results that were uploaded or pasted, by name
        self.bits: dict[str, BitFile] = {}
        self._experiments: dict[str, tuple[tuple[Recipe, ...], Experiment]] = {}  # one for each place on a page
        self._looks = defaultdict[str, PlannedRuns](PlannedRuns)
        self._batches: dict[Recipe, Batch] = {}  # the last used comes last
        self._memos: dict[str, tuple[object, Any]] = {}

    def turn_to(self, page: str) -> None:
        """Work that nobody can see any more is put down."""
        self.form = self.active_experiment = self.conclusion = None
        before = self.address.page
        if self.address.enter(page) and page != before:
            self.pause()

    def pause(self, but: Experiment | None = None) -> None:
        for _, experiment in self._experiments.values():
            if experiment is not but:
                experiment.pause()

    def empty(self) -> None:
        """The visitor has left for good."""
        for _, experiment in self._experiments.values():
            experiment.discard()
        for held in (self.files, self.bits, self._experiments, self._batches, self._memos):
            held.clear()

    def experiment(self, place: str, recipes: Sequence[Recipe], fresh: bool = False) -> Experiment:
        """Other recipes always get another experiment, so old runs never mix with new."""
        held = self._experiments.get(place)
        if held and held[0] == tuple(recipes) and not fresh:
            self.active_experiment = held[1]
            return held[1]
        if _size(recipes, [recipe.runs for recipe in recipes]) > MOST_BYTES:
            raise InputError(
                f"These runs would take more than a page's limit of {MOST_BYTES >> 20} MB: use the command line."
            )
        self.looks(place)
        if self._experiments.pop(place, None) and held:
            held[1].pause()
            held[1].job.wait(1)
        self.active_experiment = experiment = Experiment(
            [self._batch(recipe) for recipe in recipes], [recipe.runs for recipe in recipes]
        )
        self._experiments[place] = tuple(recipes), experiment
        self._forget()
        return experiment

    def looks(self, place: str) -> PlannedRuns:
        """What has been seen there, up to now."""
        if (experiment := self.experiment_at(place)) and all(experiment.counts):
            self._looks[place].record_seen(self.recipes_at(place))
        return self._looks[place]

    def experiment_at(self, place: str) -> Experiment | None:
        return self._experiments[place][1] if place in self._experiments else None

    def recipes_at(self, place: str) -> tuple[Recipe, ...]:
        return self._experiments[place][0] if place in self._experiments else ()

    def keep_bits(self, bits: BitFile) -> None:
        self.bits.pop(bits.sha256, None)
        self.bits = dict([*self.bits.items(), (bits.sha256, bits)][-KEPT_BIT_FILES:])

    def attachments(self, recipe: Recipe) -> Attachments:
        return offered.attachments(recipe, self.bits.get(recipe.bits_sha256 or ""))

    def memo(self, place: str, key: object, make: Callable[[], T]) -> T:
        """What `make` gave when this place last had this key."""
        if place not in self._memos or self._memos[place][0] != key:
            self._memos[place] = key, make()
        return self._memos[place][1]

    def _batch(self, recipe: Recipe) -> Batch:
        key = recipe.replace(runs=1)
        self._batches[key] = self._batches.pop(key) if key in self._batches else Batch(recipe, self.attachments(recipe))
        return self._batches[key]

    def _forget(self) -> None:
        """The oldest go first: experiments past the visitor's share of memory, then runs that no page shows."""
        room = MOST_BYTES
        for place, (recipes, experiment) in reversed(list(self._experiments.items())):
            if (room := room - _size(recipes, experiment.job.goals)) < 0:
                self._experiments.pop(place)[1].pause()
        shown = {batch for _, experiment in self._experiments.values() for batch in experiment.job.batches}
        room = KEPT_BYTES
        for key, batch in reversed(list(self._batches.items())):
            if batch not in shown and (room := room - batch.size) < 0:
                del self._batches[key]


def max_runs_per_recipe(recipes: Sequence[Recipe]) -> int:
    """Of each of these, on a page."""
    return min(MAX_RUNS, MOST_BYTES // _size(recipes, [1] * len(recipes)))


def _size(recipes: Sequence[Recipe], goals: Sequence[int]) -> int:
    return sum(row_type(recipe).itemsize * goal for recipe, goal in zip(recipes, goals, strict=True))


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state.session = Session()
    visitors.attend(st.session_state.session)
    return st.session_state.session


def redraw() -> NoReturn:
    """The whole page again. A click or Back that is waiting goes first, since `st.rerun` would take its place."""
    session()  # Streamlit looks for one whenever its state is read
    st.rerun()
