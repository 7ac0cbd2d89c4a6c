import json
from pathlib import Path

import numpy as np
import pytest

import swarmlens
from helpers import make
from pages_helpers import charts, click, link_of, open_page, settle, words
from swarmlens import InputError, Recipe
from swarmlens.analysis.comparison import Comparison
from swarmlens.analysis.verdict import verdict
from swarmlens.optimisers.state import STUCK
from swarmlens.optimisers.swarm import link_probability
from swarmlens.randomness.bits import parse_bits
from swarmlens.readers.lists import parse_list
from swarmlens.running import tracing
from swarmlens.running.run import Run, Setup
from swarmlens.stats.estimates import Estimate
from swarmlens.teaching import variations
from swarmlens.teaching.paper import above

BYTES = np.random.default_rng(0).bytes(64)


def replies(kind, data):
    return json.dumps([{"type": kind, "data": data, "success": True}, {"success": False}]).encode()


@pytest.mark.parametrize(
    "content",
    [
        "".join(f"{byte:08b}" for byte in BYTES).encode(),
        BYTES.hex().encode(),
        ", ".join(f"0x{byte:02X}" for byte in BYTES).encode("utf-16"),
        replies("string", [BYTES[:5].hex(), BYTES[5:].hex()]),
        replies("uint8", list(BYTES)),
        replies("uint16", np.frombuffer(BYTES, ">u2").tolist()),
    ],
    ids=range(6),
)
def test_every_form_of_a_bit_file_gives_the_same_bits(content):
    assert parse_bits(content) == parse_bits(BYTES)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"hello, world" * 9, "neither"),
        (b"01" * 99 + b"2", "also has"),
        (b"255 17 3 " * 9, "decimal"),
        (b"[1, 2]", "ANU"),
        (replies("uint8", [256]), "fit"),
    ],
    ids=range(5),
)
def test_text_is_never_taken_for_raw_bytes(content, cause):
    with pytest.raises(InputError, match=cause):
        parse_bits(content)


def test_a_skewed_file_draws_a_warning_and_laps_are_told(command):
    Path("bits.txt").write_text("".join(np.random.default_rng(0).choice(["0", "1"], 9_000, p=[0.7, 0.3])))
    out = " ".join(command("run --problem gear --budget 400 --runs 3 --rng q --bits-file bits.txt")[1].split())
    assert "skewed" in out and "went round the bit file" in out
    assert parse_bits(BYTES).warning is None


@pytest.mark.parametrize(
    "text", ["0.1, 0.25, 1", "u\r\n0,1\r\n0,25\r\n1\r\n", "[0.1,0.25,1]", "0,1;0,25;1", "1e-1 .25 1"]
)
def test_lists_as_people_save_them(text):
    assert Recipe("gear", rng="list", numbers=parse_list(text.encode())).numbers == (0.1, 0.25, 1)


def test_a_kept_list_repeats_its_run_whatever_the_seed_and_is_one_run():
    drawn = make(rng="list", list_length=23, budget=600, runs=3)
    kept = make(rng="list", numbers=tracing.drawn_list(drawn.recipe, 2), budget=600, runs=4, seed=99)
    assert set(kept.errors) == {drawn.errors[1]}
    assert "one run" in verdict(Comparison.of([kept, drawn])).headline


def test_a_stuck_list_is_a_failed_run_among_many_and_an_error_alone():
    assert 0.1 < np.mean(make(rng="list", list_length=2, budget=200, runs=300).table["status"] == STUCK) < 0.35
    with pytest.raises(InputError, match="fixed list of 2, got stuck"):
        swarmlens.run("spring", numbers=[0, 1])


@pytest.mark.parametrize(("rule", "step"), [("fewer", -1), ("more", 1)])
def test_adaptive_bits_follow_improvement_within_their_bounds(rule, step):
    setup = Setup(Recipe("rosenbrock", adaptive=rule, word_size=6, adaptive_low=4, adaptive_high=9))
    run, seen = Run(setup, setup.stream()), set()
    run.advance(40)
    for _ in range(300):
        best, bits = run.search.now["best"], run.search.now["word_size"]
        run.advance(40)
        assert run.search.now["direction_bits"] == np.clip(
            bits + (step if run.search.now["best"] < best else -step), 4, 9
        )
        seen.add(bits)
    assert len(seen) > 3


def test_coarse_links_are_full_links_at_the_equivalent_probability():
    p = link_probability(Recipe("sphere").parameter_values)
    assert [variations.equivalent_link_probability(p, bits) for bits in (2, 3, 4, 5, 7)] == [
        0.25,
        0.125,
        0.125,
        3 / 32,
        10 / 128,
    ]
    costs = {
        name: make(**recipe.replace(runs=20).settings()).costs.mean()
        for name, recipe in variations.uses(Recipe("sphere", budget=50_000), 3).items()
    }
    assert costs["3-bit links"] == pytest.approx(costs["full KISS at p = 0.125"], rel=0.04)
    assert (
        costs["3-bit start"] == pytest.approx(costs["full KISS"], rel=0.04)
        and costs["3-bit links"] < 0.85 * costs["full KISS"]
    )


def test_a_claim_is_judged_by_its_interval():
    assert [above(Estimate(0, *ends), 0) for ends in ((1, 2), (-1, 1), (-2, -1))] == [
        "supported",
        "undecided",
        "contradicted",
    ]


def test_reproduce_reports_every_figure(command):
    status, out, _ = command("reproduce --runs 20 --report paper.md")
    text = Path("paper.md").read_text(encoding="utf-8")
    for number in ("2.1", "2.2a", "2.2b", "2.3", "2.4", "2.5", "2.6", "2.7a", "2.7b", "2.7c", "2.7d", "4.1"):
        assert f"**Figure {number}: " in text
    assert status == 0 and "hypersphere: contradicted" in out and "simulated" in text and "undecided |" in text


@pytest.mark.parametrize(
    ("page", "link", "said"),
    [
        ("bias.py", "", "A (SPSO 2011) has favourite places"),
        ("bias.py", "b.optimiser=spso2011&b.confinement=none&b.start-low=0.5", "no confinement"),
        ("bias.py", "tab=optimum&repeats=5&criterion=evaluations", "by the place of the optimum"),
        ("bias.py", "tab=step&law=volume", "hears from"),
        ("randomness.py", "runs=20", "8 different numbers"),
        ("randomness.py", "tab=adaptive&runs=20", "Word size along one run"),
        ("randomness.py", "tab=why&runs=40", "Better than “full KISS”: 3 bits everywhere, 3-bit links"),
    ],
)
def test_the_pages_compute_their_answers(page, link, said):
    app = open_page(page, link)
    assert said in words(app) and charts(app) and not app.error


def test_uploaded_bits_join_the_race():
    app = open_page("randomness.py", "tab=bits&runs=10&problem=gear&budget=500")
    app.file_uploader[0].set_value(("bits.bin", BYTES, "application/octet-stream"))
    assert "went round the bit file" in words(settle(app.run())) and "512 bits" in words(app)


def test_a_good_list_can_be_kept_and_tried_on_other_problems():
    app = click(open_page("randomness.py", "tab=lists&runs=20"), "Keep the shortest list that succeeded")
    assert "numbers" in link_of(app) and "<td>solved</td>" in words(app) and "Gear train" in words(app)
