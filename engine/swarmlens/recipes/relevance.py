"""Which settings count, given the others. Recipes, sweeps and the pages' controls all ask here."""

from collections.abc import Mapping
from typing import Any

from swarmlens.optimisers import OPTIMISERS, PARAMETERS
from swarmlens.problems import PROBLEMS, own

PLACING = ("optimum", "rotate", "box", "instance", "instances")
OWN_PROBLEM = ("formula", "constraints", "function", "low", "high", "steps", "target")
PROBLEM_SETTINGS = ("problem", "dimension", *PLACING, *OWN_PROBLEM)
TASK_SETTINGS = (
    *PROBLEM_SETTINGS,
    "budget",
    "budget_per_dimension",
    "tolerance",
    "threshold",
    "stop",
)  # what sides must share
GENERATOR_SETTINGS = {"q": ("q_bits", "bits_sha256"), "list": ("numbers", "list_length")}
KERNEL_SETTINGS = (
    "confinement",
    "start_low",
    "start_high",
    "word_use",
    "adaptive",
    "adaptive_low",
    "adaptive_high",
    *PARAMETERS,
)

# Setting one of these where it has no effect is refused, because the results would be of something else than was
# meant. Any other idle setting goes back to its default.
MISLEADING = {
    *PROBLEM_SETTINGS,
    *GENERATOR_SETTINGS["q"],
    *GENERATOR_SETTINGS["list"],
    "tolerance",
    "threshold",
    "optimiser_code",
    "parameters",
}
MISLEADING.remove("instance")


def usual_generator(settings: Mapping[str, Any]) -> str:
    return "pcg64" if settings["optimiser"] == "python" else "kiss"


def idle_settings(settings: Mapping[str, Any]) -> dict[str, str]:
    """The settings that have no effect beside the others, each with the reason."""
    idle: dict[str, str] = {}

    def mark(condition: object, why: str, *names: str) -> None:
        if condition:
            idle.update({name: why for name in names if name not in idle})

    name, rng, optimiser = settings["problem"], settings["rng"] or usual_generator(settings), settings["optimiser"]
    problem = PROBLEMS.get(name)
    mark(problem, f"with the problem {name}", *OWN_PROBLEM, "threshold")
    mark(problem and not problem.scalable, f"with the problem {name}", "dimension")
    one_of_many = name == "python" and settings["problem_name"]  # which says of what the function is an instance
    numbering = ("instance",) if one_of_many else ("instance", "instances")
    mark(not (problem and problem.scalable), f"with the problem {name}", "optimum", "rotate", "box", *numbering)
    mark(problem and problem.bbob, f"with the problem {name}", "optimum", "rotate", "box")
    drawn = settings["optimum"] in ("generic", "boundary") or settings["rotate"] == "yes" or settings["box"] == "moved"
    mark(
        not (drawn or (problem and problem.bbob)),
        "without a generic optimum, a rotation or a moved box",
        *numbering,
    )
    mark(settings["instances"], "once several instances are given", "instance")
    mark(name == "python", "with a Python function", "formula", "constraints")
    mark(name == "formula", "with a formula", "function")
    mark(not problem and settings["target"] is None, "without a target: set that, or a threshold", "tolerance")
    mark(not problem and settings["target"] is not None, "with a target: set the tolerance", "threshold")
    mark("tolerance" in idle and settings["threshold"] is None, "without a target or a threshold", "stop")

    if optimiser == "python":
        mark(True, "with an optimiser of your own", *KERNEL_SETTINGS)
    else:
        chosen, why = OPTIMISERS[optimiser], f"with the optimiser {optimiser}"
        mark(True, why, "optimiser_code", "parameters", *(each for each in PARAMETERS if each not in chosen.parameters))
        mark(not chosen.strays, why, "confinement")
        for each, parameter in chosen.parameters.items():
            if parameter.unless and settings[parameter.unless] is not None:
                mark(True, f"once the {PARAMETERS[parameter.unless].setting.label.lower()} is set", each)
    for source, names in GENERATOR_SETTINGS.items():
        mark(rng != source, f"with the generator {rng}", *names)
    mark(rng == "list", "with a list, which every run reads from its first number", "streams")
    mark(optimiser == "python" and rng == "pcg64" and not settings["word_size"], "with NumPy's own PCG64", "streams")
    mark(settings["numbers"], "once the list is given", "list_length")
    mark(settings["adaptive"] == "off", "without adaptive bits", "adaptive_low", "adaptive_high")
    mark(settings["adaptive"] == "off" and settings["word_size"] is None, "at the full word size", "word_use")
    return idle


def implied_defaults(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults that depend on other settings."""
    implied: dict[str, Any] = {"budget": own.BUDGET, "tolerance": own.TOLERANCE, "q_bits": 32, "list_length": 100}
    implied["rng"] = usual_generator(settings)
    if problem := PROBLEMS.get(settings["problem"]):
        implied |= {"budget": problem.budget, "tolerance": problem.tolerance, "dimension": problem.dimension}
    idle = idle_settings(settings)
    return {name: value for name, value in implied.items() if name not in idle}
