"""Marking the numeric answers to one problem."""

from collections.abc import Mapping
from math import log

from msgspec.structs import replace

from grader.marking.acceptance import Acceptance
from grader.marking.diagnosis.answer import NumericAnswer
from grader.marking.diagnosis.search import diagnose
from grader.marking.results import StageMark
from grader.marking.verdicts import Verdicts
from grader.parsing.reading import Reading, Readings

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
    for stage, (text, readings) in typed.items():
        if acceptance.near_key(stage, readings[0]):
            acceptance.typed[stage] = readings[0].value
            marks[stage] = StageMark(text, "correct", 1.0, readings[0].value)
    for stage, (text, readings) in typed.items():
        if stage in marks:
            continue
        if acceptance.by_sound_work(stage, readings[0]):
            acceptance.typed[stage] = readings[0].value
            marks[stage] = StageMark(text, "correct", 1.0, readings[0].value)
        else:
            acceptance.wrong.add(stage)
    if not acceptance.wrong:
        return marks
    answers = {}
    for stage, (_, (first, *_)) in typed.items():
        precision = acceptance.scheme.precision_as_typed(stage, first)
        as_printed = precision != acceptance.scheme.precision_of(stage)
        answers[stage] = NumericAnswer(first, precision, stage in marks, as_printed=as_printed)
    verdicts = Verdicts(acceptance, answers, diagnose(acceptance, answers), copied)
    return verdicts.marks({stage: text for stage, (text, _) in typed.items()})
