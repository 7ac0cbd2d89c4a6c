"""The ways in which an optimiser can fail to give results at all, which a card and a claim both tell first."""

from collections.abc import Mapping
from typing import NamedTuple

from swarmlens.analysis.examining.conditions import quote_names
from swarmlens.analysis.examining.effect import no_values_reason
from swarmlens.base.wording import pluralise
from swarmlens.results.runs import Runs


class Mishaps(NamedTuple):
    """What went wrong while the runs of one condition were made."""

    error: str | None = None  # a sentence that says why the runs were given up
    loss_reason: str | None = None  # why a run was lost, as in "its process died."; unknown in a resumed study
    skipped_runs: int = 0  # that were planned, but not made because of the error


class Failures(NamedTuple):
    """How one optimiser failed, over all the conditions of an examination."""

    reasons: dict[str, str]  # a sentence or two for each condition in which it failed, by the condition's name
    condition_count: int
    lost_runs: int
    total_runs: int  # that were made, with the lost ones
    skipped_runs: int  # that were planned, but given up after a failure
    summary: str | None  # of all the failures; None if there is none

    @property
    def are_everywhere(self) -> bool:
        """Whether it failed under every condition."""
        return bool(self.reasons) and len(self.reasons) == self.condition_count


def find_failures(
    runs: Mapping[str, Runs], mishaps: Mapping[str, Mishaps], infeasible_is_result: bool = False
) -> Failures:
    """Find the conditions under which an optimiser crashed, lost a run or gave no value. Both are keyed by name.

    One lost run is enough, since the runs that are left may be just the lucky ones.
    """
    other_reasons = {}
    loss_reasons = {}
    for name, condition_runs in runs.items():
        error, loss_reason, _ = mishaps.get(name, Mishaps())
        if condition_runs.lost_count:
            loss_reasons[name] = loss_reason or "its process died or hung."
        elif error:
            other_reasons[name] = error
        elif not (infeasible_is_result and condition_runs.is_infeasible.any()):
            reason = no_values_reason(condition_runs)
            if reason:
                other_reasons[name] = reason

    lost = sum(condition_runs.lost_count for condition_runs in runs.values())
    total = sum(len(condition_runs) for condition_runs in runs.values())
    skipped = sum(mishaps[name].skipped_runs for name in runs if name in mishaps)
    sentences = []
    if loss_reasons:
        sentences.append(_describe_loss(lost, total, next(iter(loss_reasons.values()))))
        if skipped:
            sentences.append(f"swarmlens then stopped early, after {total:,} of {total + skipped:,} planned runs.")
    if other_reasons:
        if len(other_reasons) + len(loss_reasons) < len(runs):
            sentences.append(f"It failed under {quote_names(other_reasons)}.")
        sentences.append(next(iter(other_reasons.values())))

    reasons = {name: _describe_loss(runs[name].lost_count, len(runs[name]), why) for name, why in loss_reasons.items()}
    return Failures(reasons | other_reasons, len(runs), lost, total, skipped, " ".join(sentences) or None)


def _describe_loss(lost: int, total: int, reason: str) -> str:
    return f"{lost:,} of its {pluralise(total, 'run')} {'was' if lost == 1 else 'were'} lost, because {reason}"
