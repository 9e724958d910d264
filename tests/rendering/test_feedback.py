"""What students are told, and what they are not."""

import random
import re

import pytest

from grader.authoring.assignment import scheme_of
from grader.authoring.exercise_files import load_exercise
from grader.authoring.settings import Settings
from grader.marking.mistakes import named_mistakes
from grader.marking.problem import mark_problem
from grader.regression.problem import Problem
from grader.regression.stages import built_in_stages
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.feedback import feedback_text
from grader.rendering.maths.numerals import Numerals
from grader.rendering.wording import Wording
from tests.benchmarks import accuracy
from tests.benchmarks.classes import SHEETS, settings

RISING = Problem((2, 4, 6, 8, 10), (10, 13, 15, 19, 18))


def told(answers, stage, level="hint", mark="."):
    exercise = load_exercise("study-hours", tuple(answers))
    marks = mark_problem(RISING, scheme_of(exercise, Settings()), answers)
    return feedback_text(
        ExerciseText(exercise, Wording(), Numerals(mark)), RISING, marks, stage, level
    )


def test_a_hint_uses_the_students_own_numbers_and_the_storys_units():
    answers = {
        "sd_x": "3.162",
        "sd_y": "3.674",
        "r": "0.947",
        "slope": "0.815",
        "intercept": "10.11",
    }
    hint = told(answers, "slope")
    assert "0.815 matches r·sx/sy = 0.947 × 3.162/3.674" in hint
    assert "points per hour" in hint
    assert "the slope (question 4)" in told(answers, "intercept")


def test_each_level_tells_more():
    answers = {"slope": "0.815", "intercept": "10.11"}
    verdict, hint, solution = (told(answers, "slope", at) for at in ("verdict", "hint", "solution"))
    assert verdict == "Mistake."
    assert "wrong way up" in hint
    assert not re.search(r"3\.16|0\.94|1\.1", hint)
    assert "3.162278" in solution
    assert "The right answer is 1.1 points per hour." in solution


def test_a_step_that_was_not_asked_is_pointed_out():
    assert "Σx² in place of Sxx" in told({"r": "0.404", "slope": "0.2"}, "r")


def test_how_an_answer_was_read_is_said():
    assert "taken as 3,162, and not as 3162" in told({"sd_x": "3,162"}, "sd_x", mark=",")
    assert "“4-3”. That is a calculation" in told({"r": "4-3"}, "r")


@pytest.mark.parametrize("name", named_mistakes(built_in_stages()))
def test_every_mistake_has_its_wording(name):
    assert all(
        f"mistakes.{name}.{part}" in Wording() for part in ("title", "what", "next", "teach")
    )


@pytest.mark.parametrize("sheet", ["five", "fifteen"])
def test_no_hint_shows_a_right_value_or_an_empty_slot(sheet):
    exercise_text = ExerciseText(load_exercise("study-hours", SHEETS[sheet]), Wording(), Numerals())
    rng, named = random.Random(sheet), set()
    for trial in (accuracy.one_mistake,) * 60 + accuracy.OTHER_TRIALS * 2:
        student = accuracy.Student(settings(sheet, "usual x")[0], rng)
        trial(student)
        marks = mark_problem(student.problem, student.scheme, student.typed)
        own = {abs(mark.value) for mark in marks.stages.values() if mark.value is not None}
        for stage, mark in marks.stages.items():
            named.update(mark.mistakes)
            hint = feedback_text(exercise_text, student.problem, marks, stage, "hint")
            assert "{" not in hint + feedback_text(
                exercise_text, student.problem, marks, stage, "solution"
            )
            for shown in {float(n) for n in re.findall(r"\d+\.\d\d+", hint)} - own:
                keys = (abs(student.key[each]) for each in student.ask)
                assert all(abs(shown - key) > 0.001 for key in keys), hint
    assert len(named) > 20


def test_an_impossible_value_is_not_called_a_step_done_correctly():
    exchanged = told({"mean_x": "15", "mean_y": "6"}, "mean_y")
    assert "carries forward" in exchanged and "impossible" in exchanged
    assert "correctly" not in exchanged


@pytest.mark.parametrize(
    ("answers", "once"),
    [
        ({"equation": "y = 51.37 + 6.83x"}, "no mistake that we know"),
        ({"slope": "0.815", "intercept": "15", "equation": "y = 15 + 0.815x"}, "carries forward"),
    ],
)
def test_an_equation_does_not_say_one_thing_of_each_coefficient(answers, once):
    hint = told(answers, "equation")
    assert hint.count(once) == 1
    assert "slope" in hint and "intercept" in hint
