"""A recipe: everything that decides a result, validated in one place and saved as versioned JSON."""

import dataclasses
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass
from typing import Any, Self

from swarmlens.errors import InputError, quoted
from swarmlens.optimisers import OPTIMISERS
from swarmlens.problems import PROBLEMS, Problem
from swarmlens.randomness import GENERATORS
from swarmlens.settings import Setting, declare

FORMAT, VERSION = "swarmlens-recipe", 1
MAX_RUNS = 100_000
MAX_SEED = 2**53 - 1  # the largest that JSON readers and browsers keep exactly


@dataclass(frozen=True)
class Recipe:
    """Settings left out take their defaults; `budget` and `tolerance` take the problem's.

    A setting added later must default to the behaviour before it, so that old recipes and links keep their meaning.
    """

    # fmt: off
    problem: str = declare(
        MISSING, "Problem", "The function to minimise.",
        "choice", choices={name: problem.label for name, problem in PROBLEMS.items()})
    optimiser: str = declare(
        "spso2011", "Optimiser", "The algorithm that searches.",
        "choice", choices={name: optimiser.label for name, optimiser in OPTIMISERS.items()})
    rng: str = declare(
        "kiss", "Generator", "Where the random numbers come from. Q reads a file of bits, or simulated bits "
"without one.",
        "choice", choices={name: generator.label for name, generator in GENERATORS.items()})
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
    radius: str = declare(
        "radial", "Radius law", "How a point is drawn in the hypersphere: with a uniform radius, as Clerc's program "
        "does (radial), or uniformly in volume, as his paper says (volume).",
        "choice", choices={"radial": "radial", "volume": "volume"})
    swarm_size: int = declare(
        40, "Swarm size", "The number of particles.",
        "integer", 2, 1_000)
    k: int = declare(
        3, "K", "About how many others each particle informs. It sets the link probability, unless that is given.",
        "integer", 0, 1_000, noun="number of links K")
    link_probability: float | None = declare(
        None, "Link probability", "The chance that one particle informs another: 1 − (1 − 1/S)^K unless set.",
        "number", 0, 1, unset="default")
    w: float = declare(
        1 / (2 * math.log(2)), "Inertia w", "The share of its velocity that a particle keeps.",
        "number", -2, 2, noun="inertia w")
    c: float = declare(
        0.5 + math.log(2), "Pull c", "How hard a particle is pulled towards the best points it knows.",
        "number", 0, 10, noun="pull c")
    start_low: float = declare(
        0.0, "Start box from", "Where the box that the swarm starts in begins, as a share of each range.",
        "number", 0, 1, noun="start box's lower end")
    start_high: float = declare(
        1.0, "Start box to", "Where that box ends, as a share of each range.",
        "number", 0, 1, noun="start box's upper end")
    budget: int = declare(
        None, "Budget", "How many evaluations of the function one run may spend: the problem's own unless set.",
        "integer", 2, 10**9, unset="default")
    tolerance: float = declare(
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
    # fmt: on

    def __post_init__(self) -> None:
        values = {name: setting.check(getattr(self, name)) for name, setting in SETTINGS.items()}
        implied = implied_defaults(values)
        for name, value in values.items():
            object.__setattr__(self, name, implied.get(name) if value is None else value)
        self._check_together()

    def _check_together(self) -> None:
        if self.budget < self.swarm_size:
            raise InputError(f"The budget ({self.budget:,}) must be at least the swarm size ({self.swarm_size:,}).")
        if self.start_low >= self.start_high:
            raise InputError(f"The start box is empty: it runs from {self.start_low:g} to {self.start_high:g}.")
        if self.rng != "q" and (self.q_bits or self.bits_sha256):
            what = "A bit file" if self.bits_sha256 else "A number of Q bits"
            raise InputError(f"{what} applies only to the generator q, not to {self.rng}.")
        seed_bits = GENERATORS[self.rng].seed_bits
        if self.streams == "chained" and self.seed >> seed_bits:
            raise InputError(f"A chained {self.rng} stream takes a seed of at most {2**seed_bits - 1:,}.")

    @property
    def definition(self) -> Problem:
        """The problem that these settings describe."""
        return PROBLEMS[self.problem]

    @property
    def p(self) -> float:
        """The link probability in force."""
        return 1 - (1 - 1 / self.swarm_size) ** self.k if self.link_probability is None else self.link_probability

    def replace(self, **changes: Any) -> Self:
        """A copy with some settings changed."""
        return self.from_settings(self.settings() | changes)

    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SETTINGS}

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        for name in settings:
            if name not in SETTINGS:
                raise InputError(f"There is no setting called {quoted(name)}.")
        if settings.get("problem") is None:
            raise InputError(f"No problem is given: it must be {SETTINGS['problem'].expected}.")
        return cls(**settings)

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION, "settings": self.settings()}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2) + "\n"

    @classmethod
    def from_dict(cls, stored: object) -> Self:
        settings = open_envelope(stored, FORMAT, VERSION).get("settings")
        if not isinstance(settings, dict):
            raise InputError("The recipe has no settings.")
        return cls.from_settings(settings)

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls.from_dict(parse_json(text))


SETTINGS: dict[str, Setting] = {field.name: field.metadata["setting"] for field in dataclasses.fields(Recipe)}
DEFAULTS: dict[str, Any] = {field.name: field.default for field in dataclasses.fields(Recipe)} | {"problem": None}


def implied_defaults(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults that depend on other settings."""
    problem = PROBLEMS[settings["problem"]]
    return {"budget": problem.budget, "tolerance": problem.tolerance, "q_bits": 32 if settings["rng"] == "q" else None}


def idle_settings(settings: Mapping[str, Any]) -> dict[str, str]:
    """The settings that have no effect beside the others, each with the reason."""
    idle: dict[str, str] = {}
    if settings["rng"] != "q":
        idle |= dict.fromkeys(("q_bits", "bits_sha256"), f"with the generator {settings['rng']}")
    if settings["link_probability"] is not None:
        idle["k"] = "once the link probability is set"
    return idle


def changed_settings(recipe: Recipe) -> dict[str, Any]:
    """The fewest settings that give this recipe."""
    defaults = DEFAULTS | implied_defaults(recipe.settings())
    return {name: value for name, value in recipe.settings().items() if value != defaults[name]}


def spell_recipes(recipes: Sequence[Recipe]) -> str:
    """Short enough for a link."""
    return json.dumps([changed_settings(recipe) for recipe in recipes], separators=(",", ":"))


def read_recipes(text: str, most: int) -> list[Recipe]:
    listed = parse_json(text)
    if not (isinstance(listed, list) and 2 <= len(listed) <= most and all(isinstance(each, dict) for each in listed)):
        raise InputError(f"The recipes must be a list of 2 to {most} sets of settings.")
    return [Recipe.from_settings(settings) for settings in listed]


def parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"The recipe is not valid JSON (line {error.lineno}, column {error.colno}).") from None
    except (ValueError, RecursionError):
        raise InputError("The recipe is not valid JSON.") from None


def open_envelope(stored: object, name: str, newest: int) -> dict[str, Any]:
    """Stored JSON, once its format and version are known to be ours."""
    if not isinstance(stored, dict) or stored.get("format") != name:
        raise InputError(f'This is not a swarmlens recipe: its "format" is not "{name}".')
    version = stored.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"The recipe's version must be a whole number from 1, not {quoted(version)}.")
    if version > newest:
        raise InputError(f"The recipe has version {quoted(version)}, and needs a newer swarmlens.")
    return stored
