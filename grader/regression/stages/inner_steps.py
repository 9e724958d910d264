"""Roots and ratios that a student writes down, and so rounds, inside one formula.

In t = r·√df / √(1 − r²) with a stated r, the two roots are all that there is to round.
"""

from collections.abc import Callable

from grader.regression.formula import Number, sqrt
from grader.regression.stage import Stage, routes


def _of_inference(name: str, *calculations: Callable[..., Number]) -> Stage:
    return Stage(
        name=name,
        inference="estimate",
        askable=False,
        routes=routes(*calculations),
        often_rounded_early=False,
    )


# From a table, the rounding of the standard deviations themselves leaves room enough.
_SD_RATIO = Stage(
    name="sd_ratio",
    askable=False,
    routes_without_table=routes(lambda sd_y, sd_x: sd_y / sd_x),
    sensitivity="steady",
    often_rounded_early=False,
)

STAGES = (
    _SD_RATIO,
    _of_inference("root_df", lambda df: sqrt(df)),
    _of_inference(
        "root_unexplained", lambda r: sqrt(1 - r**2), lambda r_squared: sqrt(1 - r_squared)
    ),
    _of_inference(
        "r_variance", lambda r, df: (1 - r**2) / df, lambda r_squared, df: (1 - r_squared) / df
    ),
    _of_inference("r_se", lambda r_variance: sqrt(r_variance)),
    _of_inference("root_sxx", lambda sxx: sqrt(sxx)),
    _of_inference("one_over_n", lambda n: 1 / n),
    _of_inference(
        "distance_term", lambda predict_at, mean_x, sxx: (predict_at - mean_x) ** 2 / sxx
    ),
    _of_inference("zero_term", lambda mean_x, sxx: mean_x**2 / sxx),
    _of_inference("root_at_zero", lambda one_over_n, zero_term: sqrt(one_over_n + zero_term)),
    _of_inference("root_for_mean", lambda leverage: sqrt(leverage)),
    _of_inference("root_for_prediction", lambda leverage: sqrt(1 + leverage)),
)

_MORE_ROUTES = {
    "t": routes(
        lambda r, root_df, root_unexplained: r * root_df / root_unexplained,
        lambda r, r_se: r / r_se,
    ),
    "slope_se": routes(lambda std_error, root_sxx: std_error / root_sxx),
    "intercept_se": routes(lambda std_error, root_at_zero: std_error * root_at_zero),
    "leverage": routes(lambda one_over_n, distance_term: one_over_n + distance_term),
    "mean_se": routes(lambda std_error, root_for_mean: std_error * root_for_mean),
    "prediction_se": routes(lambda std_error, root_for_prediction: std_error * root_for_prediction),
}
_MORE_WITHOUT_TABLE = {"slope": routes(lambda r, sd_ratio: r * sd_ratio)}


def with_inner_steps(stage: Stage) -> Stage:
    """The stage, with any routes by way of these steps after its own."""
    more, stated = (each.get(stage.name, ()) for each in (_MORE_ROUTES, _MORE_WITHOUT_TABLE))
    return stage.with_routes(more, without_table=stated)
