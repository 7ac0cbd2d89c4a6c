"""What a verdict says besides its result."""

import numpy as np
import pytest

import swarmlens


@pytest.mark.parametrize(("byte_count", "is_reused"), [(300, True), (400_000, False)])
def test_the_verdict_says_if_a_bit_file_was_read_again_and_again(tmp_path, byte_count, is_reused):
    path = tmp_path / "bits.bin"
    path.write_bytes(np.random.default_rng(0).bytes(byte_count))
    settings = {"problem": "gear", "budget": 200, "runs": 3}
    runs = {"A": swarmlens.run(rng="q", bits_file=path, **settings), "B": swarmlens.run(seed=2, **settings)}
    assert ("The bit file of A is too short" in swarmlens.compare(runs).verdict) == is_reused
