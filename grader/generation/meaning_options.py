"""The options of the stages that are about what the line means, given which one is right.

A key such as "predicted.rises" is one form of the option "predicted". A form is true just where
its option is, so an instructor's wording of the option can stand in for it.
"""

from collections.abc import Mapping
from math import isclose

from grader.generation.options import Case, Judgement, all_of
from grader.generation.quoted_numbers import Change, change_along, far_from, line_value, quotable
from grader.generation.story_facts import kind_of_records, units_are_for_x, y_explains
from grader.regression.problem import Figure, Option

_WRONG_OFFERED = 4
# The size of r from which the direction is plain to the eye.
_PLAIN_TREND = 0.55
# And from which the eye can judge the slope to within a factor of two.
_PLAIN_SLOPE = 0.8
# How far R² must be from a half, for "more than half" or "less than half" to be beyond doubt.
_CLEAR_OF_HALF = 0.04
# Within this factor, one typical distance is "about" another.
_ABOUT_THE_SAME = 1.4


def _quoting(options: list[Option], form: str, **figures: Figure) -> list[Option]:
    """The options in another form, which quotes these figures."""
    return [Option(f"{each.key}.{form}", each.mistake, figures) for each in options]


def _some_of(case: Case, right: tuple[str, ...], wrong: Mapping[str, str]) -> list[Option]:
    """One of several true statements, and a few of the false ones."""
    offered = case.rng.sample(list(wrong), min(_WRONG_OFFERED, len(wrong)))
    return all_of(case.rng.choice(right), {key: wrong[key] for key in offered})


def data_suitable(case: Case, judgement: Judgement) -> list[Option]:
    right = kind_of_records(case.request.scheme.stages, case.problem)
    mistakes = {"equal_counts": "pairing_ignored"}
    mistakes |= dict.fromkeys(("categories", "units", "separate", "paired"), "data_misjudged")
    return all_of(right, mistakes)


def units(case: Case, judgement: Judgement) -> list[Option]:
    # The options with each slope: first the one whose intercept fits it, and then the other.
    sound, inverted = ("y_per_x", "intercept_x"), ("both_x", "x_per_y")
    if units_are_for_x(case.request.scheme.stages, case.problem):
        sound, inverted = inverted, sound
    mistakes = dict.fromkeys(inverted[::-1], "units_inverted")
    return all_of(sound[0], mistakes | dict.fromkeys((sound[1], "exchanged"), "units_misassigned"))


def roles(case: Case, judgement: Judgement) -> list[Option]:
    right = "y_explains" if y_explains(case.request.scheme.stages, case.problem) else "x_explains"
    mistakes = dict.fromkeys(("x_explains", "y_explains"), "roles_reversed")
    return all_of(right, mistakes | {"same": "roles_ignored", "size": "roles_ignored"})


def pairing(case: Case, judgement: Judgement) -> list[Option]:
    right = ("same_case", "same_case.positive", "same_case.sxy")
    wrong = dict.fromkeys(("means", "spreads", "no_need", "sort_first"), "pairing_ignored")
    x, y = case.problem.x, case.problem.y
    if not (x and case.request.shows_points):
        return _some_of(case, right, wrong)
    if sorted(zip(x, y, strict=True)) == list(zip(sorted(x), sorted(y), strict=True)):
        # Sorting leaves these rows whole, so no option may be wrong for saying "change nothing".
        del wrong["no_need"]
        return all_of("in_order", wrong | {"rows_broken": "pairing_ignored"})
    del wrong[case.rng.choice(list(wrong))]
    return _some_of(case, right, wrong | {"in_order": "pairing_ignored"})


def least_squares_meaning(case: Case, judgement: Judgement) -> list[Option]:
    right = ("vertical", "vertical.unexplained", "vertical.no_trend")
    wrong = ("horizontal", "perpendicular", "most_points", "halves", "balanced", "unsquared")
    return _some_of(case, right, dict.fromkeys(wrong, "least_squares_misread"))


def slope_sign(case: Case, judgement: Judgement) -> list[Option]:
    keys = ("positive", "negative", "by_spread", "by_means")
    return all_of(judgement.right, dict.fromkeys(keys, "sign_disagrees"))


def slope_meaning(case: Case, judgement: Judgement) -> list[Option]:
    wrong = {
        "certain": "certain_not_predicted",
        "reversed": "roles_reversed",
        "at_zero": "coefficient_misread",
    }
    # In an experiment, the causal reading is sound.
    if case.request.recipe.design == "observed":
        wrong["causal"] = "causal_claim"
    if case.fits_exactly:
        del wrong["certain"]
    slope = line_value(case, "slope")
    change = change_along(case, slope) if slope else None
    if not slope or change is None:
        return all_of(judgement.right, wrong)

    wrong = {key: m for key, m in wrong.items() if not _could_hold(case, key, change, slope)}
    way, other_way = ("rises", "falls") if slope > 0 else ("falls", "rises")
    stated = "slope" in case.problem.given
    # Where the direction is asked as well, the options must not agree on it.
    telling = not stated and not {"direction", "slope_sign"}.isdisjoint(case.request.scheme.ask)
    forms = {"certain": other_way, "reversed": other_way} if telling else {}
    forms["at_zero"] = "quoted"
    false = [(f"{key}.{forms.get(key, way)}", mistake) for key, mistake in wrong.items()]
    figures = change._asdict()
    # A rival is worded as the right option is, and only the student's own line tells them apart.
    rivals = _of_other_size(case, change, way)
    if stated or abs(_r_shown(case)) >= _PLAIN_TREND:
        wrong_way = f"wrong_way.{other_way}", "direction_misread"
        if rivals:
            false.append(wrong_way)
        else:
            rivals.append(Option(*wrong_way, figures))
    rivals = case.rng.sample(rivals, min(1, len(rivals)))
    offered = case.rng.sample(false, min(len(false), _WRONG_OFFERED - len(rivals)))
    # The rest quote either size, or the commonest number would be the right one.
    changes = [change, *(Change(**rival.figures) for rival in rivals)]
    others = []
    for key, mistake in offered:
        false_of = [each for each in changes if not _could_hold(case, key, each, slope)]
        others.append(Option(key, mistake, case.rng.choice(false_of)._asdict()))
    return [Option(f"{judgement.right}.{way}", None, figures), *rivals, *others]


def _could_hold(case: Case, key: str, change: Change, slope: float) -> bool:
    """Whether a wrong reading of the slope would be true by chance, if it quoted this change."""
    size = float(change.size)
    if key.startswith("reversed"):
        # The two lines' slopes multiply to r squared.
        return 0.25 <= size / float(change.step) * abs(slope) <= 1.33
    at_zero = line_value(case, "intercept") or 0.0
    return key.startswith("at_zero") and isclose(size, at_zero, rel_tol=0.25)


def _of_other_size(case: Case, change: Change, way: str) -> list[Option]:
    """Statements that are wrong only in their number, where no working is needed to tell."""
    slope, rivals = case.problem.given.get("slope"), []
    if slope is not None or (case.request.shows_points and abs(_r_shown(case)) >= _PLAIN_SLOPE):
        figures = far_from(case, change)._asdict()
        rivals.append(Option(f"wrong_size.{way}", "change_misjudged", figures))
    if slope is not None and change.step != 1:
        figures = change._replace(size=max(slope, -slope))._asdict()
        rivals.append(Option(f"unscaled.{way}", "change_unscaled", figures))
    return rivals


def _r_shown(case: Case) -> float:
    """The correlation, if the sheet states it or has the points to judge it by. Otherwise 0."""
    if "r" in case.problem.given:
        return float(case.problem.given["r"])
    return case.pattern.r if case.problem.x and case.request.shows_points else 0.0


def intercept_meaning(case: Case, judgement: Judgement) -> list[Option]:
    mistakes = {"at_zero": "intercept_outside_data", "no_meaning": "range_misread"}
    if judgement.right == "predicted":
        # This option takes no side on whether x = 0 is near enough, so neither side is offered.
        mistakes = {} if case.fits_exactly else {"certain": "certain_not_predicted"}
    mistakes |= {"per_unit": "coefficient_misread", "reversed": "roles_reversed"}
    options = all_of(judgement.right, mistakes)
    size = quotable(case, "intercept", line_value(case, "intercept"))
    slope = line_value(case, "slope") or 0.0
    # With such a slope, a wrong option's number would be right by chance.
    if size is None or any(isclose(slope, each, rel_tol=0.15) for each in (float(size), -1)):
        return options
    return _quoting(options, "quoted", size=size)


def r_squared_meaning(case: Case, judgement: Judgement) -> list[Option]:
    wrong = ("on_line", "predictions", "unexplained", "per_unit")
    options = all_of(judgement.right, dict.fromkeys(wrong, "r_squared_misread"))
    share = case.value("r_squared")
    # Near a half, as much is unexplained as explained. And the share would tell the strength.
    if share is None or abs(share - 0.5) < _CLEAR_OF_HALF or "strength" in case.request.scheme.ask:
        return options
    if case.fits_exactly:  # then most points do lie on the line, and its predictions come true
        return options
    if quotable(case, "r_squared", share) is not None and 0.01 < share < 0.99:
        return _quoting(options, "quoted", percent=round(100 * share))
    return _quoting(options, "over_half" if share > 0.5 else "under_half")


def std_error_meaning(case: Case, judgement: Judgement) -> list[Option]:
    wrong = dict.fromkeys(("largest", "about_mean", "of_slope", "in_x"), "std_error_misread")
    size = quotable(case, "std_error", case.value("std_error"))
    if size is None:
        return _some_of(case, (judgement.right, f"{judgement.right}.twice"), wrong)
    for key, ratio in _ratios_to_std_error(case).items():
        if 1 / _ABOUT_THE_SAME < ratio < _ABOUT_THE_SAME:
            del wrong[key]
    return _quoting(all_of(judgement.right, wrong), "quoted", size=size)


def _ratios_to_std_error(case: Case) -> dict[str, float]:
    """What each wrong reading is really about, over the standard error, where that is known."""
    std_error, slope = case.value("std_error"), line_value(case, "slope")
    share, sd_y, sxx = map(case.value, ("r_squared", "sd_y", "sxx"))
    ratios = {}
    if std_error and sd_y:
        ratios["about_mean"] = sd_y / std_error
    elif share is not None and share < 1:
        ratios["about_mean"] = (1 - share) ** -0.5
    if sxx:
        ratios["of_slope"] = sxx**-0.5
    if slope:
        ratios["in_x"] = 1 / abs(slope)
    return ratios


def residual_meaning(case: Case, judgement: Judgement) -> list[Option]:
    keys = ("positive_under", "positive_over", "negative_under", "negative_over")
    return all_of(judgement.right, dict.fromkeys(keys, "residual_side"))


def prediction_trust(case: Case, judgement: Judgement) -> list[Option]:
    mistakes = {
        "inside": "extrapolation_trusted",
        "outside": "range_misread",
        "anywhere": "extrapolation_trusted",
        "exact": "certain_not_predicted",
    }
    return all_of(judgement.right, mistakes)


def causation(case: Case, judgement: Judgement) -> list[Option]:
    mistakes = {
        "cause": "causal_claim",
        "association": "cause_dismissed",
        "reversed": "causal_claim",
        "no_effect": "cause_dismissed",
    }
    if judgement.right == "association":
        del mistakes["association"]
        return _some_of(case, ("association", "association.predicts"), mistakes)
    return all_of(judgement.right, mistakes)
