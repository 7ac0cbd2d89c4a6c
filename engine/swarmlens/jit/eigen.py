"""Eigenvectors inside a kernel, where LAPACK cannot be called because it needs memory allocated.

This is Jacobi's one-sided method. Pairs of rows of G = BC are rotated until all rows are orthogonal. Each row is then
an eigenvector times its eigenvalue.

C   the matrix, n × n and positive definite
B   n orthonormal rows: at first a guess, and in the end the eigenvectors
G   the product BC, as it is rotated

The rows of all three are padded with zeros to a whole number of lanes.
"""

import math

from swarmlens.base.arrays import Floats
from swarmlens.jit.compiling import inlined, not_inlined
from swarmlens.jit.simd import add_multiple, clear, copy, dot, in_lanes, lanes, norm, scale

_MAX_SWEEPS = 40  # a sweep rotates every pair of rows once
# The method stops after a sweep in which no two rows had a larger cosine. The error is then about its square.
_SETTLED_COSINE = 1e-5


@not_inlined
def eigendecompose(C: Floats, B: Floats, eigenvalues: Floats, G: Floats) -> None:
    """Write the eigenvectors of C into the rows of B, and their values into `eigenvalues`. G is working space.

    B must already hold some orthonormal rows. If they are the eigenvectors of a similar matrix, few sweeps are needed.
    """
    n = len(B)
    for i in range(n):
        clear(G[i])
        for j in range(n):
            add_multiple(G[i], B[i, j], C[j])

    for _ in range(_MAX_SWEEPS):
        is_settled = True
        # These loops visit every pair (i, i + gap). In this order neighbouring rotations seldom share a row, so the
        # processor can start one before the last has finished.
        for gap in range(1, n):
            for parity in range(2):
                for first in range(parity * gap, n - gap, 2 * gap):
                    for i in range(first, min(first + gap, n - gap)):
                        is_settled &= _orthogonalise(G[i], G[i + gap])
        if is_settled:
            break

    for i in range(n):
        eigenvalues[i] = norm(G[i])
        copy(G[i], B[i])
        scale(B[i], 1 / eigenvalues[i])


@inlined
def _orthogonalise(row_a: Floats, row_b: Floats) -> bool:
    """Rotate two rows in their plane until they are orthogonal. Return True if they nearly were so already."""
    aa = dot(row_a, row_a)
    bb = dot(row_b, row_b)
    ab = dot(row_a, row_b)
    # Their squared cosine is ab² / (aa·bb). A rotation is not worth making if that is negligible, or NaN.
    if not ab * ab > _SETTLED_COSINE**4 * aa * bb:
        return True

    tan = 2 * ab / (bb - aa + math.copysign(math.sqrt((bb - aa) ** 2 + 4 * ab * ab), bb - aa))
    cos = 1 / math.sqrt(1 + tan * tan)
    a = lanes(row_a)
    b = lanes(row_b)
    for d in in_lanes(len(row_a)):
        new_a = cos * (a[d] - tan * b[d])
        new_b = cos * (b[d] + tan * a[d])
        a[d] = new_a
        b[d] = new_b
    return ab * ab <= _SETTLED_COSINE**2 * aa * bb
