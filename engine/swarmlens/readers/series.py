"""What readers produce."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from swarmlens.analysis.sample import Sample
from swarmlens.base.arrays import Floats


class Series(NamedTuple):
    """One algorithm's runs on one problem, from one file or sheet."""

    sample: Sample
    problem: str = ""
    metric: str = ""
    target: float | None = None
    tolerance: float | None = None
    maximise: bool | None = None  # where the file says
    part: str = ""  # the name of its file or sheet


@dataclass
class Reading:
    series: list[Series] = field(default_factory=list)
    told: list[str] = field(default_factory=list)  # how each part was understood, and what was left out


def budget_from(spent: Floats) -> float | None:
    """The most evaluations that a run spent, if most runs came close. Otherwise they may all have stopped early."""
    spent = spent[np.isfinite(spent)]
    return float(spent.max()) if len(spent) > 1 and np.median(spent) >= 0.9 * spent.max() > 0 else None
