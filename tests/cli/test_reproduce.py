"""The command `swarmlens reproduce`."""

from pathlib import Path


def test_reproduce_reports_every_figure(command):
    status, out, _ = command("reproduce --runs 20 --report paper.md")
    text = Path("paper.md").read_text(encoding="utf-8")
    for number in ("2.1", "2.2a", "2.2b", "2.3", "2.4", "2.5", "2.6", "2.7a", "2.7b", "2.7c", "2.7d", "4.1"):
        assert f"**Figure {number}: " in text
    assert status == 0 and "hypersphere: contradicted" in out and "simulated" in text and "undecided |" in text
