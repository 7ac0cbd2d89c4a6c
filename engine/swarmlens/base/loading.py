"""Users' Python code, as flags name it."""

import importlib
import runpy
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from swarmlens.base.errors import InputError, RunError, quote_value


def load_code(spelt: str) -> Callable[..., Any]:
    """Code is loaded only where a flag names it, never because a recipe or a study does."""
    place, _, name = spelt.rpartition(":")
    if not name:
        raise InputError(f"Name a function as FILE.py:NAME or MODULE:NAME, not {quote_value(place)}.")
    sys.path.append(str(Path(place).parent.resolve()) if place.endswith(".py") else ".")
    try:
        found = (runpy.run_path(place) if place.endswith(".py") else vars(importlib.import_module(place))).get(name)
    except (Exception, SystemExit) as error:
        raise RunError(f"{quote_value(place, 200)} cannot be loaded", error) from error
    if not callable(found):
        raise InputError(f"{quote_value(place, 200)} has no function called {quote_value(name)}.")
    return found


def trial_load(spelt: str, seconds: float) -> InputError | None:
    """Load it in a process of its own. The error says why it would hang or end this one; it may still raise."""
    script = (
        f"import sys, {__name__} as this\ntry: this.load_code(sys.argv[1])\nexcept this.InputError: pass\nsys.exit(77)"
    )
    place, silent = (
        quote_value(spelt.rpartition(":")[0], 200),
        dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL),
    )
    try:
        ended = subprocess.run([sys.executable, "-P", "-c", script, spelt], timeout=seconds, **silent)  # type: ignore[call-overload]
    except subprocess.TimeoutExpired:
        return InputError(f"{place} cannot be loaded: it hangs, or takes over {seconds:g} seconds.")
    return None if ended.returncode == 77 else InputError(f"{place} cannot be loaded: it ends the process.")


def by_name(spelt: Sequence[str]) -> dict[str, str]:
    """Each is NAME=WHAT, or just WHAT. Code takes its function's name, or its file's where those are alike."""
    stated = [each.partition("=")[::2] if "=" in each else ("", each) for each in spelt]
    functions = [what.rpartition(":")[2] for _, what in stated]
    found: dict[str, str] = {}
    for (name, what), function in zip(stated, functions, strict=True):
        name = name.strip() or (function if functions.count(function) == 1 else Path(what.rpartition(":")[0]).stem)
        if found.setdefault(name or what, what.strip()) != what.strip():
            raise InputError(f"Two of them would be called {quote_value(name)}: name them, as in Mine={what}.")
    return found


def named_optimisers(spelt: list[str]) -> dict[str, str]:
    """A file that stands for its `optimise` is called as the file is, or by its path if that is needed."""
    found, stems = dict[str, str](), [Path(each).stem for each in spelt]
    others = iter(by_name([each for each in dict.fromkeys(spelt) if not _is_file(each)]).items())
    for each in dict.fromkeys(spelt):
        own = Path(each).stem if stems.count(Path(each).stem) == 1 else each.removesuffix(".py")
        name, what = (own, each) if _is_file(each) else next(others)
        if found.setdefault(name, what := what + ":optimise" * what.endswith(".py")) != what:
            raise InputError(f"Two of them would be called {quote_value(name)}: name them, as in Mine={each}.")
    return found


def _is_file(spelt: str) -> bool:
    return spelt.endswith(".py") and ("=" not in spelt or Path(spelt).is_file())
