"""How well the line fits: SSE, R squared and the standard error."""

from functools import partial
from math import inf

from grader.regression.formula import Formula, Number, formula, sqrt, total
from grader.regression.stage import Stage, Symbol, routes, wrong

_SSE_ROUTES = routes(
    lambda xs, ys, intercept, slope, cell, term: total(
        lambda x, y: term((y - cell(intercept + slope * x)) ** 2), xs, ys
    ),
    lambda syy, slope, sxy: syy - slope * sxy,
    lambda syy, r: syy * (1 - r**2),
    lambda syy, r_squared: syy * (1 - r_squared),
)

SSE_FROM_RESIDUALS = _SSE_ROUTES[0]
_SSE_REARRANGED = routes(
    lambda sum_yy, intercept, sum_y, slope, sum_xy: sum_yy - intercept * sum_y - slope * sum_xy,
    lambda syy, slope, sxx: syy - slope**2 * sxx,
    lambda divisor, sd_y, r: divisor * sd_y**2 * (1 - r**2),
    lambda divisor, sd_y, r_squared: divisor * sd_y**2 * (1 - r_squared),
    lambda divisor, sd_y, slope, sd_x: divisor * (sd_y**2 - slope**2 * sd_x**2),
)

_SSE = Stage(
    name="sse",
    routes=_SSE_ROUTES,
    routes_without_table=(*routes(lambda n, std_error: (n - 2) * std_error**2), *_SSE_ROUTES),
    rearranged=_SSE_REARRANGED,
    mistakes=(
        wrong(
            "residuals_not_squared",
            lambda xs, ys, intercept, slope: total(
                lambda x, y: abs(y - (intercept + slope * x)), xs, ys
            ),
        ),
        wrong("explained_for_sse", lambda syy, sse: syy - sse),
    ),
    symbol=Symbol("SSE", upright=True),
    spellings=(
        *("rss", "ssres", "sum squared errors", "sum squared residuals"),
        *("residual sum squares", "error sum squares"),
    ),
    topic="SSE",
    limits=(0, inf),
    shown_by_residuals=True,
)

# What software prints as R² for a line that is forced through the origin.
UNCENTRED_R_SQUARED = formula(lambda sse, sum_yy: 1 - sse / sum_yy)

SSR_FROM_TOTALS = formula(
    lambda intercept, sum_y, slope, sum_xy, n: intercept * sum_y + slope * sum_xy - sum_y**2 / n
)


def _share_explained(syy: Number, *inputs: Number) -> Number:
    return SSR_FROM_TOTALS.compute(*inputs) / syy


_R_SQUARED_ROUTES = routes(lambda sse, syy: 1 - sse / syy, lambda r: r**2)

_R_SQUARED = Stage(
    name="r_squared",
    routes=_R_SQUARED_ROUTES,
    routes_without_table=_R_SQUARED_ROUTES[::-1],
    rearranged=(Formula(_share_explained, ("syy", *SSR_FROM_TOTALS.inputs)),),
    mistakes=(
        wrong("r_for_r_squared", lambda r: r, lambda r: abs(r)),
        wrong("unexplained_share", lambda sse, syy: sse / syy),
        wrong("adjusted_r_squared", lambda r_squared, n: 1 - (1 - r_squared) * (n - 1) / (n - 2)),
        wrong("slope_squared", lambda slope: slope**2),
    ),
    symbol=Symbol("R", squared=True),
    spellings=("r2", "r square", "rsq", "coefficient determination"),
    topic="R squared",
    limits=(0, 1),
    share=True,
)

_FROM_SSE = formula(lambda sse, n: sqrt(sse / (n - 2)))


def _in_one_go(sse: Formula, n: Number, *inputs: Number) -> Number:
    """The standard error, as books give it with a formula for SSE under the root."""
    return _FROM_SSE.compute(sse.compute(*inputs), n)


_STANDARD_ERROR = Stage(
    name="std_error",
    routes=(_FROM_SSE,),
    rearranged=tuple(
        Formula(partial(_in_one_go, sse), ("n", *sse.inputs))
        for sse in (*_SSE_ROUTES[1:], *_SSE_REARRANGED)
    ),
    mistakes=(
        wrong(
            "std_error_divisor", lambda sse, n: sqrt(sse / n), lambda sse, n: sqrt(sse / (n - 1))
        ),
        wrong("std_error_not_rooted", lambda sse, n: sse / (n - 2)),
        wrong("slope_std_error", lambda std_error, sxx: std_error / sqrt(sxx)),
    ),
    symbol=Symbol("s", "e"),
    units="y",
    spellings=(
        *("se", "see", "s", "standard error"),
        *("standard error estimate", "residual standard error"),
    ),
    topic="Standard error",
    limits=(0, inf),
    shown_by_residuals=True,
)

STAGES = (_SSE, _R_SQUARED, _STANDARD_ERROR)
