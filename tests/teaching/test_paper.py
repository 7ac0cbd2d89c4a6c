"""The paper's claims are judged by their intervals."""

from swarmlens.stats.estimates import Estimate
from swarmlens.teaching.paper import _rule_on_above


def test_a_claim_is_judged_by_its_interval():
    assert [_rule_on_above(Estimate(0, *ends), 0) for ends in ((1, 2), (-1, 1), (-2, -1))] == [
        "supported",
        "undecided",
        "contradicted",
    ]
