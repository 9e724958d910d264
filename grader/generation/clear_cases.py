"""Judging a choice where the points leave no doubt. Drawn data are redrawn until they do.

Each function gives None where two careful readers could differ.
"""

from grader.generation.options import Case, Judgement, judged

# The sizes of r that every textbook calls by the same word, with wide gaps between them.
_STRENGTHS = {"weak": (0.0, 0.25), "moderate": (0.55, 0.68), "strong": (0.87, 1.01)}


def sign_of(value: float) -> str:
    return "positive" if value > 0 else "negative"


def side_of(residual: float) -> str:
    return "positive_under" if residual > 0 else "negative_over"


def by_design(case: Case) -> str | None:
    """What a real association shows about cause."""
    return {"experiment": "cause", "observed": "association"}.get(case.request.recipe.design)


def direction(case: Case) -> Judgement | None:
    fit = case.pattern
    if fit.form in ("none", "quadratic"):
        right = "none" if fit.form == "none" else "turns"
        return judged(right, turns=bool(fit.rival_curves)) if case.request.shows_points else None
    plain = fit.form or (abs(fit.r) >= (0.7 if fit.n < 12 else 0.55) and fit.bend_share <= 0.08)
    return Judgement(sign_of(fit.r)) if plain else None


def strength(case: Case) -> Judgement | None:
    fit = case.pattern
    if case.request.shows_points and (fit.bend_share > 0.06 or fit.outlier is not None):
        return None
    words = (word for word, (low, high) in _STRENGTHS.items() if low <= abs(fit.r) <= high)
    return judged(next(words, None))


def form(case: Case) -> Judgement | None:
    return judged(case.pattern.form, **dict.fromkeys(case.pattern.rival_curves, True))


def line_suitable(case: Case) -> Judgement | None:
    fit = case.pattern
    by_form = {"linear": "straight", "none": "none"}
    right = "curved" if fit.bent else by_form.get(fit.form or "")
    return judged(right, curved=bool(fit.rival_curves))


def outlier(case: Case) -> Judgement | None:
    fit = case.pattern
    if fit.outlier is not None:
        return Judgement("point", ("none",) * fit.outlier_could_be_a_bend, fit.outlier)
    return Judgement("none") if fit.form == "linear" else None


def outlier_effect(case: Case) -> Judgement | None:
    fit = case.pattern
    if fit.outlier is None:
        return Judgement("unchanged") if fit.form == "linear" else None
    rest = fit.without(fit.outlier)
    if abs(fit.r) < 0.3 or abs(rest.r) - abs(fit.r) < 0.05:
        return None
    ratio = rest.slope / fit.slope
    right = "steeper" if ratio >= 1.2 else "flatter" if 0 < ratio <= 1 / 1.2 else None
    return judged(right, unchanged=fit.outlier_could_be_a_bend)


def residual_pattern(case: Case) -> Judgement | None:
    fit = case.pattern
    right = "curve" if fit.bent else "fan" if fit.fans else "scatter" if fit.patternless else None
    return judged(right, fan=fit.could_fan)


def slope_sign(case: Case) -> Judgement | None:
    r = case.pattern.r
    # A sign that has to be judged by eye must be plainer than one that is stated or worked out.
    by_eye = "r" not in case.problem.given and not case.problem.table
    return Judgement(sign_of(r)) if abs(r) >= (0.55 if by_eye else 0.05) else None


def intercept_meaning(case: Case) -> Judgement | None:
    fit, recipe = case.pattern, case.request.recipe
    beyond = fit.beyond(0)
    if beyond >= 0.5:
        # An intercept that is believable, by design or by the author's word on their own table,
        # gives a sound reason to pick "at zero".
        believable = recipe.zero_x_makes_sense and (recipe.intercept or recipe.x)
        return None if believable else Judgement("no_meaning")
    if beyond <= (0.1 if recipe.zero_x_makes_sense else 0) and fit.bend_share <= 0.06:
        return Judgement("at_zero") if fit.believable_at_zero else None
    return None


def residual_meaning(case: Case) -> Judgement | None:
    ys, residual = case.pattern.ys, case.value("residual") or 0.0
    return Judgement(side_of(residual)) if abs(residual) >= 0.01 * (max(ys) - min(ys)) else None


def prediction_trust(case: Case) -> Judgement | None:
    fit = case.pattern
    beyond = fit.beyond(float(case.problem.given["predict_at"]))
    if beyond >= 0.25:
        return Judgement("outside")
    straight = abs(fit.r) >= 0.7 and fit.bend_share <= 0.06 and fit.outlier is None
    return Judgement("inside") if not beyond and straight else None


def causation(case: Case) -> Judgement | None:
    fit = case.pattern
    # With a t statistic of 3, chance is not a fair explanation.
    beyond_chance = fit.t >= 3 or (fit.bent and case.request.shows_points)
    return judged(by_design(case)) if beyond_chance else None
