"""Formulas that work on any kind of number.

Floats search, fractions decide, sympy writes the key, and a recording number prints the working.
A kind of number takes part by supporting the operators and registering with `root`; a kind of
column, by having `total` and `median` methods.
"""

from __future__ import annotations

import math
import operator
import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import singledispatch
from typing import Any, TypeAlias

from grader.regression.surd import exact_sqrt

Number: TypeAlias = Any

_X_TO_Y = {"xs": "ys", "sum_x": "sum_y", "sum_xx": "sum_yy"}
_X_TO_Y |= {"mean_x": "mean_y", "sxx": "syy", "sd_x": "sd_y"}
MIRROR = _X_TO_Y | {y: x for x, y in _X_TO_Y.items()}


@dataclass(frozen=True, slots=True, eq=False)
class Formula:
    """A calculation, and the names of the quantities that it takes."""

    compute: Callable[..., Number]
    inputs: tuple[str, ...]

    def renamed(self, names: dict[str, str]) -> Formula:
        return replace(self, inputs=tuple(names.get(name, name) for name in self.inputs))

    def mirrored(self) -> Formula:
        """The same calculation on the other variable."""
        return self.renamed(MIRROR)


def formula(compute: Callable[..., Number]) -> Formula:
    """A formula whose inputs are named by the function's parameters."""
    code = compute.__code__
    return Formula(compute, code.co_varnames[: code.co_argcount])


@singledispatch
def root(value: Number) -> Number:
    raise TypeError(f"no square root is registered for {type(value).__name__}")


root.register(Fraction, exact_sqrt)
root.register(Decimal, lambda value: value.sqrt())


def sqrt(value: Number) -> Number:
    return math.sqrt(value) if type(value) is float else root(value)


def total(term: Callable[..., Number], *columns: Any) -> Number:
    """Σ term, over the rows of the columns."""
    if type(columns[0]) is tuple:
        return sum(map(term, *columns))
    return columns[0].total(term, *columns)


def median(column: Any) -> Number:
    return statistics.median(column) if type(column) is tuple else column.median()


# What `cell` and `term` do to an entry of a working table, unless a student rounds it: nothing.
unrounded: Callable[[Number], Number] = operator.pos
