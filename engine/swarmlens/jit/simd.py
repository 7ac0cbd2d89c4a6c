"""Four doubles, or eight 32-bit words, as one value in compiled code, on any processor.

Loops over ten coordinates are too short for the compiler to vectorise well, so the kernels step through them four at a
time themselves: with `x = lanes(array)` and `for d in in_lanes(D)`, x[d] is the coordinates d to d + 3. Lanes take
+ − * / with each other and with numbers; < and <= give a mask with a bit for each lane.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from swarmlens.base.arrays import Floats
from swarmlens.jit.compiling import inlined

WIDTH, WORDS, ALL_LANES = 4, 8, 0b1111
Lanes = Any
_DOUBLES, _BITS, _INDEX = ir.VectorType(ir.DoubleType(), WIDTH), ir.VectorType(ir.IntType(64), WIDTH), ir.IntType(32)


def padded_length(count: int) -> int:
    return -(-count // WIDTH) * WIDTH


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES, _WORD_LANES = _LanesType("Lanes"), _LanesType("WordLanes")
_VIEW, _WORD_VIEW = _LanesType("View"), _LanesType("WordView")  # an array that is indexed in lanes
_FACTOR, _PRODUCT = _LanesType("Factor"), _LanesType("Product")  # see `unrounded`
_HELD = {
    _LANES: _DOUBLES,
    _WORD_LANES: ir.VectorType(_INDEX, WORDS),
    _VIEW: ir.DoubleType().as_pointer(),
    _WORD_VIEW: _INDEX.as_pointer(),
    _FACTOR: _DOUBLES,
    _PRODUCT: ir.ArrayType(_DOUBLES, 2),
}
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _HELD[kind]))


def _join(builder: Any, values: list[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(values[0].type, len(values)), ir.Undefined)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, _INDEX(lane))
    return vector


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """`emit` is given an array as the address of its data, and a float or a 32-bit word as lanes that all hold it."""

    def lower(context: Any, builder: Any, signature: Any, arguments: list[Any]) -> Any:
        def prepared(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value).data
            copies = {types.float64: WIDTH, types.uint32: WORDS}.get(kind)
            return _join(builder, [value] * copies) if copies else value

        return emit(builder, *map(prepared, signature.args, arguments))

    return lower


def _function(result: Any, emit: Callable[..., Any]) -> Any:
    """A function of up to four arguments, for compiled code only."""
    typers = {
        2: lambda context, a: (result(a), _lowering(emit)),
        3: lambda context, a, b: (result(a, b), _lowering(emit)),
        4: lambda context, a, b, c: (result(a, b, c), _lowering(emit)),
        5: lambda context, a, b, c, d: (result(a, b, c, d), _lowering(emit)),
    }
    return intrinsic(typers[emit.__code__.co_argcount])


def _operator(sign: Any, result: Any, emit: Callable[..., Any], *couples: tuple[Any, Any]) -> None:
    """Unless `couples` of types are given: of lanes with each other, and with numbers."""
    vector, number = (_WORD_LANES, types.uint32) if result is _WORD_LANES else (_LANES, types.float64)
    couples = couples or ((vector, vector), (vector, number), (number, vector))
    type_callable(sign)(lambda context: lambda a, b: result if (a, b) in couples else None)
    for couple in couples:
        lower_builtin(sign, *couple)(_lowering(emit))


def _mask(builder: Any, sign: str, a: Any, b: Any) -> Any:
    return builder.zext(builder.bitcast(builder.fcmp_ordered(sign, a, b), ir.IntType(WIDTH)), ir.IntType(64))


def _llvm(builder: Any, name: str, *values: Any) -> Any:
    kind = ir.FunctionType(_DOUBLES, [_DOUBLES] * len(values))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64"), values)


def _indexing(view: Any, kind: Any) -> None:
    def address(builder: Any, data: Any, at: Any) -> Any:
        return builder.bitcast(builder.gep(data, [at]), _HELD[kind].as_pointer())

    def store(builder: Any, data: Any, at: Any, values: Any) -> Any:
        builder.store(values, address(builder, data, at), align=4)

    _operator(operator.getitem, kind, lambda b, data, at: b.load(address(b, data, at), align=4), (view, types.int64))
    stored = (view, types.int64, kind)
    type_callable(operator.setitem)(lambda context: lambda a, at, b: types.none if (a, at, b) == stored else None)
    lower_builtin(operator.setitem, *stored)(_lowering(store))


def _gather(builder: Any, data: Any, indices: Any, at: Any) -> Any:
    places = [builder.load(builder.gep(indices, [builder.add(at, at.type(lane))])) for lane in range(WIDTH)]
    return _join(builder, [builder.load(builder.gep(data, [builder.zext(place, at.type)])) for place in places])


def _shuffle(builder: Any, a: Any, b: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INDEX, WIDTH), order))


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _across(builder: Any, values: Any, combine: Callable[..., Any]) -> Any:
    for order in ([2, 3, 0, 1], [1, 0, 3, 2]):
        values = combine(builder, values, _shuffle(builder, values, values, order))
    return builder.extract_element(values, _INDEX(0))


def _first(builder: Any, values: Any, count: Any) -> Any:
    counts = _join(builder, [builder.sitofp(count, ir.DoubleType())] * WIDTH)
    kept = builder.fcmp_ordered("<", ir.Constant(_DOUBLES, list(map(float, range(WIDTH)))), counts)
    return builder.select(kept, values, ir.Constant(_DOUBLES, None))


def _as_is(builder: Any, value: Any) -> Any:
    return builder.asm(ir.FunctionType(value.type, [value.type]), "", "=r,0", [value], False)


def _bits(value: int) -> Any:
    return ir.Constant(_BITS, [value] * WIDTH)


def _biased_exponent(builder: Any, t: Any) -> Any:
    offset = (1023 << 52) - int(np.float64(math.sqrt(0.5)).view(np.int64))
    return builder.lshr(builder.add(builder.bitcast(t, _BITS), _bits(offset)), _bits(52))


def _exponent(builder: Any, t: Any) -> Any:
    above = builder.bitcast(builder.or_(_biased_exponent(builder, t), _bits(0x433 << 52)), _DOUBLES)  # 2⁵² more
    return builder.fsub(above, ir.Constant(_DOUBLES, [2.0**52 + 1023] * WIDTH))


def _mantissa(builder: Any, t: Any) -> Any:
    shift = builder.shl(builder.sub(_biased_exponent(builder, t), _bits(1023)), _bits(52))
    return builder.bitcast(builder.sub(builder.bitcast(t, _BITS), shift), _DOUBLES)


_operator(operator.add, _LANES, ir.IRBuilder.fadd)
_operator(operator.sub, _LANES, ir.IRBuilder.fsub)
_operator(operator.mul, _LANES, ir.IRBuilder.fmul)
_operator(operator.truediv, _LANES, ir.IRBuilder.fdiv)
_operator(operator.add, _WORD_LANES, ir.IRBuilder.add)
_operator(operator.mul, _WORD_LANES, ir.IRBuilder.mul)
_operator(operator.xor, _WORD_LANES, ir.IRBuilder.xor)
_operator(operator.lt, types.int64, lambda builder, a, b: _mask(builder, "<", a, b))
_operator(operator.le, types.int64, lambda builder, a, b: _mask(builder, "<=", a, b))
_operator(operator.mul, _PRODUCT, lambda builder, a, b: cgutils.pack_array(builder, [a, b]), (_FACTOR, _LANES))
_operator(
    operator.add,
    _LANES,
    lambda builder, term, product: _llvm(builder, "fmuladd", *cgutils.unpack_tuple(builder, product), term),
    (_LANES, _PRODUCT),
)
_indexing(_VIEW, _LANES)
_indexing(_WORD_VIEW, _WORD_LANES)

lanes = _function(_VIEW, lambda builder, array: array)
word_lanes = _function(_WORD_VIEW, lambda builder, array: array)
fused_factor = _function(_FACTOR, lambda builder, number: number)  # as b in a + b * c, which may then round only once
broadcast = _function(_LANES, lambda builder, number: number)
gather = _function(_LANES, _gather)  # (array, indices, at): array[indices[at]], array[indices[at + 1]], ...
first = _function(_LANES, _first)  # (lanes, count): the others become 0
evens = _function(_LANES, lambda builder, a, b: _shuffle(builder, a, b, [0, 2, 4, 6]))
odds = _function(_LANES, lambda builder, a, b: _shuffle(builder, a, b, [1, 3, 5, 7]))
total = _function(types.float64, lambda builder, values: _across(builder, values, ir.IRBuilder.fadd))
min_of_lanes = _function(types.float64, lambda builder, values: _across(builder, values, _smaller))
minimum = _function(_LANES, _smaller)
larger = _function(_LANES, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
sqrt = _function(_LANES, lambda builder, values: _llvm(builder, "sqrt", values))
absolute = _function(_LANES, lambda builder, values: _llvm(builder, "fabs", values))
floor = _function(_LANES, lambda builder, values: _llvm(builder, "floor", values))
copysign = _function(_LANES, lambda builder, size, sign: _llvm(builder, "copysign", size, sign))
fused = _function(_LANES, lambda builder, a, b, c: _llvm(builder, "fmuladd", a, b, c))  # a·b + c, which may round once
exponent = _function(_LANES, _exponent)  # t = mantissa · 2^exponent, with √½ ≤ mantissa < √2
mantissa = _function(_LANES, _mantissa)
low_words = _function(
    _LANES, lambda builder, words: builder.uitofp(_shuffle(builder, words, words, [0, 1, 2, 3]), _DOUBLES)
)
high_words = _function(
    _LANES, lambda builder, words: builder.uitofp(_shuffle(builder, words, words, [4, 5, 6, 7]), _DOUBLES)
)
select_if_less = _function(
    _LANES, lambda builder, a, b, new, old: builder.select(builder.fcmp_ordered("<", a, b), new, old)
)
lowest_bit = _function(types.int64, lambda builder, mask: builder.cttz(mask, ir.IntType(1)(1)))
untyped = _function(types.voidptr, lambda builder, pointer: builder.bitcast(pointer, cgutils.voidptr_t))
opaque = _function(types.int64, _as_is)  # an integer that the optimiser cannot look into, and so cannot rearrange


@inlined
def in_lanes(count: int) -> range:
    return range(0, count, WIDTH)


@inlined
def copy(source: Floats, to: Floats) -> None:
    for d in in_lanes(len(source)):
        lanes(to)[d] = lanes(source)[d]


@inlined
def dot(these: Floats, those: Floats) -> float:
    a, b, products = lanes(these), lanes(those), broadcast(0.0)
    for d in in_lanes(len(these)):
        products = fused(a[d], b[d], products)
    return total(products)


@inlined
def norm(vector: Floats) -> float:
    return math.sqrt(dot(vector, vector))


@inlined
def scale(vector: Floats, factor: float) -> None:
    for d in in_lanes(len(vector)):
        lanes(vector)[d] = factor * lanes(vector)[d]


@inlined
def clear(vector: Floats) -> None:
    for d in in_lanes(len(vector)):
        lanes(vector)[d] = broadcast(0.0)


@inlined
def add_multiple(vector: Floats, factor: float, other: Floats) -> None:
    for d in in_lanes(len(vector)):
        lanes(vector)[d] = fused(factor, lanes(other)[d], lanes(vector)[d])
