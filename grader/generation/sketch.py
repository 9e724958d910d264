"""A first rough dataset: whole x values, and real y values of the wanted shape."""

from math import sqrt
from random import Random

from grader.generation.recipe import Recipe


def draw_x(recipe: Recipe, rng: Random) -> list[int] | None:
    """Different x values in rising order, with a whole mean unless the numbers are free."""
    low, high = recipe.x_range
    n = rng.randint(*recipe.pairs)
    for _ in range(20 * n):
        xs = sorted(rng.sample(range(low, high + 1), n))
        if recipe.numbers == "free" or sum(xs) % n == 0:
            return xs
    return None


def sketch_y(recipe: Recipe, xs: list[int], rng: Random) -> list[float]:
    """Values about a line, with an r from the recipe's band, filling much of its y range."""
    trend = standardised([float(x) for x in xs])
    noise = standardised([rng.random() + rng.random() for _ in xs])
    overlap = sum(t * e for t, e in zip(trend, noise, strict=True))
    noise = standardised([e - overlap * t for t, e in zip(trend, noise, strict=True)])
    r = rng.uniform(*recipe.r)
    shape = [r * t + sqrt(1 - r * r) * e for t, e in zip(trend, noise, strict=True)]
    return fitted_to_range(shape, recipe.y_range, rng)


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
