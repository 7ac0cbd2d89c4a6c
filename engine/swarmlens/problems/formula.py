"""A typed formula as an objective. The text is parsed to a tree, and code is written only from what is on a list."""

import ast
import math
import re
from typing import NamedTuple, NoReturn

from swarmlens.base.errors import InputError, quote_value

INFEASIBLE = 1e100  # a point that breaks a constraint costs this times (1 + by how much), so any feasible one is better
FUNCTIONS = {
    **{name: f"np.{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "log", "log10", "log2")},
    **{name: f"np.{name}" for name in ("sqrt", "abs", "floor", "ceil", "sign")},
    **{"ln": "np.log", "asin": "np.arcsin", "acos": "np.arccos", "atan": "np.arctan", "round": "np.rint"},
}
_PAIRWISE = {"min": "np.minimum", "max": "np.maximum"}
_LOOPS = {"sum": ("0.0", "+"), "mean": ("0.0", "+"), "prod": ("1.0", "*")}
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**", ast.Mod: "%"}
_TYPED = {"^": "**", "−": "-", "×": "*", "·": "*", "π": "pi", "≤": "<=", "≥": ">=", "²": "**2", "³": "**3"}
_DEEPEST, _MOST_LOOPS = 150, 150  # each loop takes a twentieth of a second to compile


class Formula(NamedTuple):
    source: str  # of `def formula(x, data)`
    highest: int  # the highest coordinate that it names
    loops: bool


class FormulaError(InputError):
    """Knows the line and the character at which the mistake is."""

    def __init__(self, what: str, line: str, at: int, cause: str) -> None:
        near = f"at character {at + 1}, {quote_value(line[at : at + 12])}" if line[at:].strip() else "at its end"
        super().__init__(f"The {what} has a mistake {near}: {cause}.")
        self.pointer = f"{line}\n{' ' * at}^"


def parse_formula(formula: str, constraints: str | None) -> Formula:
    writer = _Writer()
    lines = [line.strip() for line in re.split(r"[;\n]", constraints or "") if line.strip()]
    excesses = [excess for number, line in enumerate(lines, 1) for excess in writer.constraint(line, number)]
    value = writer.expression(writer.parse(re.sub(r"\s", " ", formula), "formula"))
    body = [
        *writer.lines,
        "excess = 0.0",
        *(f"excess += np.maximum({excess}, 0.0)" for excess in excesses),
        f"return {value} if excess == 0 else {INFEASIBLE} * (1 + excess)",
    ]
    return Formula("\n    ".join(["def formula(x, data):", *body]), writer.highest, bool(writer.lines))


class _Writer:
    """Turns trees into Python. Each sum becomes a loop of its own, before the expression that uses it."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.highest = 0
        self._shifts: set[int] | None = None  # of the indices in the sum being written
        self._line, self._what, self._origins, self._depth = "", "", [0], 0

    def parse(self, line: str, what: str) -> ast.expr:
        self._line, self._what = line, what
        parts = [_TYPED.get(sign, " " if sign.isspace() else sign) for sign in line]
        self._origins = [*(at for at, part in enumerate(parts) for _ in part), len(line)]
        text = "".join(parts)
        if stray := re.search(r"[^A-Za-z0-9_ .,+\-*/%()\[\]<>=]", text):
            self._fail(stray.start(), "this sign is not allowed")
        if glued := re.search(r"(?<![\w.])(\d+\.?\d*|\.\d+)(?![\d.]|[eE][-+]?\d) *(?=(?!for\b)[A-Za-z(])", text):
            self._fail(glued.end(), "a * is missing")
        try:
            return ast.parse(text, mode="eval").body
        except SyntaxError as error:
            cause = (
                "a bracket is not matched" if re.search("closed|match", error.msg) else "a sign or a value is missing"
            )
            self._fail((error.offset or len(text) + 1) - 1, cause)
        except (RecursionError, MemoryError):
            self._fail(0, "it is nested too deeply")

    def constraint(self, line: str, number: int) -> list[str]:
        """Expressions that are positive where the constraint is broken."""
        tree = self.parse(line, f"constraint {number}")
        if not (
            isinstance(tree, ast.Compare)
            and all(isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for op in tree.ops)
        ):
            self._fail(0, "a constraint needs <= or >=, as in abs(x1 - x2) <= 0.01")
        sides = [self.expression(side) for side in (tree.left, *tree.comparators)]
        excesses = []
        for op, left, right in zip(tree.ops, sides, sides[1:], strict=False):
            low, high = (left, right) if isinstance(op, ast.Lt | ast.LtE) else (right, left)
            excesses.append(f"{low} - {high}" + " + 1e-300" * isinstance(op, ast.Lt | ast.Gt))
        return excesses

    def expression(self, node: ast.expr) -> str:
        self._depth += 1
        if self._depth > _DEEPEST:
            self._fail(node.col_offset, "it has too many terms, which sum(...) would shorten")
        written = self._write(node)
        self._depth -= 1
        return written

    def _write(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(int() | float() as number) if not isinstance(number, bool) and number < 1e308:
                return repr(float(number))
            case ast.Name(name):
                return self._name(name, node.col_offset)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as op, operand):
                return f"({'-' if isinstance(op, ast.USub) else ''}{self.expression(operand)})"
            case ast.BinOp(left, ast.Pow(), ast.Constant(int() as power)) if power <= 16:
                return f"({self.expression(left)} ** {power:d})"
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return f"({self.expression(left)} {_OPERATORS[type(op)]} {self.expression(right)})"
            case ast.Subscript(ast.Name("x"), index):
                return self._coordinate(index)
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, arguments, node.col_offset)
            case ast.GeneratorExp() | ast.ListComp():
                self._fail(node.col_offset, "write a sum without for, as in sum(x^2) or sum(i * x[i])")
        self._fail(node.col_offset, "only numbers, x1, x2 and so on, + - * / ^ and plain functions are allowed")

    def _name(self, name: str, at: int) -> str:
        if re.fullmatch(r"x\d{1,6}", name):
            return self._fixed(int(name[1:]), at)
        if name in ("x", "xi", "i"):
            self._shift(0, at)
            return "(i + 1.0)" if name == "i" else "x[i]"
        constants = {"pi": repr(math.pi), "e": repr(math.e), "D": "float(len(x))"}
        return constants.get(name) or self._fail(at, f"{name} is not known; use x1, x2 and so on, pi, e or D")

    def _coordinate(self, index: ast.expr) -> str:
        match index:
            case ast.Constant(int() as number):
                return self._fixed(number, index.col_offset)
            case ast.Name("D"):
                return "x[len(x) - 1]"
            case ast.Name("i"):
                return self._shift(0, index.col_offset)
            case ast.BinOp(ast.Name("i"), ast.Add() | ast.Sub() as op, ast.Constant(int() as shift)) if shift < 1_000:
                return self._shift(shift if isinstance(op, ast.Add) else -shift, index.col_offset)
        self._fail(index.col_offset, "an index is a number, D, i, or i plus or minus a number")

    def _fixed(self, number: int, at: int) -> str:
        if number < 1:
            self._fail(at, "coordinates are counted from 1")
        self.highest = max(self.highest, number)
        return f"x[{number - 1:d}]"

    def _shift(self, shift: int, at: int) -> str:
        if self._shifts is None:
            self._fail(at, "x and i stand only inside sum(...), mean(...) or prod(...)")
        self._shifts.add(shift)
        return f"x[i + {shift:d}]"

    def _call(self, name: str, arguments: list[ast.expr], at: int) -> str:
        if name in _PAIRWISE and len(arguments) >= 2:
            rest = arguments[1] if len(arguments) == 2 else ast.Call(ast.Name(name), arguments[1:], [], col_offset=at)
            return f"{_PAIRWISE[name]}({self.expression(arguments[0])}, {self.expression(rest)})"
        if name not in FUNCTIONS | _LOOPS | _PAIRWISE:
            self._fail(at, f"{name} is not a known function")
        if name in _PAIRWISE or len(arguments) != 1:
            self._fail(at, f"{name} takes {'two or more values' if name in _PAIRWISE else 'one value'}")
        if name in FUNCTIONS:
            return f"{FUNCTIONS[name]}({self.expression(arguments[0])})"
        if len(self.lines) >= 3 * _MOST_LOOPS:
            self._fail(at, f"there are more than {_MOST_LOOPS} sums, means and products")
        outer, self._shifts = self._shifts, {0}
        term = self.expression(arguments[0])
        span, self._shifts = f"range({-min(self._shifts)}, len(x) - {max(self._shifts)})", outer
        total, (start, operator) = f"total{len(self.lines)}", _LOOPS[name]
        self.lines += [f"{total} = {start}", f"for i in {span}:", f"    {total} {operator}= {term}"]
        return f"({total} / len({span}))" if name == "mean" else total

    def _fail(self, at: int, cause: str) -> NoReturn:
        raise FormulaError(self._what, self._line, self._origins[min(at, len(self._origins) - 1)], cause)
