"""Marking one student's answers to one problem."""

from collections.abc import Mapping

from msgspec.structs import replace

from grader.marking.acceptance import Acceptance
from grader.marking.choices import mark_choice
from grader.marking.equation import read_equation
from grader.marking.numeric import mark_numbers
from grader.marking.reading import Readings, Unreadable
from grader.marking.results import ProblemMarks, StageMark, Verdict
from grader.marking.scheme import Scheme
from grader.marking.typed import read_number
from grader.regression.problem import Problem
from grader.regression.stages import COEFFICIENTS, EQUATION, numeric_stages

_MISSING = StageMark("", "missing")
_WORST_FIRST: tuple[Verdict, ...] = ("mistake", "wrong", "follow_through", "correct")
# What people put in a cell that they mean to leave empty.
_BLANKS = frozenset(("", "-", "–", "—", "?", "??", "???", "n/a", "idk", "no idea", "skip"))
_BLANKS |= {f"{who}{dont} know" for who in ("", "i ") for dont in ("don't", "don’t", "dont")}


def mark_problem(
    problem: Problem, scheme: Scheme, answers: Mapping[str, str], *, copied: bool = False
) -> ProblemMarks:
    """Mark the typed text for each stage. Answers `copied` from a classmate follow from nothing."""
    numeric = numeric_stages(scheme.ask)
    marks: dict[str, StageMark] = {}
    numbers: dict[str, tuple[str, Readings]] = {}
    line: dict[str, Readings] = {}
    for stage in scheme.ask:
        text = answers.get(stage, "").strip()
        if text.lower() in _BLANKS:
            marks[stage] = _MISSING
        elif stage in problem.choices:
            marks[stage] = mark_choice(stage, text, problem.choices[stage], scheme.credit)
        elif isinstance(read := read_answer(stage, text, scheme), Unreadable):
            marks[stage] = StageMark(text, "unreadable", unreadable=read.reason)
        elif isinstance(read, dict):
            line = read
        else:
            numbers[stage] = text, read
    if numbers or line:
        acceptance = Acceptance(problem, scheme, numeric)
        if line:
            marks |= _with_equation(acceptance, numbers, answers[EQUATION].strip(), line, copied)
        else:
            in_order = {stage: numbers[stage] for stage in numeric if stage in numbers}
            marks |= mark_numbers(acceptance, in_order, copied=copied)
    stages = {stage: marks[stage] for stage in scheme.ask}
    score = sum([weight * marks[stage].credit for stage, weight in scheme.weighted])
    return ProblemMarks(stages, round(score, 9), scheme.out_of, scheme.weights)


def read_answer(
    stage: str, text: str, scheme: Scheme
) -> Readings | dict[str, Readings] | Unreadable:
    """How the text is read at a numeric stage or, by coefficient, at the equation."""
    if stage == EQUATION:
        return read_equation(text, scheme)
    if stage in ("r", "r_squared"):
        return read_number(text, "share")
    return read_number(text, "unit" if scheme.x_percent or scheme.y_percent else None)


def _with_equation(
    acceptance: Acceptance,
    numbers: dict[str, tuple[str, Readings]],
    text: str,
    line: dict[str, Readings],
    copied: bool,
) -> dict[str, StageMark]:
    """The equation's coefficients stand in for a slope and intercept that have no answer."""

    def marked(typed: dict[str, tuple[str, Readings]]) -> dict[str, StageMark]:
        in_order = {stage: typed[stage] for stage in acceptance.stages if stage in typed}
        return mark_numbers(acceptance, in_order, copied=copied)

    coefficients = {name: (text, line[name]) for name in COEFFICIENTS}
    own = [name for name in COEFFICIENTS if name in numbers]
    marks = marked(coefficients | numbers)
    in_equation = marked(numbers | coefficients) if own else marks
    parts = {name: in_equation[name] for name in COEFFICIENTS}
    for name in own:
        if parts[name].verdict != "correct" and _repeats(parts[name], line[name], marks[name]):
            parts[name] = _carried_over(acceptance, name, marks, parts[name], copied)
    merged = {}
    for stage in numbers:
        # Later work may have gone on from either statement of the line.
        better = stage not in own and in_equation[stage].credit > marks[stage].credit
        mark = in_equation[stage] if better else marks[stage]
        sources = (
            s if s in numbers and not (better and s in own) else EQUATION for s in mark.follows
        )
        merged[stage] = replace(mark, follows=tuple(dict.fromkeys(sources)))
    return merged | {EQUATION: _whole(text, parts, numbers)}


def _repeats(part: StageMark, readings: Readings, earlier: StageMark) -> bool:
    """Whether a coefficient is the student's own earlier answer, to the digits that it has."""
    if part.value is None or earlier.value is None or earlier.verdict == "correct":
        return False
    places = readings[0].places
    slack = 0.0 if places is None or places < 2 else 0.5 * 10.0**-places
    return abs(part.value - earlier.value) <= slack + 1e-9 * abs(earlier.value)


def _carried_over(
    acceptance: Acceptance, name: str, marks: dict[str, StageMark], part: StageMark, copied: bool
) -> StageMark:
    """Copying one's own wrong coefficient into the equation is not a second fault."""
    earlier = marks[name]
    follows = earlier.follows if earlier.verdict == "follow_through" else (name,)
    repeated = len({mark.value for mark in marks.values()}) == 1
    if bar := earlier.barred or ("classmate" if copied else "repeated" if repeated else None):
        return StageMark(part.typed, "wrong", 0.0, part.value, follows=follows, barred=bar)
    if earlier.verdict == "follow_through":
        credit = earlier.credit
    else:
        named = bool(earlier.causes)
        credit = acceptance.scheme.credit.after(part.value or 0.0, acceptance.keys[name], named)
    return StageMark(part.typed, "follow_through", credit, part.value, follows=follows)


def _whole(text: str, parts: dict[str, StageMark], asked: Mapping[str, object]) -> StageMark:
    marks = parts.values()
    sources = (source for mark in marks for source in mark.follows if source in asked)
    return StageMark(
        text,
        min((mark.verdict for mark in marks), key=_WORST_FIRST.index),
        sum(mark.credit for mark in marks) / len(parts),
        causes=tuple(cause for mark in marks for cause in mark.causes),
        follows=tuple(dict.fromkeys(sources)),
        parts=parts,
    )
