"""Which answers are correct: those near the key, and those that sound rounding reaches."""

from decimal import Decimal

from grader.marking.limits import limits
from grader.marking.precision import bracket
from grader.marking.reading import Reading
from grader.marking.scheme import Scheme
from grader.marking.sound import SoundWork
from grader.marking.spans import Span, sweep
from grader.regression.formula import Number
from grader.regression.problem import Problem
from grader.regression.stages import CENTRED, MEANS
from grader.regression.surd import as_fraction

# Floats cannot be trusted with an allowance finer than this, or to square data larger than this.
_FINEST = 1e-8
_LARGEST = 1e5

_CARRIED = frozenset((*CENTRED, "sd_x", "sd_y", "r", "slope"))
_SMALLEST = 0.05
_FROM_THE_LINE = ("intercept", "prediction", "residual")
# Rounding in the line is squared on its way to these, so they have no simple bound.
_MAGNIFYING = ("sse", "r_squared", "std_error")


class Acceptance:
    """The correct answers to the numeric `stages` of one problem."""

    def __init__(self, problem: Problem, scheme: Scheme, stages: tuple[str, ...]) -> None:
        self.problem = problem
        self.graph = problem.graph
        self.scheme = scheme
        self.stages = stages
        self.keys = _float_keys(problem, stages)
        # Correct answers, which the student may have carried forward as typed.
        self.typed: dict[str, float] = {}
        self._work: dict[bool, SoundWork] = {}

    def start_afresh(self) -> None:
        """Forget the answers marked so far."""
        self.typed = {}
        self._work = {}

    def near_key(self, stage: str, reading: Reading) -> bool:
        key = self.keys[stage]
        gap = abs(reading.value - key)
        if gap < 0.00099 and 0.1 < abs(key) < _LARGEST and self.scheme.as_default:
            return True  # as most answers are
        allowance = self._allowance(stage)
        if allowance > _FINEST and abs(gap - allowance) > 1e-3 * allowance + 1e-11 * abs(key):
            return bool(gap < allowance)
        exact = as_fraction(self.problem.exact((stage,))[stage])
        return abs(as_fraction(reading.exact) - exact) <= max(
            self.scheme.precision_of(stage).exact_allowance(exact),
            self.scheme.tolerance_of(stage).exact_margin(exact),
        )

    def by_sound_work(self, stage: str, reading: Reading) -> bool:
        if self.out_of_reach(stage, (reading.value, reading.value)):
            return False
        if self._straight_from_typed(stage, reading.value):
            return True
        for tables in (False, True):
            low, high = self._written_range(stage, tables)
            if isinstance(low, Decimal):
                if low <= as_fraction(reading.exact) <= high:
                    return True
            elif low - 1e-13 * abs(low) <= reading.value <= high + 1e-13 * abs(high):
                return True
        return False

    def out_of_reach(self, stage: str, span: Span) -> bool:
        """Whether values are too far from the key to need the exact range worked out.

        At the default precision no value is carried more than 0.001 out. That is a small share of
        the smallest of them, and a route multiplies together only so many such errors.
        """
        keys = self.keys
        if not self.scheme.as_default or stage in _MAGNIFYING or not keys.keys() >= _CARRIED:
            return False
        smallest = min(abs(keys[name]) for name in _CARRIED)
        if smallest < _SMALLEST:
            return False
        size = abs(keys[stage])
        if stage in _FROM_THE_LINE:
            at = (keys.get(name, 0.0) for name in ("mean_x", "predict_at", "residual_x"))
            size = abs(keys["slope"]) * (1 + sum(map(abs, at)))
        errors = 0.001 * (12 + keys.get("n", 0))
        reach = errors * (size / smallest + 1)
        return bool(span[0] > keys[stage] + reach or span[1] < keys[stage] - reach)

    def _straight_from_typed(self, stage: str, value: float) -> bool:
        """The commonest sound work, found without the whole range: one step from typed values."""
        held = self.keys | self.typed
        low, high = limits(stage, self.keys)
        half_unit = 0.5 * 10.0 ** -self.scheme.precision_of(stage).places(value)
        if half_unit < _FINEST or not low <= value <= high:
            return False
        for formula, _ in self.graph.routes[stage]:
            if stage not in CENTRED and all(name in held for name in formula.inputs):
                for result in sweep(formula, [(held[name],) for name in formula.inputs]):
                    if abs(result - value) <= half_unit:
                        return True
        return False

    def near_range(self, stage: str) -> tuple[float, float]:
        """What is correct for being near the key, whatever the working."""
        key, allowance = self.keys[stage], self._allowance(stage)
        return key - allowance, key + allowance

    def accepted_range(self, stage: str) -> tuple[float, float]:
        """Everything that is correct, both ends included."""
        near, sound = self.near_range(stage), self._written_range(stage)
        return min(float(sound[0]), near[0]), max(float(sound[1]), near[1])

    def _allowance(self, stage: str) -> float:
        key = self.keys[stage]
        if self.scheme.as_default:
            return self.scheme.precision.allowance(key)
        asked = self.scheme.precision_of(stage).allowance(key)
        return max(asked, self.scheme.tolerance_of(stage).margin(key))

    def _written_range(self, stage: str, tables: bool = True) -> tuple[Number, Number]:
        """The sound results, as they stand once rounded or cut to the asked place."""
        if tables not in self._work:
            self._work[tables] = self._sound_work(tables)
        low, high = self._work[tables].span(stage)
        places = self.scheme.precision_of(stage).places
        return bracket(low, places(low))[0], bracket(high, places(high))[1]

    def _sound_work(self, tables: bool) -> SoundWork:
        fine = min(map(self._allowance, self.stages)) <= _FINEST
        data = self.keys.get("xs", ()) + self.keys.get("ys", ())
        large = max(map(abs, data), default=0) > _LARGEST
        number = Decimal if fine or large else float
        work = SoundWork(self.problem, self.scheme, self.typed, number, tables=tables)
        steps = (*MEANS, *CENTRED)
        if data and number is float and self.scheme.as_default and self.keys.keys() >= set(steps):
            values = {step: self.keys[step] for step in steps}
            as_typed = all(self.typed.get(step, value) == value for step, value in values.items())
            if as_typed and not any(value % 1 for value in (*values.values(), *data)):
                work.take_as_exact(values)
        return work


def _float_keys(problem: Problem, stages: tuple[str, ...]) -> dict[str, Number]:
    try:
        keys = problem.floats(stages)
        # A key of 0 has a tolerance of its own, so it must not be taken for 1e-16.
        if all(abs(keys[stage]) > 1e-6 for stage in stages):
            return keys
    except ValueError:
        pass  # the root of a zero that rounding put just below it
    return problem.known(float) | {name: float(v) for name, v in problem.exact(stages).items()}
