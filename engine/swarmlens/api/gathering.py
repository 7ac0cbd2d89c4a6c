"""From what a caller gives to what a recipe spells: files and functions become attachments, which it only names."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from swarmlens.base.errors import InputError, quoted
from swarmlens.base.settings import flag
from swarmlens.optimisers import PARAMETERS
from swarmlens.problems import bbob
from swarmlens.problems.naming import called, identity
from swarmlens.problems.python_function import PythonFunction
from swarmlens.randomness.bits import load_bits
from swarmlens.readers import inputs
from swarmlens.recipes.attachments import Attachments, PythonOptimiser
from swarmlens.recipes.envelope import parse_json
from swarmlens.recipes.recipe import DEFAULTS, SETTINGS, Recipe, changed_settings, checked, parameter_settings
from swarmlens.recipes.stored import Stored
from swarmlens.studies.axes import PARAMETER, Named, axis_name
from swarmlens.studies.plan import Plan

GivenRecipe = Recipe | Mapping[str, Any] | str | Path | None
Optimiser = str | Callable[..., Any] | Mapping[str, Any]  # the last: settings, among them `optimiser`
CODE_OF = {"problem": "function", "optimiser": "optimiser_code"}  # the setting that names each one's code


def stored_recipe(recipe: object) -> Stored | None:
    if recipe is None or isinstance(recipe, Recipe):
        return Stored(recipe) if recipe else None
    if isinstance(recipe, str) and recipe.lstrip().startswith('{"'):  # a frame's cell
        return Stored.from_dict(parse_json(recipe))
    if isinstance(recipe, str | Path):
        return inputs.load_recipe(Path(recipe))
    if isinstance(recipe, Mapping):
        return Stored.from_dict(dict(recipe))
    raise InputError(f"The recipe must be a Recipe, a dictionary or a file's path, not {quoted(recipe)}.")


def gather(
    settings: Mapping[str, Any], bits_file: str | Path | None, stored: Recipe | None = None
) -> tuple[dict[str, Any], Attachments]:
    """What a stored recipe names stays, so that a supply which differs is refused and does not take its place."""
    changes = {name: value for name, value in settings.items() if name != "problem" or value is not None}
    attachments = Attachments(None if bits_file is None else load_bits(bits_file))
    named = {"bits_sha256": attachments.bits.sha256} if attachments.bits else {}
    if not stored:
        changes = with_its_own(changes)
    for role in (role for role in CODE_OF if callable(changes.get(role))):
        attachments, named[CODE_OF[role]] = attach(attachments, role, changes[role])
        changes[role] = "python"
    if changes.get("formula"):
        changes.setdefault("problem", "formula")
    if changes.get("numbers") is not None or changes.get("list_length"):
        changes.setdefault("rng", "list")
    if stored and stored.parameters and changes.get("parameters") and changes.get("optimiser", "python") == "python":
        changes["parameters"] = {**stored.parameters, **SETTINGS["parameters"].check(changes["parameters"])}
    return changes | {name: value for name, value in named.items() if not getattr(stored, name, None)}, attachments


def with_its_own(settings: dict[str, Any]) -> dict[str, Any]:
    """A problem of ioh or cocoex brings its bounds, its target and its instance, unless it is given bounds."""
    if settings.get("low") is not None or settings.get("high") is not None:
        return settings
    own = bbob.settings_of(settings.get("problem"))
    aimed = settings.get("threshold") is not None
    return {name: value for name, value in own.items() if not (aimed and name in ("target", "tolerance"))} | settings


def attach(attachments: Attachments, role: str, code: Callable[..., Any], name: str = "") -> tuple[Attachments, str]:
    """With this problem or optimiser too; and how a recipe names it."""
    if role == "problem":
        function = PythonFunction(code, name)
        return attachments._replace(functions=(*attachments.functions, function)), function.name
    optimiser = PythonOptimiser(code, identity(code, name))
    return attachments._replace(optimisers=(*attachments.optimisers, optimiser)), optimiser.name


def recipe_from(changes: Mapping[str, Any], stored: Recipe | None) -> Recipe:
    """A built-in optimiser's parameters may be given as a Python optimiser's are."""
    changes = dict(changes)
    if parameters := SETTINGS["parameters"].check(changes.get("parameters")):
        optimiser = changes.get("optimiser", stored.optimiser if stored else DEFAULTS["optimiser"])
        changes |= {"parameters": None} | parameter_settings(
            SETTINGS["optimiser"].check(optimiser), parameters, changes
        )
    return stored.replace(**changes) if stored else Recipe.from_settings(changes)


def by_names(optimisers: Optimiser | Sequence[Optimiser] | Mapping[str, Optimiser]) -> dict[str, Optimiser]:
    given = list(optimisers) if isinstance(optimisers, list | tuple) else [optimisers]
    if isinstance(optimisers, Mapping) and optimisers:
        return dict(optimisers)
    if wrong := [each for each in given if not (isinstance(each, str) or callable(each))]:
        raise InputError(f"An optimiser must be a name or a function, not {quoted(wrong[0])}.")
    named: dict[str, Any] = {called(identity(each)) if callable(each) else str(each): each for each in given}
    if not named or len(named) < len(given):
        raise InputError("Give one optimiser or more, and in a dictionary if two have the same name.")
    return named


def named_values(role: str, given: Mapping[Any, Any], attachments: Attachments) -> tuple[list[Named], Attachments]:
    """Problems or optimisers under the user's names. Each may be a dictionary of settings."""
    values = []
    for spelt, value in given.items():
        if not (isinstance(spelt, str) and (name := SETTINGS[f"{role}_name"].check(spelt))):
            raise InputError(f"{quoted(spelt)} cannot be the name of {'a' if role == 'problem' else 'an'} {role}.")
        more = with_its_own(dict(value) if isinstance(value, Mapping) else {role: value})
        value = more.pop(role, "formula" if "formula" in more else None)
        more = {key: each for key, each in checked({"problem": "flat"} | more).items() if key in more}
        if callable(value):
            attachments, code = attach(attachments, role, value, name)
            keywords = attachments.optimisers[-1].keywords if role == "optimiser" else None
            values.append(
                Named(name, more | {role: "python", CODE_OF[role]: code}, None if keywords is None else list(keywords))
            )
        else:
            values.append(Named(name, more | {role: SETTINGS[role].check(value), f"{role}_name": name}))
    return values, attachments


def plan_from(
    settings: Mapping[str, Any],
    vary: Mapping[str, Any],
    recipe: GivenRecipe,
    bits_file: str | Path | None,
    earlier: Plan | None,
) -> tuple[Plan, Attachments]:
    """`earlier` is the plan of the study that is to be resumed."""
    given, axes, stored = dict(settings), dict(vary), found.recipe if (found := stored_recipe(recipe)) else None
    if both := [name for name in map(axis_name, axes) if given.get(name) is not None]:
        raise InputError(f"The setting {flag(both[0])} is both fixed and varied.")
    if mapped := [name for name in axes if isinstance(axes[name], Mapping) and name not in CODE_OF]:
        raise InputError(f"The axis {flag(mapped[0])} needs a list: only problems and optimisers can be given names.")
    for role in (role for role in CODE_OF if isinstance(axes.get(role), list | tuple)):
        if (lone := _lone(role, axes[role], earlier)) is not None:
            given[role], axes[role] = lone, ["python" if value is lone else value for value in axes[role]]
    if earlier and not stored:
        given.setdefault("runs", earlier.runs)
    changes, attachments = gather(given, bits_file, stored)
    for role in (role for role in CODE_OF if isinstance(axes.get(role), list | tuple | Mapping)):
        plain, names = ([], axes[role]) if isinstance(axes[role], Mapping) else _by_own_names(role, axes[role])
        named, attachments = named_values(role, names, attachments)
        axes[role] = [*plain, *named]
    whole = (changed_settings(stored) if stored else {}) | changes
    theirs = {name for each in attachments.optimisers for name in each.keywords or ()} & PARAMETERS.keys()
    ours = [each for each in axes.get("optimiser", [whole.get("optimiser")]) if not _is_python(each)]
    return Plan.of(
        whole, {PARAMETER + name if name in theirs and not ours else name: axes[name] for name in axes}
    ), attachments


def _is_python(optimiser: object) -> bool:
    return (optimiser.settings["optimiser"] if isinstance(optimiser, Named) else optimiser) == "python"


def _lone(role: str, values: list[Any], earlier: Plan | None) -> Any:
    """The function that a list spells `python`: its only one, or the one that the study knows so."""
    own = [value for value in values if callable(value)]
    if earlier and (known := earlier.base.get(CODE_OF[role])):
        return next((value for value in own if identity(value) == known), own[0] if own else None)
    return (
        own[0]
        if len(own) == 1 and not (earlier and any(isinstance(each, Named) for each in earlier.axes.get(role, ())))
        else None
    )


def _by_own_names(role: str, values: list[Any]) -> tuple[list[Any], dict[str, Any]]:
    """The values that are no code, and the code by its names."""
    own = [value for value in values if callable(value)]
    names = [called(identity(value)) for value in own]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"Two {role}s are called {quoted(twice)}: give them names of your own, in a dictionary.")
    return [value for value in values if not callable(value)], dict(zip(names, own, strict=True))
