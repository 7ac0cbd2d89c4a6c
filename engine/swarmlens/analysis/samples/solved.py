"""The caveat for algorithms that differ only in how far they went on after they had solved the problem."""

from collections.abc import Sequence

from swarmlens.analysis.samples.caveats import Caveat
from swarmlens.analysis.samples.side import Side
from swarmlens.base.wording import format_number, join_words

_MAX_NAMES = 6


def solved_caveat(sides: Sequence[Side], error_tolerance: float | None) -> Caveat | None:
    """Name the sides that succeed in every run, if there are several and their means differ. Otherwise return None.

    `error_tolerance` is the largest error that succeeds. It is None if success means reaching a given value, which is
    no measure for a gap.
    """
    solved = [side for side in sides if _always_succeeds(side)]
    means = [side.mean_value for side in solved]
    if len(set(means)) < 2:
        return None

    if len(solved) == 2:
        subject = f"Both {solved[0].name} and {solved[1].name}"
    elif len(solved) <= _MAX_NAMES:
        subject = join_words([side.name for side in solved])
    else:
        subject = f"{len(solved)} of the algorithms"
    text = f"{subject} solved the problem in every run."
    if error_tolerance is not None and max(means) - min(means) <= error_tolerance:
        tolerance = format_number(error_tolerance)
        text += f" The gap between them lies below the tolerance of {tolerance}, so it may not matter."
    return Caveat(text, counts_runs=True)


def _always_succeeds(side: Side) -> bool:
    """Say whether every run is known to have succeeded. A paper's mean, or a doubtful value, does not show that."""
    if side.sample.is_from_printed_table or side.sample.is_single_figure:
        return False
    if side.sample.doubt or side.infinitely_good_count or side.missing_count:
        return False
    return 0 < side.success_count == len(side)
