"""The symbol for each quantity, and formulas written in those symbols or in numbers."""

from collections.abc import Mapping
from functools import cache

from grader.marking.scheme import Notation
from grader.regression.formula import Formula, unrounded
from grader.regression.problem import Divisor, divisors
from grader.rendering.maths import Maths, equals, letter, word

_COEFFICIENTS: dict[Notation, tuple[Maths, Maths]] = {
    "b0+b1x": (letter("b", "1"), letter("b", "0")),
    "a+bx": (letter("b"), letter("a")),
    "ax+b": (letter("a"), letter("b")),
    "mx+b": (letter("m"), letter("b")),
    "mx+c": (letter("m"), letter("c")),
}


@cache
def symbols(notation: Notation, convention: Divisor) -> dict[str, Maths]:
    x, y, n = letter("x"), letter("y"), letter("n")
    y_hat = Maths("hat", y)
    table = {"x": x, "y": y, "xs": x, "ys": y, "n": n, "r": letter("r")}
    for name, v in (("x", x), ("y", y)):
        table[f"sum_{name}"] = Maths("sum", v)
        table[f"sum_{name}{name}"] = Maths("sum", v**2)
        table[f"mean_{name}"] = Maths("bar", v)
        table[f"s{name}{name}"] = letter("S", name * 2)
        table[f"sd_{name}"] = letter("s" if convention == "n-1" else "σ", name)
    table["slope"], table["intercept"] = _COEFFICIENTS[notation]
    table["divisor"], table["other_divisor"] = divisors(n, convention)
    table |= {"sum_xy": Maths("sum", x * y), "sxy": letter("S", "xy"), "sse": word("SSE")}
    table |= {"prediction": y_hat, "fitted": y_hat, "residual": letter("e")}
    table |= {"predict_at": x, "residual_x": x, "residual_y": y}
    table |= {"r_squared": letter("R") ** 2, "std_error": letter("s", "e")}
    table["equation"] = equals(y_hat, line(notation, table["slope"], table["intercept"], x))
    return table


def line(notation: Notation, slope: Maths, intercept: Maths, x: Maths) -> Maths:
    """The right-hand side of a line's equation, in the notation's order."""
    if notation.endswith("x"):
        falling = slope.kind == "negative"
        return intercept - slope.parts[0] * x if falling else intercept + slope * x
    below = intercept.kind == "negative"
    return slope * x - intercept.parts[0] if below else slope * x + intercept


def written(formula: Formula, values: Mapping[str, Maths]) -> Maths:
    """The formula with a symbol or a number for each of its inputs."""
    inputs = (unrounded if name in ("cell", "term") else values[name] for name in formula.inputs)
    result: Maths = formula.compute(*inputs)
    return result
