"""A paper's own `.m` file, which is run unchanged through GNU Octave. MATLAB itself is never used.

Most papers publish a function of this form, though the names and the order vary:

    function [best_value, best_position, curve] = NAME(population, iterations, lb, ub, dim, fobj)

`swarmlens_run.m`, beside this module, calls that function and speaks our protocol for it.
"""

import inspect
import re
import shutil
from pathlib import Path

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.files import read_bytes
from swarmlens.optimisers.programs.program import Parameters, Program

_DEFAULT_POPULATION = 30  # as in most papers
_MAX_BYTES = 2**22
_USUAL_FORM = "function [best_value, best_position] = NAME(population, iterations, lb, ub, dim, fobj)"

# The names that papers give to each of the six arguments, in lower case and without underscores, in the usual order.
_NAMES_BY_ROLE = {
    "population": r"n|np|ps|.*pop.*|.*agents?.*|.*particles?.*|.*swarm.*",
    "iterations": r"t|tmax|maxt|.*iter.*|.*maxit.*|.*epoch.*|.*maxgen.*|.*generations?",
    "lb": r"lb|l|low.*|down|.*(x|var|pos)min|min(x|var|pos).*",
    "ub": r"ub|u|up.*|high|.*(x|var|pos)max|max(x|var|pos).*",
    "dim": r"d|nd|dim.*|n?dims?|n(um)?vars?|variablesno",
    "fobj": r"f|fhd|.*obj.*|.*func?(tion)?|.*fcn|fit.*|cost.*",
}
_BUDGET_NAME = re.compile(r"(max)?n?fes?(max)?|max(fun)?eval.*")  # some take evaluations in place of iterations
_COMMENT = re.compile(r"(?ms)^\s*[%#]\{\s*$.*?^\s*[%#]\}\s*$|[%#][^\n]*")
_CONTINUATION = re.compile(r"\.\.\.[^\n]*\n")
_DECLARATION = re.compile(r"\s*function\s*(?:(?P<results>\[[^\]]*\]|\w+)\s*=)?\s*\w+\s*\((?P<arguments>[^)]*)\)")
_UNDEFINED = re.compile(r"'(\w+)' undefined")


class MFile(Program):
    """The function in a `.m` file. Its identity covers all `.m` files in its folder, since it may call them."""

    def __init__(self, path: Path) -> None:
        where = quote_value(str(path), 200)
        # Comments are often not UTF-8, and code is ASCII. So every byte is simply taken for one character.
        source = read_bytes(path, ".m file", _MAX_BYTES).removeprefix(b"\xef\xbb\xbf").decode("latin-1")
        declaration = _DECLARATION.match(_CONTINUATION.sub(" ", _COMMENT.sub("", source)))
        if declaration is None:
            raise InputError(f"{where} is a script, or a function without arguments. Give the file with {_USUAL_FORM}.")
        if not re.fullmatch(r"[A-Za-z]\w*", path.stem, re.ASCII):
            raise InputError(f"Octave cannot call {where}. Rename it, using only letters, digits and underscores.")
        octave = shutil.which("octave-cli")
        if octave is None:
            raise InputError(
                f"{where} needs GNU Octave, which is free. MATLAB itself is not used. Install Octave from octave.org, "
                "and make sure that the command octave-cli works."
            )

        super().__init__(path.stem, [path.name], sorted(path.parent.glob("*.m")))
        self._octave = octave
        self._path = path.absolute()
        self._result_count = len(re.findall(r"\w+", declaration["results"] or ""))
        names = [name for name in re.findall(r"\w+|~", declaration["arguments"]) if name != "varargin"]
        self._arguments = _roles_of(names, where)

        self.keywords = {name: inspect.Parameter.empty for name in self._arguments if name not in _ROLES}
        if "population" in self._arguments:
            self.keywords["population"] = _DEFAULT_POPULATION
        if "iterations" in self._arguments:
            self.keywords["iterations"] = None
            self.schedule_parameter = "iterations"

    def command_line(self, parameters: Parameters) -> list[str]:
        """Return the command that has Octave call the function. The parameters are passed as data, never as code."""
        values = {"population": _DEFAULT_POPULATION} | parameters
        arguments = [_as_argument(name, values[name]) if name in values else name for name in self._arguments]
        runner = Path(__file__).with_name("swarmlens_run.m")
        function = [str(self._path.parent), self._path.stem, str(self._result_count)]
        return [self._octave, "--quiet", "--no-init-file", "--no-history", str(runner), *function, *arguments]

    def advice(self, last_output: str) -> str:
        """Explain what to do about a function that Octave lacks."""
        undefined = _UNDEFINED.search(last_output)
        if undefined is None:
            return ""
        name = undefined[1]
        return (
            f"Octave, which runs the file in place of MATLAB, does not know {name}. If that is one of the paper's "
            f"files, put {name}.m in the same folder. Otherwise install the Octave package that has it, which is often "
            f"statistics, or write {name}.m yourself."
        )


_ROLES = (*_NAMES_BY_ROLE, "budget")


def _roles_of(names: list[str], where: str) -> list[str]:
    """Return the role of each argument, or its own name if it is a further parameter. Refuse a form that is unclear."""
    roles = [_role_of(name) for name in names]

    # In the usual order, a name that tells nothing gets its role from its place.
    usual = list(_NAMES_BY_ROLE)
    first_six = [role if role != "budget" else "iterations" for role in roles[:6]]
    if len(first_six) == 6 and all(role in (None, place) for role, place in zip(first_six, usual, strict=True)):
        return [role or place for role, place in zip(roles, usual, strict=False)] + names[6:]

    known = [role for role in roles if role]
    has_length = "iterations" in known or "budget" in known
    if len(set(known)) == len(known) and {"lb", "ub", "fobj"} <= set(known) and has_length:
        return [role or name for role, name in zip(roles, names, strict=True)]
    raise InputError(
        f"It is not clear what the arguments ({', '.join(names)}) of {where} mean. Write a small file that calls it, "
        f"and that begins with {_USUAL_FORM}."
    )


def _role_of(name: str) -> str | None:
    """Return the role that an argument's name shows, or None."""
    plain = name.lower().replace("_", "")
    if _BUDGET_NAME.fullmatch(plain):
        return "budget"
    roles = [role for role, pattern in _NAMES_BY_ROLE.items() if re.fullmatch(pattern, plain)]
    return roles[0] if len(roles) == 1 else None


def _as_argument(name: str, value: object) -> str:
    """Write a parameter's value as `swarmlens_run.m` reads it."""
    if isinstance(value, str):
        return f"text:{value}"
    items = [] if value is None else [value]
    if isinstance(value, list):
        items = value
    if not all(isinstance(item, int | float) for item in items):
        raise InputError(f"For a .m file, the list {name} may hold only numbers.")
    return "numbers:" + " ".join(repr(float(item)) for item in items)  # type: ignore[arg-type]
