"""The lowest and highest results that sound work can reach, rounding as it goes."""

from collections.abc import Callable, Mapping
from decimal import Decimal

from grader.marking.limits import limits
from grader.marking.precision import DEFAULT_DECIMALS, neighbours
from grader.marking.scheme import Scheme
from grader.marking.spans import Line, Points, Span, ends, sweep, sweep_lines, uses_line
from grader.regression.formula import Number, unrounded
from grader.regression.problem import Problem
from grader.regression.stages import COEFFICIENTS, INTERCEPT, SXX_FROM_MEAN, SXY_FROM_MEANS, TOTALS

# With unrounded means, which is when they are sound, these repeat the routes by totals.
_REPEATS = {SXX_FROM_MEAN.compute, SXY_FROM_MEANS.compute}
# Differences of large, near-equal numbers come from these, so "3 figures" cannot apply to them:
# rounding Σx² of calendar years to three figures would let any Sxx through.
_FEWEST_PLACES = dict.fromkeys(TOTALS, DEFAULT_DECIMALS) | {"mean_x": 0, "mean_y": 0}


class SoundWork:
    """Each value may be carried exactly, as typed, or rounded as asked or finer, by any route.

    `typed` holds the student's correct answers. It is read as each value is first needed.
    """

    def __init__(
        self,
        problem: Problem,
        scheme: Scheme,
        typed: Mapping[str, float],
        number: type[float] | type[Decimal] = float,
    ) -> None:
        self._graph = problem.graph
        self._scheme = scheme
        self._typed = typed
        self._number = number
        self._known = problem.known(number)
        self._spans: dict[str, Span] = {}
        self._carried: dict[str, Points] = {name: (v,) for name, v in self._known.items()}
        self._carried["cell"] = self._carried["term"] = (unrounded, self._rounder())

    def span(self, node: str) -> Span:
        """The results of every route, before the student rounds the result itself."""
        if node not in self._spans:
            results = []
            for formula, nodes in self._graph.routes[node]:
                if formula.compute not in _REPEATS:
                    inputs = [self._carried.get(name) or self._carry(name) for name in nodes]
                    if uses_line(formula):
                        results += sweep_lines(formula, inputs, self._lines())
                    else:
                        results += sweep(formula, inputs)
            low, high = limits(self._graph.stage_of[node], self._known)
            low, high = (min(max(end, low), high) for end in (min(results), max(results)))
            self._spans[node] = self._number(low), self._number(high)
        return self._spans[node]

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

    def _rounder(self) -> Callable[[Number], Number]:
        """Rounds an entry of a working table as it would be written down."""
        places = self._scheme.precision.carried_places

        def rounded(value: Number) -> Number:
            return value if value % 1 == 0 else round(value, max(places(value), 2))

        return rounded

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
