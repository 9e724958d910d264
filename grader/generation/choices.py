"""Every choice stage: how its options are made, and what it needs of the sheet and the data."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from grader.generation import meaning_options as meaning
from grader.generation import plot_options as plot
from grader.generation.meaning_options import fixed
from grader.generation.options import Case, Options
from grader.generation.patterns import Pattern
from grader.generation.recipe import Request
from grader.regression.problem import Problem

POINTS = ("data", "plot")
_POINTS_OR_R = (*POINTS, "r", "summaries")
_A_CLEAR_SHAPE = "6 or more pairs with a clear shape and no outlier"
_A_CLEAR_OUTLIER = "7 or more pairs close to a line, with one point far off it or none"


class Question(NamedTuple):
    """The sheet must give one of `shown`, if it lists any. `data` says what the options need."""

    options: Callable[[Case], Options]
    shown: tuple[str, ...] = ()
    data: str = ""


QUESTIONS: dict[str, Question] = {
    "data_suitable": Question(
        fixed(
            "paired",
            equal_counts="pairing_ignored",
            categories="data_misjudged",
            units="data_misjudged",
            separate="data_misjudged",
        )
    ),
    "roles": Question(
        fixed("x_explains", y_explains="roles_reversed", same="roles_ignored", size="roles_ignored")
    ),
    "direction": Question(
        plot.direction, _POINTS_OR_R, "r over 0.7 in size, a clear curve, or no association at all"
    ),
    "strength": Question(
        plot.strength,
        _POINTS_OR_R,
        "no curve or outlier, and the size of r under 0.25, from 0.55 to 0.68, or over 0.87",
    ),
    "form": Question(plot.form, POINTS, _A_CLEAR_SHAPE),
    "outlier": Question(plot.outlier, POINTS, _A_CLEAR_OUTLIER),
    "outlier_effect": Question(plot.outlier_effect, POINTS, _A_CLEAR_OUTLIER),
    "line_suitable": Question(plot.line_suitable, POINTS, _A_CLEAR_SHAPE),
    "slope_sign": Question(meaning.slope_sign, _POINTS_OR_R, "an r that is further from 0"),
    "units": Question(
        fixed(
            "y_per_x",
            x_per_y="units_inverted",
            both_x="units_inverted",
            intercept_x="units_misassigned",
            exchanged="units_misassigned",
        )
    ),
    "slope_meaning": Question(meaning.slope_meaning),
    "intercept_meaning": Question(
        meaning.intercept_meaning,
        POINTS,
        "x = 0 far outside the data, or else among them (or just outside, with "
        "data.zero_x_makes_sense = true) on a straight trend with a believable intercept",
    ),
    "least_squares_meaning": Question(
        fixed(
            "vertical",
            **dict.fromkeys(
                ("horizontal", "perpendicular", "most_points", "halves"),
                "least_squares_misread",
            ),
        )
    ),
    "residual_meaning": Question(
        meaning.residual_meaning, ("data", "line", "summaries"), "a point that is off the line"
    ),
    "residual_pattern": Question(
        plot.residual_pattern,
        ("residual_plot",),
        "6 or more pairs whose residuals show a clear curve or no pattern at all",
    ),
    "r_squared_meaning": Question(
        fixed(
            "variation",
            on_line="r_squared_misread",
            predictions="r_squared_misread",
            unexplained="r_squared_misread",
            per_unit="r_squared_misread",
        )
    ),
    "std_error_meaning": Question(
        fixed(
            "typical",
            largest="std_error_misread",
            about_mean="std_error_misread",
            of_slope="std_error_misread",
            in_x="std_error_misread",
        )
    ),
    "prediction_trust": Question(
        meaning.prediction_trust,
        POINTS,
        'a prediction well outside the data (data.predict = "outside"), or a strong straight trend',
    ),
    "causation": Question(
        meaning.causation, data="an association that is too strong to be put down to chance"
    ),
    "pairing": Question(
        fixed(
            "same_case",
            means="pairing_ignored",
            spreads="pairing_ignored",
            no_need="pairing_ignored",
            sort_first="pairing_ignored",
        )
    ),
}


def with_choices(request: Request, problem: Problem, rng: Random) -> Problem | str:
    """The problem with its shuffled options, or the first stage that has no clear right one."""
    stages = [stage for stage in request.scheme.ask if stage in QUESTIONS]
    if not stages:
        return problem
    case = Case(request, problem, Pattern(problem.x, problem.y), rng)
    choices = {}
    for stage in stages:
        options = QUESTIONS[stage].options(case)
        if options is None:
            return stage
        choices[stage] = tuple(rng.sample(options, len(options)))
    return replace(problem, choices=choices)
