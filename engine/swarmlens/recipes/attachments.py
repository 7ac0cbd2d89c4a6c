"""What a recipe names but does not hold. It is asked for, and never looked up or replaced."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from swarmlens.base.errors import InputError, quoted
from swarmlens.problems.naming import called, digest
from swarmlens.problems.python_function import PythonFunction
from swarmlens.randomness.bits import Bits
from swarmlens.recipes.recipe import Recipe

NAMES = ("bits_sha256", "function", "optimiser_code")  # the settings that name them


class PythonOptimiser(NamedTuple):
    function: Callable[..., Any]
    name: str

    @property
    def keywords(self) -> dict[str, Any] | None:
        """Its parameters after the problem and the generator, with their defaults. None if it may take any."""
        try:
            found = list(inspect.signature(self.function).parameters.values())
        except (TypeError, ValueError):
            return None
        if any(each.kind == each.VAR_KEYWORD for each in found):
            return None
        return {
            each.name: each.default
            for place, each in enumerate(found)
            if each.kind == each.KEYWORD_ONLY or (place >= 2 and each.kind == each.POSITIONAL_OR_KEYWORD)
        }

    def check(self, given: Sequence[str]) -> None:
        if inspect.isgeneratorfunction(self.function) or inspect.iscoroutinefunction(self.function):
            raise InputError(f"The optimiser {called(self.name)} must be a plain function, without yield or async.")
        if (own := self.keywords) is None:
            return
        if unknown := [name for name in given if name not in own]:
            has = f"only {', '.join(own)}" if own else "nor any other"
            raise InputError(f"The optimiser {called(self.name)} has no parameter {quoted(unknown[0])}, {has}.")
        if missing := [name for name in own if own[name] is inspect.Parameter.empty and name not in given]:
            raise InputError(f"The optimiser {called(self.name)} needs a value for its parameter {missing[0]}.")


Code = TypeVar("Code", PythonFunction, PythonOptimiser)


class Attachments(NamedTuple):
    bits: Bits | None = None
    functions: tuple[PythonFunction, ...] = ()
    optimisers: tuple[PythonOptimiser, ...] = ()

    def of(self, recipe: Recipe) -> "Attachments":
        """Just those that the recipe names. One that is missing is refused."""
        if recipe.bits_sha256 and recipe.bits_sha256 != (given := self.bits and self.bits.sha256):
            raise _missing(
                "bit file", f"SHA-256 {recipe.bits_sha256[:12]}…", [f"SHA-256 {given[:12]}…"] if given else []
            )
        optimisers = _require("optimiser", recipe.optimiser_code, self.optimisers)
        for optimiser in optimisers:
            optimiser.check(list(recipe.parameters or ()))
        bits = self.bits if recipe.bits_sha256 else None
        return Attachments(bits, _require("function", recipe.function, self.functions), optimisers)


NONE = Attachments()


def find(wanted: str | None, given: tuple[Code, ...]) -> tuple[Code, ...]:
    """That one, or none. A function is known by its hash, whatever a sweep called it.

    An object is known only by its whole name, since its hash misses its attributes.
    """
    alike = [each for each in given if digest(each.name) == digest(wanted or "") and _is_function(each.function)]
    return tuple([each for each in given if each.name == wanted] or alike)[:1]


def _require(what: str, wanted: str | None, given: tuple[Code, ...]) -> tuple[Code, ...]:
    if wanted and not find(wanted, given):
        raise _missing(what, wanted, [each.name for each in given])
    return find(wanted, given)


def _is_function(code: Any) -> bool:
    return _is_function(code.func) if isinstance(code, partial) else inspect.isfunction(getattr(code, "py_func", code))


def _missing(what: str, wanted: str, given: list[str]) -> InputError:
    found = f"but this one is {given[0]}" if len(given) == 1 else "which has not been supplied"
    return InputError(f"The recipe needs the {what} {wanted}, {found}.")
