"""Tables that hold more than results: settings, times and tests beside them, or no word on which way is better."""

import pytest

from swarmlens import InputError
from tests.readers.test_doubts import compare, question, readings
from tests.support.result_files import read

RANDOM_IS_LOWEST = "algorithm,fitness\n" + "".join(
    f"{name},{base + step}\n"
    for name, base in (("Random", 1), ("Kelp", 5), ("Moss", 9))
    for step in (0.2, 0.7, 0.1, 0.4)
)


def test_the_direction_is_asked_for_if_random_search_would_beat_all(tmp_path):
    assert "random search has the lowest" in compare(tmp_path, "a.csv", RANDOM_IS_LOWEST)["verdict"]
    assert "lowest values" not in compare(tmp_path, "a.csv", RANDOM_IS_LOWEST, minimise=True)["verdict"]
    assert "lowest values" not in compare(tmp_path, "a.csv", RANDOM_IS_LOWEST.replace("fitness", "cost"))["verdict"]


def test_a_printed_log_is_known_by_runs_that_failed_too():
    log = "Kelp | dim = 5 | pop = 20\nAvg Best fitness: 2.0\n | Best fitness run 1: inf\n | Best fitness run 2: inf\n"

    with pytest.raises(InputError, match="is a printed log"):
        read(log)


def test_means_beside_a_p_value_belong_to_algorithms():
    table = "Func,Kelp mean,Moss mean,p-value\nF1,1.5,2.5,0.01\nF2,3.5,0.5,0.2\n"

    assert read(table) == read("Func,Kelp,Moss\nF1,1.5,2.5\nF2,3.5,0.5\n")


def test_a_grid_of_settings_is_not_pooled_as_runs():
    settings = [(10, 3), (10, 7), (20, 3), (20, 7)]
    rows = [
        f"{name},{swarm},{link},{value}"
        for name, values in (("Kelp", (1.5, 3.5, 2.5, 0.5)), ("Moss", (2.5, 0.5, 1.5, 3.5)))
        for (swarm, link), value in zip(settings, values, strict=True)
    ]

    first, second = question("algorithm,swarm,links,error\n" + "\n".join(rows)).answers

    assert first.reading.startswith("2 algorithms on 4 problems, 1 run each")
    assert second.reading.startswith("2 algorithms on 1 problem, 4 runs each")


def test_a_setting_of_each_algorithm_is_not_offered_as_the_problem():
    rows = [f"{name},{rate},F{f},{f * rate + 0.1}" for name, rate in (("Kelp", 2), ("Moss", 5)) for f in (1, 2, 3)]

    answers = question("algorithm,rate,problem,tally\n" + "\n".join(rows)).answers

    assert "--metric tally" in [answer.flag for answer in answers]


def test_headings_of_two_words_may_be_the_metrics_of_one_algorithm():
    table = "run,dry_mass,wet_mass,dry_span,wet_span\n1,1.5,2.5,3.5,4.5\n2,5.5,0.5,1.5,2.5\n"

    assert {"results": [2.5, 0.5]} in readings(table)


def test_a_time_with_its_unit_beside_the_results_is_left_out():
    assert read("algorithm,span,took\nKelp,1.5,7.1s\nKelp,2.5,6.2s\n") == {"Kelp": [1.5, 2.5]}
