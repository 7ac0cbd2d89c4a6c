"""What the user is told about the time that a job will take."""

from swarmlens.running.time_estimate import describe_estimate


def test_a_short_estimate_allows_for_compiling_and_a_long_one_need_not():
    assert (
        describe_estimate(1) == "should take up to about 1 second (the first time, compiling can add a minute or more)"
    )
    assert describe_estimate(3 * 3600) == "should take up to about 3 hours"
