"""One student's problem: the pairs, the values given with them, and the options offered."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import cache
from typing import Literal

from msgspec import Struct

from grader.errors import DataError
from grader.regression.formula import Number, unrounded
from grader.regression.graph import Graph
from grader.regression.surd import Exact

# A number as it stands on a sheet. A Decimal keeps the digits that were written.
Figure = int | Decimal
Divisor = Literal["n-1", "n"]

FEWEST_PAIRS = 3
_ALWAYS = ("cell", "term")
_WITH_N = ("n", "divisor", "other_divisor")


class Option(Struct, frozen=True, array_like=True):
    """One option of a choice stage. `key` finds its wording; the right option has no mistake."""

    key: str
    mistake: str | None = None
    # Figures that the wording quotes, such as the point that an `outlier` option names.
    figures: dict[str, Figure] = {}


class Problem(Struct, frozen=True, omit_defaults=True):
    """`given` holds any of `n`, a stage's value, `predict_at`, `residual_x` and `residual_y`.

    With `table` off, the pairs only feed plots and choices: the working starts from `given`.
    `choices` holds each choice stage's options in the order shown, lettered from A.
    """

    x: tuple[Figure, ...] = ()
    y: tuple[Figure, ...] = ()
    given: dict[str, Figure] = {}
    table: bool = True
    sd_divisor: Divisor = "n-1"
    choices: dict[str, tuple[Option, ...]] = {}

    @property
    def graph(self) -> Graph:
        return _graph(self.table, *self.given)

    def known(self, number: Callable[[Figure], Number]) -> dict[str, Number]:
        """What the working starts from, in the arithmetic that `number` converts to."""
        known: dict[str, Number] = {"cell": unrounded, "term": unrounded}
        if self.table:
            known["xs"] = tuple(map(number, self.x))
            known["ys"] = tuple(map(number, self.y))
            known["n"] = number(len(self.x))
        for name, figure in self.given.items():
            known[name] = number(figure)
        if "n" in known:
            known["divisor"], known["other_divisor"] = divisors(known["n"], self.sd_divisor)
        return known

    def floats(self, stages: tuple[str, ...]) -> dict[str, Number]:
        return self.graph.evaluate(self.known(float), stages)

    def exact(self, stages: tuple[str, ...]) -> dict[str, Exact]:
        """The stages, the steps that lead to them and the given values, exactly."""
        values = self.graph.evaluate(self.known(Fraction), stages)
        return {name: value for name, value in values.items() if isinstance(value, Exact)}


@cache
def _graph(table: bool, *given: str) -> Graph:
    counted = _WITH_N if table or "n" in given else ()
    columns = ("xs", "ys") if table else ()
    return Graph(frozenset((*_ALWAYS, *counted, *columns, *given)))


def divisors(n: Number, convention: Divisor) -> tuple[Number, Number]:
    """The standard deviation's divisor under the convention, then the one that it rejects."""
    return (n - 1, n) if convention == "n-1" else (n, n - 1)


def as_figure(text: str) -> Figure:
    """A plain decimal, exactly. Raises ValueError for anything else."""
    with suppress(InvalidOperation):
        figure = Decimal(text)
        if figure.is_finite() and abs(figure.adjusted()) < 30:
            return int(figure) if figure == int(figure) else figure
    raise ValueError(f"{text!r} is not a decimal number")


def require_fit(x: tuple[Figure, ...], y: tuple[Figure, ...], source: str) -> None:
    """Refuse pairs that have no regression line or no r. `source` names the file and place."""
    if len(x) != len(y):
        raise DataError(f"{source}: there are {len(x)} x values but {len(y)} y values")
    if len(x) < FEWEST_PAIRS:
        raise DataError(f"{source}: a regression needs at least 3 pairs, and there are {len(x)}")
    if len(set(x)) == 1:
        raise DataError(f"{source}: every x is {x[0]}, so no line can be fitted")
    if len(set(y)) == 1:
        raise DataError(f"{source}: every y is {y[0]}, so r is undefined")
