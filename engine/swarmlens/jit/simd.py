"""Four doubles, or eight 32-bit words, as one value in compiled code, on any processor.

Each of the numbers in such a value is a *lane*. Loops over ten coordinates are too short for the compiler to vectorise
well, so kernels step through them four at a time themselves:

    x = lanes(position)
    for d in in_lanes(D):      # d = 0, 4, 8, ...
        x[d] = 2.0 * x[d]      # the coordinates d to d + 3

No index is checked, so such an array must have a length from `padded_length`. Lanes take + − * / with each other and
with floats. The comparisons < and <= give a *mask*: an integer whose bit i is set if the comparison holds in lane i.

A function marked `@lane_function` is called without its first parameter, as in `sqrt(values)`, and only from compiled
code. Its body writes LLVM instructions with that `builder`, as `lane_types` explains.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from swarmlens.base.arrays import Floats
from swarmlens.jit.compiling import inlined
from swarmlens.jit.lane_types import (
    DOUBLE_VECTOR,
    FACTOR,
    INT32,
    LANES,
    VIEW,
    WORD_VECTOR,
    WORD_VIEW,
    Emitter,
    build_vector,
    call_llvm,
    lane_function,
)

WIDTH: int = DOUBLE_VECTOR.count  # 4 doubles in one value
WORDS: int = WORD_VECTOR.count  # 8 words in one value
ALL_LANES = 0b1111  # the mask of a comparison that holds in every lane
Lanes = Any  # four doubles; the type exists only in compiled code

# A double holds 52 bits of fraction, and above them its exponent plus 1023.
_FRACTION_BITS = 52
_EXPONENT_BIAS = 1023
_BITS_VECTOR = ir.VectorType(ir.IntType(64), WIDTH)  # the bits of four doubles


def padded_length(count: int) -> int:
    """Round a length up to a whole number of lanes."""
    return (count + WIDTH - 1) // WIDTH * WIDTH


@inlined
def in_lanes(count: int) -> range:
    """Return the indices 0, 4, 8, ... at which to step through so many elements."""
    return range(0, count, WIDTH)


# Making lanes


@lane_function(VIEW)
def lanes(builder: Any, array: Any) -> Any:
    """Return a view of a contiguous array of doubles, in which `view[i]` is the elements i to i + 3."""
    return array


@lane_function(WORD_VIEW)
def word_lanes(builder: Any, array: Any) -> Any:
    """Return a view of a contiguous array of 32-bit words, in which `view[i]` is the elements i to i + 7."""
    return array


@lane_function(LANES)
def broadcast(builder: Any, number: Any) -> Any:
    """Return lanes that all hold this float."""
    return number  # It arrives here as a vector already.


@lane_function(LANES)
def gather(builder: Any, array: Any, indices: Any, start: Any) -> Any:
    """Return the lanes `array[indices[start]]` to `array[indices[start + 3]]`. The indices are unsigned."""
    index_type = start.type
    places = [builder.load(builder.gep(indices, [builder.add(start, index_type(lane))])) for lane in range(WIDTH)]
    elements = [builder.load(builder.gep(array, [builder.zext(place, index_type)])) for place in places]
    return build_vector(builder, elements)


@lane_function(LANES)
def low_words(builder: Any, words: Any) -> Any:
    """Convert the first four of eight unsigned words to doubles."""
    return builder.uitofp(_shuffle(builder, words, words, [0, 1, 2, 3]), DOUBLE_VECTOR)


@lane_function(LANES)
def high_words(builder: Any, words: Any) -> Any:
    """Convert the last four of eight unsigned words to doubles."""
    return builder.uitofp(_shuffle(builder, words, words, [4, 5, 6, 7]), DOUBLE_VECTOR)


# Choosing among lanes


@lane_function(LANES)
def keep_first(builder: Any, values: Any, count: Any) -> Any:
    """Keep the first `count` lanes, and set the others to 0."""
    counts = build_vector(builder, [builder.sitofp(count, ir.DoubleType())] * WIDTH)
    lane_numbers = ir.Constant(DOUBLE_VECTOR, [float(lane) for lane in range(WIDTH)])
    zeros = ir.Constant(DOUBLE_VECTOR, None)
    return builder.select(builder.fcmp_ordered("<", lane_numbers, counts), values, zeros)


@lane_function(LANES)
def evens(builder: Any, a: Any, b: Any) -> Any:
    """Return the lanes a[0], a[2], b[0] and b[2]."""
    return _shuffle(builder, a, b, [0, 2, 4, 6])


@lane_function(LANES)
def odds(builder: Any, a: Any, b: Any) -> Any:
    """Return the lanes a[1], a[3], b[1] and b[3]."""
    return _shuffle(builder, a, b, [1, 3, 5, 7])


@lane_function(LANES)
def select_if_less(builder: Any, a: Any, b: Any, if_less: Any, otherwise: Any) -> Any:
    """Return, in each lane, `if_less if a < b else otherwise`."""
    return builder.select(builder.fcmp_ordered("<", a, b), if_less, otherwise)


@lane_function(LANES)
def minimum(builder: Any, a: Any, b: Any) -> Any:
    """Return, in each lane, `a if a < b else b`."""
    return _emit_minimum(builder, a, b)


@lane_function(LANES)
def maximum(builder: Any, a: Any, b: Any) -> Any:
    """Return, in each lane, `a if a > b else b`."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _emit_minimum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _shuffle(builder: Any, a: Any, b: Any, order: list[int]) -> Any:
    """Emit code that picks four lanes by their numbers. The lanes of b are numbered after those of a."""
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(INT32, WIDTH), order))


# From lanes to one number


@lane_function(types.float64)
def sum_of_lanes(builder: Any, values: Any) -> Any:
    """Return the sum of the four lanes."""
    return _reduce(builder, values, ir.IRBuilder.fadd)


@lane_function(types.float64)
def min_of_lanes(builder: Any, values: Any) -> Any:
    """Return the least of the four lanes."""
    return _reduce(builder, values, _emit_minimum)


def _reduce(builder: Any, values: Any, combine: Emitter) -> Any:
    """Emit code that combines lane 0 with 2 and lane 1 with 3, and then the two results."""
    for order in ([2, 3, 0, 1], [1, 0, 3, 2]):
        values = combine(builder, values, _shuffle(builder, values, values, order))
    return builder.extract_element(values, INT32(0))


# Arithmetic in each lane


@lane_function(LANES)
def sqrt(builder: Any, values: Any) -> Any:
    return call_llvm(builder, "sqrt", values)


@lane_function(LANES)
def absolute(builder: Any, values: Any) -> Any:
    return call_llvm(builder, "fabs", values)


@lane_function(LANES)
def floor(builder: Any, values: Any) -> Any:
    return call_llvm(builder, "floor", values)


@lane_function(LANES)
def copysign(builder: Any, magnitude: Any, sign: Any) -> Any:
    return call_llvm(builder, "copysign", magnitude, sign)


@lane_function(LANES)
def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a·b + c. Where the processor has a fused multiply-add, this is one instruction and rounds only once."""
    return call_llvm(builder, "fmuladd", a, b, c)


@lane_function(FACTOR)
def fused_factor(builder: Any, number: Any) -> Any:
    """Mark a number b so that `a + b * c` is computed as `multiply_add(b, c, a)`, and still reads as an equation."""
    return number


@lane_function(LANES)
def exponent(builder: Any, t: Any) -> Any:
    """Return the whole number e in t = m·2ᵉ with √½ ≤ m < √2, for a positive, normal t."""
    # An integer that is written into the fraction of the double 2⁵² adds itself to it. That saves a conversion.
    bits_of_two_to_52 = _constant_bits((_EXPONENT_BIAS + _FRACTION_BITS) << _FRACTION_BITS)
    total = builder.bitcast(builder.or_(_biased_exponent(builder, t), bits_of_two_to_52), DOUBLE_VECTOR)
    return builder.fsub(total, ir.Constant(DOUBLE_VECTOR, [2.0**_FRACTION_BITS + _EXPONENT_BIAS] * WIDTH))


@lane_function(LANES)
def mantissa(builder: Any, t: Any) -> Any:
    """Return the m in t = m·2ᵉ with √½ ≤ m < √2, for a positive, normal t."""
    e = builder.sub(_biased_exponent(builder, t), _constant_bits(_EXPONENT_BIAS))
    e_in_exponent_field = builder.shl(e, _constant_bits(_FRACTION_BITS))
    return builder.bitcast(builder.sub(builder.bitcast(t, _BITS_VECTOR), e_in_exponent_field), DOUBLE_VECTOR)


def _biased_exponent(builder: Any, t: Any) -> Any:
    """Emit code for e + 1023 as an integer, where t = m·2ᵉ with √½ ≤ m < √2."""
    # A double's own exponent steps up at 1. Adding the distance between the bits of √½ and of 1 makes it step at √½.
    bits_of_one = _EXPONENT_BIAS << _FRACTION_BITS
    bits_of_root_half = int(np.float64(math.sqrt(0.5)).view(np.int64))
    moved = builder.add(builder.bitcast(t, _BITS_VECTOR), _constant_bits(bits_of_one - bits_of_root_half))
    return builder.lshr(moved, _constant_bits(_FRACTION_BITS))


def _constant_bits(value: int) -> Any:
    return ir.Constant(_BITS_VECTOR, [value] * WIDTH)


# Single integers and pointers


@lane_function(types.int64)
def lowest_bit(builder: Any, mask: Any) -> Any:
    """Return the position of the lowest bit that is set. The mask must not be 0."""
    zero_is_undefined = ir.IntType(1)(1)
    return builder.cttz(mask, zero_is_undefined)


@lane_function(types.voidptr)
def void_pointer(builder: Any, pointer: Any) -> Any:
    """Return a pointer without its type, so that `numba.carray` can read the memory as another type."""
    return builder.bitcast(pointer, cgutils.voidptr_t)


@lane_function(types.int64)
def opaque(builder: Any, value: Any) -> Any:
    """Return an integer unchanged, but hide from the compiler how it was made, so that it cannot rearrange that."""
    # This is an empty piece of assembly, whose output is the register of its input.
    return builder.asm(ir.FunctionType(value.type, [value.type]), "", "=r,0", [value], False)


# Whole vectors, each padded with zeros to a whole number of lanes


@inlined
def copy(source: Floats, target: Floats) -> None:
    """Copy the first vector into the second."""
    for d in in_lanes(len(source)):
        lanes(target)[d] = lanes(source)[d]


@inlined
def dot(vector: Floats, other: Floats) -> float:
    """Return the dot product of two vectors."""
    a = lanes(vector)
    b = lanes(other)
    products = broadcast(0.0)
    for d in in_lanes(len(vector)):
        products = multiply_add(a[d], b[d], products)
    return sum_of_lanes(products)


@inlined
def norm(vector: Floats) -> float:
    """Return the Euclidean length of a vector."""
    return math.sqrt(dot(vector, vector))


@inlined
def scale(vector: Floats, factor: float) -> None:
    """Multiply a vector by a factor, in place."""
    for d in in_lanes(len(vector)):
        lanes(vector)[d] = factor * lanes(vector)[d]


@inlined
def clear(vector: Floats) -> None:
    """Set a vector to zero."""
    for d in in_lanes(len(vector)):
        lanes(vector)[d] = broadcast(0.0)


@inlined
def add_multiple(vector: Floats, factor: float, other: Floats) -> None:
    """Add `factor` times `other` to a vector, in place."""
    for d in in_lanes(len(vector)):
        lanes(vector)[d] = multiply_add(factor, lanes(other)[d], lanes(vector)[d])
