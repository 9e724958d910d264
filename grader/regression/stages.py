"""Every stage and its sound routes. The first route that can be used defines the stage.

Besides other stages, a route may take what a problem provides: the columns `xs` and `ys`, `n`, the
standard deviation's `divisor`, `predict_at`, `residual_x` and `residual_y`. `cell` and `term` mark
the entries of a working table, which a student may round as they write them down.
"""

from functools import cache

from grader.regression.formula import MIRROR, Formula, formula, sqrt, total, unrounded

R_FROM_Z_SCORES = formula(
    lambda xs, ys, mean_x, mean_y, sd_x, sd_y, divisor, cell, term: (
        total(lambda x, y: term(cell((x - mean_x) / sd_x) * cell((y - mean_y) / sd_y)), xs, ys)
        / divisor
    )
)
INTERCEPT = formula(lambda mean_y, slope, mean_x: mean_y - slope * mean_x)

_OF_X: dict[str, tuple[Formula, ...]] = {
    "sum_x": (formula(lambda xs: total(unrounded, xs)),),
    "sum_xx": (formula(lambda xs, term: total(lambda x: term(x**2), xs)),),
    "mean_x": (formula(lambda sum_x, n: sum_x / n),),
    "sxx": (
        formula(lambda xs, mean_x, cell, term: total(lambda x: term(cell(x - mean_x) ** 2), xs)),
        formula(lambda sum_xx, sum_x, n: sum_xx - sum_x**2 / n),
        formula(lambda sum_xx, n, mean_x: sum_xx - n * mean_x**2),
    ),
    "sd_x": (formula(lambda sxx, divisor: sqrt(sxx / divisor)),),
}
_OF_Y = {MIRROR[stage]: tuple(f.mirrored() for f in routes) for stage, routes in _OF_X.items()}
_ON_THE_LINE = (
    formula(lambda intercept, slope, predict_at: intercept + slope * predict_at),
    formula(lambda mean_y, slope, predict_at, mean_x: mean_y + slope * (predict_at - mean_x)),
)

ROUTES: dict[str, tuple[Formula, ...]] = {
    **_OF_X,
    **_OF_Y,
    "sum_xy": (formula(lambda xs, ys, term: total(lambda x, y: term(x * y), xs, ys)),),
    "sxy": (
        formula(
            lambda xs, ys, mean_x, mean_y, cell, term: total(
                lambda x, y: term(cell(x - mean_x) * cell(y - mean_y)), xs, ys
            )
        ),
        formula(lambda sum_xy, sum_x, sum_y, n: sum_xy - sum_x * sum_y / n),
        formula(lambda sum_xy, n, mean_x, mean_y: sum_xy - n * mean_x * mean_y),
    ),
    "r": (
        formula(lambda sxy, sxx, syy: sxy / sqrt(sxx * syy)),
        formula(lambda sxy, divisor, sd_x, sd_y: sxy / (divisor * sd_x * sd_y)),
        R_FROM_Z_SCORES,
        formula(lambda slope, sd_x, sd_y: slope * sd_x / sd_y),
    ),
    "slope": (
        formula(lambda r, sd_y, sd_x: r * sd_y / sd_x),
        formula(lambda sxy, sxx: sxy / sxx),
    ),
    "intercept": (INTERCEPT,),
    "prediction": _ON_THE_LINE,
    # ŷ at the residual's point: a step of its own, though never asked.
    "fitted": tuple(f.renamed({"predict_at": "residual_x"}) for f in _ON_THE_LINE),
    "residual": (formula(lambda residual_y, fitted: residual_y - fitted),),
    "sse": (
        formula(
            lambda xs, ys, intercept, slope, cell, term: total(
                lambda x, y: term((y - cell(intercept + slope * x)) ** 2), xs, ys
            )
        ),
        formula(lambda syy, slope, sxy: syy - slope * sxy),
        formula(lambda syy, r: syy * (1 - r**2)),
        formula(lambda syy, r_squared: syy * (1 - r_squared)),
    ),
    "r_squared": (formula(lambda sse, syy: 1 - sse / syy), formula(lambda r: r**2)),
    "std_error": (formula(lambda sse, n: sqrt(sse / (n - 2))),),
}

_SXX_FROM_SD = formula(lambda divisor, sd_x: divisor * sd_x**2)
# Where a problem gives summaries and no table, these routes replace the ones above.
ROUTES_FROM_SUMMARIES: dict[str, tuple[Formula, ...]] = {
    "sxx": (_SXX_FROM_SD,),
    "syy": (_SXX_FROM_SD.mirrored(),),
    "sxy": (formula(lambda divisor, r, sd_x, sd_y: divisor * r * sd_x * sd_y),),
    "r_squared": ROUTES["r_squared"][::-1],
}

MEANS = ("mean_x", "mean_y")
CENTRED = ("sxx", "syy", "sxy")
# The routes that are sound with an unrounded mean only.
FROM_THE_MEANS = {stage: ROUTES[stage][-1] for stage in CENTRED}

TOTALS = ("sum_x", "sum_y", "sum_xx", "sum_yy", "sum_xy")
# The order of working: every stage comes after those that define it.
STEPS = (
    *TOTALS,
    *("mean_x", "mean_y", "sxx", "syy", "sxy", "sd_x", "sd_y", "r", "slope", "intercept"),
    *("prediction", "fitted", "residual", "sse", "r_squared", "std_error"),
)
NUMERIC_STAGES = tuple(step for step in STEPS if step != "fitted")
EQUATION = "equation"
COEFFICIENTS = ("slope", "intercept")
CHOICE_STAGES = (
    *("data_suitable", "roles", "direction", "strength", "form", "outlier", "outlier_effect"),
    *("line_suitable", "slope_sign", "units", "slope_meaning", "intercept_meaning"),
    *("least_squares_meaning", "residual_meaning", "residual_pattern", "r_squared_meaning"),
    *("std_error_meaning", "prediction_trust", "causation", "pairing"),
)
STAGES = (*NUMERIC_STAGES, EQUATION, *CHOICE_STAGES)
DEFAULT_STAGES = ("mean_x", "mean_y", "r", "slope", "intercept")


@cache
def numeric_stages(asked: tuple[str, ...]) -> tuple[str, ...]:
    """The numbers behind the asked stages, in the order of working."""
    wanted = {*asked, *(COEFFICIENTS if EQUATION in asked else ())}
    return tuple(stage for stage in NUMERIC_STAGES if stage in wanted)
