"""A second `generate`: a lost assignment.toml, and settings that have changed in the source."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from grader.authoring.assignment_files import load_sources
from grader.issuing.generate import issue
from grader.lms.roster import people_on
from grader.web.student.classroom import Classroom
from tests.courses import INES, WEI, Course, plain_roster, snapshot

SETTINGS = Path("hw/assignment.toml")
RULES = ('time_zone = "UTC"', "due = 2020-01-10 12:00:00", "late.per_day = 0.1")
LATER = (RULES[0], "due = 2020-01-20 12:00:00", RULES[2])


def source(*lines, name="week.toml"):
    Path(name).write_text("\n".join((*lines, 'problems = ["study-hours"]')), encoding="utf-8")
    return name


@pytest.fixture
def again(grader):
    def run(*sources, status=0):
        options = ("--roster", "roster.csv", "--out", "hw")
        return grader("generate", *sources, *options, status=status).stderr

    return run


@pytest.fixture
def course(grader):
    """Inés has every answer right, and is two days late."""
    course = Course(grader, sources=[source(*RULES)])
    row = course.row(INES, INES.login, "2020-01-12T10:00:00Z")
    assert course.grade(course.table(row, who=("student", "timestamp"))).scores == {INES: 4}
    return course


@pytest.mark.parametrize("sources", [(), ("week.toml",), ("study-hours",)])
def test_a_lost_file_comes_back_with_its_decisions_and_edits(grader, course, again, sources):
    grader("decide", "score", "hw", WEI.login, 2, "--no-grade")
    for edit in ("", f"students.{INES.login}.days_late = 1  # was ill"):
        if edit:
            course.set(edit)
            course.grade()
        before = SETTINGS.read_bytes()
        SETTINGS.unlink()
        assert "`grader generate --out hw`" in course.refusal()
        assert "was missing" in again(*sources)
        assert SETTINGS.read_bytes() == before
    assert course.grade().scores == {INES: 4.5, WEI: 2}


def test_an_edit_that_only_the_server_has_seen_comes_back(course, again):
    classroom = Classroom(Path("hw"), print)
    course.set(f"students.{INES.login}.days_late = 0")
    classroom.marker()
    SETTINGS.unlink()
    again()
    assert course.grade().scores == {INES: 5}


def test_settings_are_not_made_up_for_a_folder_with_no_copy(grader):
    old = next(Path(__file__).parents[1].glob("store/format-1*/**/assignment.db")).parent
    shutil.copytree(old, "hw")
    SETTINGS.unlink()
    said = grader("generate", "--students", 1, "--out", "hw", status=1).stderr
    assert "from a backup" in said
    assert not SETTINGS.exists()


@pytest.mark.parametrize(
    ("lines", "score"),
    [
        (LATER, 5),
        (RULES[:2], 5),
        ((*RULES[:2], "late = { per_day = 0.2 }"), 3),
        ((*RULES, "weights.slope = 6"), 8),
    ],
)
def test_a_change_in_the_source_counts_and_can_be_undone(grader, course, again, lines, score):
    grader("decide", "score", "hw", WEI.login, 0)
    assert "carried over" in again(source(*lines))
    assert course.grade().scores[INES] == score
    assert "students.wzhao.score = 0" in SETTINGS.read_text(encoding="utf-8")
    before = snapshot()
    assert again("week.toml") == ""
    assert snapshot() == before
    grader("undo", "hw", 2)
    assert again("week.toml") == ""
    assert course.grade().scores == {INES: 4, WEI: 0}


def test_the_sheets_show_a_date_that_is_carried_over(course, again):
    sheet = Path(f"hw/sheets/{INES.login}.html")
    assert "2020-01-20" not in sheet.read_text(encoding="utf-8")
    again(source(*LATER))
    assert "2020-01-20" in sheet.read_text(encoding="utf-8")


def test_the_folders_own_changes_stay(grader, course, again):
    grader("decide", "rule", "hw", "due", "2020-01-11 12:00")
    for sources in (["week.toml"], ["study-hours"], []):
        assert again(*sources) == ""
    assert course.grade().scores == {INES: 4.5}


@pytest.mark.parametrize("why", ["both changed", "another file", "no record"])
def test_a_disagreement_is_named_until_its_command_settles_it(grader, course, again, why):
    name = "other.toml" if why == "another file" else "week.toml"
    if why == "both changed":
        grader("decide", "rule", "hw", "due", "2020-01-10 13:00")
    if why == "no record":
        shutil.rmtree("hw")
        issue(*load_sources([name]), Path("hw"), people_on(plain_roster()))
    before = SETTINGS.read_bytes()
    for _ in range(2):
        said = again(source(*LATER, name=name))
        assert re.search("due is 2020-01-10 .* counts, and 2020-01-20 ", said)
        assert SETTINGS.read_bytes() == before
    (command,) = re.findall("`grader (.*)`", said)
    grader(*shlex.split(command))
    assert "due = 2020-01-20 12:00:00" in SETTINGS.read_text(encoding="utf-8")
    assert again(name) == ""
    assert "carried over" in again(source(*RULES, name=name))


def test_a_run_that_is_refused_carries_nothing_over(grader, course, again):
    grader("decide", "score", "hw", WEI.login, 5)
    before = snapshot()
    assert "cannot be carried over" in again(source(*RULES, "weights.slope = 0"), status=1)
    assert "versions" in again(source(*LATER), "--versions", 2, status=1)
    assert snapshot() == before
