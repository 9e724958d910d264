"""The answers to expect at a stage, as windows of numbers, each with its credit and feedback."""

from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.settings import FeedbackLevel
from grader.marking.acceptance import Acceptance
from grader.marking.drawn_line import LineToDraw, Point
from grader.marking.expected_answers import expected_answers
from grader.marking.marked_alone import MarkedAlone
from grader.marking.precision import bracket
from grader.marking.problem import mark_problem
from grader.marking.results import ProblemMarks, StageMark
from grader.marking.scheme import Scheme
from grader.marking.verdicts import impossibility
from grader.regression.problem import Problem
from grader.rendering.document import joined, plain
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.feedback import comment

# The accepted range is rounded outwards, this many places beyond the last that is asked.
_FINER = 4


class Window(NamedTuple):
    """The answers from `low` to `high`, both included."""

    low: Decimal
    high: Decimal
    credit: float = 1.0
    feedback: str = ""


class ExpectedWindows:
    """The right and the mistaken answers to one problem, each as a window of numbers."""

    def __init__(
        self, exercise_text: ExerciseText, problem: Problem, scheme: Scheme, level: FeedbackLevel
    ) -> None:
        numeric = scheme.numeric
        self._exercise_text, self._problem, self._level = exercise_text, problem, level
        # An equation's coefficients are marked here as stages in their own right.
        self._scheme = replace(scheme, ask=(*numeric, *filter(problem.choices.get, scheme.ask)))
        self._acceptance = Acceptance(problem, scheme, numeric)
        self._alone = MarkedAlone(self._acceptance)

    def judged(self, stage: str, typed: str) -> tuple[float, str]:
        """The credit for an option or a blank, and its feedback."""
        mark = mark_problem(self._problem, self._scheme, {stage: typed}).stages[stage]
        return mark.credit, self._feedback(stage, mark)

    def right(self, stage: str) -> list[Window]:
        """A window centred on the key, which is shown as the answer, and any accepted beyond it."""
        key = self._acceptance.keys[stage]
        places = self._scheme.precision_of(stage).places(key) + _FINER
        windows = [
            Window(bracket(_decimal(low), places)[0], bracket(_decimal(high), places)[1])
            for low, high in self._alone.accepted_ranges(stage)
        ]
        centre = _rounded(key, places)
        own = next(window for window in windows if window.low <= centre <= window.high)
        reach = min(centre - own.low, own.high - centre)
        if own.high - own.low - 2 * reach <= Decimal(10) ** -places:
            return [own, *(window for window in windows if window is not own)]
        return [Window(centre - reach, centre + reach), *windows]

    def mistaken(self, stage: str) -> list[Window]:
        """Each named mistake's window. Where two overlap, the earlier is the one to name."""
        precision, accepted = (
            self._scheme.precision_of(stage),
            self._acceptance.accepted_range(stage),
        )
        windows: list[Window] = []
        for cause, results, as_typed in expected_answers(self._acceptance, stage):
            middle = (results.low + results.high) / 2
            places = precision.places(middle)
            half = Decimal(0) if as_typed else Decimal(10) ** -places / 2
            low, high = _rounded(results.low, places) - half, _rounded(results.high, places) + half
            hidden = accepted.holds(middle) or any(w.low <= low and high <= w.high for w in windows)
            if not hidden:
                impossible = impossibility(self._acceptance, stage, middle)
                credit = 0.0 if impossible else self._scheme.credit.for_mistake(cause.mistake)
                causes = (cause, impossible) if impossible else (cause,)
                # One feedback serves a whole window, so the mark has no value for it to quote.
                mark = StageMark("", "mistake", credit, causes=causes)
                windows.append(Window(low, high, credit, self._feedback(stage, mark)))
        return windows

    def _feedback(self, stage: str, mark: StageMark) -> str:
        marks = ProblemMarks({stage: mark}, mark.credit, 1.0)
        return plain(joined(comment(self._exercise_text, self._problem, marks, stage, self._level)))


def heights_at(
    exercise_text: ExerciseText, stage: str, target: LineToDraw, x: float, level: FeedbackLevel
) -> tuple[list[Window], str]:
    """The right and the mistaken heights of a drawn line at one x, and what to say of any other."""
    places = target.places() + 1
    reach = _rounded(target.allowance(x), places)

    def window(height: float, credit: float = 1.0, feedback: str = "") -> Window:
        centre = _rounded(height, places)
        return Window(centre - reach, centre + reach, credit, feedback)

    hints = level != "verdict"
    windows = [window(target.line.height(x))]
    for mistake, line in target.wrong_lines().items():
        entry = exercise_text.mistake_entry(mistake, stage)
        said = plain(joined([exercise_text.say(f"{entry}.{part}") for part in ("what", "next")]))
        if abs(line.height(x) - target.line.height(x)) > target.allowance(x):
            credit = target.scheme.credit.for_mistake(mistake)
            windows.append(window(line.height(x), credit, said if hints else ""))
    return windows, exercise_text.text("drawing.moodle_hint") if hints else ""


def coordinate_of(
    exercise_text: ExerciseText,
    stage: str,
    point: Point,
    at: int,
    allowed: float,
    level: FeedbackLevel,
) -> tuple[list[Window], str]:
    """The right and the exchanged coordinate of a point, and what to say of any other."""
    right, other, reach = _decimal(point[at]), _decimal(point[1 - at]), Decimal(f"{allowed:.6g}")
    hints = level != "verdict"
    exchanged = exercise_text.text("plotting.moodle_exchanged") if hints else ""
    windows = [Window(right - reach, right + reach, 1.0, ""), Window(other, other, 0.0, exchanged)]
    return windows, exercise_text.text(f"stages.{stage}.hint") if hints else ""


def _decimal(value: float) -> Decimal:
    return Decimal(repr(value))


def _rounded(value: float, places: int) -> Decimal:
    return Decimal(f"{round(value, places) + 0.0:.{max(places, 0)}f}")
