"""Which answers are correct: those near the key, and those that sound rounding reaches."""

from decimal import Decimal

from grader.marking.precision import bracket
from grader.marking.reading import Reading
from grader.marking.scheme import Scheme
from grader.marking.sound import SoundWork
from grader.regression.formula import Number
from grader.regression.problem import Problem
from grader.regression.surd import as_fraction

# Floats cannot be trusted with an allowance finer than this, or to square data larger than this.
_FINEST = 1e-8
_LARGEST = 1e5


class Acceptance:
    """The correct answers to the numeric `stages` of one problem."""

    def __init__(self, problem: Problem, scheme: Scheme, stages: tuple[str, ...]) -> None:
        self.problem = problem
        self.scheme = scheme
        self.stages = stages
        self.keys = _float_keys(problem, stages)
        # Correct answers, which the student may have carried forward as typed.
        self.typed: dict[str, float] = {}
        self._work: SoundWork | None = None

    def start_afresh(self) -> None:
        """Forget the answers marked so far."""
        self.typed = {}
        self._work = None

    def near_key(self, stage: str, reading: Reading) -> bool:
        key = self.keys[stage]
        gap = abs(reading.value - key)
        allowance = self._allowance(stage)
        if allowance > _FINEST and abs(gap - allowance) > 1e-3 * allowance + 1e-11 * abs(key):
            return bool(gap < allowance)
        exact = as_fraction(self.problem.exact((stage,))[stage])
        return abs(as_fraction(reading.exact) - exact) <= max(
            self.scheme.precision_of(stage).exact_allowance(exact),
            self.scheme.tolerance_of(stage).exact_margin(exact),
        )

    def by_sound_work(self, stage: str, reading: Reading) -> bool:
        low, high = self._written_range(stage)
        if isinstance(low, Decimal):
            return bool(low <= as_fraction(reading.exact) <= high)
        slack = 1e-13 * abs(reading.value)
        return bool(low - slack <= reading.value <= high + slack)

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
        asked = self.scheme.precision_of(stage).allowance(key)
        return max(asked, self.scheme.tolerance_of(stage).margin(key))

    def _written_range(self, stage: str) -> tuple[Number, Number]:
        """The sound results, as they stand once rounded or cut to the asked place."""
        if self._work is None:
            fine = min(map(self._allowance, self.stages)) <= _FINEST
            data = self.keys.get("xs", ()) + self.keys.get("ys", ())
            large = max(map(abs, data), default=0) > _LARGEST
            number = Decimal if fine or large else float
            self._work = SoundWork(self.problem, self.scheme, self.typed, number)
        low, high = self._work.span(stage)
        places = self.scheme.precision_of(stage).places
        return bracket(low, places(low))[0], bracket(high, places(high))[1]


def _float_keys(problem: Problem, stages: tuple[str, ...]) -> dict[str, Number]:
    try:
        keys = problem.floats(stages)
        # A key of 0 has a tolerance of its own, so it must not be taken for 1e-16.
        if all(abs(keys[stage]) > 1e-6 for stage in stages):
            return keys
    except ValueError:
        pass  # the root of a zero that rounding put just below it
    return problem.known(float) | {name: float(v) for name, v in problem.exact(stages).items()}
