"""Our own frames are read by their typed columns, and give what their CSV files give."""

import csv
import io

import pandas as pd
import pytest

import swarmlens
from swarmlens.base.errors import InputError
from swarmlens.readers.formats.own_runs import own_runs, runs_in_frame
from swarmlens.readers.sources import frames
from swarmlens.results.frames import to_frame


@pytest.fixture(scope="module")
def frame():
    return swarmlens.run(problem="sphere", runs=6, budget=400)


def test_a_shuffled_frame_and_its_csv_give_the_same_runs_back(frame):
    shuffled = frame.iloc[::-1]
    (from_frame,) = runs_in_frame(shuffled, "frame")
    (from_csv,) = own_runs(csv.reader(io.StringIO(shuffled.to_csv(index=False))), "file")
    pd.testing.assert_frame_equal(to_frame(from_frame.runs), frame, check_exact=True)
    pd.testing.assert_frame_equal(to_frame(from_csv.runs), frame, check_exact=True)


def test_comparing_our_frames_never_turns_them_into_cells(frame, monkeypatch):
    monkeypatch.delattr(frames, "from_frame")
    assert swarmlens.compare(frame).verdict


def test_labels_come_from_columns_and_from_the_index(frame):
    joined = pd.concat({"mine": frame, "yours": frame}, names=["algorithm"]).assign(function=3)
    labels = [(result.algorithm, result.problem) for result in runs_in_frame(joined, "frame")]
    assert labels == [("mine", "3"), ("yours", "3")]


def test_other_frames_are_not_ours(frame):
    assert runs_in_frame(pd.DataFrame({"A": [1.0], "B": [2.0]}), "frame") == []
    assert runs_in_frame(frame.assign(recipe="soup"), "frame") == []


def test_a_selection_or_a_word_among_the_values_is_refused(frame):
    with pytest.raises(InputError, match="runs 1 to 5 once each"):
        runs_in_frame(frame.iloc[1:], "frame")
    with pytest.raises(InputError, match="'good' in its column best"):
        runs_in_frame(frame.assign(best="good"), "frame")
