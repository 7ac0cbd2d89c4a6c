"""Eigenvectors inside a kernel, where LAPACK cannot be called because it needs memory allocated."""

import math

from swarmlens.base.arrays import Floats
from swarmlens.jit.compiling import inlined, not_inlined
from swarmlens.jit.simd import add_multiple, clear, copy, dot, in_lanes, lanes, norm, scale

_SWEEPS, _SETTLED = 40, 1e-5  # the error after a sweep is about the square of the largest cosine in it


@not_inlined
def eigendecompose(C: Floats, B: Floats, values: Floats, G: Floats) -> None:
    """The eigenvectors of a positive definite C into the rows of B, and their `values`. Rows are padded to lanes.

    This is Jacobi's one-sided method. B must hold some orthonormal rows: the last answer for a similar C makes it
    quick. Pairs of rows of G = BC are turned until all are orthogonal, and each is then an eigenvector times its value.
    """
    n = len(B)
    for i in range(n):
        clear(G[i])
        for j in range(n):
            add_multiple(G[i], B[i, j], C[j])
    for _ in range(_SWEEPS):
        settled = True
        for gap in range(1, n):  # in this order, most turns need not wait for the one before
            for parity in range(2):
                for first in range(parity * gap, n - gap, 2 * gap):
                    for i in range(first, min(first + gap, n - gap)):
                        settled &= _turn(G[i], G[i + gap])
        if settled:
            break
    for i in range(n):
        values[i] = norm(G[i])
        copy(G[i], B[i])
        scale(B[i], 1 / values[i])


@inlined
def _turn(these: Floats, those: Floats) -> bool:
    """Make two rows orthogonal. True if they nearly were."""
    aa, bb, ab = dot(these, these), dot(those, those), dot(these, those)
    if not ab * ab > _SETTLED**4 * aa * bb:
        return True
    tan = 2 * ab / (bb - aa + math.copysign(math.sqrt((bb - aa) ** 2 + 4 * ab * ab), bb - aa))
    cos, a, b = 1 / math.sqrt(1 + tan * tan), lanes(these), lanes(those)
    for d in in_lanes(len(these)):
        a[d], b[d] = cos * (a[d] - tan * b[d]), cos * (b[d] + tan * a[d])
    return ab * ab <= _SETTLED**2 * aa * bb
