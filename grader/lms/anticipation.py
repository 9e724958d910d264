"""The answers to expect at a stage, for a system that can only match a number against a list.

Values come from the catalogue of mistakes. What each earns, and what is said of it, comes from
marking it alone, as such a system sees it.
"""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.settings import FeedbackLevel
from grader.marking.acceptance import Acceptance
from grader.marking.findings import usable_variants
from grader.marking.precision import bracket, magnitude, neighbours
from grader.marking.problem import mark_problem
from grader.marking.results import ProblemMarks
from grader.marking.scheme import Scheme
from grader.marking.spans import Points
from grader.marking.theories import about_early_rounding, rearranged
from grader.marking.trail import Trail
from grader.regression.problem import Problem
from grader.regression.stages import numeric_stages
from grader.rendering.document import joined, plain
from grader.rendering.feedback import comment
from grader.rendering.voice import Voice

# The accepted range is rounded outwards, this many places beyond the last that is asked.
_FINER = 4
_SLIPS = (-1, 10, 0.1, 100)


class Window(NamedTuple):
    """The answers from `low` to `high`, both included."""

    low: Decimal
    high: Decimal
    credit: float = 1.0
    feedback: str = ""


class Anticipation:
    def __init__(
        self, voice: Voice, problem: Problem, scheme: Scheme, level: FeedbackLevel
    ) -> None:
        numeric = numeric_stages(scheme.ask)
        self._voice, self._problem, self._level = voice, problem, level
        # An equation's coefficients are marked here as stages in their own right.
        self._scheme = replace(scheme, ask=(*numeric, *filter(problem.choices.get, scheme.ask)))
        self._acceptance = Acceptance(problem, scheme, numeric)
        self._marked: dict[tuple[str, str], ProblemMarks] = {}

    def judged(self, stage: str, typed: str) -> tuple[float, str]:
        """The credit for an answer, and its feedback."""
        marks = self._marks(stage, typed)
        said = comment(self._voice, self._problem, marks, stage, self._level)
        return marks.stages[stage].credit, plain(joined(said))

    def right(self, stage: str) -> list[Window]:
        """A window centred on the key, which is shown as the answer, and any accepted beyond it."""
        key = self._acceptance.keys[stage]
        places = self._scheme.precision_of(stage).places(key) + _FINER
        low, high = map(_decimal, self._acceptance.accepted_range(stage))
        low, high = bracket(low, places)[0], bracket(high, places)[1]
        centre = _rounded(key, places)
        reach = min(centre - low, high - centre)
        if high - low - 2 * reach <= Decimal(10) ** -places:
            return [Window(low, high)]
        return [Window(centre - reach, centre + reach), Window(low, high)]

    def mistaken(self, stage: str) -> list[Window]:
        """Each named mistake's window, narrowest first."""
        found: dict[Decimal, Window | None] = {}
        for value in self._cut_short(stage):
            found.setdefault(value, self._named(stage, value, value, value))
        for points in self._wrong_results(stage):
            middle = (points[0] + points[-1]) / 2
            places = self._scheme.precision_of(stage).places(middle)
            value, half = _rounded(middle, places), Decimal(10) ** -places / 2
            if value not in found:
                low, high = (_rounded(end, places) for end in (points[0], points[-1]))
                found[value] = self._named(stage, value, low, high, half)
        return sorted(filter(None, found.values()), key=lambda window: window.high - window.low)

    def _named(
        self, stage: str, value: Decimal, low: Decimal, high: Decimal, pad: Decimal = Decimal(0)
    ) -> Window | None:
        """The window round a value that the marker names. It reaches to the ends that it names."""

        def verdict(answer: Decimal) -> tuple[list[str], float]:
            mark = self._marks(stage, f"{answer:f}").stages[stage]
            return mark.mistakes, mark.credit

        named = verdict(value)
        if not named[0]:
            return None
        low, high = (end if end == value or verdict(end) == named else value for end in (low, high))
        return Window(low - pad, high + pad, *self.judged(stage, f"{value:f}"))

    def _marks(self, stage: str, typed: str) -> ProblemMarks:
        if (stage, typed) not in self._marked:
            self._marked[stage, typed] = mark_problem(self._problem, self._scheme, {stage: typed})
        return self._marked[stage, typed]

    def _cut_short(self, stage: str) -> Iterator[Decimal]:
        key = self._acceptance.keys[stage]
        asked = self._scheme.precision_of(stage).places(key)
        for places in range(1 - magnitude(key), asked) if key else ():
            for short in dict.fromkeys((*neighbours(key, places), bracket(key, places)[key < 0])):
                yield _rounded(short, places)

    def _wrong_results(self, stage: str) -> Iterator[Points]:
        """What each fault comes to, from the least to the most that rounding can make of it."""
        acceptance, graph = self._acceptance, self._problem.graph
        keys, trail = acceptance.keys, Trail(acceptance)
        for variant in usable_variants(graph, stage):
            yield from (points for points, _ in trail.through(variant.formula, stage))
        for xs, ys in rearranged(keys["xs"], keys["ys"]).values() if "xs" in keys else ():
            try:
                yield (graph.evaluate(keys | {"xs": xs, "ys": ys}, (stage,))[stage],)
            except (ValueError, ZeroDivisionError):
                continue  # so changed that the working cannot be finished
        for theory in about_early_rounding(acceptance, (stage,)):
            yield from (points for points, _ in Trail(acceptance, theory).results(stage))
        yield from ((factor * keys[stage],) for factor in _SLIPS)


def _decimal(value: float) -> Decimal:
    return Decimal(repr(value))


def _rounded(value: float, places: int) -> Decimal:
    return Decimal(f"{round(value, places) + 0.0:.{max(places, 0)}f}")
