"""The values that a sheet states: summaries, a fitted line, and the points to work at."""

from decimal import Decimal
from math import ceil, floor
from random import Random

from grader.generation.patterns import Pattern
from grader.generation.recipe import Recipe, Request
from grader.marking.precision import magnitude
from grader.regression.problem import Figure, Problem

Column = tuple[Figure, ...]

_STATED = {
    "summaries": ("mean_x", "mean_y", "sd_x", "sd_y", "r"),
    "r": ("r",),
    "line": ("slope", "intercept"),
}
_AT_A_NEW_X = {"prediction", "prediction_trust"}
_AT_AN_OBSERVED_POINT = {"residual", "residual_meaning"}


def given_names(gives: tuple[str, ...], ask: tuple[str, ...]) -> tuple[str, ...]:
    """The names that a problem's `given` will hold."""
    names = [name for kind in gives for name in _STATED.get(kind, ())]
    names += ["n"] * ("summaries" in gives)
    names += ["predict_at"] * bool(_AT_A_NEW_X.intersection(ask))
    names += ["residual_x", "residual_y"] * bool(_AT_AN_OBSERVED_POINT.intersection(ask))
    return tuple(dict.fromkeys(names))


def pose(request: Request, x: Column, y: Column, rng: Random) -> Problem:
    """The problem that a sheet makes of these pairs."""
    names = given_names(request.gives, request.scheme.ask)
    table = "data" in request.gives
    given: dict[str, Figure] = {}
    stated = tuple(name for name in names if any(name in each for each in _STATED.values()))
    if stated:
        values = Problem(x, y, sd_divisor=request.sd_divisor).floats(stated)
        # Beside the table, what is stated has to agree with what a student can work out.
        # Alone, r needs the extra digit to differ from one student to the next.
        places = 3 if table or stated == ("r",) else 2
        given = {name: _figure(values[name], places) for name in stated}
        if "line" in request.gives and not table:
            through_means = values["mean_y"] - float(given["slope"]) * values["mean_x"]
            given["intercept"] = _figure(through_means, 2)
    if "n" in names:
        given["n"] = len(x)
    if "predict_at" in names:
        given["predict_at"] = _predict_at(request.recipe, x, y, rng)
    if "residual_x" in names:
        row = _residual_row(request.recipe, x, y, rng)
        given |= {"residual_x": x[row], "residual_y": y[row]}
    return Problem(x, y, given, table, request.sd_divisor)


def _figure(value: float, places: int) -> Figure:
    """Rounded for print, with as many significant figures as decimals at least."""
    places = max(places, places - 1 - magnitude(value)) if abs(value) > 1e-9 else 0
    figure = round(Decimal(repr(value)), places)
    return int(figure) if figure == int(figure) else figure.normalize()


def _residual_row(recipe: Recipe, x: Column, y: Column, rng: Random) -> int:
    """A point that is plainly off the line, and not at the mean, where the slope plays no part."""
    if recipe.residual_at is not None:
        return x.index(recipe.residual_at)
    fit = Pattern(x, y)
    alone = [row for row, each in enumerate(x) if x.count(each) == 1] or range(fit.n)
    telling = [
        row
        for row in alone
        if fit.residuals[row] ** 2 >= 0.4 * fit.sse / fit.n and _tests_the_slope(x[row], fit)
    ]
    return rng.choice(telling or alone)


def _predict_at(recipe: Recipe, xs: Column, ys: Column, rng: Random) -> Figure:
    if recipe.predict_at is not None:
        return recipe.predict_at
    low, high = min(xs), max(xs)
    step = Decimal(1).scaleb(min(0, *(int(Decimal(x).as_tuple().exponent) for x in xs)))
    steps = (high - low) / step
    where = rng.choice(("inside", "outside")) if recipe.predict == "either" else recipe.predict
    if where == "outside":
        # Far enough out that nobody could call it borderline.
        chosen = high + step * rng.randint(ceil(steps * Decimal("0.4")), ceil(steps))
    else:
        fit = Pattern(xs, ys)
        # Where every whole step is taken, go halfway between two of them.
        tries = (
            low + step * rng.randint(1, max(1, floor(steps) - 1)) - half
            for half in (0,) * 30 + (step / 2,) * 30
        )
        usable = (
            x
            for x in tries
            if x not in xs
            and _tests_the_slope(x, fit)
            and min(fit.ys) <= fit.intercept + fit.slope * float(x) <= max(fit.ys)
        )
        chosen = next(usable, low + step / 4)
    return int(chosen) if chosen == int(chosen) else chosen


def _tests_the_slope(x: Figure, fit: Pattern) -> bool:
    """At 0, at 1 or at the mean, the line's value can be had with no multiplying."""
    return x not in (0, 1) and abs(float(x) - fit.mean_x) > 0.05 * (max(fit.xs) - min(fit.xs))
