"""A recipe: everything that decides a result, validated in one place and saved as versioned JSON."""

import copy
import dataclasses
import json
from collections.abc import Container, Mapping
from dataclasses import MISSING, dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.base.errors import InputError, quoted
from swarmlens.base.ranges import numbers_in
from swarmlens.base.settings import Setting, declare, flag
from swarmlens.optimisers import ABOUT, DEFAULT_OPTIMISER, OPTIMISERS, PARAMETERS
from swarmlens.optimisers.state import USES
from swarmlens.problems import PROBLEMS, Problem
from swarmlens.problems.bbob import instance_of, optimal_value
from swarmlens.problems.own import own_problem
from swarmlens.problems.placing import PLACES, placed
from swarmlens.randomness import GENERATORS
from swarmlens.recipes.envelope import envelope, open_envelope, parse_json
from swarmlens.recipes.relevance import (
    KERNEL_SETTINGS,
    MISLEADING,
    OWN_PROBLEM,
    PROBLEM_SETTINGS,
    idle_settings,
    implied_defaults,
)

T = TypeVar("T")
_OWN_PROBLEMS = {"formula": "Your own formula", "python": "A Python function"}
CODE = ("function", "optimiser_code")  # the settings that name a user's Python code
OWN_NAMES = ("problem_name", "optimiser_name")  # what a user calls something of ours
MAX_RUNS = 100_000
MAX_SEED = 2**53 - 1  # the largest that JSON readers and browsers keep exactly


def _with_parameters(cls: type[T]) -> type[T]:
    """The optimisers' own parameters become fields too. Only SPSO's stand among the others, as they were released."""
    shared, early = list(cls.__annotations__), OPTIMISERS["spso2011"].parameters
    at = shared.index("start_low")
    order = [*shared[:at], *early, *shared[at:], *PARAMETERS]
    cls.__annotations__ = {name: cls.__annotations__.get(name, Any) for name in order}
    for name, parameter in PARAMETERS.items():
        setattr(cls, name, dataclasses.field(default=parameter.default, metadata={"setting": parameter.setting}))
    return cls


@dataclass(frozen=True)
@_with_parameters
class Recipe:
    """Settings left out take their defaults; `budget` and `tolerance` take the problem's.

    A setting added later must default to the behaviour before it, so that old recipes and links keep their meaning.
    """

    # fmt: off
    problem: str = declare(
        MISSING, "Problem", "The function to minimise.",
        "choice", choices={name: problem.label for name, problem in PROBLEMS.items()} | _OWN_PROBLEMS)
    optimiser: str = declare(
        DEFAULT_OPTIMISER, "Optimiser", ABOUT,
        "choice", choices={name: each.label for name, each in OPTIMISERS.items()} | {"python": "Python code"})
    rng: str = declare(
        None, "Generator", "Where the random numbers come from: KISS unless set, or PCG64 for your own optimiser. "
        "Q reads a file of bits, or simulated bits without one.",
        "choice", choices={name: generator.label for name, generator in GENERATORS.items()}, unset="default")
    word_size: int | None = declare(
        None, "Word size", "How many bits of each random number are kept: 3 bits leave only 8 different numbers.",
        "integer", 2, 32, unset="full")
    q_bits: int | None = declare(
        None, "Bits", "How many bits Q reads for each random number: 32 unless set.",
        "integer", 2, 32, unset="default", noun="number of Q bits")
    bits_sha256: str | None = declare(
        None, "Bit file", "The SHA-256 of the bits that Q reads.",
        "digest", unset="none", noun="bit file's SHA-256")
    confinement: str = declare(
        "clamp", "Confinement", "A particle that leaves the search space is stopped at the wall (clamp), "
        "or flies on without being evaluated (none).",
        "choice", choices={"clamp": "clamp", "none": "none"})
    start_low: float = declare(
        0.0, "Start box from", "Where the box that the swarm starts in begins, as a share of each range.",
        "number", 0, 1, noun="start box's lower end")
    start_high: float = declare(
        1.0, "Start box to", "Where that box ends, as a share of each range.",
        "number", 0, 1, noun="start box's upper end")
    budget: int = declare(
        None, "Budget", "How many evaluations of the function one run may spend: the problem's own unless set.",
        "integer", 2, 10**9, unset="default")
    tolerance: float | None = declare(
        None, "Tolerance", "A run succeeds if it ends this close to the optimal value: the problem's own unless set.",
        "number", 0, 1e300, unset="default")
    stop: str = declare(
        "tolerance", "Stop rule", "End a run when it succeeds (tolerance), or always spend the whole budget (budget).",
        "choice", choices={"tolerance": "at the tolerance", "budget": "at the budget"})
    streams: str = declare(
        "independent", "Streams", "Each run has its own random numbers (independent), or goes on where the last "
        "one stopped, as in the paper (chained).",
        "choice", choices={"independent": "independent", "chained": "chained"}, noun="stream mode")
    seed: int = declare(
        1, "Seed", "The same seed gives the same runs.",
        "integer", 0, MAX_SEED)
    runs: int = declare(
        100, "Runs", "How many times the optimiser is run.",
        "integer", 1, MAX_RUNS, noun="number of runs")
    word_use: str = declare(
        "all", "Word size applies to", "Coarsen the random numbers for one of their uses only.",
        "choice", choices={use: use for use in USES}, noun="use of the word size")
    adaptive: str = declare(
        "off", "Adaptive bits", "After an iteration that improved, use one bit fewer and otherwise one more (fewer), "
        "or the opposite (more). It starts from the word size, or else from the most bits.",
        "choice", choices={"off": "off", "fewer": "fewer on success", "more": "more on success"}, noun="adaptive rule")
    adaptive_low: int = declare(
        2, "Fewest bits", "The adaptive word size goes no lower.",
        "integer", 2, 32, noun="lowest adaptive word size")
    adaptive_high: int = declare(
        32, "Most bits", "The adaptive word size goes no higher.",
        "integer", 2, 32, noun="highest adaptive word size")
    numbers: tuple[float, ...] | None = declare(
        None, "List", "The only random numbers that the generator list gives, round and round.",
        "list", 1, 1_000, unset="none", item=Setting("", "", "number", 0, 1, noun="entry of a list"))
    list_length: int | None = declare(
        None, "List length", "Without a list, each run draws one of this length: 100 unless set.",
        "integer", 1, 1_000, unset="default")
    dimension: int | None = declare(
        None, "Dimension", "The number of variables: the problem's own unless set.",
        "integer", 1, 1_000, unset="default")
    optimum: str = declare(
        "own", "Optimum", "Where the best point lies. The centre, the axes, the diagonals and the boundary are "
        "places that some optimisers favour.",
        "choice", choices=PLACES, noun="place of the optimum")
    rotate: str = declare(
        "no", "Rotated", "Turn the landscape about its optimum, so that its valleys no longer follow the axes.",
        "choice", choices={"no": "no", "yes": "yes"}, noun="rotation")
    instance: int = declare(
        1, "Instance", "Each number gives another generic place, rotation and moved box, or another BBOB instance.",
        "integer", 1, 10**6)
    formula: str | None = declare(
        None, "Formula", "What to minimise, in x1, x2 and so on. In sum(...), mean(...) and prod(...), x is each "
        "coordinate in turn, i its number, and x[i+1] the next.",
        "text", 0, 2_000, unset="none")
    constraints: str | None = declare(
        None, "Constraints", "Such as x1 + x2 <= 3, with semicolons between them. A point that breaks one is worse "
        "than any that does not.",
        "text", 0, 2_000, unset="none")
    low: tuple[float, ...] | None = declare(
        None, "Lower bounds", "One for all coordinates, or one for each.",
        "list", 1, 1_000, unset="none", item=Setting("", "", "number", -1e100, 1e100, noun="lower bound"))
    high: tuple[float, ...] | None = declare(
        None, "Upper bounds", "One for all coordinates, or one for each.",
        "list", 1, 1_000, unset="none", item=Setting("", "", "number", -1e100, 1e100, noun="upper bound"))
    steps: tuple[float, ...] | None = declare(
        None, "Grid steps", "Coordinates are multiples of their step: 1 for whole numbers, 0 for any number.",
        "list", 1, 1_000, unset="none", item=Setting("", "", "number", 0, 1e100, noun="grid step"))
    target: float | None = declare(
        None, "Target", "The optimal value, or the one to aim for. Errors are measured from it, and to pass it is "
        "a success.",
        "number", -1e99, 1e99, unset="none")
    threshold: float | None = declare(
        None, "Threshold", "With no target, a run succeeds at or below this value. "
        "Without either, success is left out.",
        "number", -1e99, 1e99, unset="none")
    function: str | None = declare(
        None, "Function", "The name and source hash of a Python objective.",
        "text", 0, 200, unset="none")
    optimiser_code: str | None = declare(
        None, "Optimiser's code", "The name and source hash of a Python optimiser.",
        "text", 0, 200, unset="none")
    parameters: Mapping[str, Any] | None = declare(
        None, "Parameters", "The keyword arguments that your own optimiser is called with, as in F=0.7, CR=0.2.",
        "parameters", unset="none")
    restarts: int = declare(
        1, "Restarts", "So many independent searches share the budget equally, and the best of them counts.",
        "integer", 1, 1_000, noun="number of restarts")
    box: str = declare(
        "origin", "Box", "Move the search space far from zero, together with its optimum. It stays the same problem, "
        "so a fair optimiser cannot tell.",
        "choice", choices={"origin": "about the origin", "moved": "moved away"}, noun="place of the box")
    instances: str | None = declare(
        None, "Instances", "The runs take these instances in turn, so that each has another: 1:15, for example.",
        "ranges", 1, 10**6, unset="none")
    budget_per_dimension: int | None = declare(
        None, "Budget per dimension", "In place of a budget: so many evaluations for each variable.",
        "integer", 1, 10**9, unset="none")
    problem_name: str | None = declare(
        None, "Problem's name", "What a sweep calls it.",
        "text", 0, 100, unset="none")
    optimiser_name: str | None = declare(
        None, "Optimiser's name", "What a sweep calls it.",
        "text", 0, 100, unset="none")
    # fmt: on

    if TYPE_CHECKING:  # which cannot see the parameters

        def __init__(self, problem: str, *in_order: Any, **settings: Any) -> None: ...
        def __getattr__(self, parameter: str) -> Any: ...

    def __post_init__(self) -> None:
        values = {name: setting.check(getattr(self, name)) for name, setting in SETTINGS.items()}
        for name, why in idle_settings(values).items():
            if name in MISLEADING and values[name] != DEFAULTS[name]:
                raise InputError(f"The setting {flag(name)} has no effect {why}.")
            values[name] = DEFAULTS[name]
        implied = implied_defaults(values)
        for name, value in values.items():
            object.__setattr__(self, name, implied.get(name) if value is None else value)
        if per_dimension := self.budget_per_dimension:  # which is kept only as the budget that it gives
            if values["budget"] is not None:
                raise InputError("Give either a budget or a budget per dimension.")
            object.__setattr__(self, "budget", SETTINGS["budget"].check(per_dimension * self.definition.dimension))
            object.__setattr__(self, "budget_per_dimension", None)
        self._check_together()

    def _check_together(self) -> None:
        for chosen, needed in (
            (self.problem == "formula", "formula"),
            (self.problem == "python", "function"),
            (self.optimiser == "python", "optimiser_code"),
        ):
            if chosen and not getattr(self, needed):
                raise InputError(f"The {SETTINGS[needed].label.lower()} is missing.")
        if self.function and self.instances and len(numbers_in(self.instances)) > 1:
            raise InputError("A Python function is one instance, and cannot take several.")
        if self.problem == "rosenbrock" and self.dimension == 1:
            raise InputError("Rosenbrock needs a dimension of at least 2.")
        self.definition  # noqa: B018 (checks the formula and the bounds)
        if self.optimiser != "python":
            self._check_kernel()
        if self.budget < self.restarts:
            raise InputError(f"The budget ({self.budget:,}) cannot be shared by {self.restarts:,} restarts.")
        if self.start_low >= self.start_high:
            raise InputError(f"The start box is empty: it runs from {self.start_low:g} to {self.start_high:g}.")
        if (
            self.adaptive != "off"
            and not self.adaptive_low <= (self.word_size or self.adaptive_high) <= self.adaptive_high
        ):
            raise InputError(
                f"The word size must lie within its adaptive bounds, {self.adaptive_low} to {self.adaptive_high}."
            )
        seed_bits = GENERATORS[self.rng].seed_bits
        if self.streams == "chained" and self.seed >> seed_bits:
            raise InputError(f"A chained {self.rng} stream takes a seed of at most {2**seed_bits - 1:,}.")

    def _check_kernel(self) -> None:
        chosen, share = OPTIMISERS[self.optimiser], self.budget // self.restarts
        size = SETTINGS[chosen.size].noun or SETTINGS[chosen.size].label.lower()
        if self.population < chosen.fewest:
            raise InputError(f"The {size} must be at least {chosen.fewest} with the optimiser {self.optimiser}.")
        if share < self.population:
            budget = "The budget" if self.restarts == 1 else "A restart's share of the budget"
            raise InputError(f"{budget} ({share:,}) must be at least the {size} ({self.population:,}).")
        if self.word_use not in chosen.uses:
            raise InputError(
                f"The optimiser {self.optimiser} draws no {self.word_use}: its word size can apply to "
                f"{', '.join(chosen.uses)}."
            )

    @property
    def problem_settings(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in PROBLEM_SETTINGS)

    @property
    def numpy_generator(self) -> bool:
        """Whether a Python optimiser gets `numpy.random.default_rng` itself."""
        return self.optimiser == "python" and self.rng == "pcg64" and not self.word_size

    @property
    def definition(self) -> Problem:
        """The problem that these settings describe. Of several instances, it is the first."""
        return _define(self.problem_settings, self.instance_of(1))

    def definition_of(self, run: int) -> Problem:
        return _define(self.problem_settings, self.instance_of(run))

    def targets(self, runs: int) -> Floats | None:
        """Of the first runs, where each instance has an optimal value of its own."""
        if not (self.instances and (number := self.definition.bbob)):
            return None
        return np.resize([optimal_value(number, instance) for instance in numbers_in(self.instances)[:runs]], runs)

    def instance_of(self, run: int) -> int:
        numbers = numbers_in(self.instances) if self.instances else (self.instance,)
        return numbers[(run - 1) % len(numbers)]

    @property
    def task(self) -> tuple[Any, ...]:
        """What the cells of a sweep must share to race."""
        return self.problem_settings, self.budget, self.goal

    @property
    def any_instance(self) -> dict[str, Any]:
        """The changes that make all instances of a problem alike. Those of ioh and cocoex are a function each."""
        own = {"function": self.problem_name, "target": None if self.target is None else 0.0}
        return {"instance": 1, "instances": None} | (own if self.function and self.instances else {})

    @property
    def problem_on_any_instance(self) -> tuple[Any, ...]:
        alike = self.any_instance
        return tuple(alike.get(name, getattr(self, name)) for name in PROBLEM_SETTINGS)

    @property
    def task_on_any_instance(self) -> tuple[Any, ...]:
        """A problem's instances are its runs."""
        return self.problem_on_any_instance, self.budget, self.goal

    @property
    def goal(self) -> float | None:
        """The error at or below which a run succeeds; None where success is left out."""
        return self.threshold if self.tolerance is None else self.tolerance

    @property
    def parameter_values(self) -> dict[str, Any]:
        """Of the optimiser's own parameters."""
        own = OPTIMISERS[self.optimiser].parameters if self.optimiser in OPTIMISERS else ()
        return {name: getattr(self, name) for name in own}

    @property
    def population(self) -> int:
        """How many points the first iteration of a built-in optimiser moves."""
        return OPTIMISERS[self.optimiser].population(self.parameter_values, self.definition.dimension)

    def replace(self, **changes: Any) -> Self:
        """A copy with some settings changed. Another problem brings its own defaults, and idle settings are dropped."""
        if changes.keys() == {"runs"}:  # the usual change, on which nothing else depends
            other = copy.copy(self)
            object.__setattr__(other, "runs", SETTINGS["runs"].check(changes["runs"]))
            return other
        kept = self.settings()
        if "problem" in changes and SETTINGS["problem"].check(changes["problem"]) != self.problem:
            kept = DEFAULTS | changed_settings(self) | {"problem_name": None}
        if changes.get("budget_per_dimension"):
            kept["budget"] = None
        if "optimiser" in changes and SETTINGS["optimiser"].check(changes["optimiser"]) != self.optimiser:
            kept |= {"rng": changed_settings(self).get("rng"), "optimiser_name": None}
        idle = idle_settings(checked(kept | changes))
        return self.from_settings({name: value for name, value in kept.items() if name not in idle} | changes)

    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SETTINGS}

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        return cls(**checked(settings))

    def to_dict(self) -> dict[str, Any]:
        others = KERNEL_SETTINGS if self.optimiser == "python" else ()
        return envelope({name: value for name, value in self.settings().items() if name not in others})

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2) + "\n"

    @classmethod
    def from_dict(cls, stored: object) -> Self:
        return cls.from_settings(open_envelope(stored))

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls.from_dict(parse_json(text))


SETTINGS: dict[str, Setting] = {field.name: field.metadata["setting"] for field in dataclasses.fields(Recipe)}
DEFAULTS: dict[str, Any] = {field.name: field.default for field in dataclasses.fields(Recipe)} | {"problem": None}


def checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """All settings, each valid on its own."""
    for name in settings:
        if name not in SETTINGS:
            hint = " Your optimiser's own go in parameters." * (settings.get("optimiser") == "python")
            raise InputError(f"There is no setting called {quoted(name)}.{hint}")
    if settings.get("problem") is None:
        raise InputError(f"No problem is given: it must be one of {', '.join(PROBLEMS)}, or a formula.")
    return {name: SETTINGS[name].check(value) for name, value in (DEFAULTS | dict(settings)).items()}


@lru_cache(64)
def _define(values: tuple[Any, ...], instance: int) -> Problem:
    settings = dict(zip(PROBLEM_SETTINGS, values, strict=True))
    problem = PROBLEMS.get(settings["problem"])
    if problem is None:
        return own_problem(**{name: settings[name] for name in ("dimension", *OWN_PROBLEM)})
    place = (
        settings["dimension"],
        settings["optimum"],
        instance,
        settings["rotate"] == "yes",
        settings["box"] == "moved",
    )
    which = (
        f", instances {settings['instances']}" if settings["instances"] else f", instance {instance}" * (instance != 1)
    )
    if problem.scalable:
        problem = instance_of(problem, settings["dimension"], instance) if problem.bbob else placed(problem, *place)
    return dataclasses.replace(problem, label=problem.label + which)


def changed_settings(recipe: Recipe) -> dict[str, Any]:
    """The fewest settings that give this recipe."""
    defaults = DEFAULTS | implied_defaults(recipe.settings())
    return {name: value for name, value in recipe.settings().items() if value != defaults[name]}


def parameter_settings(optimiser: str, parameters: Mapping[str, Any], beside: Container[str]) -> dict[str, Any]:
    """The settings that give an optimiser these parameters. Ours have them as settings, such as f for F.

    `beside` names the settings that are given too.
    """
    if optimiser == "python" or not parameters:
        return {"parameters": parameters or None}
    own = OPTIMISERS[optimiser].parameters
    if unknown := [name for name in parameters if name.lower() not in own]:
        raise InputError(f"The optimiser {optimiser} has no parameter {quoted(unknown[0])}, only {', '.join(own)}.")
    names = [name.lower() for name in parameters]
    if twice := [name for name in names if name in beside or names.count(name) > 1]:
        raise InputError(f"The setting {flag(twice[0])} of {optimiser} is given twice, also as a parameter.")
    return dict(zip(names, parameters.values(), strict=True))
