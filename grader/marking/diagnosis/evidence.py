"""Whether one wrong answer is evidence enough for a theory about the whole sheet."""

from collections.abc import Mapping
from typing import NamedTuple

from grader.marking.diagnosis.answer import NumericAnswer
from grader.marking.diagnosis.branches import THEORY, Branch, best_fit
from grader.marking.diagnosis.findings import (
    TOO_FEW_DIGITS,
    Finding,
    by_one_habit,
    following,
    nameable,
    narrowed_for_a_name,
)
from grader.marking.diagnosis.point_trails import WrittenTrail
from grader.marking.diagnosis.rough_work import RoughWork
from grader.marking.diagnosis.theories import could_be_rounding, is_far_behind_a_probability
from grader.marking.diagnosis.trail import Trail
from grader.marking.results import Cause
from grader.marking.spans import Span

_MANY_WAYS = 6
# An answer that stands for values this share apart fits some theory or other by chance.
_FEW_FIGURES = 0.02
# So many unasked steps lie behind an answer past the slope that it needs more to point to one.
_FOUR_FIGURES = 0.001
_NARROW_SHARE, _NARROW_UNITS = 0.002, 12
# Late in a long calculation, an error of this share is far oftener rounding than anything else.
_NEAR_MISS = 0.02
# What is added to the cost of early rounding that fits only loosely. The first leaves it cheaper
# than one unexplained answer. The second needs two, and leaves it dearer than two named mistakes.
_FOR_A_NEAR_MISS, _FOR_A_FAR_MISS = 0.5, 0.95


class Evidence(NamedTuple):
    """The first answer that a theory explains, and what doubt adds to the theory's cost."""

    finding: Finding
    cause: Cause
    doubt: float = 0.0

    @property
    def loose(self) -> bool:
        """Whether the answer only lies in a wide range of the theory's results."""
        return self.doubt > 0


class EvidenceCheck:
    """The test of one answer under a trail's theory. `plain` explains the sheet with no theory."""

    def __init__(
        self,
        trail: Trail,
        answers: Mapping[str, NumericAnswer],
        plain: Mapping[str, Finding],
        stage: str,
    ) -> None:
        self._trail, self._theory = trail, trail.theory
        self._stages = trail.acceptance.graph.stages
        self._answers, self._plain = answers, plain
        self._stage, self._answer = stage, answers[stage]
        self._key = trail.acceptance.keys[stage]
        # Among the many unasked steps and roundings, a lone answer finds a match too easily.
        witnesses = plain.keys() & (self._theory.shows_at or (plain if self._theory.coarse else ()))
        self._alone = sum(plain[each].cost > TOO_FEW_DIGITS for each in witnesses) == 1
        self._window = self._answer.as_asked if self._alone else self._answer.names

    def among(self, results: list[Branch]) -> Evidence | None:
        """The theory as the cause of the answer, given the narrow results that it leads to."""
        if self._plain[self._stage].cost <= TOO_FEW_DIGITS:
            return None
        if self._theory.coarse:
            return self._of_early_rounding(results)
        return self._of_another_fault(results)

    def _of_another_fault(self, results: list[Branch]) -> Evidence | None:
        if not self._stands_out(results) or (self._alone and self._would_show_elsewhere()):
            return None
        results = nameable(results, self._answer)
        if self._alone:
            results = narrowed_for_a_name(self._trail, self._stage, results, self._answer, None)
        finding = self._following(results, self._window)
        if not finding or (self._theory.shows_at and self._cancels_out()):
            return None
        return Evidence(finding, self._theory.cause)

    def _of_early_rounding(self, results: list[Branch]) -> Evidence | None:
        trail, stage, answer = self._trail, self._stage, self._answer
        everything = trail.results(stage)
        believable = could_be_rounding(trail.acceptance, self._theory, stage, answer.value)
        if not believable or not best_fit(everything, self._window, THEORY):
            return None
        if finding := self._closely(results) or self._to_the_digit():
            return Evidence(finding, self._theory.cause)
        finding = self._following(everything, answer.as_asked)
        if not finding or self._stages[stage].sensitivity != "magnified":
            return None
        near = abs(answer.value - self._key) <= _NEAR_MISS * abs(self._key)
        # Other roundings would fit as loosely, so none of them is quoted.
        cause = Cause(self._theory.cause.mistake)
        return Evidence(finding, cause, _FOR_A_NEAR_MISS if near else _FOR_A_FAR_MISS)

    def _closely(self, results: list[Branch]) -> Finding | None:
        """So many roundings are tried that only a very close match counts."""
        stage, answer, record = self._stage, self._answer, self._stages[self._stage]
        if not self._stands_out(results) or is_far_behind_a_probability(self._theory, record):
            return None
        widest = _NARROW_SHARE * abs(self._key) + _NARROW_UNITS * answer.half_unit
        if self._alone and record.sensitivity == "magnified":
            widest = _NARROW_UNITS * answer.half_unit / 4
        close = [each for each in nameable(results, answer) if each.high - each.low <= widest]
        if not best_fit(close, self._window, THEORY):
            written = WrittenTrail.retracing(self._trail).results(stage)
            close = [each for each in written if each.high - each.low <= widest]
        return self._following(close, self._window)

    def _to_the_digit(self) -> Finding | None:
        results = by_one_habit(self._trail, self._stage, self._answer, THEORY)
        return self._following(results, self._window)

    def _following(self, results: list[Branch], window: Span) -> Finding | None:
        # A fault that leaves the key in reach explains nothing.
        away = [each for each in results if not each.span.holds(self._key)]
        return following(away, window, THEORY)

    def _stands_out(self, results: list[Branch]) -> bool:
        """Whether the answer is among the results, and could hardly be there by chance."""
        if not best_fit(results, self._window, THEORY):
            return False
        steady = self._stages[self._stage].steady or self._theory.coarse
        share = _FEW_FIGURES if steady else _FOUR_FIGURES
        telling = self._window.width <= share * abs(self._answer.value)
        return not self._alone or (telling and len(results) <= _MANY_WAYS)

    def _cancels_out(self) -> bool:
        """Whether the fault leaves the result as it was, and only its rounding moves it."""
        rough = RoughWork(self._trail.acceptance, self._answers, self._theory)
        value = self._answer.value
        error = abs(self._key - value)
        return all(abs(each - value) > error / 2 for each in rough.results(self._stage))

    def _would_show_elsewhere(self) -> bool:
        """Whether a fault that moved this late answer would have moved a right one as well.

        Another route may get round it, but a student does not find SSE twice in different ways.
        """
        right = (self._theory.shows_at or frozenset()) - self._plain.keys()
        late = (self._stages[each].sensitivity == "magnified" for each in right)
        return not self._stages[self._stage].steady and any(late)
