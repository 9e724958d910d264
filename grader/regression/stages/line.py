"""The correlation, the fitted line, and values along that line."""

from collections.abc import Mapping
from functools import partial

from grader.regression.formula import Formula, Number, formula, sqrt, total
from grader.regression.stage import Stage, Symbol, WrongMethod, routes, wrong

EQUATION = "equation"
COEFFICIENTS = ("slope", "intercept")

R_FROM_Z_SCORES = formula(
    lambda xs, ys, mean_x, mean_y, sd_x, sd_y, divisor, cell, term: (
        total(lambda x, y: term(cell((x - mean_x) / sd_x) * cell((y - mean_y) / sd_y)), xs, ys)
        / divisor
    )
)
R_FROM_COVARIANCE = (
    formula(lambda covariance, sd_x, sd_y: covariance / (sd_x * sd_y)),
    formula(lambda covariance, variance_x, variance_y: covariance / sqrt(variance_x * variance_y)),
)
SLOPE_FROM_SUMS = formula(lambda sxy, sxx: sxy / sxx)
INTERCEPT = formula(lambda mean_y, slope, mean_x: mean_y - slope * mean_x)

# Beyond this x, the slope's last digit moves the line by dozens of its own.
_FAR_FROM_ZERO = 40


def is_far_from_zero(values: Mapping[str, Number]) -> bool:
    """Whether x is so large, as years and heights are, that it magnifies a rounded slope."""
    return bool(abs(values.get("mean_x", 0)) > _FAR_FROM_ZERO)


_R_ROUTES = (
    formula(lambda sxy, sxx, syy: sxy / sqrt(sxx * syy)),
    formula(lambda sxy, divisor, sd_x, sd_y: sxy / (divisor * sd_x * sd_y)),
    *R_FROM_COVARIANCE,
    R_FROM_Z_SCORES,
    formula(lambda slope, sd_x, sd_y: slope * sd_x / sd_y),
)
# R² gives the size of r, and the slope its sign.
_R_FROM_R_SQUARED = formula(lambda slope, r_squared: slope / abs(slope) * sqrt(r_squared))

_R = Stage(
    name="r",
    routes=_R_ROUTES,
    routes_without_table=(*_R_ROUTES, _R_FROM_R_SQUARED),
    rearranged=routes(
        # The geometric mean of the two regression coefficients, and the root of R².
        lambda sxy, sxx, syy, cell: sxy / abs(sxy) * sqrt(cell(sxy / sxx) * cell(sxy / syy)),
        lambda sxy, sxx, syy, cell: sxy / abs(sxy) * sqrt(cell(sxy**2 / (sxx * syy))),
    ),
    mistakes=(
        wrong("r_squared_for_r", lambda r: r**2),
        wrong("r_missing_root", lambda sxy, sxx, syy: sxy / (sxx * syy)),
        wrong("mixed_divisors", lambda r, n: r * (n - 1) / n, lambda r, n: r * n / (n - 1)),
        wrong("r_not_divided", lambda sxy, sd_x, sd_y: sxy / (sd_x * sd_y)),
        wrong("covariance_for_r", lambda sxy, divisor: sxy / divisor),
        wrong("slope_for_r", lambda sxy, sxx: sxy / sxx),
    ),
    symbol=Symbol("r"),
    spellings=("correlation", "correlation coefficient", "corr", "pearson r", "pearsons r", "rxy"),
    topic="Correlation",
    limits=(-1, 1),
    share=True,
    sensitivity="steady",
)

_SLOPE = Stage(
    name="slope",
    routes=(
        formula(lambda r, sd_y, sd_x: r * sd_y / sd_x),
        SLOPE_FROM_SUMS,
        formula(lambda covariance, variance_x: covariance / variance_x),
    ),
    mistakes=(
        wrong("through_origin", lambda sum_xy, sum_xx: sum_xy / sum_xx),
        wrong(
            "mixed_divisors",
            lambda slope, n: slope * (n - 1) / n,
            lambda slope, n: slope * n / (n - 1),
        ),
        wrong("inverted_sd_ratio", lambda r, sd_x, sd_y: r * sd_x / sd_y),
        wrong("inverted_slope", lambda sxx, sxy: sxx / sxy),
        wrong("r_for_slope", lambda r: r),
        wrong(
            "sd_ratio_without_r", lambda sd_y, sd_x: sd_y / sd_x, lambda sd_y, sd_x: -sd_y / sd_x
        ),
        wrong("sd_x_left_out", lambda r, sd_y: r * sd_y, screened=False),
        wrong("ratio_of_means", lambda mean_y, mean_x: mean_y / mean_x),
    ),
    symbol=Symbol("b", "1"),
    symbol_under={
        "a+bx": Symbol("b"),
        "ax+b": Symbol("a"),
        "mx+b": Symbol("m"),
        "mx+c": Symbol("m"),
    },
    units="y_per_x",
    spellings=("gradient", "b1", "beta1", "m", "regression coefficient"),
    topic="Slope",
    sensitivity="steady",
    carried_as_fraction=True,
)

_INTERCEPT = Stage(
    name="intercept",
    routes=(INTERCEPT,),
    mistakes=(
        wrong("mean_y_for_intercept", lambda mean_y: mean_y),
        wrong("mean_x_for_intercept", lambda mean_x: mean_x),
        wrong("intercept_added", lambda mean_y, slope, mean_x: mean_y + slope * mean_x),
        wrong("intercept_means_swapped", lambda mean_x, slope, mean_y: mean_x - slope * mean_y),
        wrong("r_in_intercept", lambda mean_y, r, mean_x: mean_y - r * mean_x),
        wrong("intercept_not_multiplied", lambda mean_y, slope: mean_y - slope),
    ),
    symbol=Symbol("b", "0"),
    symbol_under={
        "a+bx": Symbol("a"),
        "ax+b": Symbol("b"),
        "mx+b": Symbol("b"),
        "mx+c": Symbol("c"),
    },
    units="y",
    spellings=("y intercept", "y int", "constant", "b0", "beta0", "c"),
    topic="Intercept",
    sensitivity="along_line",
    carried_as_fraction=True,
)

_EQUATION = Stage(
    name=EQUATION,
    kind="line",
    parts=COEFFICIENTS,
    spellings=(
        *("line", "regression line", "regression equation", "equation line", "fitted line"),
        *("least squares line", "line best fit"),
    ),
)

# Wrong ways to use the line, which spoil a residual as they do a prediction.
_LINE_MISUSED = (
    wrong("intercept_left_out", lambda slope, predict_at: slope * predict_at),
    wrong(
        "coefficients_misapplied",
        lambda slope, intercept, predict_at: slope + intercept * predict_at,
    ),
    wrong(
        "slope_sign_dropped",
        lambda intercept, slope, predict_at: intercept + abs(slope) * predict_at,
        screened=False,
    ),
)

# The regression method: x in standard units, times r, and back into the units of y.
_BY_Z_SCORES = routes(
    lambda mean_y, r, predict_at, mean_x, sd_x, sd_y, cell: (
        mean_y + cell(r * cell((predict_at - mean_x) / sd_x)) * sd_y
    ),
    lambda mean_y, r, predict_at, mean_x, sd_x, sd_y, cell: (
        mean_y + r * cell((predict_at - mean_x) / sd_x) * sd_y
    ),
)

_PREDICTION = Stage(
    name="prediction",
    routes=routes(
        lambda intercept, slope, predict_at: intercept + slope * predict_at,
        lambda mean_y, slope, predict_at, mean_x: mean_y + slope * (predict_at - mean_x),
    ),
    rearranged=_BY_Z_SCORES,
    mistakes=(
        *_LINE_MISUSED,
        wrong(
            "solved_for_x", lambda predict_at, intercept, slope: (predict_at - intercept) / slope
        ),
    ),
    symbol=Symbol("y", accent="hat"),
    units="y",
    spellings=("predicted", "predict", "predicted value", "predicted y"),
    topic="Prediction",
    sensitivity="along_line",
)

_AT_THE_RESIDUAL = {"predict_at": "residual_x"}

# ŷ at the residual's point.
_FITTED = Stage(
    name="fitted",
    askable=False,
    often_rounded_early=False,
    routes=tuple(route.renamed(_AT_THE_RESIDUAL) for route in _PREDICTION.routes),
    symbol=_PREDICTION.symbol,
    units="y",
    sensitivity="along_line",
    carried_as_fraction=True,
)


def _distance_from(height: Formula, y: Number, *inputs: Number) -> Number:
    return y - height.compute(*inputs)


def _residuals_from(predictions: tuple[Formula, ...]) -> tuple[Formula, ...]:
    heights = (each.renamed(_AT_THE_RESIDUAL) for each in predictions)
    return tuple(Formula(partial(_distance_from, h), ("residual_y", *h.inputs)) for h in heights)


def _inside_a_residual(misuse: WrongMethod) -> WrongMethod:
    return misuse._replace(formulas=_residuals_from(misuse.formulas), mended_at="fitted")


_RESIDUAL = Stage(
    name="residual",
    routes=routes(lambda residual_y, fitted: residual_y - fitted),
    rearranged=_residuals_from(_BY_Z_SCORES),
    mistakes=(
        *map(_inside_a_residual, _LINE_MISUSED),
        wrong("residual_reversed", lambda fitted, residual_y: fitted - residual_y),
        wrong("prediction_for_residual", lambda fitted: fitted),
        wrong("residual_from_mean", lambda residual_y, mean_y: residual_y - mean_y),
    ),
    symbol=Symbol("e"),
    units="y",
    spellings=("resid", "e"),
    topic="Residual",
    sensitivity="along_line",
    shown_by_residuals=True,
)

STAGES = (_R, _SLOPE, _INTERCEPT, _EQUATION, _PREDICTION, _FITTED, _RESIDUAL)
