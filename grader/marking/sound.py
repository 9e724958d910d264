"""The lowest and highest results that sound work can reach, rounding as it goes."""

from collections.abc import Callable, Mapping
from decimal import Decimal

from grader.marking.limits import limits
from grader.marking.precision import DEFAULT_DECIMALS, neighbours
from grader.marking.scheme import Scheme
from grader.marking.spans import Line, Points, Span, ends, sweep, sweep_lines, uses_line
from grader.regression.formula import Formula, Number, unrounded
from grader.regression.problem import Problem
from grader.regression.stages import (
    COEFFICIENTS,
    FROM_THE_MEANS,
    INTERCEPT,
    R_FROM_Z_SCORES,
    TOTALS,
)

# With unrounded means, which is when they are sound, these repeat the routes by totals.
_REPEATS = frozenset(FROM_THE_MEANS.values())
# Differences of large, near-equal numbers come from these, so "3 figures" cannot apply to them:
# rounding Σx² of calendar years to three figures would let any Sxx through.
_FEWEST_PLACES = dict.fromkeys(TOTALS, DEFAULT_DECIMALS) | {"mean_x": 0, "mean_y": 0}
_FEWEST_IN_A_TABLE = 2

Rounder = Callable[[Number], Number]


class SoundWork:
    """Each value may be carried exactly, as typed, or rounded as asked or finer, by any route.

    `typed` holds the student's correct answers. It is read as each value is first needed.
    Without `tables`, working tables are left unrounded: a narrower range, found far sooner.
    """

    def __init__(
        self,
        problem: Problem,
        scheme: Scheme,
        typed: Mapping[str, float],
        number: type[float] | type[Decimal] = float,
        *,
        tables: bool = True,
    ) -> None:
        self._tables = tables
        self._graph = problem.graph
        self._scheme = scheme
        self._typed = typed
        self._number = number
        self._known = problem.known(number)
        self._spans: dict[str, Span] = {}
        self._carried: dict[str, Points] = {name: (v,) for name, v in self._known.items()}
        self._met_a_tie = False

    def take_as_exact(self, values: Mapping[str, float]) -> None:
        """Spares working out steps in which there was nothing to round."""
        self._carried |= {step: (self._number(value),) for step, value in values.items()}

    def span(self, node: str) -> Span:
        """The results of every route, before the student rounds the result itself."""
        if node not in self._spans:
            results = []
            for formula, nodes in self._graph.routes[node]:
                if formula not in _REPEATS and (self._tables or formula is not R_FROM_Z_SCORES):
                    results += self._by_route(formula, list(map(self._points, nodes)))
            low, high = limits(self._graph.stage_of[node], self._known)
            low, high = (min(max(end, low), high) for end in (min(results), max(results)))
            self._spans[node] = self._number(low), self._number(high)
        return self._spans[node]

    def _by_route(self, formula: Formula, inputs: list[Points]) -> list[Number]:
        lines = self._lines() if uses_line(formula) else None

        def results() -> list[Number]:
            return sweep(formula, inputs) if lines is None else sweep_lines(formula, inputs, lines)

        found = results()
        whole = formula is not R_FROM_Z_SCORES and lines is None
        if not self._tables or "term" not in formula.inputs or (whole and _all_whole(inputs)):
            return found
        for ties_up in (True, False):
            for habit in self._table_habits(ties_up):
                for name, rounder in zip(("cell", "term"), habit, strict=True):
                    if name in formula.inputs:
                        inputs[formula.inputs.index(name)] = (rounder,)
                found += results()
            if not self._met_a_tie:
                break
        return found

    def _table_habits(self, ties_up: bool) -> list[tuple[Rounder, Rounder]]:
        """The ways to round the cells, and the terms that are added up, in a working table."""
        asked, finer = self._rounder(0, ties_up), self._rounder(1, ties_up)
        return [(asked, asked), (asked, unrounded), (unrounded, asked), (finer, finer)]

    def _rounder(self, finer: int, ties_up: bool) -> Rounder:
        places = self._scheme.precision.carried_places
        seen: dict[Number, Number] = {}

        def rounded(value: Number) -> Number:
            if value not in seen:
                down, up = neighbours(value, max(places(value), _FEWEST_IN_A_TABLE) + finer)
                self._met_a_tie |= down != up
                seen[value] = up if ties_up else down
            return seen[value]

        return rounded

    def _carry(self, node: str) -> Points:
        stage = self._graph.stage_of[node]
        low, high = self.span(node)
        if stage in self._typed:
            typed = self._as_typed(stage)
            low, high = min(low, typed), max(high, typed)
        if low == high:
            values = self._roundings(stage, low)
            low, high = min(values), max(values)
        else:
            low, high = min(self._roundings(stage, low)), max(self._roundings(stage, high))
        points = self._carried[node] = ends(low, high)
        return points

    def _as_typed(self, stage: str) -> Number:
        return self._number(repr(self._typed[stage]))

    def _places(self, stage: str, value: Number) -> int:
        places = self._scheme.precision_of(stage).carried_places(value)
        return max(places, _FEWEST_PLACES.get(stage, places))

    def _roundings(self, stage: str, value: Number) -> Points:
        """The value, and its roundings as far as the first that errs each way."""
        places = self._places(stage, value)
        found = [value]
        for finer in range(places, places + 4):
            down, up = neighbours(value, finer)
            found += down, up
            if down == value or min(found) < value < max(found):
                break
        return tuple(found)

    def _lines(self) -> list[Line]:
        slopes, intercepts = (self._points(name) for name in COEFFICIENTS)
        if "intercept" in self._known:
            return [(b, a) for b in slopes for a in intercepts]
        mean_x, mean_y = self._points("mean_x"), self._points("mean_y")
        # The intercept is rounded in its turn, and may come from more digits of the slope than the
        # student then multiplies by.
        drift = self._slack("intercept") + self._slack("slope") * max(map(abs, mean_x))
        lines = []
        for b in {*slopes, sum(slopes) / len(slopes)}:
            fitting = sweep(INTERCEPT, [mean_y, (b,), mean_x])
            lines += [(b, a) for a in {min(fitting) - drift, fitting[0], max(fitting) + drift}]
        if "slope" in self._typed and "intercept" in self._typed:
            slopes, intercepts = (self._roundings(s, self._as_typed(s))[:3] for s in COEFFICIENTS)
            lines += {(b, a) for b in slopes for a in intercepts}
        return lines

    def _points(self, node: str) -> Points:
        return self._carried.get(node) or self._carry(node)

    def _slack(self, stage: str) -> Number:
        """The most by which two carried versions of one result can differ."""
        points = self._points(stage)
        unit = self._number(10) ** -self._places(stage, max(points, key=abs))
        return min(points[-1] - points[0], unit * 11 / 20)


def _all_whole(inputs: list[Points]) -> bool:
    """Whether a working table holds whole numbers only, and so has nothing to round."""
    columns = (points[0] if type(points[0]) is tuple else points for points in inputs)
    return all(value is unrounded or value % 1 == 0 for column in columns for value in column)
