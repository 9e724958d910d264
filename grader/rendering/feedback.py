"""What a student is told about each answer. Short of the solution, no right value is shown."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from string import ascii_uppercase
from typing import NamedTuple

from grader.authoring.settings import FeedbackLevel
from grader.marking.results import ProblemMarks, StageMark
from grader.regression.problem import Problem
from grader.regression.stages import COEFFICIENTS, EQUATION
from grader.rendering.causes import explain
from grader.rendering.choices import option_feedback, right_option
from grader.rendering.document import (
    Block,
    Document,
    Heading,
    Marked,
    Paragraph,
    Text,
    joined,
    plain,
)
from grader.rendering.kit import Kit
from grader.rendering.sheet import details, heading, statement
from grader.rendering.solution import fitted_line, worked
from grader.rendering.voice import Voice
from grader.rendering.working import Steps
from grader.store.records import Student


class Comment(NamedTuple):
    happened: Text = ()
    advice: Text = ()


def comment(
    voice: Voice, problem: Problem, marks: ProblemMarks, stage: str, level: FeedbackLevel
) -> Comment:
    """What happened at a stage, and what to do next."""
    mark = marks.stages[stage]
    if mark.verdict == "unreadable":
        reason = voice.say(f"unreadable.{mark.unreadable}")
        return Comment(voice.say("feedback.unreadable", typed=mark.typed[:80], reason=reason))
    if level == "verdict":
        return Comment(_as_read(voice, mark))
    if stage in problem.choices:
        found = _on_choice(voice, problem, stage, mark)
    elif mark.parts:
        found = _on_equation(voice, problem, marks, mark.parts, level)
    else:
        found = _on_number(voice, problem, marks, stage, mark, level)
    if level == "solution" and mark.verdict != "correct":
        return Comment(
            joined([found.happened, _right_answer(voice, problem, stage, mark.key)]), found.advice
        )
    return found


def feedback_text(
    voice: Voice, problem: Problem, marks: ProblemMarks, stage: str, level: FeedbackLevel
) -> str:
    """The verdict and the comment as one piece of plain text, for JSON and LMS comments."""
    mark = marks.stages[stage]
    verdict = _as_sentence(voice, mark.verdict)
    if mark.verdict == "correct" and mark.other_reading is None:
        return verdict
    return " ".join(
        [verdict, *filter(None, map(plain, comment(voice, problem, marks, stage, level)))]
    )


@lru_cache(1000)
def _as_sentence(voice: Voice, verdict: str) -> str:
    return voice.text(f"verdicts.{verdict}") + "."


def marked(
    voice: Voice, problem: Problem, marks: ProblemMarks, level: FeedbackLevel
) -> list[Marked]:
    blocks = []
    short = voice.numerals.short
    for stage, mark in marks.stages.items():
        weight = marks.weights.get(stage, 1.0)
        points = f"{short(weight * mark.credit, 4)} / {short(weight, 4)}"
        typed = mark.typed if mark.option is None else ascii_uppercase[mark.option]
        word = voice.text(f"verdicts.{mark.verdict}")
        blocks.append(
            Marked(
                *(voice.question_number(stage), voice.title(stage), typed[:200]),
                *(mark.verdict, word, points),
                *comment(voice, problem, marks, stage, level),
            )
        )
    return blocks


def feedback(
    kit: Kit,
    voices: Sequence[Voice],
    title: str,
    student: Student,
    marks: Sequence[ProblemMarks],
    level: FeedbackLevel,
    score: float | None = None,
    notes: Sequence[str] = (),
) -> Document:
    """A student's page. Where `score` is not the sum of the marks, `notes` should say why."""
    short = voices[0].numerals.short
    score = sum(each.score for each in marks) if score is None else score
    out_of = sum(each.out_of for each in marks)
    total = voices[0].say("feedback.score", score=short(score, 5), out_of=short(out_of, 5))
    blocks: list[Block] = [Paragraph(total, "result"), *(Paragraph((n,), "note") for n in notes)]
    for voice, problem, problem_marks in zip(voices, student.problems, marks, strict=True):
        blocks.append(heading(voice))
        blocks += marked(voice, problem, problem_marks, level)
        if level == "solution":
            blocks.append(Heading(voice.say("feedback.solution"), 3))
            blocks += statement(voice, problem)[1:]
            blocks += worked(kit, voice, problem)
    title = kit.wording.text("feedback.title", title=title)
    return Document(title, details(kit.wording, student), blocks)


def _on_choice(voice: Voice, problem: Problem, stage: str, mark: StageMark) -> Comment:
    if mark.verdict != "mistake" or mark.option is None:
        return Comment()
    return Comment(*option_feedback(voice, problem, stage, mark.option))


def _on_equation(
    voice: Voice,
    problem: Problem,
    marks: ProblemMarks,
    parts: dict[str, StageMark],
    level: FeedbackLevel,
) -> Comment:
    found = {
        name: _on_number(voice, problem, marks, name, part, level)
        for name, part in parts.items()
        if part.verdict != "correct" or part.other_reading is not None
    }
    if len(found) == len(parts) and len(set(found.values())) == 1:
        return found["slope"]  # both only carry the same fault forward
    happened: list[Text] = []
    for name, said in found.items():
        value = _value(voice, parts[name])
        opening = voice.say("feedback.coefficient", stage=voice.name(name), value=value)
        happened += opening, said.happened
    return Comment(joined(happened), joined([said.advice for said in found.values()]))


def _on_number(
    voice: Voice,
    problem: Problem,
    marks: ProblemMarks,
    stage: str,
    mark: StageMark,
    level: FeedbackLevel,
) -> Comment:
    if mark.verdict == "missing":
        return Comment(advice=voice.say(f"stages.{stage}.hint"))
    happened, advice = [_as_read(voice, mark)], []
    reasons = [cause for cause in mark.causes if cause.mistake != "impossible_value"]
    if mark.follows:
        how = mark.barred or ("also" if reasons else "soundly")
        happened.append(_following(voice, how, mark.follows))
        if mark.verdict == "follow_through" and mark.credit < 1:
            happened.append(voice.say("feedback.follows.part_credit"))
        if not reasons:
            advice.append(_following(voice, "next", mark.follows))
    elif mark.verdict == "wrong":
        if not mark.causes:
            happened.append(voice.say("feedback.unexplained", value=_value(voice, mark)))
        advice.append(voice.say(f"stages.{stage}.hint"))
    for place, cause in enumerate(mark.causes):
        what, action = explain(voice, problem, marks, stage, mark, cause, level == "solution")
        if place and cause in reasons:
            happened.append(voice.say("feedback.and" if mark.compound else "feedback.or"))
        happened.append(what)
        advice.append(action)
    return Comment(joined(happened), joined(advice))


def _value(voice: Voice, mark: StageMark) -> str:
    return voice.numerals.short(mark.value or 0.0)


@lru_cache(1000)
def _following(voice: Voice, how: str, stages: tuple[str, ...]) -> Text:
    sources = voice.listed([_source(voice, stage) for stage in stages])
    return voice.say(f"feedback.follows.{how}", sources=sources)


def _source(voice: Voice, stage: str) -> Text:
    number = voice.question_number(stage)
    name = voice.name(stage)
    return voice.say("feedback.question", stage=name, number=number) if number else name


def _as_read(voice: Voice, mark: StageMark) -> Text:
    if mark.other_reading is None:
        return ()
    other = voice.numerals.short(mark.other_reading)
    return voice.say("feedback.reading", value=_value(voice, mark), other=other)


def _key_as_asked(voice: Voice, problem: Problem, stage: str, key: float | None) -> str:
    if key is None and problem.table:
        key = problem.floats((stage,))[stage]
    places = voice.precision(stage).carried_places(key or 0.0)
    if key is None or places > 5 or not 1e-6 < abs(key) < 1e5:
        return Steps(voice, problem, problem.exact((stage,))).answer(stage)
    # Exact arithmetic is slow, and nine places are enough to show a tie or an ending.
    return voice.numerals.brief(Fraction(round(key * 10**9), 10**9), places)


def _right_answer(voice: Voice, problem: Problem, stage: str, key: float | None) -> Text:
    if stage in problem.choices:
        return voice.say("feedback.right", answer=right_option(voice, problem, stage)[0], units="")
    if stage == EQUATION:
        steps = Steps(voice, problem, problem.exact(COEFFICIENTS))
        return voice.say("feedback.right", answer=fitted_line(voice, steps), units="")
    answer = _key_as_asked(voice, problem, stage, key)
    units = voice.units(stage)
    return voice.say("feedback.right", answer=answer, units=f" {units}" if units else "")
