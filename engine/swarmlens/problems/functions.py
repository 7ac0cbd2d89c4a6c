"""The objective functions of Clerc's paper (section 4.2), with the corrections listed in docs/algorithm.md."""

import math

from swarmlens.arrays import Floats
from swarmlens.compiling import inlined

VESSEL_OPTIMUM = 7197.72893


@inlined
def flat(x: Floats, data: Floats) -> float:
    return 1.0


@inlined
def sphere(x: Floats, offset: Floats) -> float:
    f = -450.0
    for d in range(len(x)):
        f += (x[d] - offset[d]) ** 2
    return f


@inlined
def rosenbrock(x: Floats, offset: Floats) -> float:
    f = 390.0
    for d in range(len(x) - 1):
        z, z_next = x[d] - offset[d] + 1, x[d + 1] - offset[d + 1] + 1
        f += 100 * (z * z - z_next) ** 2 + (z - 1) ** 2
    return f


@inlined
def spring(x: Floats, data: Floats) -> float:
    coils, diameter, wire = x[0], x[1], x[2]
    max_load, preload = 1000.0, 300.0
    correction = 1 + 0.75 * wire / (diameter - wire) + 0.615 * wire / diameter
    stiffness = 11.5e6 * wire**4 / (8 * coils * diameter**3)
    g1 = 8 * correction * max_load * diameter / (math.pi * wire**3) - 189_000
    g2 = max_load / stiffness + 1.05 * (coils + 2) * wire - 14
    g3 = preload / stiffness - 6
    g5 = 1.25 - (max_load - preload) / stiffness
    f = math.pi**2 * diameter * wire**2 * (coils + 2) / 4
    return f * _excess(g1) ** 3 * _excess(g2) ** 3 * _excess(g3) ** 3 * _excess(1e10 * g5) ** 3


@inlined
def gear(x: Floats, data: Floats) -> float:
    return (1 / 6.931 - x[0] * x[1] / (x[2] * x[3])) ** 2


@inlined
def vessel(x: Floats, data: Floats) -> float:
    shell, head, radius, length = x[0], x[1], x[2], x[3]
    if radius == 0 and length == 0:  # costs nothing, so no multiplied penalty would rule it out
        return 2 * VESSEL_OPTIMUM
    g1 = 0.0193 * radius - shell
    g2 = 0.00954 * radius - head
    g3 = 750 * 1728 - math.pi * radius**2 * (length + 4 / 3 * radius)
    f = 0.6224 * shell * radius * length + 1.7781 * head * radius**2 + shell**2 * (3.1611 * length + 19.84 * radius)
    return f * _excess(1e10 * g1) ** 2 * _excess(g2) ** 2 * _excess(g3) ** 2


@inlined
def lennard_jones(x: Floats, data: Floats) -> float:
    f = 0.0
    for i in range(0, len(x), 3):
        for j in range(i + 3, len(x), 3):
            squared = (x[i] - x[j]) ** 2 + (x[i + 1] - x[j + 1]) ** 2 + (x[i + 2] - x[j + 2]) ** 2
            inverse = 1 / max(squared, 1e-20) ** 3  # two atoms in one place: huge, never NaN
            f += inverse * (inverse - 1)
    return 4 * f


@inlined
def _excess(g: float) -> float:
    """The penalty factor of a constraint g ≤ 0."""
    return 1 + max(g, 0.0)
