"""The catalogue of named mistakes. Adding one takes an entry here and its feedback text.

Mistakes without a formula are found by `theories` and `slips`, and come with these facts:

    dropped_point       x, y: the pair left out
    miscopied_value     column ("x" or "y"), row (from 1), printed, copied
    two_point_line      x1, y1, x2, y2
    total_slip          total: the student's; the cause's stage says which total it is
    rounded_too_early   places; the cause's stages are the values that were rounded
    too_few_digits      places kept, asked
    decimal_slip        power: the answer is 10**power times what it should be
    impossible_value    low, high: the limits, where there are any
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from grader.marking.choice_mistakes import CHOICE_MISTAKES
from grader.regression.formula import MIRROR, Formula, Number, formula, median, sqrt, total

Formulas = dict[str, tuple[Formula, ...]]


class Mistake(NamedTuple):
    """`screened` mistakes are those that the generator keeps clear of the key and of each other."""

    group: str
    formulas: Formulas
    screened: bool = True


def _at(stage: str, *variants: Callable[..., Number]) -> Formulas:
    """The formulas at a stage, and at its twin where the stage is about x alone."""
    formulas = {stage: tuple(map(formula, variants))}
    if stage in MIRROR:
        formulas[MIRROR[stage]] = tuple(f.mirrored() for f in formulas[stage])
    return formulas


def _on_the_line(height: Callable[..., Number]) -> Formulas:
    """A wrong way to use the line, which spoils a residual as it does a prediction."""
    wrong = formula(height)
    fitted = wrong.renamed({"predict_at": "residual_x"})
    residual = Formula(partial(_below, height), ("residual_y", *fitted.inputs))
    return {"prediction": (wrong,), "residual": (residual,)}


def _below(height: Callable[..., Number], y: Number, *line: Number) -> Number:
    return y - height(*line)


def _unscreened(group: str, formulas: Formulas | None = None) -> Mistake:
    return Mistake(group, formulas or {}, screened=False)


# A formula that names its own stage as an input starts from the value that the student had there.
MISTAKES: dict[str, Mistake] = {
    "unpaired_sort": Mistake("dataset", {}),
    "swapped_variables": Mistake("dataset", {}),
    "dropped_point": _unscreened("dataset"),
    "miscopied_value": _unscreened("dataset"),
    "index_as_x": Mistake("dataset", {}),
    "two_point_line": _unscreened("dataset"),
    "through_origin": Mistake("dataset", _at("slope", lambda sum_xy, sum_xx: sum_xy / sum_xx)),
    "swapped_coefficients": Mistake("dataset", {}),
    "sum_not_mean": Mistake("means", _at("mean_x", lambda sum_x: sum_x)),
    "mean_wrong_count": Mistake(
        "means", _at("mean_x", lambda sum_x, n: sum_x / (n - 1), lambda sum_x, n: sum_x / (n + 1))
    ),
    "median_for_mean": Mistake("means", _at("mean_x", lambda xs: median(xs))),
    "total_slip": _unscreened("means"),
    "square_of_total": _unscreened(
        "sums",
        _at("sum_xx", lambda sum_x: sum_x**2) | _at("sum_xy", lambda sum_x, sum_y: sum_x * sum_y),
    ),
    "uncentred_sum": Mistake(
        "sums", _at("sxx", lambda sum_xx: sum_xx) | _at("sxy", lambda sum_xy: sum_xy)
    ),
    "correction_term_only": Mistake(
        "sums",
        _at("sxx", lambda sum_x, n: sum_x**2 / n)
        | _at("sxy", lambda sum_x, sum_y, n: sum_x * sum_y / n),
    ),
    "correction_not_divided": Mistake(
        "sums",
        _at("sxx", lambda sum_xx, sum_x: sum_xx - sum_x**2)
        | _at("sxy", lambda sum_xy, sum_x, sum_y: sum_xy - sum_x * sum_y),
    ),
    "deviations_not_squared": Mistake(
        "sums", _at("sxx", lambda xs, mean_x: total(lambda x: abs(x - mean_x), xs))
    ),
    "product_signs_dropped": _unscreened(
        "sums",
        _at(
            "sxy",
            lambda xs, ys, mean_x, mean_y: total(
                lambda x, y: abs((x - mean_x) * (y - mean_y)), xs, ys
            ),
        ),
    ),
    "sum_divided": Mistake(
        "sums",
        _at("sxx", lambda sxx, n: sxx / (n - 1), lambda sxx, n: sxx / n)
        | _at("sxy", lambda sxy, n: sxy / (n - 1), lambda sxy, n: sxy / n),
    ),
    "wrong_sd_divisor": Mistake(
        "deviations", _at("sd_x", lambda sxx, other_divisor: sqrt(sxx / other_divisor))
    ),
    "variance_for_sd": Mistake("deviations", _at("sd_x", lambda sxx, divisor: sxx / divisor)),
    "sd_not_divided": Mistake("deviations", _at("sd_x", lambda sxx: sqrt(sxx))),
    "root_before_dividing": Mistake(
        "deviations", _at("sd_x", lambda sxx, divisor: sqrt(sxx) / divisor)
    ),
    "r_squared_for_r": Mistake("r", _at("r", lambda r: r**2)),
    "r_missing_root": Mistake("r", _at("r", lambda sxy, sxx, syy: sxy / (sxx * syy))),
    "mixed_divisors": Mistake(
        "r",
        _at("r", lambda r, n: r * (n - 1) / n, lambda r, n: r * n / (n - 1))
        | _at("slope", lambda slope, n: slope * (n - 1) / n, lambda slope, n: slope * n / (n - 1)),
    ),
    "r_not_divided": Mistake("r", _at("r", lambda sxy, sd_x, sd_y: sxy / (sd_x * sd_y))),
    "covariance_for_r": Mistake("r", _at("r", lambda sxy, divisor: sxy / divisor)),
    "slope_for_r": Mistake("r", _at("r", lambda sxy, sxx: sxy / sxx)),
    "inverted_sd_ratio": Mistake("slope", _at("slope", lambda r, sd_x, sd_y: r * sd_x / sd_y)),
    "inverted_slope": Mistake("slope", _at("slope", lambda sxx, sxy: sxx / sxy)),
    "r_for_slope": Mistake("slope", _at("slope", lambda r: r)),
    "sd_ratio_without_r": Mistake(
        "slope", _at("slope", lambda sd_y, sd_x: sd_y / sd_x, lambda sd_y, sd_x: -sd_y / sd_x)
    ),
    "ratio_of_means": Mistake("slope", _at("slope", lambda mean_y, mean_x: mean_y / mean_x)),
    "mean_y_for_intercept": Mistake("intercept", _at("intercept", lambda mean_y: mean_y)),
    "mean_x_for_intercept": Mistake("intercept", _at("intercept", lambda mean_x: mean_x)),
    "intercept_added": Mistake(
        "intercept", _at("intercept", lambda mean_y, slope, mean_x: mean_y + slope * mean_x)
    ),
    "intercept_means_swapped": Mistake(
        "intercept", _at("intercept", lambda mean_x, slope, mean_y: mean_x - slope * mean_y)
    ),
    "r_in_intercept": Mistake(
        "intercept", _at("intercept", lambda mean_y, r, mean_x: mean_y - r * mean_x)
    ),
    "intercept_not_multiplied": Mistake(
        "intercept", _at("intercept", lambda mean_y, slope: mean_y - slope)
    ),
    "intercept_left_out": Mistake(
        "prediction", _on_the_line(lambda slope, predict_at: slope * predict_at)
    ),
    "coefficients_misapplied": Mistake(
        "prediction",
        _on_the_line(lambda slope, intercept, predict_at: slope + intercept * predict_at),
    ),
    "slope_sign_dropped": _unscreened(
        "prediction",
        _on_the_line(lambda intercept, slope, predict_at: intercept + abs(slope) * predict_at),
    ),
    "solved_for_x": Mistake(
        "prediction",
        _at("prediction", lambda predict_at, intercept, slope: (predict_at - intercept) / slope),
    ),
    "residual_reversed": Mistake(
        "residual", _at("residual", lambda fitted, residual_y: fitted - residual_y)
    ),
    "prediction_for_residual": Mistake("residual", _at("residual", lambda fitted: fitted)),
    "residual_from_mean": Mistake(
        "residual", _at("residual", lambda residual_y, mean_y: residual_y - mean_y)
    ),
    "residuals_not_squared": Mistake(
        "sse",
        _at(
            "sse",
            lambda xs, ys, intercept, slope: total(
                lambda x, y: abs(y - (intercept + slope * x)), xs, ys
            ),
        ),
    ),
    "explained_for_sse": Mistake("sse", _at("sse", lambda syy, sse: syy - sse)),
    "r_for_r_squared": Mistake("r_squared", _at("r_squared", lambda r: r, lambda r: abs(r))),
    "unexplained_share": Mistake("r_squared", _at("r_squared", lambda sse, syy: sse / syy)),
    "adjusted_r_squared": Mistake(
        "r_squared", _at("r_squared", lambda r_squared, n: 1 - (1 - r_squared) * (n - 1) / (n - 2))
    ),
    "slope_squared": Mistake("r_squared", _at("r_squared", lambda slope: slope**2)),
    "std_error_divisor": Mistake(
        "std_error",
        _at("std_error", lambda sse, n: sqrt(sse / n), lambda sse, n: sqrt(sse / (n - 1))),
    ),
    "std_error_not_rooted": Mistake("std_error", _at("std_error", lambda sse, n: sse / (n - 2))),
    "slope_std_error": Mistake(
        "std_error", _at("std_error", lambda std_error, sxx: std_error / sqrt(sxx))
    ),
    "wrong_sign": _unscreened("number"),
    "rounded_too_early": _unscreened("number"),
    "too_few_digits": _unscreened("number"),
    "decimal_slip": _unscreened("number"),
    "digits_transposed": _unscreened("number"),
    "impossible_value": _unscreened("number"),
    **dict.fromkeys(CHOICE_MISTAKES, _unscreened("choices")),
}


class Variant(NamedTuple):
    """One wrong formula for a stage."""

    mistake: str
    number: int
    formula: Formula


def variants_at(stage: str) -> tuple[Variant, ...]:
    return tuple(
        Variant(name, number, wrong)
        for name, mistake in MISTAKES.items()
        for number, wrong in enumerate(mistake.formulas.get(stage, ()))
    )
