"""The verdict on a claim, in words."""

from collections.abc import Sequence

from swarmlens.analysis.examining.changes import AS_GIVEN
from swarmlens.analysis.examining.claim import Claim, ClaimOutcome, ClaimRow, Contender, Fate
from swarmlens.analysis.examining.headline import Headline
from swarmlens.analysis.examining.probes.repetition import Cause
from swarmlens.analysis.one_problem.verdict import WINNING_PHRASES
from swarmlens.base.wording import join_words, pluralise

_MAX_NAMED_CHANGES = 3  # in one sentence

# What is said of the changes with each fate, with the worst for A first. The sentence goes on with their names.
_FATE_PHRASES = {
    Fate.REVERSED: "{b} wins",
    Fate.GONE: "{whose_lead} is gone",
    Fate.SHRUNK: "{whose_lead} clearly shrinks, and could be luck,",
    Fate.SPLIT: "each wins on some criterion",
    Fate.UNTESTED: "no test could be made",
    Fate.UNCLEAR: "these runs are too few to tell",
}


def claim_headline(claim: Claim) -> Headline:
    """Put a claim's verdict into words. A crash or a lost run comes first."""
    name_of_a, name_of_b = claim.names
    if claim.outcome is None:
        when = "" if claim.is_planned or AS_GIVEN in claim.failures else " yet"
        return Headline(f"No verdict{when} on “{name_of_a} beats {name_of_b}”.", claim.no_verdict_reason or "")

    describe = {
        ClaimOutcome.HOLDS: _describe_holding,
        ClaimOutcome.DEPENDS: _describe_dependence,
        ClaimOutcome.SPLIT: _describe_split,
        ClaimOutcome.NOT_ESTABLISHED: _describe_no_win,
    }[claim.outcome]
    sentences = [*describe(claim), *_describe_limits(claim)]
    if claim.failure:
        return Headline(claim.failure, " ".join(sentences))
    return Headline(sentences[0], " ".join(sentences[1:]))


def _describe_holding(claim: Claim) -> list[str]:
    name_of_a, name_of_b = claim.names
    change_count = len(claim.rows) - 1
    if change_count == 0:
        return [f"{name_of_a} beats {name_of_b} as given, but no change could be tried."]
    if change_count == 1:
        return [f"{name_of_a} beats {name_of_b} as given, and also {_name_changes(claim, claim.rows[1:])}."]
    changes = "both changes" if change_count == 2 else f"all {change_count} changes"
    return [f"{name_of_a} beats {name_of_b} under {changes}."]


def _describe_dependence(claim: Claim) -> list[str]:
    """Name the changes under which A does not win, with the worst first, and count those under which it does."""
    name_of_a, name_of_b = claim.names
    changed = claim.rows[1:]
    setbacks: list[str] = []
    for fate, phrase in _FATE_PHRASES.items():
        if rows := [row for row in changed if claim.fate(row) is fate]:
            whose_lead = f"the lead of {name_of_a}" if setbacks else "its lead"
            setbacks.append(f"{phrase.format(b=name_of_b, whose_lead=whose_lead)} {_name_changes(claim, rows)}")

    sentences = [f"{name_of_a} wins as given, but {setbacks[0]}."]
    sentences += [f"Also, {setback}." for setback in setbacks[1:]]
    kept = sum(claim.fate(row) is Fate.KEPT for row in changed)
    if kept:
        sentences.append(f"{name_of_a} still wins under {kept} of the {len(changed)} changes.")
    return sentences


def _describe_split(claim: Claim) -> list[str]:
    leads = [f"{claim.names[contender]} {_describe_wins(claim.rows[0], contender)}" for contender in Contender]
    return [f"It depends on the criterion: {leads[0]}, and {leads[1]}.", *_describe_wins_under_changes(claim)]


def _describe_no_win(claim: Claim) -> list[str]:
    name_of_a, name_of_b = claim.names
    given = claim.rows[0]
    if given.winner is Contender.B:
        as_given = f"As given, it is {name_of_b} that wins: it {_describe_wins(given, Contender.B)}."
    else:
        as_given = "As given, any difference between them could be luck. That does not make them equal."
    return [f"{name_of_a} is not shown to beat {name_of_b}.", as_given, *_describe_wins_under_changes(claim)]


def _describe_wins(row: ClaimRow, contender: Contender) -> str:
    """Return a phrase such as "succeeds more often and has the better mean"."""
    return join_words([WINNING_PHRASES[criterion] for criterion in row.criteria_won_by(contender)])


def _describe_wins_under_changes(claim: Claim) -> list[str]:
    """Return a sentence for each side that wins under some change."""
    changed = claim.rows[1:]
    sentences = []
    for contender in Contender:
        rows = [row for row in changed if row.winner is contender]
        if len(rows) > _MAX_NAMED_CHANGES:
            sentences.append(f"{claim.names[contender]} wins under {len(rows)} of the {len(changed)} changes.")
        elif rows:
            sentences.append(f"{claim.names[contender]} wins {_name_changes(claim, rows)}.")
    return sentences


def _name_changes(claim: Claim, rows: Sequence[ClaimRow]) -> str:
    """Return a phrase such as "once the problem is rotated and with restarts". A long list is cut short."""
    phrases = [claim.design.phrases[row.name] for row in rows]
    if len(phrases) > _MAX_NAMED_CHANGES:
        named = _MAX_NAMED_CHANGES - 1
        phrases[named:] = [f"under {len(phrases) - named} other changes"]
    if len(phrases) == 1:
        return phrases[0]
    return f"{', '.join(phrases[:-1])}, and {phrases[-1]}"


def _describe_limits(claim: Claim) -> list[str]:
    """Return a sentence for each way in which the conditions fell short of a full trial of the claim."""
    sentences = []
    for name, repetition in zip(claim.names, claim.repetitions, strict=True):
        if repetition and repetition.cause is Cause.GLOBAL_GENERATOR:
            sentences.append(f"The runs of {name} cannot be repeated, because it uses np.random or random and not rng.")
    # An optimiser that seldom draws from the generator that it is given is hardly affected by another one.
    unreached = [name for name, runs in zip(claim.names, claim.runs[AS_GIVEN], strict=True) if runs.seldom_draws]
    if claim.design.alters_randomness and unreached:
        sentences.append(f"The changes of the random numbers do not reach {join_words(unreached)}.")
    impossible_count = sum(not omission.is_redundant for omission in claim.design.left_out.values())
    if impossible_count:
        sentences.append(f"{pluralise(impossible_count, 'other change')} could not be applied.")
    return sentences
