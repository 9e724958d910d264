"""The manual is true: its commands run, its links lead somewhere, and its quotations are real."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# The files that a reader is taken to have.
AT_HAND = {
    "roster.csv": "id,name,email\ns0001,Ada Abara,ada@example.com\n",
    "responses.csv": "student,mean_x,mean_y,r,slope,intercept\ns0001,3,4,9/10,0.9,1.3\n",
    "data.csv": "x,y\n2,10\n4,13\n6,15\n8,19\n10,18\n",
}


def text_of(page):
    return page.read_text(encoding="utf-8")


def commands_in(page):
    blocks = re.findall(r"```console\n(.*?)```", text_of(page), re.DOTALL)
    return [line[2:] for block in blocks for line in block.splitlines() if line.startswith("$ ")]


@pytest.mark.skipif(os.name == "nt", reason="the manual's commands are for a POSIX shell")
@pytest.mark.parametrize("page", list(filter(commands_in, PAGES)), ids=lambda page: page.stem)
def test_the_commands_run(page, grader):
    for name, content in AT_HAND.items():
        Path(name).write_text(content, encoding="utf-8")
    script = "\n".join(('set -e; grader() { "$0" -m grader "$@"; }', *commands_in(page)))
    done = subprocess.run(
        ["sh", "-c", script, sys.executable], input="", capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr


def test_the_python_examples_run(grader):
    result = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_catalogue_of_mistakes_is_up_to_date(grader):
    assert text_of(ROOT / "docs/mistakes.md") == grader("mistakes", "--markdown").stdout


def test_the_feedback_in_the_readme_is_the_demos_own(grader):
    quoted = re.search(r"```text\n(.*?)```", text_of(PAGES[0]), re.DOTALL)[1]
    assert quoted in grader("demo").stdout
