"""Early rounding that shows only in a later answer, and faults that it is taken for."""

from decimal import Decimal

from grader.authoring.exercise_files import load_exercise
from grader.regression.problem import Inference, Problem
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.feedback import feedback_text
from grader.rendering.maths.numerals import Numerals
from grader.rendering.templates import Templates
from tests.marking.test_diagnosis import FOLLOWS, mark, outline

EARLY = "rounded_too_early 0.5"
# SSR is 429.025.
SCORES = Problem((1, 3, 5, 12, 13, 14), (73, 67, 74, 55, 68, 41), inference=Inference())


def said(problem, sheet, stage):
    marks = mark(sheet, problem)
    exercise = load_exercise("puzzle-practice", tuple(marks.stages))
    text = ExerciseText(exercise, Templates().wording, Numerals())
    return feedback_text(text, problem, marks, stage, "hint")


def test_a_fault_that_cancels_out_is_not_named_for_its_rounding():
    x, y = (6, 10, 16, 19, 21, 25, 32, 35, 39), (68, 68, 62, 57, 56, 54, 51, 46, 58)
    # r is −0.8135. A total in place of a mean would come near it only by rounding.
    assert outline("r=-0.816 slope=-0.53", problem=Problem(x, y)) == {"r": EARLY}


def test_two_answers_that_one_rounded_value_moved_are_charged_once():
    x, y = (2, 3, 9, 10, 12, 13, 14), (64, 78, 44, 72, 62, 48, 31)
    # With sx as 4.7, r gives a t that leads to both.
    marks = outline(
        "sse=954.743 p_value=0.116 f=3.618", problem=Problem(x, y, inference=Inference())
    )
    assert marks == {"p_value": EARLY, "f": FOLLOWS}


def test_a_near_miss_is_put_down_to_rounding_without_saying_of_what():
    assert outline("ssr=422.7", problem=SCORES) == {"ssr": EARLY}
    assert "about as far out" in said(SCORES, "ssr=422.7", "ssr")
    assert outline("ssr=439.317", problem=SCORES) == {"ssr": "wrong 0"}


def test_every_digit_of_a_far_miss_can_show_which_value_was_rounded():
    problem = Problem((20, 24, 28, 32, 33, 43, 44), (81, 87, 95, 92, 89, 107, 114))
    sheet = "std_error={:.5f}".format
    # Syy is 810 and Sxy is 586, and sy is taken as 12.
    r = 586 / (6 * (490 / 6) ** 0.5 * 12)
    error = (810 * (1 - r * r) / 5) ** 0.5
    assert outline(sheet(error), problem=problem) == {"std_error": EARLY}
    assert "nearest 1 " in said(problem, sheet(error), "std_error")
    assert outline(sheet(error + 0.004), problem=problem) == {"std_error": "wrong 0"}


def test_an_r_over_1_from_a_rounded_deviation_is_named_and_earns_nothing():
    x = tuple(map(Decimal, ("0.5", "1", "2", "2.2", "4", "5")))
    y = tuple(map(Decimal, ("13.1", "15.4", "19.3", "17.9", "23.6", "27.9")))
    r = mark("r=1.01 slope=3.23", Problem(x, y)).stages["r"]
    assert "rounded_too_early" in r.mistakes
    assert r.credit == 0
