"""Which answers are correct: those near the key, and those that sound rounding reaches."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache
from math import sqrt

from grader.marking.precision import bracket
from grader.marking.rearranged import rearranged_results
from grader.marking.scheme import Scheme
from grader.marking.sound_range import SoundRange
from grader.marking.sound_results import SoundResults
from grader.marking.spans import Span, joined_spans, point, sweep
from grader.parsing.reading import Reading
from grader.regression.formula import Number
from grader.regression.graph import Graph
from grader.regression.key import exact_key
from grader.regression.problem import Problem
from grader.regression.stages.summaries import CENTRED, MEANS

# Floats cannot be trusted with an allowance finer than this, with the thousandths of a key larger
# than this, or to show a tie in the square of data larger than this.
_FINEST = 1e-8
_LARGEST = 1e5
_LARGEST_SQUARED = 3000
# Below this, the rounding of a working table is too large a share of a value to be bounded simply.
_SMALLEST = 0.05
_ALLOWED_IN_A_COUNT = 1e-6


class Acceptance:
    """The correct answers to the numeric `stages` of one problem."""

    range_type: type[SoundRange] = SoundRange
    results_type: type[SoundResults] = SoundResults

    def __init__(self, problem: Problem, scheme: Scheme, stages: tuple[str, ...]) -> None:
        self.problem = problem
        self.graph = scheme.stages.graph(problem)
        self.scheme = scheme
        self.stages = stages
        self.keys = _float_keys(self.graph, problem, stages)
        self.start_afresh()

    def start_afresh(self) -> None:
        """Forget the answers marked so far."""
        # Correct answers, which the student may have carried forward as typed, and the others.
        self.typed: dict[str, float] = {}
        self.wrong: set[str] = set()
        self._bounds: SoundRange | None = None
        self._results: SoundResults | None = None

    def near_key(self, stage: str, reading: Reading) -> bool:
        key, record = self.keys[stage], self.graph.stages[stage]
        if record.exact:
            return bool(reading.value == key)
        if reading.is_bound:
            return bool(key < reading.value)
        if record.enough_places is not None:
            # It has no exact form, and may be far too small for a fixed margin of error.
            return self._as_printed(stage, reading, point(key)) or bool(
                abs(reading.value - key) <= self._allowance(stage) * (1 + 1e-9)
            )
        gap = abs(reading.value - key)
        if gap < 0.00099 and 0.1 < abs(key) < _LARGEST and self.scheme.as_default:
            return True  # as most answers are
        allowance = self._allowance(stage)
        if allowance > _FINEST and abs(gap - allowance) > 1e-3 * allowance + 1e-11 * abs(key):
            return bool(gap < allowance)
        exact = exact_key(self.graph, self.problem, (stage,))[stage].fraction
        return abs(reading.exact - exact) <= max(
            self.scheme.precision_of(stage).exact_allowance(exact),
            self.scheme.tolerance_of(stage).exact_margin(exact),
        )

    def by_sound_work(self, stage: str, reading: Reading) -> bool:
        record = self.graph.stages[stage]
        if record.exact or self.out_of_reach(stage, point(reading.value)):
            return False
        if record.enough_places is not None:
            results = self._sound_results().results(stage)
            if any(self._as_printed(stage, reading, span) for span in results):
                return True
            if reading.is_bound:
                return False
        if self._straight_from_typed(stage, reading.value):
            return True
        unit = 10.0 ** -self.scheme.precision_of(stage).places(self.keys[stage])
        low, high = map(float, self._sound_range().span(stage))
        near = low - 10 * unit <= reading.value <= high + 10 * unit
        if near and any(_holds(span, reading) for span in self._sound_answers(stage)):
            return True
        return any(_holds(span, reading) for span in self.rearranged_answers(stage))

    def out_of_reach(self, stage: str, span: Span) -> bool:
        """Whether values are too far from the key to need the exact range worked out.

        At the default precision no value is carried more than 0.001 out. That is a small share of
        the smallest of them, and a route multiplies together only so many such errors.
        """
        keys = self.keys
        factors = _factors(self.graph, stage)
        if not self.scheme.as_default or factors is None:
            return False
        sizes = [abs(keys.get(name, 0.0)) for name in factors]
        # In a centred sum it is the deviations that are rounded, which are as large as its root.
        sizes += (sqrt(abs(keys.get(name, 0.0))) for name in factors if name in CENTRED)
        smallest = min(sizes, default=1.0)
        if smallest < _SMALLEST:
            return False
        size = abs(keys[stage])
        if self.graph.stages[stage].sensitivity == "along_line":
            stated = self.graph.upstream[stage].intersection(self.problem.given)
            at = (keys.get(name, 0.0) for name in ("mean_x", *stated))
            size = abs(keys.get("slope", size)) * (1 + sum(map(abs, at)))
        errors = 0.001 * (12 + keys.get("n", 0))
        reach = errors * (size / smallest + 1)
        return bool(span.low > keys[stage] + reach or span.high < keys[stage] - reach)

    def limits(self, stage: str) -> Span:
        """The lowest and highest values that the stage could have at all."""
        return Span(*self.graph.stages[stage].limits_in(self.keys))

    def near_range(self, stage: str) -> Span:
        """What is correct for being near the key, whatever the working."""
        key, allowance = self.keys[stage], self._allowance(stage)
        return Span(key - allowance, key + allowance)

    def accepted_ranges(self, stage: str) -> list[Span]:
        """Everything that is correct, in order. It is one range unless rounding is magnified."""
        answers = self._sound_answers(stage) + self.rearranged_answers(stage)
        sound = (Span(float(low), float(high)) for low, high in answers)
        return joined_spans([self.near_range(stage), *sound, *self._coarsely_printed(stage)])

    def _coarsely_printed(self, stage: str) -> Iterator[Span]:
        """Each sound result with fewer places than are asked, where so many are enough."""
        enough = self.graph.stages[stage].enough_places
        if enough is not None:
            ends = [float(end) for span in self._sound_results().results(stage) for end in span]
            for places in range(enough, self.scheme.precision_of(stage).places(self.keys[stage])):
                yield from (point(round(end, places)) for end in (self.keys[stage], *ends))

    def accepted_range(self, stage: str) -> Span:
        """The one of the accepted ranges that holds the key."""
        return next(span for span in self.accepted_ranges(stage) if span.holds(self.keys[stage]))

    def sound_bounds(self, stage: str) -> Span:
        """The lowest and highest results of sound work. Not all between them need be correct."""
        return Span(*map(float, self._sound_range().span(stage)))

    def is_wide(self, stage: str) -> bool:
        """Whether rounding is so magnified that only separate results are accepted."""
        return self._sound_results().is_wide(stage)

    def as_answered(self, stage: str, results: Span) -> Span:
        """The results, with room for the answer itself to be rounded or cut."""
        (low, high), places = results, self.scheme.precision_of(stage).places
        return Span(bracket(low, places(low))[0], bracket(high, places(high))[1])

    def _as_printed(self, stage: str, reading: Reading, results: Span) -> bool:
        """Whether an answer is one of the results, to the digits that a table or software gives."""
        if reading.is_bound:
            return bool(results.low < reading.value)
        if reading.places is None:
            return False
        places = max(reading.places, self.graph.stages[stage].enough_places or 0)
        return results.gap_to(point(type(results.low)(reading.value))) <= 0.500001 * 10.0**-places

    def _allowance(self, stage: str) -> float:
        key = self.keys[stage]
        if self.graph.stages[stage].exact:
            return _ALLOWED_IN_A_COUNT
        if self.scheme.as_default:
            return self.scheme.precision.allowance(key)
        asked = self.scheme.precision_of(stage).allowance(key)
        return max(asked, self.scheme.tolerance_of(stage).margin(key))

    def _straight_from_typed(self, stage: str, value: float) -> bool:
        """The commonest sound work, found without the whole range: one step from typed values."""
        if stage in CENTRED or not self.limits(stage).holds(value):
            return False
        held, places = self.keys | self.typed, self.scheme.precision_of(stage).places
        for formula, _ in self.graph.routes[stage]:
            # A typed intercept goes only with the typed slope.
            unpaired = "intercept" in formula.inputs and "slope" not in self.typed
            if not unpaired and all(name in held for name in formula.inputs):
                for result in sweep(formula, [(held[name],) for name in formula.inputs]):
                    half_unit = 0.5 * 10.0 ** -places(result)
                    if half_unit > _FINEST and abs(result - value) <= half_unit:
                        return True
        return False

    def _sound_answers(self, stage: str) -> list[Span]:
        """The answers that come from the sound results."""
        results, places = self._sound_results(), self.scheme.precision_of(stage).places
        found = [self.as_answered(stage, span) for span in results.results(stage)]
        if results.is_wide(stage):
            # Each separate result has the same allowance as the key.
            bounds = self._sound_range()
            unit = bounds.number(10) ** -places(self.keys[stage])
            found += (
                bounds.within_limits(stage, Span(low - unit, high + unit))
                for low, high in results.results(stage)
            )
        return found

    def rearranged_answers(self, stage: str) -> list[Span]:
        """The answers from other books' formulas, which may lie outside the sound bounds."""
        if not self.graph.stages[stage].rearranged:
            return []
        results = rearranged_results(self._sound_range(), self.keys, stage)
        return [self.as_answered(stage, span) for span in results]

    def _sound_results(self) -> SoundResults:
        if self._results is None:
            self._results = self.results_type(self._sound_range(), self.keys, self.wrong)
        return self._results

    def _sound_range(self) -> SoundRange:
        if self._bounds is None:
            algebraic = (s for s in self.stages if self.graph.stages[s].enough_places is None)
            fine = min(map(self._allowance, algebraic), default=1) <= _FINEST
            data = self.keys.get("xs", ()) + self.keys.get("ys", ())
            large = max(map(abs, data), default=0) > _LARGEST_SQUARED
            number = Decimal if fine or large else float
            self._bounds = self.range_type(self.problem, self.scheme, self.typed, number)
            if data and number is float and self.scheme.as_default:
                sums = {step: self.keys.get(step, 0.5) for step in (*MEANS, *CENTRED)}
                as_typed = all(self.typed.get(step, value) == value for step, value in sums.items())
                if as_typed and not any(value % 1 for value in (*sums.values(), *data)):
                    self._bounds.take_as_exact(sums)
        return self._bounds


def _holds(span: Span, reading: Reading) -> bool:
    low, high = span
    if isinstance(low, Decimal):
        return bool(low <= reading.exact <= high)
    return bool(low - 1e-13 * abs(low) <= reading.value <= high + 1e-13 * abs(high))


@cache
def _factors(graph: Graph, stage: str) -> tuple[str, ...] | None:
    """The steps whose rounding moves a stage in proportion. None if some step magnifies it."""
    steps = [graph.stages[name] for name in (stage, *graph.upstream[stage] - graph.known)]
    if any(step.sensitivity == "magnified" for step in steps):
        return None
    if graph.stages[stage].steady and not all(step.steady for step in steps):
        return None
    factors = {s.name for s in steps if s.steady and not s.is_total and not s.within_column}
    # A rounded deviation in x is multiplied by one in y, so each sum depends on both spreads.
    return tuple(factors.union(CENTRED) if "xs" in graph.known else factors)


@cache
def _steps_behind(graph: Graph, stages: tuple[str, ...]) -> tuple[str, ...]:
    """The stages, and every step on any route to them, in the order of working."""
    wanted = {step for stage in stages for step in (stage, *graph.upstream.get(stage, ()))}
    return tuple(step for step in graph.definitions if step in wanted)


def _float_keys(graph: Graph, problem: Problem, stages: tuple[str, ...]) -> dict[str, Number]:
    """What the problem states, and the key to the stages and every step behind them, as floats."""
    steps = _steps_behind(graph, stages)
    if not problem.key:
        # A student's own sheet has no key, nor has a dataset that is being screened.
        with suppress(ArithmeticError, ValueError):  # the root of a zero rounded to just below it
            keys = graph.floats(problem, steps)
            # A key of 0 has a tolerance of its own, so it must not be taken for 1e-16.
            algebraic = (s for s in stages if graph.stages[s].enough_places is None)
            if all(abs(keys[stage]) > 1e-6 for stage in algebraic):
                return keys
    key = exact_key(graph, problem, graph.working(stages))
    keys = problem.known(float)
    for step in steps:
        if step in key:
            keys[step] = float(key[step])
        else:  # a step that the program did not have when the key was stored
            formula = graph.definitions[step]
            keys[step] = formula.compute(*(keys[name] for name in formula.inputs))
    return keys
