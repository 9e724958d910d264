"""Sheets on which a final grade was once wrong, each with the right one."""

from decimal import Decimal
from pathlib import Path

import pytest
from msgspec.structs import replace

from grader.authoring.exercise_files import bundled_text, load_exercise, request_for
from grader.authoring.least_precision import with_least_precision
from grader.generation.generator import Generator
from grader.lms.expected_windows import ExpectedWindows
from grader.marking.acceptance import Acceptance
from grader.marking.precision import Precision
from grader.marking.scheme import Scheme
from grader.regression.problem import Inference, Problem
from grader.rendering.document import plain
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.feedback import feedback_text
from grader.rendering.maths.numerals import Numerals
from grader.rendering.screening import screening_notes
from grader.rendering.sheet import instructions
from grader.rendering.templates import Templates
from tests.marking.test_diagnosis import FOLLOWS, RISING, mark, outline

BILLS = Problem((3, 5, 6, 9, 10, 11, 12), (223, 362, 407, 510, 644, 625, 631))
# The line is 1303.565 − 0.644x. The prediction is 2.589, and the residual −0.510.
YEARS = Problem(
    tuple(range(2012, 2020)),
    tuple(map(Decimal, ("8.1", "7.4", "6.2", "5.3", "4.9", "4.4", "3.9", "3.7"))),
    {"predict_at": 2020, "residual_x": 2015, "residual_y": Decimal("5.3")},
)
OWN_LINE = "slope=-0.644 intercept=1303.565"
TINY = Problem((12000, 14000, 18000, 21000, 24000, 28000), (7, 8, 8, 9, 9, 10))


def text_of(*ask):
    return ExerciseText(load_exercise("study-hours", ask), Templates().wording, Numerals())


@pytest.mark.parametrize(
    "sheet",
    [
        "slope=46.807 intercept=111.544",  # the variance is rounded to 11.333, so sx is 3.366
        "variance_x=11.333 covariance=530.333 slope=46.795 intercept=111.64",
        "sd_x=3.366 sd_y=161.592 r=0.974 slope=46.758 intercept=111.936",  # each step is cut
    ],
)
def test_every_value_on_the_way_may_be_rounded_or_cut(sheet):
    assert outline(sheet, problem=BILLS) == {}


@pytest.mark.parametrize("line", [OWN_LINE, ""])
def test_years_accept_the_key_and_the_rounded_line_and_nothing_between(line):
    for right in ("prediction=2.589", "prediction=2.685", "residual=-0.51", "residual=-0.605"):
        assert outline(f"{line} {right}", problem=YEARS) == {}
    for wrong in (
        "prediction=2.0",
        "prediction=3.3",
        "residual=0.508",
        "residual=0",
    ):
        stage = wrong.split("=")[0]
        assert mark(f"{line} {wrong}", YEARS).stages[stage].credit == 0, wrong


def test_with_years_an_intercept_comes_from_the_students_own_slope():
    # From the exact slope, from −0.644, and from −0.64405.
    for right in ("1303.565", "1303.47", "1303.57"):
        assert outline(f"slope=-0.644 intercept={right}", problem=YEARS) == {}
    # A slope of −0.6436 is −0.644 to three places, but it is not behind −0.64405.
    assert mark("slope=-0.644 intercept=1302.663", YEARS).score == 2
    assert mark("slope=-0.64405 intercept=1302.663", YEARS).stages["intercept"].verdict != "correct"
    guesses = (f"intercept={1302 + step * 0.213:.3f}" for step in range(14))
    assert sum(not outline(sheet, problem=YEARS) for sheet in guesses) <= 4


def test_years_do_not_widen_following_through():
    line = "slope=-0.644 intercept=-1292.589"  # added, where it subtracts
    assert outline(f"{line} prediction=-2593.469", problem=YEARS)["prediction"] == FOLLOWS
    assert outline(f"{line} prediction=-2593.9", problem=YEARS)["prediction"] == "wrong 0"


def test_a_quiz_accepts_no_more_than_the_marker_with_years():
    scheme = Scheme(ask=("residual",))
    windows = ExpectedWindows(text_of("residual"), YEARS, scheme, "hint").right("residual")
    for value, right in {"-0.510": True, "-0.605": True, "-0.56": False, "0.508": False}.items():
        assert any(each.low <= Decimal(value) <= each.high for each in windows) == right
    assert Acceptance(YEARS, scheme, scheme.ask).accepted_range("residual").width < 0.03


def test_a_quiz_quotes_no_number_that_may_not_have_been_typed():
    expected = ExpectedWindows(text_of("slope"), RISING, Scheme(ask=("slope",)), "hint")
    said = [window.feedback for window in expected.mistaken("slope")]
    assert any(each.startswith("Your answer matches") for each in said)
    assert not any("0.815" in each or "Your 0" in each for each in said)


def test_a_tiny_slope_is_not_zero_and_one_figure_of_it_has_no_name():
    assert outline("slope=0", problem=TINY) == outline("slope=0.0002", problem=TINY)
    assert outline("slope=0", problem=TINY) == {"slope": "wrong 0"}
    assert outline("slope=0.000166", problem=TINY) == {}


def test_final_zeros_are_digits():
    problem = Problem((11, 12, 12, 13, 14), (2, 3, 5, 4, 7))
    assert outline("mean_x=12.000", problem=problem) == {"mean_x": "median_for_mean 0"}


def test_one_slip_in_x_and_y_is_charged_at_the_heavier_stage():
    marks = mark("sd_x=2.828 sd_y=3.286", weights={"sd_y": 3})
    assert (marks.score, marks.stages["sd_x"].charged_at) == (1, "sd_y")
    assert all(each.mistakes == ["wrong_sd_divisor"] for each in marks.stages.values())
    assert mark("mean_x=30 mean_y=75").score == 0  # both are impossible
    assert mark("sd_x=2.828 sd_y=13.5").score == 0  # two different slips


def test_the_same_shortness_gets_the_same_verdict():
    # sx is 3.16228 and sy is 44.0908, which is within a unit of 44.09 by luck.
    marks = mark("sd_x=3.16 sd_y=44.09", Problem(RISING.x, tuple(12 * y for y in RISING.y)))
    assert [each.mistakes for each in marks.stages.values()] == [["too_few_digits"]] * 2
    assert marks.score == 1.5


def test_the_key_does_not_stand_in_for_a_typed_answer():
    # The intercept is what the typed ȳ gives with the true slope and x̄.
    assert mark("mean_x=7 mean_y=16 r=1.947 slope=2.1 intercept=9.4").score == 0
    assert outline("mean_y=16 intercept=9.4")["intercept"] == FOLLOWS


def test_copying_an_unexplained_line_earns_nothing():
    marks = mark("slope=77.123 intercept=31.456 equation=y=31.456+77.123x")
    assert marks.score == 0


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("slope=3.479", {"slope": "sd_x_left_out 0"}),
        # Σxy/Σx² is 494/220, which leaves an SSE of 69.745 and an uncentred R² of 0.941.
        (
            "sse=69.745 r_squared=0.941",
            {"sse": "through_origin+uncentred_sum 0", "r_squared": FOLLOWS},
        ),
        ("slope=1.1 sse=69.745", {"sse": "wrong 0"}),
    ],
)
def test_posted_wrong_work_is_named(sheet, expected):
    assert outline(sheet) == expected


def test_a_right_slope_rules_out_products_all_taken_as_positive():
    # Sxy is −14, and 26 without its signs, which would make r 0.956.
    problem = Problem((1, 2, 3, 4, 5), (12, 3, 9, 9, 2))
    assert "product_signs_dropped" not in str(outline("r=0.956 slope=-1.4", problem=problem))
    assert "product_signs_dropped" in str(outline("r=0.956 slope=2.6", problem=problem))


def test_the_words_agree_with_part_credit():
    marks = mark("slope=1.731 intercept=4.614")
    said = feedback_text(text_of("slope", "intercept"), RISING, marks, "intercept", "hint")
    assert "part of its marks" in said
    assert "not charged twice" not in said


def test_r_is_asked_to_two_decimals_at_least():
    exercise = replace(load_exercise("study-hours"), precision=Precision(decimals=1))
    assert with_least_precision(exercise).stage_precision == {"r": Precision(decimals=2)}


def test_generate_suggests_a_base_year():
    exercise = load_exercise("study-hours", ("slope", "intercept", "prediction"))
    assert screening_notes(Generator(request_for(exercise))) == []
    data = replace(exercise.data, x_range=(1995, 2024), numbers="free")
    notes = screening_notes(Generator(request_for(replace(exercise, data=data))))
    assert "base year" in notes[-1]


def test_a_coarse_sheet_asks_r_to_two_decimals_and_can_be_generated_again(grader):
    source = bundled_text("study-hours").replace("\n[x]", "\nprecision = { decimals = 1 }\n[x]")
    Path("coarse.toml").write_text(source, encoding="utf-8")
    for students in (1, 2):
        grader("generate", "coarse.toml", "--students", students, "--out", "hw", "--format", "md")
    for sheet in Path("hw/sheets").glob("*.md"):
        assert "2 decimal places" in sheet.read_text(encoding="utf-8")
    assert len(list(Path("hw/sheets").glob("*.md"))) == 2


def test_a_residual_straight_from_the_students_own_line_follows_through():
    """The median is taken for x̄, and 53 − (−152.072 + 1.326 × 158) is exactly −4.436."""
    x, y = (158, 161, 163, 172, 175, 178, 183), (53, 66, 72, 73, 86, 92, 90)
    problem = Problem(x, y, {"predict_at": 159, "residual_x": 158, "residual_y": 53})
    sheet = (
        "mean_x=172 mean_y=76 sxx=564 syy=1206 sxy=748 sd_x=9.695 sd_y=14.177 r=0.907 slope=1.326 "
        "intercept=-152.072 prediction=58.762 residual=-4.436"
    )
    assert outline(sheet, problem=problem)["residual"] == FOLLOWS


def test_a_lone_r_squared_of_three_figures_points_to_no_unasked_step():
    problem = Problem((0, 1, 2, 5, 10, 11, 13, 14), (84, 92, 80, 77, 57, 66, 57, 55))
    sheet = "slope=-2.375 intercept=87.625 sse=136.5 r_squared=0.789 std_error=4.7697"
    assert outline(sheet, problem=problem) == {"r_squared": "wrong 0"}


def test_a_table_rounded_to_three_figures_is_sound_from_any_rounding_of_the_mean():
    problem = Problem((2, 5, 8, 10, 11, 13, 16, 17), (51, 63, 65, 84, 78, 87, 77, 98))
    sheet = "mean_y=75.38 syy=1586.58"
    assert outline(sheet, problem=problem, precision=Precision(decimals=1)) == {}


def test_a_tiny_slope_kept_one_place_finer_than_it_is_typed_is_sound():
    """r·sy/sx is −0.0023406, typed as −0.00234 and carried as −0.002341."""
    x = (21875, 40021, 40157, 46635, 52022, 52460, 61871, 79856)
    problem = Problem(x, (189, 171, 150, 171, 116, 128, 58, 80))
    sheet = "sd_x=17062.868 sd_y=46.385 r=-0.861 slope=-0.00234 intercept=248.43173 sse=3895.691"
    assert outline(sheet, problem=problem) == {}


def test_a_wrong_tiny_slope_kept_one_place_finer_is_followed_through():
    x = (12847, 17015, 50971, 52098, 58877, 72217, 73613, 76744)
    problem = Problem(x, (190, 188, 145, 70, 123, 46, 57, 54))
    assert outline("slope=0.00244 intercept=-17.158", problem=problem)["intercept"] == FOLLOWS


def test_a_median_for_the_mean_is_named_whichever_route_r_takes():
    problem = Problem((1, 5, 7, 8, 9, 12, 14, 16), (56, 53, 80, 72, 58, 70, 76, 87))
    sheet = "mean_x=8.5 mean_y=69 r=0.614 slope=2.45 intercept=48.175"
    assert outline(sheet, problem=problem)["mean_x"] == "median_for_mean 0"


@pytest.mark.parametrize("slope", ["", "slope=1.595"])
def test_nothing_follows_from_one_step_taken_both_rightly_and_wrongly(slope):
    problem = Problem((4, 5, 6, 13, 17, 19, 20), (49, 44, 58, 60, 68, 88, 67))
    # About 14, Sxx gives r = 0.802. 0.767 needs that Sxx in the slope, and the right one in sx.
    assert outline(f"mean_x=14 r=0.802 {slope}", problem=problem)["r"] == FOLLOWS
    assert mark(f"mean_x=14 r=0.767 {slope}", problem).stages["r"].credit == 0


def test_a_table_value_of_two_decimals_follows_only_as_it_is_printed():
    problem = Problem((), (), {"n": 10, "r": Decimal("0.5")}, table=False, inference=Inference())
    # With 9 degrees of freedom the critical r is 0.602.
    assert outline("df=9 r_critical=0.60", problem=problem)["r_critical"] == FOLLOWS
    assert outline("df=9 r_critical=0.61", problem=problem)["r_critical"] == "wrong 0"


def test_a_sheet_of_three_figures_says_to_keep_the_line_as_a_pair():
    def told(*ask, **precision):
        exercise = replace(load_exercise("study-hours", ask), precision=Precision(**precision))
        text = ExerciseText(exercise, Templates().wording, Numerals())
        return "both unrounded" in plain(instructions(text)[0].text)

    assert told("slope", "intercept", "prediction", figures=3)
    assert not told("slope", "intercept", figures=3)
    assert not told("slope", "intercept", "prediction")


@pytest.mark.parametrize(
    ("problem", "sheet", "astray"),
    [
        pytest.param(
            Problem(
                (4, 6, 12, 13, 17, 20),
                (69, 58, 89, 79, 89, 84),
                {"predict_at": 8, "residual_x": 20, "residual_y": 84},
            ),
            "mean_x=12 mean_y=72.665 sxx=190 sxy=296 slope=1.55789 intercept=53.981 "
            "prediction=66.437 residual=-1.121",
            "-1.25",
            id="a small residual, from a line that was cut",
        ),
        pytest.param(
            Problem(
                (1995, 1996, 1999, 2013, 2019, 2021), (43, 60, 56, 79, 77, 84), {"predict_at": 2009}
            ),
            "slope=1.253 intercept=-1921.702 prediction=596.58",
            "596.0",
            id="a wrong intercept, with one more digit of the right slope",
        ),
        pytest.param(
            Problem((12513, 13730, 16110, 33981, 55262, 81807), (43, 71, 66, 62, 71, 95)),
            "slope=0.000477 intercept=42.355 sse=973.945",
            "973.5",
            id="a wrong line, and a table of rounded residuals",
        ),
    ],
)
def test_a_sound_last_step_follows_from_an_unexplained_value(problem, sheet, astray):
    before = sheet.rpartition("=")[0]
    last = before.split()[-1]
    assert mark(sheet, problem).stages[last].verdict == "follow_through"
    assert mark(f"{before}={astray}", problem).stages[last].verdict != "follow_through"


def test_sse_may_come_from_an_r_squared_that_came_from_the_digits_behind_r():
    # r is 0.95049, cut to 0.9504. Its square is cut to 0.9034, and 1742 × 0.0966 is 168.2772.
    problem = Problem((11863, 14281, 18813, 51444, 74491, 82076), (42, 55, 62, 72, 90, 87))
    before = "sd_x=31511.91051 sd_y=18.665 r=0.9504 slope=0.000563"
    assert mark(f"{before} sse=168.2772 r_squared=0.9034", problem).stages["sse"].credit == 1
    assert mark(f"{before} sse=169.4 r_squared=0.9034", problem).stages["sse"].credit < 1
