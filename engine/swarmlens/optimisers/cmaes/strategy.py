"""The state of a run of CMA-ES. The package's docstring explains the symbols."""

from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Floats, Ints, Record, new_record
from swarmlens.optimisers.cmaes.history import MAX_HISTORY
from swarmlens.optimisers.optimiser import LEGACY, Values
from swarmlens.optimisers.state import padded_rows

MAX_OFFSPRING = 2_048  # the population is not doubled past this

_SCALARS = np.dtype(
    [
        ("sigma_0", "f8"),  # the step size at each fresh start
        ("sigma", "f8"),
        ("mu_eff", "f8"),  # how many offspring the positive weights amount to
        ("c_sigma", "f8"),  # the learning rate of p_σ
        ("d_sigma", "f8"),  # the damping of changes in σ
        ("c_c", "f8"),  # the learning rate of p_c
        ("c_1", "f8"),  # the rate at which C learns from p_c
        ("c_mu", "f8"),  # the rate at which C learns from the offspring
        ("sum_w", "f8"),  # the sum of all weights
        ("generation", "i8"),  # counted from the last fresh start
        ("decomposed_at", "i8"),  # the generation in which B and D were last computed from C
        ("has_started", "i8"),
        ("spreads_recorded", "i8"),  # how many were added to `spreads` since the last fresh start
        ("has_gamma", "i8"),  # whether the weights of the penalty have been set since then
        ("is_legacy", "i8"),  # whether this is the legacy edition, which alone uses the next two
        ("plateau", "f8"),  # the best value of a recent generation
        ("generations_on_plateau", "i8"),  # how many since then have had the same best value
    ]
)


class Strategy(NamedTuple):
    """The state of the evolution strategy, which the code calls `es`. The offspring's positions are `search.x`."""

    now: Record  # its single numbers, with the fields of _SCALARS
    m: Floats  # in the search's own units
    p_sigma: Floats
    p_c: Floats
    C: Floats
    B: Floats  # an axis in each row
    D: Floats
    y: Floats  # an offspring's step in each row
    f: Floats  # their values; infinite for one that has none
    outside: Floats  # the square of how far outside the box each was sampled
    z_squared: Floats  # ‖z‖² of each
    w: Floats
    order: Ints  # the offspring's indices, the best first
    y_w: Floats  # the weighted mean of the best steps
    z: Floats  # of the latest offspring; it is twice as long, because more numbers may be drawn
    scratch: Floats  # room to work in, as large as C
    gamma: Floats  # the weight of the penalty in each coordinate
    spreads: Floats  # a history of how widely each generation's values were spread
    best_values: Floats  # a history of each generation's best value
    median_values: Floats  # and one of its median value
    unsorted: Floats  # room to find the median of a history


def new_strategy(parameters: Values, dimension: int) -> Strategy:
    """Return the state for a new run. It has room for the largest population, since a kernel cannot allocate."""
    m, p_sigma, p_c, D, y_w, gamma = padded_rows(6, dimension)
    f, outside, z_squared, w = np.empty((4, MAX_OFFSPRING))
    spreads, best_values, median_values, unsorted = np.empty((4, MAX_HISTORY))
    return Strategy(
        now=new_record(_SCALARS, sigma_0=parameters["sigma"], is_legacy=parameters["edition"] == LEGACY),
        m=m,
        p_sigma=p_sigma,
        p_c=p_c,
        C=padded_rows(dimension, dimension),
        B=padded_rows(dimension, dimension),
        D=D,
        y=padded_rows(MAX_OFFSPRING, dimension),
        f=f,
        outside=outside,
        z_squared=z_squared,
        w=w,
        order=np.empty(MAX_OFFSPRING, np.int64),
        y_w=y_w,
        z=padded_rows(2, dimension).ravel(),
        scratch=padded_rows(dimension, dimension),
        gamma=gamma,
        spreads=spreads,
        best_values=best_values,
        median_values=median_values,
        unsorted=unsorted,
    )
