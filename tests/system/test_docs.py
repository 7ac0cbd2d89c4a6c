"""Every example in the docs runs."""

import re
import shlex

import pytest

from swarmlens.teaching.lesson import STEPS
from tests.support.commands import parsers
from tests.support.paths import ROOT

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SET_UP = "python3 -m venv .venv && .venv/bin/pip install -e "  # .ci/run does this, and test_install.py the like


@pytest.mark.parametrize("doc", DOCS, ids=lambda path: path.name)
def test_examples_run_and_links_lead_somewhere(doc, command):
    text = doc.read_text(encoding="utf-8")
    for language, code in re.findall(r"```(\w*)\n(.*?)```", text, re.DOTALL):
        assert language in ("python", "sh", "text")  # text is output, or a form to fill in
        if language == "python":
            exec(code, {"__name__": "__main__"})
        for line in code.splitlines() if language == "sh" else ():
            if not line.startswith(SET_UP):
                program, *arguments = shlex.split(line, comments=True)
                assert program == "swarmlens" and command("", *arguments)[0] == 0, line
    for target, heading in re.findall(r"\]\(([\w./-]+)#?([\w-]*)\)", text):
        found = (doc.parent / target).read_bytes().decode(errors="ignore").lower()
        assert not heading or f"# {heading.replace('-', ' ')}\n" in found


@pytest.mark.quick
def test_every_flag_is_documented():
    text = " ".join(doc.read_text(encoding="utf-8") for doc in DOCS)
    flags = {flag for parser in parsers().values() for flag in parser._option_string_actions} - {"-h", "--help"}
    assert not [flag for flag in flags if not re.search(rf"{flag}(?![\w-])", text)]
    assert f"/?lesson={len(STEPS)}`" in text


@pytest.mark.quick
def test_every_file_that_the_architecture_names_exists():
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    paths = set(re.findall(r"`([\w/]+(?:\.py|\.js|/))`", text)) - {"swarmlens/_app/"}  # only a wheel has that
    missing = [path for path in paths if not ((ROOT / path).exists() or (ROOT / "engine/swarmlens" / path).exists())]
    assert paths and not missing
