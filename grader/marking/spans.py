"""Pushing a few points of each input through a formula, to find the span of its results."""

from collections.abc import Iterable, Sequence
from itertools import product, starmap

from grader.regression.formula import Formula, Number

# The values that an input may have had: one, or the two ends of a span.
Points = tuple[Number, ...]
Span = tuple[Number, Number]
# A slope and the intercept that goes with it.
Line = tuple[Number, Number]


def sweep(formula: Formula, inputs: Sequence[Points]) -> list[Number]:
    """The formula at every corner of its inputs, less those where it has no value."""
    try:
        return list(starmap(formula.compute, product(*inputs)))
    except (ArithmeticError, ValueError):
        results = []
        for corner in product(*inputs):
            try:
                results.append(formula.compute(*corner))
            except (ArithmeticError, ValueError):
                continue
        return results


def uses_line(formula: Formula) -> bool:
    return "intercept" in formula.inputs and "slope" in formula.inputs


def sweep_lines(formula: Formula, inputs: Sequence[Points], lines: Iterable[Line]) -> list[Number]:
    """Like `sweep`, with slope and intercept taken in pairs.

    The two move together. Crossing their ends would, with years as x, pair a slope with an
    intercept that is hundreds of times further out than rounding can put it.
    """
    slope, intercept = formula.inputs.index("slope"), formula.inputs.index("intercept")
    inputs = list(inputs)
    results = []
    for b, a in lines:
        inputs[slope], inputs[intercept] = (b,), (a,)
        results += sweep(formula, inputs)
    return results


def ends(low: Number, high: Number) -> Points:
    return (low,) if low == high else (low, high)
