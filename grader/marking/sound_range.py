"""The lowest and highest results that sound work can reach, rounding as it goes."""

from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from operator import ne

from grader.marking.precision import DEFAULT_DECIMALS, cut, neighbours
from grader.marking.scheme import Scheme
from grader.marking.spans import (
    Coefficients,
    Points,
    Span,
    span_of,
    sweep,
    sweep_lines,
    uses_line,
)
from grader.regression.formula import Formula, Number, unrounded
from grader.regression.graph import Route
from grader.regression.problem import Problem
from grader.regression.stages.line import COEFFICIENTS, INTERCEPT, R_FROM_Z_SCORES
from grader.regression.stages.summaries import FROM_THE_DEVIATIONS, FROM_THE_MEANS, MEANS

# With unrounded means, which is when they are sound, these repeat the routes by totals.
_DEVIATIONS = frozenset(FROM_THE_DEVIATIONS.values())
_REPEATS = frozenset(FROM_THE_MEANS.values())
# How many finer roundings of a value are tried, in search of one that errs outwards.
_FINER = 4

Rounder = Callable[[Number], Number]

# Whether a tie is broken upwards in a positive number, and in a negative one. Breaking ties to the
# even digit can come to any of the four in one table.
_Ties = tuple[bool, bool]
_TIES_UP: tuple[_Ties, ...] = ((True, False), (False, True), (True, True), (False, False))


class _Remembered(dict[Number, Number]):
    """A rounder's results. Most cells of a table recur, and a look-up here runs no Python."""

    def __init__(self, rounder: Rounder) -> None:
        self._rounder = rounder

    def __missing__(self, value: Number) -> Number:
        result = self[value] = self._rounder(value)
        return result


class SoundRange:
    """The bounds on sound work at each step of one problem.

    Sound work takes any route, and carries each value exactly, as typed, or rounded or cut as
    asked or finer. `typed` holds the student's correct answers, and is read as each is needed.
    """

    def __init__(
        self,
        problem: Problem,
        scheme: Scheme,
        typed: Mapping[str, float],
        number: type[float] | type[Decimal] = float,
    ) -> None:
        self.graph = scheme.stages.graph(problem)
        self.scheme = scheme
        self.typed = typed
        self.number = number
        self.known = problem.known(number)
        self._spans: dict[str, Span] = {}
        self._carried: dict[str, Points] = {name: (v,) for name, v in self.known.items()}
        self._by_inputs: dict[tuple[object, ...], list[Number]] = {}
        self._habits: dict[tuple[_Ties, int | None], list[tuple[Rounder, Rounder]]] = {}
        self._met_a_tie = False

    def take_as_exact(self, values: Mapping[str, float]) -> None:
        """Spare the working out of steps in which there was nothing to round."""
        self._carried |= {step: (self.number(value),) for step, value in values.items()}

    def span(self, node: str) -> Span:
        """The results of every route, before the student rounds the result itself."""
        if node not in self._spans:
            stage = self.graph.stage_of[node]
            results = []
            for formula, nodes in self.routes(node):
                # A rounded cell jumps as the mean changes, so the outermost means do not bound it.
                jumps = formula in _DEVIATIONS
                inputs = list(map(self._points_in_a_table if jumps else self._points, nodes))
                results += self._results(stage, formula, inputs)
            self._spans[node] = self.within_limits(stage, span_of(results))
        return self._spans[node]

    def _results(self, stage: str, formula: Formula, inputs: list[Points]) -> list[Number]:
        """One route's results. The nodes of a stage often give it the very same inputs."""
        lines = self._lines() if uses_line(formula) else []
        key = (stage, formula, *inputs, *lines)
        if (results := self._by_inputs.get(key)) is None:
            results = self._by_inputs[key] = []
            for each in self.with_each_table_habit(stage, formula, inputs):
                results += sweep_lines(formula, each, lines) if lines else sweep(formula, each)
        return results

    def routes(self, node: str) -> list[Route]:
        """The routes to a node that can give results of their own."""
        return [route for route in self.graph.routes[node] if route.formula not in _REPEATS]

    def within_limits(self, stage: str, span: Span) -> Span:
        """The span, stopped at what the stage can be at all."""
        least, most = self.graph.stages[stage].limits_in(self.known)
        if least <= span.low and span.high <= most:
            return span
        return Span(*(self.number(min(max(end, least), most)) for end in span))

    def with_each_table_habit(
        self, stage: str, formula: Formula, inputs: list[Points]
    ) -> Iterator[list[Points]]:
        """The inputs as they are, then with each way of rounding the formula's working table."""
        yield inputs
        if "term" not in formula.inputs:
            return
        # An author's sum may hold roots, logarithms or decimals, whatever its inputs.
        built_in = self.graph.stages[stage].built_in_name
        only_multiplies = built_in and formula is not R_FROM_Z_SCORES and not uses_line(formula)
        if only_multiplies and self.scheme.as_default and _all_whole(inputs):
            return
        fewest = self.graph.stages[stage].fewest_places
        for ties_up in _TIES_UP:
            for cell, term in self._table_habits(ties_up, fewest):
                yield list(map({"cell": (cell,), "term": (term,)}.get, formula.inputs, inputs))
            if not self._met_a_tie:
                break

    def carried(self, stage: str, span: Span) -> Span:
        """The span, with room for the rounding or cutting of any value in it."""
        return span_of([each for end in span.ends for each in self._outermost(stage, end)])

    def carried_places(self, stage: str, value: Number) -> int:
        """The coarsest place to which a step's value is rounded before it is used."""
        return self.scheme.carried_places(stage, value)

    def as_typed(self, stage: str) -> Number:
        return self.number(repr(self.typed[stage]))

    def as_asked(self, stage: str, value: Number) -> Points:
        """The value rounded as asked, with a tie broken either way, and cut."""
        places = self.carried_places(stage, value)
        return *neighbours(value, places), self._cut(stage, value, places)

    def roundings(self, stage: str, value: Number) -> list[Number]:
        """The value rounded and cut as asked, then to one and to two places more."""
        asked = self.carried_places(stage, value)
        return [
            each
            for places in range(asked, asked + 3)
            for each in (*neighbours(value, places), self._cut(stage, value, places))
        ] + self._rounded_twice(stage, value)

    def _rounded_twice(self, stage: str, value: Number) -> list[Number]:
        """A table's value, rounded as asked in its turn: 3.0545 is printed 3.055, and made 3.06."""
        enough = self.graph.stages[stage].enough_places
        if enough is None or self.scheme.precision_of(stage).carried_places(value) > enough:
            return []
        return [each for row in neighbours(value, enough + 1) for each in neighbours(row, enough)]

    def _cut(self, stage: str, value: Number, places: int) -> Number:
        """The value cut short. A table that gives fewer places than are asked rounds them."""
        if self.graph.stages[stage].enough_places is not None:
            places = max(places, self.scheme.precision_of(stage).carried_places(value))
        return cut(value, places)

    def _table_habits(self, ties_up: _Ties, fewest: int | None) -> list[tuple[Rounder, Rounder]]:
        """How a working table's cells, and then its terms, may be rounded."""
        if (ties_up, fewest) not in self._habits:
            asked, finer = (self._rounder(more, ties_up, fewest) for more in (0, 1))
            habits = [(asked, asked), (asked, unrounded), (unrounded, asked), (finer, finer)]
            self._habits[ties_up, fewest] = habits
        return self._habits[ties_up, fewest]

    def _rounder(self, finer: int, ties_up: _Ties, fewest: int | None) -> Rounder:
        carried_places = self.scheme.precision.carried_places

        def rounded(value: Number) -> Number:
            places = carried_places(value)
            places = places if fewest is None else max(places, fewest)
            down, up = neighbours(value, places + finer)
            if down == up:
                return down
            self._met_a_tie = True
            return up if ties_up[value < 0] else down

        return _Remembered(rounded).__getitem__

    def _points(self, node: str) -> Points:
        """The least and the most that a student may carry forward from a node."""
        if node not in self._carried:
            stage, span = self.graph.stage_of[node], self.span(node)
            if stage in self.typed:
                span = span_of((*span, self.as_typed(stage)))
            self._carried[node] = self.carried(stage, span).ends
        return self._carried[node]

    def _points_in_a_table(self, node: str) -> Points:
        """The values of a mean that can give a working table cells of its own."""
        outermost = self._points(node)
        if len(outermost) == 1:
            return outermost
        stage, exact = self.graph.stage_of[node], self.span(node).low
        typed = (self.as_typed(stage),) if stage in self.typed else ()
        between = {exact, *typed, *self.roundings(stage, exact)}
        if self.scheme.as_default:
            # Cells have as many places as the mean, or one more, so only a mean that makes them
            # ties differs.
            places = DEFAULT_DECIMALS, DEFAULT_DECIMALS + 1
            between = {mean for mean in between for at in places if ne(*neighbours(mean, at))}
        return tuple(between.union(outermost))

    def _outermost(self, stage: str, value: Number) -> list[Number]:
        """The value cut, and its roundings as far as the first that errs the other way."""
        places = self.carried_places(stage, value)
        found = [value, self._cut(stage, value, places)]
        for finer in range(places, places + _FINER):
            down, up = neighbours(value, finer)
            found += down, up
            if down == value or min(found) < value < max(found):
                break
        return found + self._rounded_twice(stage, value)

    def _lines(self) -> list[Coefficients]:
        slopes, intercepts = (self._points(name) for name in COEFFICIENTS)
        if self.graph.definitions.get("intercept") is not INTERCEPT:
            return [Coefficients(b, a) for b in slopes for a in intercepts]
        mean_x, mean_y = self._points("mean_x"), self._points("mean_y")
        # The intercept is rounded in its turn, and may come from more digits of the slope than the
        # student then multiplies by.
        drift = self._slack("intercept") + self._slack("slope") * max(map(abs, mean_x))
        lines = []
        for b in {*slopes, sum(slopes) / len(slopes)}:
            fitting = sweep(INTERCEPT, [mean_y, (b,), mean_x])
            intercepts = min(fitting) - drift, fitting[0], max(fitting) + drift
            lines += [Coefficients(b, a) for a in set(intercepts)]
        if self.scheme.precision.is_coarse:
            # Rounded fitted values jump as the line changes, so the outermost lines do not bound
            # those that are likeliest to be written down.
            lines += self._lines_as_asked()
        return lines + self.typed_lines()

    def _lines_as_asked(self) -> list[Coefficients]:
        """The typed slope, or else the middle one, rounded or cut with its own intercept."""
        typed = "slope" in self.typed
        slope = self.as_typed("slope") if typed else self._middle("slope")
        mean_x, mean_y = map(self._middle, MEANS)
        return [
            Coefficients(b, a)
            for b in set(self.as_asked("slope", slope))
            for a in set(self.as_asked("intercept", INTERCEPT.compute(mean_y, b, mean_x)))
        ]

    def _middle(self, name: str) -> Number:
        return self.known[name] if name in self.known else sum(self.span(name)) / 2

    def typed_lines(self) -> list[Coefficients]:
        """The student's own line, where they gave one, with or without its extra digits."""
        if not all(name in self.typed for name in COEFFICIENTS):
            return []
        slopes, intercepts = (
            {self.as_typed(name), *self.roundings(name, self.as_typed(name))}
            for name in COEFFICIENTS
        )
        return [Coefficients(b, a) for b in slopes for a in intercepts]

    def _slack(self, stage: str) -> Number:
        """The most by which two carried versions of one result can differ."""
        points = self._points(stage)
        unit = self.number(10) ** -self.carried_places(stage, max(points, key=abs))
        return min(max(points) - min(points), unit)


def _all_whole(inputs: list[Points]) -> bool:
    """Whether a working table holds whole numbers only, and so has nothing to round."""
    columns = (points[0] if type(points[0]) is tuple else points for points in inputs)
    return all(value is unrounded or value % 1 == 0 for column in columns for value in column)
