"""The values that a sheet states: summaries, a fitted line, and the points to work at."""

from decimal import Decimal
from math import ceil, floor
from random import Random

from grader.generation.recipe import Request
from grader.marking.precision import magnitude
from grader.regression.problem import Figure, Problem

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


def pose(request: Request, x: tuple[Figure, ...], y: tuple[Figure, ...], rng: Random) -> Problem:
    """The problem that a sheet makes of these pairs."""
    names = given_names(request.gives, request.scheme.ask)
    table = "data" in request.gives
    given: dict[str, Figure] = {}
    stated = tuple(name for name in names if any(name in each for each in _STATED.values()))
    if stated:
        values = Problem(x, y, sd_divisor=request.sd_divisor).floats(stated)
        # Beside the table, what is stated has to agree with what a student can work out.
        given = {name: _figure(values[name], 3 if table else 2) for name in stated}
        if "line" in request.gives and not table:
            through_means = values["mean_y"] - float(given["slope"]) * values["mean_x"]
            given["intercept"] = _figure(through_means, 2)
    if "n" in names:
        given["n"] = len(x)
    if "predict_at" in names:
        given["predict_at"] = _new_x(x, request.recipe.predict, rng)
    if "residual_x" in names:
        row = rng.choice([at for at, each in enumerate(x) if x.count(each) == 1] or range(len(x)))
        given |= {"residual_x": x[row], "residual_y": y[row]}
    return Problem(x, y, given, table, request.sd_divisor)


def _figure(value: float, places: int) -> Figure:
    """Rounded for print, with as many significant figures as decimals at least."""
    places = max(places, places - 1 - magnitude(value)) if abs(value) > 1e-9 else 0
    figure = round(Decimal(repr(value)), places)
    return int(figure) if figure == int(figure) else figure.normalize()


def _new_x(xs: tuple[Figure, ...], where: str, rng: Random) -> Figure:
    low, high = min(xs), max(xs)
    step = Decimal(1).scaleb(min(int(Decimal(x).as_tuple().exponent) for x in xs))
    if where == "either":
        where = rng.choice(("inside", "outside"))
    steps = (high - low) / step
    if where == "outside":
        # Far enough out that nobody could call it borderline.
        chosen = high + step * rng.randint(ceil(steps * Decimal("0.4")), ceil(steps))
    else:
        tries = (low + step * rng.randint(1, max(1, floor(steps) - 1)) for _ in range(30))
        chosen = next((x for x in tries if x not in xs and x != 0), low + step / 2)
    return int(chosen) if chosen == int(chosen) else chosen
