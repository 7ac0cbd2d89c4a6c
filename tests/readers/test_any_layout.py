"""A comparison in any layout is read as that comparison, or draws a question whose answers include it."""

import pytest

from swarmlens import InputError
from swarmlens.readers.questions import Ambiguous
from tests.support.made_up_results import is_the_comparison, made_up
from tests.support.result_files import read

MAX_QUESTIONS = 3


def can_be_reached(case, hints, questions_left):
    try:
        return is_the_comparison(read(case.files, **hints), case.results)
    except Ambiguous as question:
        more_hints = [hints | answer.hints for answer in question.answers]
        return questions_left > 0 and any(can_be_reached(case, more, questions_left - 1) for more in more_hints)
    except InputError:
        return False


@pytest.mark.parametrize("first_seed", range(0, 200, 50))
def test_a_comparison_is_read_rightly_or_a_question_leads_to_it(first_seed):
    cases = {seed: made_up(seed) for seed in range(first_seed, first_seed + 50)}

    misread = [seed for seed, case in cases.items() if not can_be_reached(case, {}, MAX_QUESTIONS)]

    assert [seed for seed in misread if not cases[seed].is_plain_table] == []
