"""The options of the stages that are about how the points lie."""

from grader.generation.options import Case, Options, all_of
from grader.generation.patterns import CURVES
from grader.regression.problem import Option

# The sizes of r that every textbook calls by the same word, with wide gaps between them.
_STRENGTHS = {"weak": (0.0, 0.25), "moderate": (0.55, 0.68), "strong": (0.87, 1.01)}


def direction(case: Case) -> Options:
    fit, right = case.pattern, None
    if fit.form in ("none", "quadratic"):
        if case.request.shows_points:
            right = "none" if fit.form == "none" else "turns"
    elif fit.form or (abs(fit.r) >= (0.7 if fit.n < 12 else 0.55) and fit.bend_share <= 0.08):
        right = "positive" if fit.r > 0 else "negative"
    misread = "pattern_in_noise" if right == "none" else "direction_misread"
    mistakes = dict.fromkeys(("positive", "negative", "turns"), misread)
    return all_of(right, mistakes | {"none": "association_missed"})


def strength(case: Case) -> Options:
    fit = case.pattern
    if case.request.shows_points and (fit.bend_share > 0.06 or fit.outlier is not None):
        return None
    size = abs(fit.r)
    right = next((word for word, (low, high) in _STRENGTHS.items() if low <= size <= high), None)
    mistakes = dict.fromkeys(_STRENGTHS, "strength_misjudged")
    return all_of(
        right, mistakes | {"by_sign": "sign_for_strength", "by_slope": "steepness_for_strength"}
    )


def form(case: Case) -> Options:
    right = case.pattern.form
    curved = right in CURVES
    mistakes = dict.fromkeys(CURVES, "curve_misnamed" if curved else "pattern_in_noise")
    mistakes["linear"] = "line_on_curve" if curved else "pattern_in_noise"
    return all_of(right, mistakes | {"none": "association_missed"})


def line_suitable(case: Case) -> Options:
    fit = case.pattern
    right = "curved" if fit.bent else {"linear": "straight", "none": "none"}.get(fit.form or "")
    mistakes = {
        "straight": "line_on_curve" if fit.bent else "pattern_in_noise",
        "curved": "pattern_in_noise",
        "none": "association_missed",
        "by_r": "line_on_curve",
    }
    return all_of(right, mistakes)


def outlier(case: Case) -> Options:
    fit, x, y = case.pattern, case.problem.x, case.problem.y
    if fit.outlier is None and fit.form != "linear":
        return None
    # The tempting points are those at the edges of the plot.
    edges = {column.index(pick(column)) for column in (x, y) for pick in (min, max)}
    rows = [] if fit.outlier is None else [fit.outlier]
    rows += [*case.rng.sample(sorted(edges), 2), *case.rng.sample(range(fit.n), fit.n)]
    points = list(dict.fromkeys((x[row], y[row]) for row in rows))[:3]
    options = [Option("point", "false_outlier", {"point_x": a, "point_y": b}) for a, b in points]
    if fit.outlier is None:
        return [*options, Option("none")]
    right = Option("point", None, options[0].figures)
    return [right, *options[1:], Option("none", "outlier_ignored")]


def outlier_effect(case: Case) -> Options:
    fit, right = case.pattern, None
    if fit.outlier is None:
        right = "unchanged" if fit.form == "linear" else None
    elif abs(fit.r) >= 0.3:
        rest = fit.without(fit.outlier)
        ratio = rest.slope / fit.slope
        if abs(rest.r) - abs(fit.r) >= 0.05:
            right = "steeper" if ratio >= 1.2 else "flatter" if 0 < ratio <= 1 / 1.2 else None
    misjudged = "false_outlier" if right == "unchanged" else "outlier_pull_misjudged"
    mistakes = dict.fromkeys(("steeper", "flatter", "steeper_weaker", "flatter_weaker"), misjudged)
    return all_of(right, mistakes | {"unchanged": "outlier_ignored"})


def residual_pattern(case: Case) -> Options:
    fit = case.pattern
    right = "curve" if fit.bent else "scatter" if fit.patternless else None
    mistakes = {
        "scatter": "line_on_curve",
        "curve": "pattern_in_noise",
        "balanced": "least_squares_misread",
        "not_zero": "certain_not_predicted",
    }
    return all_of(right, mistakes)
