"""Finding the user's own Python files that a function depends on, without running any of them.

The search has two steps. In the function's own file, only what the function uses is followed, since the rest of a
script or a notebook may change freely. Each other file that this leads to counts as a whole, and so do all the files
that it imports in turn. Installed libraries and swarmlens itself never count.
"""

import ast
import dis
import importlib.util
import inspect
import linecache
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

_SCRIPTS = ("__main__", "<run_path>")  # what Python calls a module that is run, and not imported
_LIBRARY_FOLDER_NAMES = {"site-packages", "dist-packages"}
_PYTHON_AND_SWARMLENS = (Path(sysconfig.get_path("stdlib")).resolve(), Path(__file__).resolve().parents[1])


class _Import(NamedTuple):
    """One thing that an import statement asks for. `from ..a import b as c` is `_Import("c", ("a", "b"), 2)`."""

    bound_name: str
    parts: tuple[str, ...]
    dots: int


def imported_sources(function: Any) -> list[str]:
    """Return the texts of the user's own files that a function or a callable object uses, apart from its own file.

    They are sorted and have plain line endings, so they do not depend on where or how the project is stored.
    """
    home = _home_of(function)
    uses = _Uses(home)
    uses.follow(function)

    sources: dict[Path, str] = {}
    waiting = list(uses.files)
    while waiting:
        file = waiting.pop().resolve()
        if file in sources or file == home or not _is_users_file(file):
            continue
        sources[file] = _read(str(file))
        for imported in _imports_in(sources[file]):
            waiting += _files_of(imported, importer=file)
    return sorted(sources.values())


def hidden_neighbour(file: Path) -> tuple[Path, Path] | None:
    """Find a file beside this one that it imports, but for which Python would take another of the user's files.

    Python knows only one module of each name. Return the file that is meant and the one that hides it, or None if
    there is no such pair with different texts. Imports are followed through the neighbours too.
    """
    file = file.resolve()
    seen = set()
    waiting = [(file, file)]  # a file that is meant, and the one that Python takes for it
    while waiting:
        meant, taken = waiting.pop()
        if meant in seen or not _is_users_file(taken):
            continue
        seen.add(meant)
        source = _read(str(meant))
        if source != _read(str(taken)):
            return meant, taken
        for imported in _imports_in(source):
            for neighbour in _files_of(imported, importer=meant, only_in=file.parent):
                found = _files_of(imported, importer=taken) or [neighbour]
                waiting.append((neighbour, found[0].resolve()))
    return None


class _Uses:
    """Collects the other files that some code uses, by following the values that it reads within its `home` file."""

    def __init__(self, home: Path | None) -> None:
        self.home = home
        self.files: set[Path] = set()
        self._seen: dict[int, Any] = {}  # by id; holding the values keeps their ids from being used again

    def follow(self, value: Any) -> None:
        """Note the files that this value comes from, or that it uses."""
        if id(value) in self._seen:
            return
        self._seen[id(value)] = value

        if isinstance(value, ModuleType):
            self._note_module(value)
        elif isinstance(value, FunctionType):
            self._follow_function(value)
        elif isinstance(value, type):
            self._follow_class(value)
        else:
            self.follow(type(value))
        for inner in _held_by(value):
            self.follow(inner)

    def _note_module(self, module: ModuleType) -> None:
        """Note the file of a module, unless it has none or is a script."""
        file = _file_of(module)
        if file and module.__name__ not in _SCRIPTS:
            self.files.add(file)

    def _follow_class(self, cls: type) -> None:
        """Follow the bases and the methods of a class. One that was imported counts with its whole file."""
        for base in cls.__bases__:
            self.follow(base)
        module = sys.modules.get(cls.__module__)
        if module and cls.__module__ not in _SCRIPTS and _file_of(module) != self.home:
            self._note_module(module)
            return
        for member in list(vars(cls).values()):
            self.follow(member)

    def _follow_function(self, function: FunctionType) -> None:
        """Follow what a function reads and imports. One that was imported counts with its whole file."""
        filename = function.__code__.co_filename
        file = Path(filename).resolve()
        is_in_script = function.__globals__.get("__name__") in _SCRIPTS
        if _is_in_library(file) and not is_in_script:
            return
        if file != self.home and not is_in_script:
            self.files.add(file)
            return

        read, mentioned = _names_in(function.__code__)
        for name in read & function.__globals__.keys():
            self.follow(function.__globals__[name])

        # The statements show what values cannot: an import inside the function, or where a list has come from.
        for imported in _imports_in(_read(filename)):
            if imported.bound_name in mentioned:
                self.files.update(_files_of(imported, importer=file))


def _held_by(value: Any) -> list[Any]:
    """Return what a wrapper, a closure or a collection holds that may be code."""
    held = [inspect.getattr_static(value, "__wrapped__", None)]  # as decorators and Numba leave it
    if isinstance(value, partial):
        held += [value.func, *value.args, *value.keywords.values()]
    elif isinstance(value, MethodType):
        held += [value.__func__, value.__self__]
    elif isinstance(value, staticmethod | classmethod):
        held.append(value.__func__)
    elif isinstance(value, property):
        held.append(value.fget)
    elif isinstance(value, FunctionType):
        held += [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # the variable has no value yet
                held.append(cell.cell_contents)
    elif isinstance(value, list | tuple | dict):  # other items may be results, which pile up while the code runs
        items = value.values() if isinstance(value, dict) else value
        held += [item for item in items if callable(item)]
    return held


def _home_of(function: Any) -> Path | None:
    """Return the file that defines a function, or the class of a callable object. None if that is unknown."""
    while isinstance(function, partial):
        function = function.func
    if not inspect.isroutine(function) and not hasattr(function, "__wrapped__"):
        function = type(function).__call__
    code = getattr(inspect.unwrap(function), "__code__", None)
    return Path(code.co_filename).resolve() if code else None


def _names_in(code: CodeType) -> tuple[set[str], set[str]]:
    """Return the global variables that some code only reads, and all the names that it mentions."""
    read = set()
    written = set()
    mentioned: set[str] = set()
    for block in _blocks(code):
        mentioned.update(block.co_names, block.co_varnames, block.co_cellvars)
        for instruction in dis.get_instructions(block):
            if instruction.opname == "LOAD_GLOBAL":
                read.add(instruction.argval)
            elif instruction.opname == "STORE_GLOBAL":
                written.add(instruction.argval)
    return read - written, mentioned


def _blocks(code: CodeType) -> Iterator[CodeType]:
    """Yield some code, and that of all the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _blocks(constant)


def _read(filename: str) -> str:
    """Return the present text of a file or of a notebook's cell, with plain line endings. Empty if there is none."""
    linecache.checkcache(filename)
    return "".join(linecache.getlines(filename))


@lru_cache(64)
def _imports_in(source: str) -> tuple[_Import, ...]:
    """Return what all the import statements in a text ask for, including those inside functions."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return ()
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                parts = tuple(alias.name.split("."))
                imports.append(_Import(alias.asname or parts[0], parts, dots=0))
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            for alias in node.names:
                imports.append(_Import(alias.asname or alias.name, (*package, alias.name), node.level))
    return tuple(imports)


def _files_of(imported: _Import, importer: Path, only_in: Path | None = None) -> list[Path]:
    """Return the file that holds what an import asks for, in a list. The list is empty if there is no such file.

    It is sought where Python would seek it, or `only_in` one folder.
    """
    if imported.dots:
        places = list(importer.parents)[imported.dots - 1 : imported.dots]
        inner_parts = imported.parts
    else:
        places = [only_in / imported.parts[0]] if only_in else _places_of(imported.parts[0])
        inner_parts = imported.parts[1:]

    # The last part may be a module, or only a name inside one. So the longest path that exists is the file.
    for length in range(len(inner_parts), -1, -1):
        for place in places:
            path = place.joinpath(*inner_parts[:length])
            for file in (path / "__init__.py", Path(f"{path}.py")):
                if file.is_file():
                    return [file]
    return []


def _places_of(top_level_name: str) -> list[Path]:
    """Return where Python finds a module: a package's folders, or the path of a single file without its ending."""
    try:
        spec = importlib.util.find_spec(top_level_name)
    except (ImportError, ValueError):
        return []
    if spec and spec.submodule_search_locations:
        return [Path(folder) for folder in spec.submodule_search_locations]
    if spec and spec.has_location and spec.origin:
        return [Path(spec.origin).with_suffix("")]
    return []


def _file_of(module: ModuleType) -> Path | None:
    """Return the file of a module, or None if it has none."""
    filename = vars(module).get("__file__")
    return Path(filename).resolve() if filename else None


def _is_users_file(file: Path) -> bool:
    """Say whether this is a file of Python source that belongs to no library."""
    return file.suffix == ".py" and not _is_in_library(file) and file.is_file()


def _is_in_library(file: Path) -> bool:
    """Say whether a file is part of Python, of swarmlens or of an installed library."""
    if _LIBRARY_FOLDER_NAMES.intersection(file.parts):
        return True
    return any(file.is_relative_to(folder) for folder in _PYTHON_AND_SWARMLENS)
