"""A quiz's boxes and the printed key accept sound work, and still refuse what lies between."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

import pytest

from grader.marking.acceptance import Acceptance
from grader.marking.marked_alone import MarkedAlone
from grader.marking.precision import Precision
from grader.marking.problem import mark_problem
from grader.marking.scheme import Scheme
from grader.regression.problem import Inference, Problem
from grader.rendering.key_table import answer_cells
from tests.benchmarks import marked_alone
from tests.benchmarks.marked_alone import printed_key, quiz
from tests.benchmarks.students import written
from tests.marking.test_fair_marks import YEARS, text_of

LINE = ("slope", "intercept", "prediction", "residual")
# The slope is −0.0038177 and SSE is 1297.576, which a unit of the slope moves by 48.
MILES = Problem(
    (31826, 31848, 36336, 53207, 55734, 58839, 60626, 63367), (185, 176, 143, 109, 73, 65, 86, 43)
)
# The means are 5 and 10, the slope is 16/11 and the intercept 30/11.
SMALL = Problem((1, 2, 3, 5, 7, 8, 9), (4, 6, 7, 10, 12, 15, 16))


def in_quiz(problem, *ask, **settings):
    return quiz(text_of(*ask), problem, Scheme(ask=ask, **settings))


def by_grade(problem, answers, **settings):
    marks = mark_problem(problem, Scheme(ask=tuple(answers), **settings), answers)
    return all(mark.verdict == "correct" for mark in marks.stages.values())


def test_with_years_an_intercept_may_come_from_any_digits_of_an_answered_slope():
    # The line is −2527.866 + 1.290625x. A table of z-scores makes the slope 1.29051.
    problem = Problem((2001, 2004, 2007, 2008, 2010, 2024), (60, 50, 57, 71, 68, 84))
    assert by_grade(problem, {"slope": "1.291", "intercept": "-2527.635"})
    assert in_quiz(problem, "slope", "intercept")("intercept", "-2527.635")
    assert not in_quiz(problem, "slope", "intercept")("intercept", "-2535")
    # With no slope to show for it, `grade` does not take it either.
    assert not by_grade(problem, {"intercept": "-2527.635"})
    assert not in_quiz(problem, "intercept")("intercept", "-2527.635")


def test_with_years_the_line_is_still_a_pair():
    accepts = in_quiz(YEARS, *LINE)
    assert all(accepts("prediction", right) for right in ("2.589", "2.685"))
    assert not any(accepts("prediction", wrong) for wrong in ("2.0", "2.64", "3.3"))
    assert not any(accepts("residual", wrong) for wrong in ("0.508", "0", "-0.56"))


def test_a_line_of_three_figures_may_be_used_as_it_was_typed():
    # The line is −1843.4 + 0.9530x, and the prediction 80.8. Three figures of r and sx give 0.956.
    problem = Problem(
        (1998, 2002, 2010, 2013, 2014, 2015, 2022, 2023),
        (59, 62, 84, 69, 79, 74, 88, 79),
        {"predict_at": 2019},
    )
    answers = {"slope": "0.956", "intercept": "-1850", "prediction": "80.2"}
    precision = Precision(figures=3)
    assert by_grade(problem, answers, precision=precision)
    accepts = in_quiz(problem, *answers, precision=precision)
    assert accepts("prediction", "80.2")
    assert not accepts("prediction", "75.0")


def test_with_years_a_residual_may_come_from_any_sound_slope():
    # The key is 20.48, from the slope −3.7398. Rounding on the way gives slopes down to −3.755, and
    # with −3.7424 and the mean year as 2009.38, the fitted value is 135.57.
    problem = Problem(
        (1996, 2002, 2004, 2008, 2013, 2014, 2017, 2021),
        (156, 126, 72, 81, 93, 44, 42, 70),
        {"residual_x": 1996, "residual_y": 156},
    )
    answers = {"slope": "-3.74", "intercept": "7605.37", "residual": "20.43"}
    precision = Precision(decimals=2)
    assert by_grade(problem, answers, precision=precision)
    assert in_quiz(problem, *answers, precision=precision)("residual", "20.43")
    assert by_grade(problem, {"residual": "20.43"}, precision=precision)
    for between in ("19.5", "21.5", "30"):
        assert not by_grade(problem, {"residual": between}, precision=precision)


def test_an_r_with_one_more_digit_gives_an_sse_between_the_windows():
    assert by_grade(MILES, {"r": "-0.9663", "sse": "1294.839"})
    assert in_quiz(MILES, "r", "sse")("sse", "1294.839")
    assert not in_quiz(MILES, "sse")("sse", "1294.839")
    assert not in_quiz(MILES, "r", "sse")("sse", "1420")


@pytest.mark.parametrize(("slope", "intercept"), [("1.5", "2.5"), ("1.4", "3")])
def test_an_answer_of_one_decimal_may_be_used_as_it_was_typed(slope, intercept):
    precision = Precision(decimals=1)
    assert by_grade(SMALL, {"slope": slope, "intercept": intercept}, precision=precision)
    assert in_quiz(SMALL, "slope", "intercept", precision=precision)("intercept", intercept)
    assert not in_quiz(SMALL, "intercept", precision=precision)("intercept", intercept)


@pytest.mark.parametrize("way", [ROUND_HALF_UP, ROUND_DOWN])
@pytest.mark.parametrize("problem", [YEARS, MILES], ids=["years", "miles"])
def test_a_box_takes_all_that_grade_does_after_the_key_as_asked(problem, way):
    scheme = Scheme(ask=("r", "slope", "intercept", "sse", "r_squared", "std_error"))
    alone = MarkedAlone(Acceptance(problem, scheme, scheme.ask))
    for at, stage in enumerate(scheme.ask):
        seen = Acceptance(problem, scheme, scheme.ask)
        for earlier in scheme.ask[:at]:
            key = seen.keys[earlier]
            seen.typed[earlier] = float(written(key, scheme.precision.places(key), way))
        ranges = alone.accepted_ranges(stage)
        for low, high in seen.accepted_ranges(stage):
            assert any(each.holds((low + high) / 2) for each in ranges), (stage, low, high)


def test_a_critical_value_from_a_table_may_be_rounded_again():
    """It is 3.0545, which a table prints as 3.055. At two decimals, that makes 3.06."""
    given = {"n": 14, "slope": Decimal("5.10"), "slope_se": Decimal("3.42")}
    problem = Problem((), (), given, table=False, inference=Inference(Decimal("0.99")))
    precision = Precision(decimals=2)
    assert by_grade(problem, {"slope_margin": "10.47"}, precision=precision)
    assert not by_grade(problem, {"slope_margin": "10.49"}, precision=precision)


def small_print(problem, *ask):
    cells = answer_cells(text_of(*ask), Scheme(ask=ask), problem)
    return {stage: small.splitlines() for stage, (_, small) in zip(ask, cells, strict=True)}


def test_the_key_lists_separate_results_and_says_where_to_check_the_working():
    lines = small_print(YEARS, *LINE)
    assert len(lines["slope"]) == len(lines["intercept"]) == 1
    first, *others, last = lines["prediction"]
    assert first.endswith(" *") and last.startswith("check ")
    assert others == ["or 2.684 to 2.6865"]  # from 1303.565 − 0.644x
    correct, or_to_check = printed_key(text_of(*LINE), YEARS, Scheme(ask=LINE))
    assert correct("prediction", "2.685") and correct("intercept", "1302.663")
    # What −0.644 gives with an intercept from −0.6436.
    assert or_to_check("prediction", "1.783") and not correct("prediction", "1.783")
    assert not or_to_check("prediction", "12")


def test_the_key_lists_every_value_that_a_table_may_give():
    """With 24 degrees of freedom it is 0.4534 one-tailed at 1%, which a short table makes 0.45."""
    inference = Inference(Decimal("0.99"), "less")
    problem = Problem((), (), {"n": 26, "r": Decimal("-0.35")}, table=False, inference=inference)
    lines = small_print(problem, "t", "r_critical")["r_critical"]
    assert "or 0.45" in lines and not lines[0].endswith("*")


def test_the_key_has_a_range_for_a_sum_of_a_thousand_million():
    correct, _ = printed_key(text_of("sxx"), MILES, Scheme(ask=("sxx",)))
    assert correct("sxx", "1250934480.875") and not correct("sxx", "1250934480.9")


def test_simulated_students_meet_the_targets():
    columns = ("5, large x", "15, large x", "Tiny slopes", "Inference", "Coarse")
    rows = marked_alone.measure("tests", datasets=6, students=15, columns=columns)
    assert not marked_alone.missed(rows)
    assert all(rows[row]["Coarse"].cases for row in marked_alone.ROWS)
