"""Where the project and the tests' data lie."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases"
REFERENCE = ROOT / "tests" / "reference"
STORED = ROOT / "tests" / "stored"
STUDY_OF_FORMAT_1 = STORED / "study-1.sqlite"
