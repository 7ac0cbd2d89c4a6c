"""The atlas: its rules for a flag, its file, and the one that comes with swarmlens."""

import json

import pytest

from swarmlens import InputError
from swarmlens.analysis.atlas.atlas import KEYS, Atlas, Finding, Row, Trial, shipped_atlas
from swarmlens.analysis.atlas.groups import Group, group_of, search
from swarmlens.analysis.atlas.stages import RECIPE, STAGES
from swarmlens.api.atlas import examine_rows
from swarmlens.api.examiner import PlacementOptions
from swarmlens.optimisers.libraries import LIBRARIES

CLEAR = Trial(is_suspicious=False, is_flagged=False, sentence="")
SUSPICIOUS = Trial(is_suspicious=True, is_flagged=False, sentence="")


def row_with(name, second_trial):
    row = Row(name, screened=dict.fromkeys(KEYS, CLEAR) | {"origin": SUSPICIOUS})
    if second_trial:
        row.confirmed["origin"] = second_trial
    return row


def atlas_of(*rows):
    return Atlas(RECIPE, {"x": "1"}, "", "", {row.name: row for row in rows})


def flagged_with(p):
    return Trial(is_suspicious=True, is_flagged=True, sentence="Yes. It did.", factor=50.0, p=p)


def test_a_flag_needs_a_second_trial_and_must_survive_the_correction_for_all_optimisers():
    weak = row_with("x:weak", flagged_with(0.02))
    assert atlas_of(weak).finding(weak, "origin") is Finding.FLAGGED

    others = [row_with(f"x:{number}", Trial(False, False, "", 1.0, p=0.5)) for number in range(5)]
    strong = row_with("x:strong", flagged_with(1e-5))
    untried = row_with("x:untried", None)
    atlas = atlas_of(weak, strong, untried, *others)
    groups = [group_of(atlas, row) for row in (weak, strong, untried, others[0])]
    assert groups == [Group.UNSURE, Group.ORIGIN, Group.UNSURE, Group.NOTHING_SEEN]
    assert search(atlas, "X:ST", "x", "bias") == [strong]


def test_the_file_keeps_a_check_that_could_not_be_made_apart_from_one_that_saw_nothing():
    row = Row("x:a", failure="It crashed.", screened={"origin": Trial(None, False, ""), "centre": CLEAR})
    atlas = Atlas.from_json(atlas_of(row).to_json())
    assert atlas.rows == {"x:a": row}
    assert [atlas.finding(row, key) for key in ("origin", "centre")] == [Finding.UNKNOWN, Finding.NOT_SEEN]


@pytest.mark.parametrize("text", ["[]", "no", '{"format": "swarmlens-atlas", "version": 1, "rows": [3]}'])
def test_another_file_is_refused(text):
    with pytest.raises(InputError, match="not an atlas"):
        Atlas.from_json(text)


def test_the_shipped_atlas_is_complete_and_was_made_by_todays_stages():
    atlas = shipped_atlas()
    assert atlas.recipe == RECIPE and list(atlas.libraries) == list(LIBRARIES)
    assert not [row.name for row in atlas.rows.values() for stage in STAGES if stage.is_needed_by(row)]
    for name, library in LIBRARIES.items():
        if library.version == atlas.libraries[name]:
            listed = [f"{name}:{optimiser}" for optimiser in library.optimisers]
            assert [row.name for row in atlas.rows.values() if row.library == name] == listed


@pytest.mark.slow
@pytest.mark.parametrize("name", ["niapy:HarrisHawksOptimization", "minionpy:LSHADE", "scipy:direct"])
def test_a_row_of_the_shipped_atlas_is_derived_again(name):
    atlas = shipped_atlas()
    shipped = atlas.rows[name]
    if LIBRARIES[shipped.library].version != atlas.libraries[shipped.library]:
        pytest.skip(f"needs {shipped.library} {atlas.libraries[shipped.library]}")
    row = Row(name)
    for stage in STAGES:
        if stage.is_needed_by(row):
            examine_rows([row], stage, PlacementOptions(workers=1, processes=None, timeout=None, scheduler=None))

    again = Atlas(atlas.recipe, atlas.libraries, "", "", atlas.rows | {name: row})
    assert [again.finding(row, key) for key in KEYS] == [atlas.finding(shipped, key) for key in KEYS]
    assert row.iterations == shipped.iterations
    for error, stored_error in zip(row.place, shipped.place, strict=True):
        assert 0.1 < error / stored_error < 10  # another processor rounds otherwise, and so takes another course


@pytest.mark.slow
def test_the_command_goes_on_from_its_file_and_makes_only_what_is_missing(command, tmp_path):
    direct = Row("scipy:direct", screened=dict.fromkeys(KEYS[:4], CLEAR))
    (tmp_path / "mine.json").write_text(Atlas(RECIPE, {}, "", "", {direct.name: direct}).to_json(), encoding="utf-8")
    status, output, progress = command("atlas scipy:direct --out mine.json --processes 1")
    assert status == 0 and "Stage 1" not in progress and "1 has a fault" in output
    (row,) = json.loads((tmp_path / "mine.json").read_text(encoding="utf-8"))["rows"]
    assert list(row["confirmed"]) == ["repeats"]
