"""The catalogue of named mistakes.

A wrong formula is written in its stage's record. The mistakes here have none: the diagnosis finds
them by a search, or a wrong option stands for them. Their feedback can quote these facts:

    dropped_point       x, y: the pair left out
    miscopied_value     column ("x" or "y"), row (from 1), printed, copied
    two_point_line      x1, y1, x2, y2
    total_slip          total: the student's; the cause's stage says which total it is
    rounded_too_early   places; the cause's stages are the values that were rounded. It has
                        neither where several roundings would fit
    too_few_digits      places kept, asked
    decimal_slip        power: the answer is 10**power times what it should be
    impossible_value    low, high: the limits, where there are any
"""

from functools import cache
from typing import NamedTuple

from grader.regression.printouts import MISREADINGS
from grader.regression.stage_set import StageSet

_IN_CHOICES = (
    *("causal_claim", "certain_not_predicted", "units_inverted", "roles_reversed"),
    *("extrapolation_trusted", "intercept_outside_data", "line_on_curve", "sign_for_strength"),
    *("steepness_for_strength", "r_squared_misread", "residual_side", "outlier_ignored"),
    *("sign_disagrees", "pairing_ignored", "data_misjudged", "roles_ignored"),
    *("direction_misread", "strength_misjudged", "association_missed", "pattern_in_noise"),
    *("curve_misnamed", "false_outlier", "outlier_pull_misjudged", "units_misassigned"),
    *("coefficient_misread", "least_squares_misread", "std_error_misread", "range_misread"),
    *("cause_dismissed", "wrong_alternative", "hypotheses_about_sample", "hypotheses_reversed"),
    *("significance_overclaimed", "significance_missed", "null_accepted", "test_as_proof"),
    *("zero_in_interval_misread", "interval_misread", "intervals_confused"),
    *("condition_overlooked", "condition_misnamed", "change_unscaled", "change_misjudged"),
)
_IN_PLOT_CHOICES = (
    *("points_misplotted", "fan_missed"),
    *("leverage_misjudged", "influence_assumed", "influence_missed"),
)
_IN_A_DRAWING = ("data_points_joined", "coordinates_reversed", "rise_for_height")
_IN_A_SCATTERPLOT = ("axes_exchanged", "points_missed", "points_misplaced")
_IN_ANY_NUMBER = (
    *("wrong_sign", "rounded_too_early", "too_few_digits"),
    *("decimal_slip", "digits_transposed", "impossible_value"),
)
_DATASET = "The whole dataset"


class Mistake(NamedTuple):
    """What is known of a mistake wherever it is made. The manual lists it under its `topic`."""

    topic: str
    # Whether the generator keeps its results clear of the key and of other screened mistakes.
    screened: bool = False


_IN_THE_DATA = {
    "unpaired_sort": Mistake(_DATASET, screened=True),
    "swapped_variables": Mistake(_DATASET, screened=True),
    "dropped_point": Mistake(_DATASET),
    "miscopied_value": Mistake(_DATASET),
    "index_as_x": Mistake(_DATASET, screened=True),
    "two_point_line": Mistake(_DATASET),
    "through_origin": Mistake(_DATASET, screened=True),
    "swapped_coefficients": Mistake(_DATASET, screened=True),
    "total_slip": Mistake("Means and totals"),
}


@cache
def named_mistakes(stages: StageSet) -> dict[str, Mistake]:
    """Every mistake that can be named at these stages, by id, in the manual's order."""
    mistakes = dict(_IN_THE_DATA)
    for stage in stages.values():
        for method in stage.mistakes:
            mistakes.setdefault(method.mistake, Mistake(stage.topic, method.screened))
    mistakes |= dict.fromkeys(_IN_ANY_NUMBER, Mistake("Any number"))
    mistakes |= dict.fromkeys(_IN_CHOICES, Mistake("Choices"))
    mistakes |= dict.fromkeys(_IN_PLOT_CHOICES, Mistake("Choices"))
    mistakes |= dict.fromkeys(_IN_A_DRAWING, Mistake("Drawing the line"))
    mistakes |= dict.fromkeys(_IN_A_SCATTERPLOT, Mistake("Drawing a scatterplot"))
    mistakes |= {name: Mistake("Software output", name != "wrong_cell") for name in MISREADINGS}
    for stage in stages.own:
        for option in stage.options:
            mistakes.setdefault(option.mistake, Mistake(stage.topic))
    return mistakes
