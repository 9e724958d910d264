"""`grader sync`, where the LMS takes a late penalty of its own."""

import re
import shlex
from datetime import timedelta

import pytest

from tests.courses import INES, TAN1, TAN2
from tests.lms.stand_in import DUE

DAY_LATE, TWO_DAYS_LATE = DUE + timedelta(hours=3), DUE + timedelta(hours=30)
WORSE = {"r": "0.001"}


@pytest.fixture
def penalising(synced):
    def course_in(lms, *settings):
        course = synced(lms)
        course.set(*settings)
        lms.late_policy = True
        return course

    return course_in


def run_the_command(grader, reason):
    grader(*shlex.split(re.search("`grader (.*?)`", reason)[1]))


@pytest.mark.parametrize("keep", ["best", "first"])
def test_canvas_penalises_the_attempt_that_counts(canvas, penalising, keep):
    course = penalising(canvas, f'keep = "{keep}"')
    course.hand_in(INES)
    course.hand_in(INES, TWO_DAYS_LATE, **WORSE)
    course.hand_in(TAN1, DAY_LATE)
    course.hand_in(TAN1, TWO_DAYS_LATE, mean_x=f"{course.answers(TAN1)['mean_x']}0")
    course.hand_in(TAN2, TWO_DAYS_LATE)
    assert "none -> 10, counted as on time" in course.sync()["said"]
    assert canvas.final_scores == {INES: 10, TAN1: 7, TAN2: 4}
    assert TAN2 not in canvas.statuses
    assert course.sync()["to_post"] == []


def test_our_status_is_set_again_and_is_not_taken_for_a_teachers(canvas, penalising):
    course = penalising(canvas, 'keep = "first"', 'feedback = "hint"')
    course.hand_in(INES)
    course.sync()
    for time in (DAY_LATE, TWO_DAYS_LATE):
        course.hand_in(INES, time, r=f"0.00{time.hour + 1}")
        course.sync()
        assert canvas.final_scores == {INES: 10}
    course.set("lower_uploaded_marks = true", f"students.{INES.login}.days_late = 1")
    course.sync()
    assert canvas.final_scores == {INES: 7}


@pytest.mark.parametrize(("status", "score"), [(("late", 60), 7), (("none", 0), 10)])
@pytest.mark.parametrize("meanwhile", [False, True])
def test_a_teachers_status_stays(canvas, penalising, status, score, meanwhile):
    course = penalising(canvas, 'keep = "first"')
    course.hand_in(INES)
    course.hand_in(INES, TWO_DAYS_LATE, **WORSE)
    if meanwhile:
        canvas.fail("submissions", lambda: canvas.statuses.update({INES: status}))
        course.sync(status=1)
    else:
        canvas.statuses[INES] = status
    course.sync()
    assert (canvas.statuses[INES], canvas.final_scores) == (status, {INES: score})


@pytest.mark.parametrize(
    "decision",
    ["days_late = 0", "score = 5", f"due = {TWO_DAYS_LATE.isoformat()}"],
    ids=["days_late", "score", "due"],  # the date moves, and each worker must see the same names
)
def test_a_decision_made_here_is_not_undone_by_the_lms(lms, penalising, request, decision):
    course = penalising(lms, f'students."{INES.email}".{decision}')
    course.hand_in(INES, TWO_DAYS_LATE)
    if "canvas" in request.node.name:
        course.sync()
        assert lms.final_scores == {INES: 10}
    else:
        assert "its gradebook" in course.sync(status=1)["not_posted"][0]["reason"]
        assert lms.writes == 0


def test_the_best_attempt_is_the_best_after_canvas_has_taken_its_penalty(
    canvas, penalising, grader
):
    course = penalising(canvas, 'keep = "best"')
    course.hand_in(INES, **WORSE)
    course.hand_in(TAN1, **WORSE, mean_x="0")
    for member in (INES, TAN1):
        course.hand_in(member, DAY_LATE)
    (stuck,) = course.sync(status=1)["not_posted"]
    assert canvas.final_scores == {TAN1: 7}
    run_the_command(grader, stuck["reason"])
    course.sync()
    assert canvas.final_scores == {INES: 8, TAN1: 7}


def test_the_penalty_is_ours_where_canvas_has_no_due_date(canvas, penalising):
    course = penalising(canvas, f"due = {DUE.isoformat()}", "late.per_day = 0.1")
    canvas.settings["due_at"] = None
    for account in canvas.accounts.values():
        account.due = None
    course.hand_in(INES, TWO_DAYS_LATE)
    assert "is not taken too" not in course.sync()["said"]
    assert canvas.final_scores == {INES: 8}


def test_moodle_is_sent_no_mark_that_it_would_penalise_for_other_work(moodle, penalising, grader):
    course = penalising(moodle, 'keep = "best"', 'feedback = "hint"')
    course.hand_in(INES)
    course.hand_in(TAN1, **WORSE)
    course.sync()
    course.hand_in(INES, DAY_LATE, **WORSE)
    course.hand_in(TAN1, DAY_LATE)
    (stuck,) = course.sync(status=1)["not_posted"]
    assert (moodle.writes, moodle.scores) == (2, {INES: 10, TAN1: 8})
    run_the_command(grader, stuck["reason"])
    course.set("weights.r = 2", f'students."{INES.email}".comment = "Good"')
    (stuck,) = course.sync(status=1)["not_posted"]
    assert "would penalise" in stuck["reason"]
    assert (moodle.accounts[INES].writes, moodle.scores[TAN1]) == (1, 10)
