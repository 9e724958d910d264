"""A first rough dataset: whole x values, and real y values of the wanted shape."""

from itertools import pairwise
from math import exp, log, sqrt
from random import Random
from statistics import linear_regression
from typing import NamedTuple

from grader.generation.recipe import Recipe, Shape

# The band of r for data with no association. It avoids 0, where most mistakes give 0 as well.
_NO_ASSOCIATION = (0.02, 0.13)


class Plan(NamedTuple):
    """What one student's data are to be like, of all that the recipe allows."""

    shape: Shape
    r: tuple[float, float]
    outlier: bool


def draw_plan(recipe: Recipe, rng: Random) -> Plan:
    shape = rng.choice(recipe.shapes)
    if shape not in ("linear", "none"):
        return Plan(shape, (-1, 1), outlier=False)
    low, high = recipe.r if shape == "linear" else _NO_ASSOCIATION
    if (recipe.either_sign or shape == "none") and rng.random() < 0.5:
        low, high = -high, -low
    chance = {"never": 0, "sometimes": 0.75, "always": 1}[recipe.outlier]
    return Plan(shape, (low, high), shape == "linear" and rng.random() < chance)


def draw_x(recipe: Recipe, plan: Plan, rng: Random) -> list[int] | None:
    """Different x values in rising order, with a whole mean unless the numbers are free."""
    low, high = recipe.x_range
    n = rng.randint(*recipe.pairs)
    for _ in range(20 * n):
        if recipe.spacing == "even":
            widest = (high - low) // (n - 1)
            step = rng.randint((widest + 1) // 2, widest)
            start = rng.randint(low, high - step * (n - 1))
            xs = list(range(start, start + step * n, step))
        elif plan.shape == "linear" and not plan.outlier:
            xs = sorted(rng.sample(range(low, high + 1), n))
        else:
            # One from each stretch of the range, so that no part of the shape is left to guess.
            edges = (low + (high - low + 1) * part // n for part in range(n + 1))
            xs = [rng.randrange(*stretch) for stretch in pairwise(edges)]
        if recipe.spacing == "uneven" and len({b - a for a, b in pairwise(xs)}) == 1:
            continue
        if recipe.numbers == "free" or sum(xs) % n == 0:
            return xs
    return None


def sketch_y(recipe: Recipe, plan: Plan, xs: list[int], rng: Random) -> list[float]:
    """Values of the planned shape, filling much of the recipe's y range."""
    if plan.shape in ("linear", "none"):
        shape = _about_a_line(xs, rng.uniform(*plan.r), rng)
        if plan.outlier:
            # Towards one end, where it has a pull on the slope.
            row = rng.choice((0, 1, 2, -3, -2, -1))
            shape[row] += rng.choice((-1, 1)) * rng.uniform(0.55, 0.9) * (max(shape) - min(shape))
        sketch = fitted_to_range(shape, recipe.y_range, rng)
        band = recipe.line_bands.get("intercept")
        if band is None or plan.outlier:
            return sketch
        # Left to chance, few sketches would have their intercept in the band.
        shift = rng.uniform(*band) - linear_regression(xs, sketch).intercept
        return [y + shift for y in sketch]
    along = [(x - xs[0]) / (xs[-1] - xs[0]) for x in xs]
    if plan.shape in ("exponential", "decay"):
        return _exponential(along, plan.shape == "decay", recipe.y_range, rng)
    if plan.shape == "logarithmic":
        curve = [log(x) for x in xs]
    else:
        turn, way = rng.uniform(0.36, 0.64), (1 if plan.shape == "valley" else -1)
        curve = [way * (t - turn) ** 2 for t in along]
    wobble = 0.04 * (max(curve) - min(curve))
    return fitted_to_range([y + rng.uniform(-wobble, wobble) for y in curve], recipe.y_range, rng)


def _about_a_line(xs: list[int], r: float, rng: Random) -> list[float]:
    trend = standardised([float(x) for x in xs])
    noise = standardised([rng.random() + rng.random() for _ in xs])
    overlap = sum(t * e for t, e in zip(trend, noise, strict=True))
    noise = standardised([e - overlap * t for t, e in zip(trend, noise, strict=True)])
    return [r * t + sqrt(1 - r * r) * e for t, e in zip(trend, noise, strict=True)]


def _exponential(
    along: list[float], falling: bool, y_range: tuple[int, int], rng: Random
) -> list[float]:
    """Scaled but never shifted, since a shifted exponential has no constant ratio."""
    low, high = y_range
    top = high * rng.uniform(0.6, 0.92)
    rate = min(rng.uniform(2.6, 3.6), log(top / (1.1 * max(low, 1))))
    return [top * exp(-rate * (t if falling else 1 - t)) * rng.uniform(0.93, 1.07) for t in along]


def standardised(values: list[float]) -> list[float]:
    """Centred, and scaled to a sum of squares of 1."""
    mean = sum(values) / len(values)
    size = sqrt(sum((value - mean) ** 2 for value in values)) or 1.0
    return [(value - mean) / size for value in values]


def fitted_to_range(shape: list[float], y_range: tuple[int, int], rng: Random) -> list[float]:
    low, high = y_range
    height = (high - low) * rng.uniform(0.45, 0.9)
    bottom = rng.uniform(low, high - height)
    least, most = min(shape), max(shape)
    return [bottom + height * (value - least) / (most - least) for value in shape]
