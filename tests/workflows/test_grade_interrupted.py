"""`grade` killed, or unable to write: nothing stored is lost, and a rerun completes."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.courses import CLASS, Course, snapshot, write_table

# Dies as if killed, at the nth time that a file takes its name or the database commits.
DYING = """
import os, sys
from grader.cli import main
steps = int(sys.argv.pop(1))
def watch(frame, event, called):
    global steps
    if event == "c_call" and called.__name__ in ("replace", "executemany"):
        if called.__name__ == "executemany" or called is os.replace:
            steps -= 1
            steps or os._exit(9)
sys.setprofile(watch)
main()
"""
LIMITED = """
import resource, sys
from grader.cli import main
most = int(sys.argv.pop(1))
resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
main()
"""
ARGUMENTS = ("responses.csv", "--gradebook", "export.csv")


@pytest.mark.parametrize(
    ("script", "when"), [(DYING, 2), (DYING, 11), (LIMITED, 3000)], ids=["early", "late", "full"]
)
def test_a_rerun_gives_what_an_undisturbed_run_would(grader, script, when):
    if script is LIMITED:
        pytest.importorskip("resource")
    course = Course(grader)
    header = ["Username", "Lines Points Grade <Numeric MaxPoints:5>", "End-of-Line Indicator"]
    write_table("export.csv", [header, *([f"#{each.login}", "", "#"] for each in CLASS)])
    course.table(course.row(CLASS[0]))
    course.grade(*ARGUMENTS)
    before = snapshot("hw/results")
    course.table(*map(course.row, CLASS[1:]))
    shutil.copytree("hw", "spare")
    course.grade(*ARGUMENTS)
    after = snapshot("hw/results")
    shutil.rmtree("hw")
    Path("spare").rename("hw")

    command = [sys.executable, "-c", script, str(when), "grade", "hw", *ARGUMENTS]
    stopped = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert stopped.returncode == (9 if script is DYING else 1)
    assert "Traceback" not in stopped.stderr
    for path, content in snapshot("hw/results").items():
        assert path.suffix == ".partial" or content in (before.get(path), after[path])
    assert course.grade(*ARGUMENTS).scores == dict.fromkeys(CLASS, 5)
    assert snapshot("hw/results") == after
