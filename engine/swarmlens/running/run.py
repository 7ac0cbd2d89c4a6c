"""A recipe made ready to run, and one run of it in progress."""

import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from swarmlens.base.arrays import Floats, record
from swarmlens.base.errors import RunError
from swarmlens.optimisers import OPTIMISERS, state
from swarmlens.problems.own import formula_objective
from swarmlens.problems.problem import catalogue_objective
from swarmlens.problems.python_function import Examined, Plain
from swarmlens.randomness import GENERATORS, Source, list_source, q_source
from swarmlens.randomness.stream import BLOCK, FULL, Stream, draws_read
from swarmlens.recipes.attachments import NONE, Attachments
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Outcome, checkpoints


def source_of(recipe: Recipe, attachments: Attachments) -> Source:
    if recipe.rng == "list":
        return list_source(recipe.numbers, recipe.list_length or 0)
    return GENERATORS[recipe.rng].source or q_source(
        recipe.q_bits or 32, attachments.bits if recipe.bits_sha256 else None
    )


class Task:
    """What a recipe asks of any optimiser. Making one compiles nothing."""

    def __init__(self, recipe: Recipe, attachments: Attachments) -> None:
        self.recipe, self.attachments, self.problem = recipe, attachments, recipe.definition
        self.function = attachments.functions[0] if recipe.function else None  # the user's
        self.budget, self.checkpoints = recipe.budget, checkpoints(recipe.budget)
        self.tolerance = np.nan if recipe.goal is None else recipe.goal
        self.remarks: set[str] = set()  # on a Python function, like the probe, once it has been examined
        self.probe: tuple[float, ...] = ()
        self._plain = False

    @cached_property
    def examined(self) -> Examined | None:
        """None unless the problem is a Python function."""
        if not self.function:
            return None
        found = self.function.examined(self.problem)
        self.remarks |= {found.remark} if found.remark else set()
        self.probe = found.probe
        return found

    @property
    def plain(self) -> Plain | None:
        """What Python must call, unless there is compiled code for it."""
        return self.problem.plain or self.function

    @property
    def compiled(self) -> bool:
        """Whether a Python function's compiled form stands in for it."""
        return bool(self.recipe.function and not self._plain and self.examined and self.examined.compiled)

    def plainly(self) -> Self:
        other = copy.copy(self)
        other._plain = True
        return other

    @property
    def objective(self) -> Any:
        if (function := self.problem.function) is not None:
            return formula_objective(function) if isinstance(function, str) else catalogue_objective(function)
        assert self.plain
        return self.examined.compiled if self.examined and self.compiled else self.plain.plain

    def confirms(self, value: float, point: Floats) -> bool:
        """Whether the Python function has this value there."""
        assert self.examined and self.function
        return self.function.gives(value, point, self.examined.slack)

    def is_noisy_at(self, point: Floats) -> bool:
        assert self.function
        return self.function.is_noisy_at(point)

    def failure(self, point: Floats) -> RunError:
        assert self.plain  # nothing else can fail
        return self.plain.failure(point)


class Setup(Task):
    """What all runs of a recipe share."""

    def __init__(self, recipe: Recipe, attachments: Attachments = NONE) -> None:
        super().__init__(recipe, attachments.of(recipe))
        self.source = source_of(recipe, attachments)
        self.rules = record(
            state.RULES,
            start_low=recipe.start_low,
            start_high=recipe.start_high,
            target=self.problem.target or 0.0,
            exact=self.problem.exact,
            tolerance=self.tolerance,
            uses=state.USES[recipe.word_use],
            adapt={"off": 0, "fewer": -1, "more": 1}[recipe.adaptive],
            fewest_bits=recipe.adaptive_low,
            most_bits=recipe.adaptive_high,
            budget=recipe.budget,
            clamp=recipe.confinement == "clamp",
            gridded=self.problem.step is not None,
            stop_at_tolerance=recipe.stop == "tolerance",
        )

    def of_run(self, number: int) -> Self:
        """With that run's instance."""
        if not self.recipe.instances or self.recipe.function:
            return self
        other = copy.copy(self)
        other.problem, other.rules = self.recipe.definition_of(number), self.rules.copy()
        other.rules["target"] = other.problem.target
        return other

    def share(self, spent: int, budget: int) -> Self:
        """For a restart, which has this budget and begins after so many evaluations."""
        other, counts = copy.copy(self), self.checkpoints - spent
        other.budget, other.checkpoints = budget, np.append(counts[(counts > 0) & (counts < budget)], budget)
        other.rules = self.rules.copy()
        other.rules["budget"] = budget
        return other

    def stream(self, number: int = 1, block: int = BLOCK) -> Stream:
        """The stream of run `number`; in a chain, the stream as the first run finds it."""
        if self.recipe.streams == "chained":
            return self.source.chained(self.recipe.seed, block)
        return self.source.independent(self.recipe.seed, number, block)


class Run:
    """One run of a kernel, which can be advanced by any number of moves at a time."""

    def __init__(self, setup: Setup, stream: Stream, trace: Floats = state.UNTRACED) -> None:
        recipe, optimiser, self._dimension = setup.recipe, OPTIMISERS[setup.recipe.optimiser], setup.problem.dimension
        self.setup, self.stream, self.status = setup, stream, state.PAUSED
        self.search = state.new_search(
            setup.problem, setup.rules, setup.checkpoints, recipe.population, optimiser.room, trace
        )
        self.state = optimiser.new_state(recipe.parameter_values, self._dimension)
        self.x = self.unpadded(self.search.x)
        bits = recipe.word_size or (FULL if recipe.adaptive == "off" else recipe.adaptive_high)
        state.set_word_size(self.search.now, state.USES[recipe.word_use], bits)
        self._draws_before, self._kernel = draws_read(stream), optimiser.compiled
        self._arguments = (self.search, self.state, stream, setup.source.compiled, setup.objective)

    @property
    def evaluations(self) -> int:
        return int(self.search.now["evaluations"])

    @property
    def traced(self) -> int:
        return int(self.search.now["traced"])

    def unpadded(self, vectors: Floats) -> Floats:
        return vectors[..., : self._dimension]

    def advance(self, moves: int, wanted: object = None) -> bool:
        """Make up to so many moves, which is too quick to need `wanted`. True while there are more to make."""
        if self.status == state.PAUSED:
            self.status = self._kernel(*self._arguments, moves)
        if self.status == state.FAILED:
            raise self.setup.failure(self.unpadded(self.search.point))
        return self.status == state.PAUSED

    def outcome(self) -> Outcome:
        search, now = self.search, self.search.now
        search.curve[now["checkpoint"] :] = now["best"]
        return Outcome(
            best=float(now["best"]),
            evaluations=self.evaluations,
            first_hit=int(now["first_hit"]),
            draws=draws_read(self.stream) - self._draws_before,
            status=self.status,
            clamped=int(now["clamped"]),
            position=self.unpadded(search.best_point).copy(),
            curve=search.curve,
            hits=search.hits,
        )
