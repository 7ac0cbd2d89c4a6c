"""The generators against their published outputs and plain statements."""

import math

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmlens import Recipe
from swarmlens.jit import simd
from swarmlens.randomness import GENERATORS, q_source
from swarmlens.randomness.stream import log, new_stream, quantise, raw_threshold
from swarmlens.running.setup import Setup, kernel_run

MASK = 2**32 - 1


def first_draws(name, seed, count):
    source = GENERATORS[name].source
    return source.take_draws(new_stream(source.from_seed(seed), source.table), count)


def plain_kiss(x, y, z, w, count):
    carry = 0
    for _ in range(count):
        x = (69069 * x + 1) & MASK
        y ^= (y << 13) & MASK
        y ^= y >> 17
        y ^= (y << 5) & MASK
        z, w, carry = w, (2 * w + z + carry) & MASK, ((z >> 2) + (w >> 3) + (carry >> 2)) >> 30
        yield ((x + y + w) & MASK) / MASK


@given(st.integers(0, MASK))
def test_vectorised_kiss_is_plain_kiss(seed):
    assert first_draws("kiss", seed, 3_000).tolist() == list(plain_kiss(seed | 1, seed | 2, seed | 4, seed | 8, 3_000))


def test_published_outputs():
    assert (first_draws("c", 1, 3) * 32767).round().tolist() == [41, 18467, 6334]
    assert first_draws("mt", 5489, 10_000)[-1] == (9981545732273789042 >> 11) / 2**53
    assert first_draws("pcg64", 7, 500).tolist() == np.random.Generator(np.random.PCG64(7)).random(500).tolist()


def test_independent_streams_start_from_the_seed_sequence():
    sequence = np.random.SeedSequence(5, spawn_key=(3,))
    words = sequence.generate_state(4).tolist()
    raw = np.random.PCG64(sequence).random_raw(2).tolist()
    expected = {
        "kiss": list(plain_kiss(*words, 20)),
        "c": first_draws("c", words[0], 20).tolist(),
        "mt": first_draws("mt", int(sequence.generate_state(1, np.uint64)[0]), 20).tolist(),
        "pcg64": np.random.default_rng(sequence).random(20).tolist(),
        "q": [((raw[0] | raw[1] << 64) >> 5 * i & 31) / 31 for i in range(20)],
    }
    for name, draws in expected.items():
        source = GENERATORS[name].source or q_source(5, None)
        assert source.take_draws(source.independent_stream(5, 3), 20).tolist() == draws, name


@given(st.floats(0, 1), st.floats(0, 1), st.integers(2, 32))
def test_the_raw_threshold_tests_as_the_quantised_draw_would(u, p, bits):
    assert (quantise(u, bits) < p) == (u < raw_threshold(p, bits))


@numba.njit
def one_log(t):
    return simd.min_of_lanes(log(simd.broadcast(t)))


@given(st.floats(1e-300, 1))
def test_the_polynomial_logarithm(t):
    assert one_log(t) == pytest.approx(math.log(t), rel=1e-15, abs=0)


@pytest.mark.parametrize("rng", ["kiss", "c", "mt", "pcg64", "q"])
def test_results_depend_on_neither_block_nor_piece(rng):
    setup, outcomes = Setup(Recipe("rosenbrock", rng=rng, word_size=7, budget=1_000)), []
    for block, moves in ((2048, 10**6), (72, 1), (5_000, 13)):
        run = kernel_run(setup, setup.stream(1, block))
        while run.advance(moves):
            pass
        outcomes.append((run.outcome().best, run.outcome().draws))
    assert len(set(outcomes)) == 1
