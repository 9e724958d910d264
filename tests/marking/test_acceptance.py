"""What counts as correct."""

import random
from decimal import Decimal
from operator import mul

import pytest
from msgspec.structs import replace

from grader.marking.acceptance import Acceptance
from grader.marking.precision import Precision, Tolerance
from grader.marking.problem import mark_problem
from grader.marking.scheme import Scheme
from grader.marking.spans import point
from grader.regression.problem import Inference, Problem
from grader.regression.stages import built_in_stages

FALLING = Problem((1, 2, 3, 4, 5), (9, 8, 8, 5, 5))


def correct(problem, stage, text, also=None, **scheme):
    answers = {**(also or {}), stage: text}
    marks = mark_problem(problem, Scheme(ask=tuple(answers), **scheme), answers)
    return marks.stages[stage].verdict == "correct"


def with_mean(mean):
    return Problem((1, 2, 3), tuple(Decimal(mean) + step for step in (-1, 0, 1)))


@pytest.mark.parametrize(
    ("mean", "precision", "right", "not_right"),
    [
        ("45.8", Precision(absolute=0.2), "46.0 45.6", "46.01 45.59"),
        ("45.8", Precision(relative=0.01), "46.258 45.342", "46.259"),
        ("2.3", Precision(), "2.301 2.299 2.30000000001 23/10", "2.3011 2.302 2"),
        ("0.0512", Precision(), "0.0513 0.0511", "0.0509 0.0515"),
        ("0.1", Precision(), "0.101 0.099", "0.1011"),
        ("0", Precision(), "0 0.001 -0.001", "0.002"),
        ("2.345", Precision(decimals=2), "2.34 2.35", "2.33 2.36"),
        ("1234.5", Precision(figures=3), "1230 1240 1.23e3", "1220 1250"),
    ],
)
def test_one_unit_of_the_last_place_with_the_edge_included(mean, precision, right, not_right):
    for text in (*right.split(), *not_right.split()):
        is_right = correct(with_mean(mean), "mean_y", text, precision=precision)
        assert is_right == (text in right.split()), text


def test_a_key_of_zero_is_not_taken_for_a_tiny_number():
    problem = Problem(tuple(map(Decimal, ("0.1", "0.2", "0.3"))), (3, 6, 9))
    assert all(correct(problem, stage, "0.0005") for stage in ("intercept", "sse", "std_error"))


def test_tolerance_only_widens():
    wide, narrow = Tolerance(absolute=0.05), Tolerance(absolute=1e-9)
    assert correct(FALLING, "r", "-0.9", tolerance=wide)
    assert correct(FALLING, "r", "-0.930", tolerance=narrow)
    assert not correct(FALLING, "slope", "-1.13", stage_tolerance={"r": wide})


def test_a_rounded_slope_may_be_carried_into_the_intercept():
    given = {"n": 9, "mean_x": 78, "mean_y": 77, "sd_x": 73, "sd_y": 94, "r": Decimal("0.5")}
    problem = Problem(given=given, table=False)  # the slope is 47/73
    # It is carried exactly, as 0.644, as 0.6439, and cut to 0.643.
    right = ("26.781", "26.768", "26.775", "26.846")
    assert all(correct(problem, "intercept", text) for text in right)
    assert not any(correct(problem, "intercept", text) for text in ("26.766", "26.85"))


def test_a_working_table_may_be_rounded_cell_by_cell():
    problem = Problem((2, 3, 4, 6, 7, 8, 11, 13), (162, 123, 149, 65, 130, 104, 54, 51))
    assert correct(problem, "sxx", "103.504")
    assert not correct(problem, "sxx", "103.51")


def test_ties_in_a_working_table_may_go_to_the_even_digit():
    # Every product ends in 0.0625 or 0.5625, or in 0.4375 or 0.9375 where it is negative.
    problem = Problem((1, 4, 8, 10, 11, 12, 15, 17), (50, 70, 56, 81, 56, 83, 89, 97))
    assert correct(problem, "sxy", "509.496")
    assert not correct(problem, "sxy", "509.49")


@pytest.mark.parametrize(
    ("x", "y", "syy", "sxy"),
    [
        ((2, 4, 5, 8, 12, 16, 18), (60, 53, 44, 71, 81, 68, 88), "1425.798", "446.159"),
        (
            (52390, 55948, 58864, 61969, 64204, 66314, 77614),
            (155, 112, 104, 79, 80, 100, 31),
            "8569.9",
            "-1716126.941",
        ),
    ],
)
def test_a_mean_cut_one_place_finer_makes_every_deviation_a_tie(x, y, syy, sxy):
    assert correct(Problem(x, y), "syy", syy)
    assert correct(Problem(x, y), "sxy", sxy)


def test_a_mean_cut_two_places_finer_makes_ties_in_a_finer_table():
    problem = Problem((1, 2, 3, 4, 5, 6, 7), (64, 42, 59, 52, 86, 90, 91))
    # ȳ is kept as 69.14285, and each deviation is rounded to four places.
    assert correct(problem, "syy", "2356.869", {"mean_y": "69.14285"})


def test_three_figures_of_a_line_through_years_give_sound_answers():
    figures = Precision(figures=3)
    x, y = (2000, 2007, 2013, 2014, 2015, 2020, 2024), (178, 145, 114, 94, 129, 69, 33)
    problem = Problem(x, y, {"residual_x": 2015, "residual_y": 129})
    # 129 − (109 − 5.8 × (2015 − 2013))
    line = {"slope": "-5.8", "intercept": "11780"}
    assert correct(problem, "residual", "31.6", line, precision=figures)
    assert not correct(problem, "residual", "34", line, precision=figures)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("-2.923", True),
        ("-2.924", True),  # −2.36 / 0.807
        ("-2.921", True),  # −0.59 / 0.202
        ("-2.95", False),
        ("-2.90", False),
    ],
)
def test_the_roots_inside_t_may_be_written_down(text, right):
    given = {"n": 18, "r": Decimal("-0.59")}
    problem = Problem((), (), given, table=False, inference=Inference())
    assert correct(problem, "t", text) == right


@pytest.mark.parametrize(
    ("stage", "sound", "unsound"),
    [
        ("slope_se", "94.877", "94.95"),  # 300 / 3.162
        ("mean_se", "134.1", "134.4"),  # 300 × 0.447
        ("prediction_se", "328.5", "328.9"),  # 300 × 1.095
    ],
)
def test_the_root_in_a_standard_error_may_be_written_down(stage, sound, unsound):
    given = {"n": 10, "mean_x": 3, "sxx": 10, "std_error": 300, "predict_at": 4}
    problem = Problem((), (), given, table=False, inference=Inference())
    assert correct(problem, stage, sound)
    assert not correct(problem, stage, unsound)


def test_sse_may_come_from_the_totals_and_a_calculators_line():
    problem = Problem((152, 160, 163, 171, 178, 184, 190), (54, 61, 58, 70, 69, 81, 77))
    x, y = problem.x, problem.y
    line = {"slope": "0.685", "intercept": "-50.14"}
    sse = sum(v * v for v in y) + 50.14 * sum(y) - 0.685 * sum(map(mul, x, y))
    assert correct(problem, "sse", f"{sse:.3f}", line)
    assert correct(problem, "std_error", f"{(sse / 5) ** 0.5:.3f}", line)
    syy = sum(v * v for v in y) - sum(y) ** 2 / 7
    assert correct(problem, "r_squared", f"{1 - sse / syy:.3f}", line)
    assert correct(replace(problem, inference=Inference()), "ssr", f"{syy - sse:.3f}", line)
    # What lies between that and the key is no sounder for it.
    assert not correct(problem, "sse", f"{sse - 3:.3f}", line)


def test_the_root_of_sxx_may_be_written_down_from_a_table_too():
    x = tuple(map(Decimal, ("4", "5", "5.5", "6", "6.5", "7.5", "8.5", "9")))
    problem = Problem(x, (330, 236, 257, 265, 325, 224, 292, 231), inference=Inference())
    # 41.832 / 4.583
    assert correct(problem, "slope_se", "9.12765", {"std_error": "41.8317"})
    assert not correct(problem, "slope_se", "9.1", {"std_error": "41.8317"})


def test_a_table_of_residuals_may_use_a_cut_slope_and_all_of_its_intercept():
    x = 10777, 25045, 59496, 63927, 64682, 68822, 83765
    problem = Problem(x, (50, 63, 83, 69, 71, 90, 79))
    # The fitted values are 49.55116 + 0.00042x, each to three places.
    earlier = {"mean_x": "53787.714", "mean_y": "72.1428", "sxx": "4054807675.43"}
    earlier |= {"syy": "1068.854", "sxy": "1706857.283", "sd_x": "25996.1781", "sd_y": "13.346"}
    earlier |= {"r": "0.82023", "slope": "0.00042094", "intercept": "49.551", "r_squared": "0.672"}
    assert correct(problem, "sse", "350.395", earlier)


def test_rounded_fitted_values_may_take_sse_below_the_least_there_is():
    x, y = (1997, 2003, 2006, 2008, 2011, 2015, 2018, 2022), (168, 125, 125, 82, 107, 86, 61, 38)
    # SSE is 1150.5. The fitted values are 9644.892 − 4.7492x, each to three places.
    earlier = {"r": "-0.9499", "slope": "-4.749", "intercept": "9644.892"}
    assert correct(Problem(x, y), "sse", "1150.464", earlier)
    assert not correct(Problem(x, y), "sse", "1150.2", earlier)


def test_no_sound_slope_is_lost_among_many_roundings_of_the_means():
    problem = Problem((32889, 39210, 40144, 54037, 63346, 70714), (188, 175, 160, 189, 80, 61))
    earlier = {"mean_x": "50056.66667", "mean_y": "142.167", "r": "-0.851", "slope": "-0.0032167"}
    assert correct(problem, "intercept", "303.186", earlier)


def test_a_coarse_slope_may_go_into_the_working_with_a_digit_more():
    x, y = (1995, 2004, 2005, 2007, 2010, 2020, 2023), (55, 65, 57, 67, 75, 81, 91)
    problem, line = Problem(x, y, {"predict_at": 2006}), {"slope": "1.28", "intercept": "-2492.64"}
    # −2492.64 + 1.276 × 2006
    assert correct(problem, "prediction", "67.02", line, precision=Precision(decimals=1))
    assert not correct(problem, "prediction", "70", line, precision=Precision(decimals=1))


def test_a_coarse_sheet_that_shows_rounding_gets_all_that_its_own_answers_reach():
    problem = Problem((5, 6, 7, 9, 10, 12, 14), (73, 61, 49, 52, 33, 22, 18))
    coarse = {"precision": Precision(decimals=1)}
    # SSE is 196. A variance of 10.7 gives a slope of −5.9813, which stayed in the calculator.
    assert correct(problem, "sse", "203.2", {"slope": "-6", "intercept": "97.8"}, **coarse)
    assert not correct(problem, "sse", "203.2", {"slope": "-6", "intercept": "98"}, **coarse)
    assert not correct(problem, "sse", "203.2", {"slope": "-6.5", "intercept": "97.8"}, **coarse)


def test_a_coarse_sheet_that_shows_no_rounding_has_room_near_the_key():
    x, y = (1, 2, 4, 6, 8, 10, 11, 14), (84, 67, 73, 76, 78, 60, 41, 33)
    problem = Problem(x, y, inference=Inference())
    # F is 12.655. It is t² here, with r from z-scores of two decimals.
    earlier = {"sse": "751.54", "ssr": "1580.57", "mse": "125.257", "slope_se": "0.926"}
    assert correct(problem, "f", "12.482", earlier, precision=Precision(decimals=2))
    assert not correct(problem, "f", "12.482")


def test_coarse_fitted_values_may_come_from_a_rounded_line():
    x = tuple(map(Decimal, ("4.5", "5", "5.5", "6.5", "8", "9.5", "10")))
    problem = Problem(x, (309, 277, 229, 282, 274, 262, 243))
    # Each is 305 − 5.32x to three figures, and SSE comes to 3428.
    assert correct(problem, "std_error", "26.2", {"slope": "-5.32"}, precision=Precision(figures=3))


def test_a_refit_may_go_by_way_of_its_variances():
    x, y = (6, 12, 14, 19, 21, 28, 30, 33, 37), (75, 71, 66, 67, 65, 63, 56, 39, 53)
    # It is −0.960. Variances that are cut to three figures make both deviations smaller.
    assert correct(Problem(x, y, without=(7,)), "refit_r", "-0.972", precision=Precision(figures=3))


def test_r_may_come_from_the_two_regression_coefficients():
    problem = Problem((1, 2, 3, 4, 5), (12, 25, 31, 38, 51))
    assert correct(problem, "r", "0.987")  # √(9.1 × 0.107)
    assert not correct(problem, "r", "0.985")


def test_a_prediction_may_come_from_z_scores():
    given = {"mean_x": 3, "sd_x": 7, "mean_y": 500, "sd_y": 140, "r": Decimal("0.6")}
    problem = Problem((), (), given | {"predict_at": 6}, table=False)
    assert correct(problem, "prediction", "535.98")  # 500 + 0.257 × 140
    assert correct(problem, "prediction", "536.036")  # 500 + 0.6 × 0.429 × 140
    assert not correct(problem, "prediction", "536.2")


def test_the_two_terms_of_a_leverage_may_be_cut():
    given = {"n": 6, "mean_x": 21, "sxx": 268, "predict_at": 28}
    problem = Problem((), (), given, table=False, inference=Inference())
    assert correct(problem, "leverage", "0.348")  # 0.166 + 0.182
    assert not correct(problem, "leverage", "0.347")


def test_calendar_years_do_not_open_up_the_range_of_sse():
    problem = Problem(
        (2001, 2010, 2011, 2013, 2014, 2016, 2019, 2020), (50, 65, 69, 58, 74, 66, 71, 83)
    )
    acceptance = Acceptance(problem, Scheme(ask=("sse",)), ("sse",))
    low, high = acceptance.accepted_range("sse")
    assert low < acceptance.keys["sse"] < high < low + 15


def test_three_figures_do_not_apply_to_totals_of_years():
    problem = Problem((2001, 2010, 2011, 2013, 2015), (50, 65, 69, 58, 74))
    assert not correct(problem, "sxx", "150", precision=Precision(figures=3))


def test_fifteen_digits_are_told_apart():
    # R's `women` data; the slope is 69/20 and the intercept −5251/60.
    weights = (115, 117, 120, 123, 126, 129, 132, 135, 139, 142, 146, 150, 154, 159, 164)
    problem, fine = Problem(tuple(range(58, 73)), weights), Precision(decimals=14)
    assert correct(problem, "intercept", "-87.51666666666667", precision=fine)
    assert not correct(problem, "intercept", "-87.51666666666967", precision=fine)
    assert not correct(problem, "slope", "3.45000000000009", precision=fine)


def test_nothing_in_the_accepted_range_is_ever_called_out_of_reach():
    rng = random.Random(1)
    bounded = 0
    for _ in range(100):
        n, start = rng.randint(3, 14), rng.choice((0, 0, 150, 2000))
        x_unit, y_unit = (Decimal(1).scaleb(rng.choice((-2, -1, 0, 0, 1))) for _ in "xy")
        x = tuple(start + x_unit * step for step in rng.sample(range(40), n))
        y = tuple(y_unit * step for step in rng.sample(range(-20, 90), n))
        problem = Problem(x, y, {"predict_at": start + 3, "residual_x": x[0], "residual_y": y[0]})
        stages = built_in_stages()
        numeric = tuple(filter(stages.graph(problem).definitions.get, stages.of_kind("number")))
        acceptance = Acceptance(problem, Scheme(ask=numeric), numeric)
        for stage in numeric:
            for end in (*acceptance.sound_bounds(stage), *acceptance.near_range(stage)):
                assert not acceptance.out_of_reach(stage, point(end)), (problem, stage)
            bounded += acceptance.out_of_reach(stage, point(1e12))
    assert bounded > 700
