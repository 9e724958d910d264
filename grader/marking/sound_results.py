"""The separate results that sound work gives, for where its whole range is too wide to accept.

A rounded slope times a year, or a rounded r taken from 1, is far from the key. What lies between
the two is not sound for that. So here a value that matters is one of the few that a student can
have written down, and the slope and the intercept go as a pair.
"""

from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from itertools import product, starmap

from grader.marking.precision import bracket, neighbours, room_for_rounded_residuals
from grader.marking.sound_range import SoundRange
from grader.marking.spans import (
    Coefficients,
    Span,
    few_combinations,
    joined_spans,
    parts_within,
    point,
    span_of,
    sweep,
    sweep_lines,
    uses_line,
    with_gaps_closed,
)
from grader.regression.formula import Formula, Number
from grader.regression.graph import Graph, Route
from grader.regression.stages.fit import SSE_FROM_RESIDUALS
from grader.regression.stages.line import COEFFICIENTS, INTERCEPT, is_far_from_zero
from grader.regression.stages.summaries import MEANS

# A range is narrow if it is no wider than this many asked units, or this share of the key.
_NARROW_UNITS = 3
_NARROW_SHARE = 0.03
_NARROW_UNITS_OF_INTERCEPT = 300
# A span that holds no more numbers than this at the asked place may have given any of them.
_FEW_ROUNDINGS = 5
_MOST_SLOPES = 6

# Lines that differ only by degrees, so that the results between theirs are sound as well.
Family = list[Coefficients]


def is_magnified_by_x(graph: Graph, stage: str, keys: Mapping[str, Number]) -> bool:
    """Whether the stage takes the slope's rounding times a large x, such as a year."""
    on_the_line = stage == "intercept" or "intercept" in graph.upstream[stage]
    return on_the_line and is_far_from_zero(keys)


class SoundResults:
    """What sound work gives at each step of one problem, as a list of narrow spans.

    `wrong` holds the stages that the student has answered, but not correctly.
    """

    def __init__(
        self, bounds: SoundRange, keys: Mapping[str, Number], wrong: Collection[str]
    ) -> None:
        self._bounds = bounds
        self._graph, self._scheme = bounds.graph, bounds.scheme
        self._keys = keys
        self._wrong = wrong
        self._results: dict[str, list[Span]] = {}
        self._written: dict[str, list[Span]] = {}
        self._ranges: dict[str, list[Span]] = {}
        self._unrounded: dict[str, list[Span]] = {}

    def is_wide(self, node: str) -> bool:
        """Whether the range of sound work at a node is too wide to be accepted whole."""
        stage, width = self._graph.stage_of[node], float(self._bounds.span(node).width)
        if is_magnified_by_x(self._graph, stage, self._keys):
            # An intercept is mostly the slope times x, so its range is narrow for its size.
            units = _NARROW_UNITS_OF_INTERCEPT if stage == "intercept" else _NARROW_UNITS
            return width > min(units * self._unit(stage), self._widest(stage))
        return width > self._widest(stage)

    def results(self, node: str) -> list[Span]:
        """The results at a node, before the student rounds the result itself."""
        if node not in self._results:
            if self.is_wide(node):
                stage = self._graph.stage_of[node]
                found = [point(self._key(stage))]
                for route in self._bounds.routes(node):
                    found += self._by_route(stage, route, self._widest(stage))
                found = [self._bounds.within_limits(stage, span) for span in found]
                self._results[node] = joined_spans(found)
            else:
                self._results[node] = [self._bounds.span(node)]
        return self._results[node]

    def _by_route(self, stage: str, route: Route, widest: float) -> list[Span]:
        """The route's results from ranges where these are narrow, and otherwise from points."""
        formula = route.formula
        inputs = list(map(self._range_of, route.nodes))
        if formula is INTERCEPT and is_far_from_zero(self._keys):
            at = formula.inputs.index("slope")
            inputs[at] = self._slopes_to_the_digit(route.nodes[at])
        lines = self._pairs() + self._lines_of_one_slope() if uses_line(formula) else []
        if lines and "term" in formula.inputs and "intercept" in self._bounds.typed:
            # Rounded cells jump as the line changes, so the outermost lines do not bound the rest.
            lines += self._written_lines()
        from_ranges = self._applied(stage, formula, with_gaps_closed(inputs), lines)
        if formula is SSE_FROM_RESIDUALS and not self._scheme.precision.is_coarse:
            from_ranges += map(self._with_rounded_residuals, tuple(from_ranges))
        found = [span for span in from_ranges if span.width <= widest]
        if len(found) == len(from_ranges) or self._graph.stages[stage].typed_as == "probability":
            # A calculator takes t with all its digits, so every t that is sound has a sound p.
            return from_ranges
        found += self._from_points(stage, route, self._written_at, widest)
        if not lines and self._graph.upstream[stage].isdisjoint(self._wrong):
            found += self._too_many_to_list(stage, route, from_ranges)
            # The last value, or the one before it, may have stayed in the calculator. That is
            # allowed for so long as it does not fill the range up again.
            unit = self._bounds.number(self._unit(stage))
            for points in (self._unrounded_at, self._from_fuller_digits):
                more = self._from_points(stage, route, points, widest)
                covered = joined_spans(Span(low, high + unit) for low, high in more)
                if sum(span.width for span in covered) <= self._widest(stage):
                    found += more
        return found

    def _with_rounded_residuals(self, sse: Span) -> Span:
        """Room for the rounding of each fitted value and each square, whichever the line."""
        room = room_for_rounded_residuals(float(sse.high), self._keys["n"], self._scheme.precision)
        slack = self._bounds.number(room)
        return Span(sse.low - slack, sse.high + slack)

    def _too_many_to_list(self, stage: str, route: Route, spans: list[Span]) -> list[Span]:
        """The parts of a route's wide spans that sound results fill, at a coarse precision.

        Three-figure values, mixed with ones that stayed in the calculator, give nearly every
        number between their extremes. Only a sheet that shows such rounding gets all that room.
        """
        if not self._scheme.precision.is_coarse:
            return []
        on_the_line = self._graph.stages[stage].sensitivity != "magnified"
        if on_the_line and is_far_from_zero(self._keys):
            # A slope's spare digits would let a value on the line be almost anything, so a line
            # that was given goes as a pair. With none, any sound slope may be used throughout.
            from_a_line = "intercept" in self._graph.upstream[stage]
            gave_none = self._bounds.typed.keys().isdisjoint(COEFFICIENTS)
            return self._near_the_key(stage, spans) if from_a_line and gave_none else []
        return spans if self._rounds_on_the_way(stage) else self._near_the_key(stage, spans)

    def _rounds_on_the_way(self, stage: str) -> bool:
        return any(map(self._shows_rounding, self._bounds.typed))

    def _near_the_key(self, stage: str, spans: list[Span]) -> list[Span]:
        key = self._key(stage)
        room = abs(key) * self._bounds.number(repr(_NARROW_SHARE))
        return parts_within(spans, Span(key - room, key + room))

    def _shows_rounding(self, stage: str) -> bool:
        """Whether a right answer is other than the key, to the digits that were typed."""
        off = abs(self._bounds.typed[stage] - self._keys[stage])
        return bool(off > 0.500001 * 10.0 ** -self._places_typed(stage))

    def _places_typed(self, stage: str) -> int:
        """The last place of a right answer, or the one that was asked if that is finer."""
        typed = self._bounds.as_typed(stage)
        asked = self._scheme.precision_of(stage).places(typed)
        return max(asked, -int(Decimal(str(typed)).as_tuple().exponent)) if typed % 1 else asked

    def _from_points(
        self, stage: str, route: Route, points: Callable[[str], list[Span]], widest: float
    ) -> list[Span]:
        """The route's narrow results, with `points` for each input whose rounding matters."""
        inputs = [
            points(node) if self._matters(route, node, widest) else self._range_of(node)
            for node in route.nodes
        ]
        lines = self._written_lines() if uses_line(route.formula) else []
        results = self._applied(stage, route.formula, inputs, lines)
        return [span for span in results if span.width <= widest]

    def _slopes_to_the_digit(self, node: str) -> list[Span]:
        """The slopes that sound work gives, told apart finely enough to multiply by a year.

        Any digits may stand behind a typed slope: a calculator holds more than anyone can list.
        """
        if node not in self._graph.stage_of or "slope" in (*self._wrong, *self._bounds.typed):
            return self._range_of(node)
        widest = _NARROW_UNITS_OF_INTERCEPT * self._unit("intercept") / abs(self._keys["mean_x"])
        found = [
            s for each in self._bounds.routes(node) for s in self._by_route("slope", each, widest)
        ]
        ends = {end for span in found for end in span}
        finer = {value for end in ends for value in self._bounds.roundings("slope", end)}
        return joined_spans([*self._written_at(node), *found, *map(point, finer)])

    def _applied(
        self, stage: str, formula: Formula, inputs: list[list[Span]], lines: list[Family]
    ) -> list[Span]:
        if lines:
            for name in COEFFICIENTS:
                inputs[formula.inputs.index(name)] = [point(0)]  # the lines supply these
        found: list[Span] = []
        for spans in few_combinations(inputs):
            corners = [span.ends for span in spans]
            for each in self._bounds.with_each_table_habit(stage, formula, corners):
                results = [sweep_lines(formula, each, family) for family in lines]
                found += map(span_of, filter(None, results or [sweep(formula, each)]))
        return found

    def _matters(self, route: Route, node: str, widest: float) -> bool:
        """Whether the rounding of one input alone moves the route's result by much."""
        if node not in self._graph.stage_of or uses_line(route.formula):
            return False
        own = self._extent(node)
        inputs = [
            own.ends if each == node else (self._key(name),)
            for each, name in zip(route.nodes, route.formula.inputs, strict=True)
        ]
        results = sweep(route.formula, inputs)
        return not results or span_of(results).width > widest / (len(inputs) + 1)

    def _range_of(self, node: str) -> list[Span]:
        """All that a student may have carried forward from a node."""
        stage = self._graph.stage_of.get(node)
        if stage is None:
            return [point(self._bounds.known[node])]
        if node not in self._ranges:
            if node in self._bounds.typed:
                # A value may be kept to more places than were typed, and still be rounded.
                ends = (end for span in self.results(node) for end in span.ends)
                finer = [point(v) for end in ends for v in self._bounds.roundings(stage, end)]
                fuller = self._behind_typed(stage, self.results(node) + finer, to_the_digit=True)
                found = fuller + self._written_at(node)
            elif node in self._wrong:
                found = self._written_at(node)
            elif not self.is_wide(node):
                found = [self._bounds.carried(stage, self._bounds.span(node))]
            else:
                found = [each for span in self.results(node) for each in self._carried(stage, span)]
            if stage in self._bounds.typed:
                # An answer that is needed out of turn, as R² is for SSE, may be used or done again.
                found.append(point(self._bounds.as_typed(stage)))
            self._ranges[node] = joined_spans(found)
        return self._ranges[node]

    def _extent(self, node: str) -> Span:
        """The least and the most that a student may have carried forward from a node."""
        return span_of([end for span in self._range_of(node) for end in span])

    def _carried(self, stage: str, span: Span) -> list[Span]:
        """A span of results with its roundings, kept apart from it where they are far off."""
        whole = self._bounds.carried(stage, span)
        if whole.width > 2 * span.width and self._unit(stage) > 0.001 * abs(self._keys[stage]):
            return [
                span,
                *(point(each) for end in span.ends for each in self._bounds.roundings(stage, end)),
            ]
        return [whole]

    def _written_at(self, node: str) -> list[Span]:
        """The values that a student may have written down at a node, the likeliest first."""
        stage = self._graph.stage_of.get(node)
        if stage is None:
            return self._range_of(node)
        if node not in self._written:
            key = self._key(stage)
            values = [key, *self._bounds.roundings(stage, key)]
            if stage not in self._wrong:
                values += self._from_tables(node)
                others = {
                    v for span in self.results(node) for v in self._written_within(node, span)
                }
                if not self._graph.stages[stage].askable:  # it need never be written down
                    for span in self._from_written(node):
                        others.update((span.low, *self._bounds.roundings(stage, span.low)))
                values += sorted(others, key=lambda value: abs(value - key))
            if node in self._bounds.typed:
                typed = self._bounds.as_typed(stage)
                fuller = self._behind_typed(stage, list(map(point, values)))
                values = [typed, key, *self._bounds.roundings(stage, typed)]
                values += (span.low for span in fuller)
            self._written[node] = list(map(point, dict.fromkeys(values)))
        return self._written[node]

    def _from_tables(self, node: str) -> list[Number]:
        """Each row of a printed table that may have been read for a critical value."""
        stage = self._graph.stage_of[node]
        if self._graph.stages[stage].enough_places is None:
            return []
        formulas = (route.formula for route in self._bounds.routes(node))
        rows = {row for f in formulas for row in sweep(f, [(self._key(n),) for n in f.inputs])}
        return [each for row in sorted(rows) for each in self._bounds.roundings(stage, row)]

    def _written_within(self, node: str, span: Span) -> list[Number]:
        stage = self._graph.stage_of[node]
        ends = [each for end in span for each in self._bounds.as_asked(stage, end)]
        places = self._bounds.carried_places(stage, max(ends, key=abs))
        unit = self._bounds.number(10) ** -places
        count = round((max(ends) - min(ends)) / unit) + 1
        if count <= _FEW_ROUNDINGS:
            return [bracket(min(ends) + step * unit, places)[0] for step in range(count)]
        reached = (each.low for each in self._from_written(node) if span.holds(each.low))
        return ends + [each for value in reached for each in self._bounds.as_asked(stage, value)]

    def _from_written(self, node: str) -> list[Span]:
        """What one step gives from values that were written down, before it is rounded."""
        if node not in self._unrounded:
            stage, found = self._graph.stage_of[node], []
            for formula, nodes in self._bounds.routes(node):
                if "term" not in formula.inputs:
                    lines = self._pairs() + self._written_lines() if uses_line(formula) else []
                    inputs = list(map(self._written_at, nodes))
                    found += self._applied(stage, formula, inputs, lines)
            self._unrounded[node] = list(dict.fromkeys(found))
        return self._unrounded[node]

    def _unrounded_at(self, node: str) -> list[Span]:
        stage, found = self._graph.stage_of[node], self._from_written(node)
        if stage in self._bounds.typed:
            found = self._behind_typed(stage, found)
        finer = (each for span in found for each in self._one_place_finer(stage, span.low))
        return list(dict.fromkeys([*self._written_at(node), *found, *map(point, finer)]))

    def _from_fuller_digits(self, node: str) -> list[Span]:
        """What is written down after one step from the digits behind the student's answers."""
        stage, found = self._graph.stage_of[node], []
        for formula, nodes in self._bounds.routes(node):
            from_answers = all(each in self._bounds.typed for each in nodes)
            if from_answers and not uses_line(formula):
                found += self._applied(stage, formula, list(map(self._range_of, nodes)), [])
        ends = sorted({end for span in found for end in span})
        written = [point(each) for end in ends for each in self._bounds.roundings(stage, end)]
        if stage in self._bounds.typed:
            written = self._behind_typed(stage, written)
        return list(dict.fromkeys(written))

    def _one_place_finer(self, stage: str, value: Number) -> tuple[Number, Number]:
        return neighbours(value, self._bounds.carried_places(stage, value) + 1)

    def _behind_typed(
        self, stage: str, spans: list[Span], *, to_the_digit: bool = False
    ) -> list[Span]:
        """The parts of the spans within a unit of the student's answer.

        That is a unit of the asked place or, `to_the_digit`, of the last one that was typed.
        """
        typed = self._bounds.as_typed(stage)
        asked = self._scheme.precision_of(stage).places(typed)
        places = self._places_typed(stage) if to_the_digit else asked
        unit: Number = self._bounds.number(10) ** -places
        unit += unit / 1_000_000  # so that float noise does not shut out the next value
        # Rounding comes from half a unit either side, and cutting from a whole unit further out.
        inward = unit / 2 if to_the_digit and typed else unit
        below, above = (inward, unit) if typed > 0 else (unit, inward)
        return parts_within(spans, Span(typed - below, typed + above))

    def _pairs(self) -> list[Family]:
        """The student's own line or, where they gave none, the exact line rounded."""
        bounds = self._bounds
        lines = bounds.typed_lines()
        if lines:
            # At a coarse precision, the working keeps more of the slope than the answer shows.
            typed = bounds.as_typed("slope")
            places = self._bounds.carried_places("slope", typed)
            if places > self._scheme.precision_of("slope").places(typed):
                kept = (span.low for span in self._written_at("slope"))
                slopes = [each for each in kept if each in neighbours(each, places)]
                intercepts = {line.intercept for line in lines}
                intercepts.update(bounds.as_asked("intercept", self._key("intercept")))
                lines += starmap(Coefficients, product(slopes, intercepts))
            if not self._scheme.as_default:
                # A calculator's slope may be copied into the working with a digit or two more.
                finer = map(point, bounds.roundings("slope", self._key("slope")))
                behind = (span.low for span in self._behind_typed("slope", list(finer)))
                lines += (Coefficients(each, bounds.as_typed("intercept")) for each in behind)
        else:
            slope, intercept = map(self._key, COEFFICIENTS)
            slopes = self._bounds.roundings("slope", slope)
            lines = list(map(Coefficients, slopes, self._bounds.roundings("intercept", intercept)))
            lines.append(Coefficients(slope, intercept))
            if "slope" in bounds.typed:
                rounded = bounds.as_asked("intercept", intercept)
                lines += (Coefficients(bounds.as_typed("slope"), each) for each in rounded)
            if "intercept" in bounds.typed:
                slopes = [slope, *bounds.as_asked("slope", slope)]
                lines += (Coefficients(each, bounds.as_typed("intercept")) for each in slopes)
        return [[line] for line in set(lines)]

    def _lines_of_one_slope(self) -> list[Family]:
        """Lines whose intercept comes from the very slope that is then used with it."""
        if self._graph.definitions.get("intercept") is not INTERCEPT:
            return []
        mean_x, mean_y = (self._extent(name).ends for name in MEANS)
        # Near 0, it hardly matters how many of the slope's digits went into the intercept.
        drift = 0
        if not is_far_from_zero(self._keys):
            drift = self._carried_unit("slope") * max(map(abs, mean_x))
        families = []
        for slopes in self._range_of("slope"):
            family: Family = []
            for slope in {*slopes, sum(slopes) / 2}:
                exact = span_of(sweep(INTERCEPT, [mean_y, (slope,), mean_x]))
                slack = drift + self._carried_unit("intercept")
                intercepts = exact.low - slack, exact.low, exact.high + slack
                family += (Coefficients(slope, intercept) for intercept in intercepts)
            families.append(family)
        return families

    def _written_lines(self) -> list[Family]:
        """The lines of one slope, from the values that may have been written down."""
        if self._graph.definitions.get("intercept") is not INTERCEPT:
            return []
        # Both means are treated alike: kept whole, rounded, or cut.
        mean_x, mean_y = (
            (self._key(name), *self._bounds.as_asked(name, self._key(name))) for name in MEANS
        )
        means = set(zip(mean_x, mean_y, strict=True))
        slopes = [span.low for span in self._written_at("slope")[:_MOST_SLOPES]]
        gave_a_line = "intercept" in self._bounds.typed or "intercept" in self._wrong
        own = {line.intercept for line in self._bounds.typed_lines()}
        lines: set[Coefficients] = set()
        for (x, y), slope in product(means, slopes):
            exact = INTERCEPT.compute(y, slope, x)
            rounded = set(self._bounds.roundings("intercept", exact))
            if gave_a_line:
                # An intercept that was kept to the asked place is the one that was typed.
                rounded -= set(self._bounds.as_asked("intercept", exact)) - own
            lines.update(Coefficients(slope, each) for each in (exact, *rounded))
        return [[line] for line in lines]

    def _key(self, name: str) -> Number:
        known = self._bounds.known
        return known[name] if name in known else self._bounds.number(repr(self._keys[name]))

    def _unit(self, stage: str) -> float:
        return 10.0 ** -self._scheme.precision_of(stage).places(self._keys[stage])

    def _carried_unit(self, stage: str) -> Number:
        return self._bounds.number(10) ** -self._bounds.carried_places(stage, self._keys[stage])

    def _widest(self, stage: str) -> float:
        """The width up to which a range of results counts as narrow."""
        return float(max(_NARROW_UNITS * self._unit(stage), _NARROW_SHARE * abs(self._keys[stage])))
