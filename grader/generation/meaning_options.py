"""The options of the stages that are about what the data and the line mean."""

from collections.abc import Callable

from grader.generation.options import Case, Options, all_of


def fixed(right: str, **wrong: str) -> Callable[[Case], Options]:
    """For a stage whose right option is the same whatever the data."""
    return lambda case: all_of(right, wrong)


def slope_sign(case: Case) -> Options:
    r = case.pattern.r
    # A sign that has to be judged by eye must be plainer than one that is stated or worked out.
    by_eye = "r" not in case.problem.given and not case.problem.table
    if abs(r) < (0.55 if by_eye else 0.05):
        return None
    mistakes = dict.fromkeys(("positive", "negative", "by_spread", "by_means"), "sign_disagrees")
    return all_of("positive" if r > 0 else "negative", mistakes)


def slope_meaning(case: Case) -> Options:
    wrong = {
        "certain": "certain_not_predicted",
        "reversed": "roles_reversed",
        "at_zero": "coefficient_misread",
    }
    # In an experiment, the causal reading is sound.
    if case.request.recipe.design == "observed":
        wrong["causal"] = "causal_claim"
    return all_of("predicted", wrong)


def intercept_meaning(case: Case) -> Options:
    fit, recipe = case.pattern, case.request.recipe
    low, high = min(fit.xs), max(fit.xs)
    # How far x = 0 lies outside the data, in widths of the data.
    beyond = max(low, -high, 0) / (high - low)
    right = None
    if beyond >= 0.5:
        # An intercept that was made to be believable gives a sound reason to pick "at zero".
        right = None if recipe.zero_x_makes_sense and recipe.intercept else "no_meaning"
    elif beyond <= (0.1 if recipe.zero_x_makes_sense else 0) and not fit.bent:
        # A negative price or count would give a sound reason to pick "no meaning".
        believable = fit.intercept > 0 or min(fit.ys) < 0
        right = "at_zero" if believable and fit.bend_share <= 0.06 else None
    mistakes = {
        "at_zero": "intercept_outside_data",
        "no_meaning": "range_misread",
        "per_unit": "coefficient_misread",
        "reversed": "roles_reversed",
    }
    return all_of(right, mistakes)


def residual_meaning(case: Case) -> Options:
    fit, problem = case.pattern, case.problem
    residual = problem.floats(("residual",))["residual"]
    if abs(residual) < 0.01 * (max(fit.ys) - min(fit.ys)):
        return None
    keys = ("positive_under", "positive_over", "negative_under", "negative_over")
    right = "positive_under" if residual > 0 else "negative_over"
    return all_of(right, dict.fromkeys(keys, "residual_side"))


def prediction_trust(case: Case) -> Options:
    fit, at = case.pattern, float(case.problem.given["predict_at"])
    low, high = min(fit.xs), max(fit.xs)
    right = None
    if max(low - at, at - high) >= 0.25 * (high - low):
        right = "outside"
    elif low <= at <= high and abs(fit.r) >= 0.7 and fit.bend_share <= 0.06:
        right = "inside" if fit.outlier is None else None
    mistakes = {
        "inside": "extrapolation_trusted",
        "outside": "range_misread",
        "anywhere": "extrapolation_trusted",
        "exact": "certain_not_predicted",
    }
    return all_of(right, mistakes)


def causation(case: Case) -> Options:
    fit = case.pattern
    # The slope's t statistic is at least 3, so that chance is not a fair explanation.
    beyond_chance = fit.r**2 * (fit.n - 2) >= 9 * (1 - fit.r**2)
    if not (beyond_chance or (fit.bent and case.request.shows_points)):
        return None
    mistakes = {
        "cause": "causal_claim",
        "association": "cause_dismissed",
        "reversed": "causal_claim",
        "no_effect": "cause_dismissed",
    }
    return all_of(
        "cause" if case.request.recipe.design == "experiment" else "association", mistakes
    )
