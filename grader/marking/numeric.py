"""Verdicts and credit for the numeric answers to one problem."""

from collections.abc import Mapping
from math import inf, log

from msgspec.structs import replace

from grader.marking.acceptance import Acceptance
from grader.marking.answer import Answer
from grader.marking.diagnosis import Account, diagnose
from grader.marking.findings import Finding
from grader.marking.limits import limits
from grader.marking.reading import Reading, Readings
from grader.marking.results import Bar, Cause, StageMark
from grader.marking.trail import BIT, FROM_IMPOSSIBLE, FROM_TRIVIAL, THEORY

_PREFERENCE = ("correct", "follow_through", "mistake", "wrong")

Typed = Mapping[str, tuple[str, Readings]]


def mark_numbers(acceptance: Acceptance, typed: Typed, *, copied: bool) -> dict[str, StageMark]:
    """Mark each stage's (text, readings). The stages come in the order of working."""
    doubtful = [stage for stage in typed if len(typed[stage][1]) > 1]
    if not doubtful:
        return _mark(acceptance, typed, copied)
    nearest_first = {
        stage: (text, tuple(sorted(readings, key=lambda r: _ratio(r, acceptance.keys[stage]))))
        for stage, (text, readings) in typed.items()
    }
    marks = _mark(acceptance, nearest_first, copied)
    for stage in doubtful:
        if marks[stage].verdict != "correct":
            text, readings = nearest_first[stage]
            other = nearest_first | {stage: (text, readings[::-1])}
            other_marks = _mark(acceptance, other, copied)
            if _rank(other_marks[stage]) < _rank(marks[stage]):
                nearest_first, marks = other, other_marks
    for stage in doubtful:
        marks[stage] = replace(marks[stage], other_reading=nearest_first[stage][1][1].value)
    return marks


def _ratio(reading: Reading, key: float) -> float:
    return abs(log(abs(reading.value / key))) if key and reading.value else abs(reading.value)


def _rank(mark: StageMark) -> int:
    # The two readings are a thousand apart, so a slipped decimal point is just the other one.
    return _PREFERENCE.index("wrong" if mark.mistakes[:1] == ["decimal_slip"] else mark.verdict)


def _mark(acceptance: Acceptance, typed: Typed, copied: bool) -> dict[str, StageMark]:
    marks: dict[str, StageMark] = {}
    acceptance.start_afresh()
    # All that are near the key come first, since sound work may have carried any of them.
    for is_correct in (acceptance.near_key, acceptance.by_sound_work):
        for stage, (text, readings) in typed.items():
            if stage not in marks and is_correct(stage, readings[0]):
                value = acceptance.typed[stage] = readings[0].value
                marks[stage] = StageMark(text, "correct", 1.0, value)
        if len(marks) == len(typed):
            return marks
    answers = {
        stage: Answer(readings[0], acceptance.scheme.precision_of(stage), stage in marks)
        for stage, (_, readings) in typed.items()
    }
    verdicts = _Verdicts(acceptance, answers, diagnose(acceptance, answers), copied)
    return {stage: marks.get(stage) or verdicts.mark(stage, typed[stage][0]) for stage in typed}


class _Verdicts:
    """Turns an account of the wrong answers into marks, guarding follow-through."""

    def __init__(
        self, acceptance: Acceptance, answers: Mapping[str, Answer], account: Account, copied: bool
    ) -> None:
        self._acceptance = acceptance
        self._answers = answers
        self._account = account
        self._copied = copied
        values = [answer.value for answer in answers.values()]
        self._repeats = max(map(values.count, values))
        self._credit = acceptance.scheme.credit

    def mark(self, stage: str, text: str) -> StageMark:
        finding, value = self._account.findings[stage], self._answers[stage].value
        follows = self._sources(stage, finding)
        bar = self._bar(stage, finding, follows) if follows else None
        carried = 0.0 if bar else min(map(self._credit_after, follows), default=1.0)
        causes = finding.causes
        if causes:
            credits = [self._credit.for_mistake(cause.mistake) for cause in causes]
            # Ties give the best of their credits; two faults behind one value, the lesser.
            both = stage == self._account.charged and finding.cost > 0
            credit = min(credits[0], max(credits[1:])) if both else max(credits)
            mark = StageMark(
                text, "mistake", min(credit, carried), value, causes, both, follows, bar
            )
        elif follows and not bar:
            mark = StageMark(text, "follow_through", carried, value, follows=follows)
        else:
            mark = StageMark(text, "wrong", 0.0, value, follows=follows, barred=bar)
        mark = replace(mark, key=self._acceptance.keys[stage])
        low, high = limits(stage, self._acceptance.keys)
        if low <= value <= high:
            return mark
        facts: dict[str, float | str] = {"low": low} if high == inf else {"low": low, "high": high}
        causes = (*causes, Cause("impossible_value", (stage,), facts=facts))
        verdict = "mistake" if finding.causes else "wrong"
        return replace(mark, verdict=verdict, credit=0.0, causes=causes)

    def _sources(self, stage: str, finding: Finding) -> tuple[str, ...]:
        faults, charged = finding.faults, self._account.charged
        if faults & THEORY and charged:
            faults |= BIT[charged]
        return tuple(s for s in self._account.findings if faults & BIT[s] and s != stage)

    def _credit_after(self, source: str) -> float:
        named = bool(self._account.findings[source].causes)
        return self._credit.after(self._answers[source].value, self._acceptance.keys[source], named)

    def _bar(self, stage: str, finding: Finding, follows: tuple[str, ...]) -> Bar | None:
        if self._copied:
            return "classmate"
        invented = not all(self._account.findings[source].causes for source in follows)
        count = len(self._answers)
        if self._repeats == count or (invented and self._repeats > max(2, count / 2)):
            return "repeated"
        if finding.faults & FROM_IMPOSSIBLE:
            return "impossible"
        trivial = finding.faults & FROM_TRIVIAL or (invented and self._echoes(stage))
        return "trivial" if trivial else None

    def _echoes(self, stage: str) -> bool:
        """A value that comes out of a step as it went in took no working."""
        answer, graph = self._answers[stage], self._acceptance.graph
        held = self._acceptance.keys | {s: each.value for s, each in self._answers.items()}
        inputs = {name for route in graph.routes[stage] for name in route.formula.inputs}
        return any(
            abs(abs(held[name]) - abs(answer.value)) <= answer.half_unit
            for name in inputs & held.keys() & graph.definitions.keys()
        )
