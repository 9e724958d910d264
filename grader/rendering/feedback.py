"""What a student is told about each answer. Short of the solution, no right value is shown."""

from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import NamedTuple

from grader.authoring.settings import FeedbackLevel
from grader.marking.results import ProblemMarks, StageMark
from grader.parsing.numbers import LONGEST
from grader.parsing.points import LONGEST_PLOT
from grader.regression.problem import Problem
from grader.regression.stages import COEFFICIENTS, EQUATION
from grader.rendering.causes import explain, quoted
from grader.rendering.choices import option_feedback, right_option
from grader.rendering.document import (
    Block,
    Document,
    Heading,
    Marked,
    Paragraph,
    Plot,
    Text,
    joined,
    plain,
)
from grader.rendering.drawn_line import model_points, students_plot, what_went_wrong
from grader.rendering.drawn_scatterplot import what_is_misplotted
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.plots import plotted_points
from grader.rendering.sheet import details, heading, questions, statement
from grader.rendering.solution import fitted_line, worked
from grader.rendering.templates import Templates
from grader.rendering.working import Steps
from grader.store.records import Student

_LONGEST_SHOWN = {"written": 5000, "scatter": LONGEST_PLOT}


class Comment(NamedTuple):
    happened: Text = ()
    advice: Text = ()


def comment(
    exercise_text: ExerciseText,
    problem: Problem,
    marks: ProblemMarks,
    stage: str,
    level: FeedbackLevel,
) -> Comment:
    """What happened at a stage, and what to do next."""
    mark = marks.stages[stage]
    if mark.verdict == "unreadable":
        reason = exercise_text.say(f"unreadable.{mark.unreadable}")
        return Comment(
            exercise_text.say("feedback.unreadable", typed=mark.typed[:80], reason=reason)
        )
    if exercise_text.stages[stage].kind == "written":
        return _on_written(exercise_text, problem, stage, mark, level)
    if level == "verdict":
        chosen = _as_chosen(exercise_text, problem, stage, mark)
        return Comment(chosen or _as_read(exercise_text, mark))
    if stage in problem.choices:
        found = _on_choice(exercise_text, problem, stage, mark, level)
    elif exercise_text.stages[stage].is_drawing:
        found = _on_drawing(exercise_text, problem, marks, stage)
    elif mark.parts:
        found = _on_equation(exercise_text, problem, marks, mark.parts, level)
    else:
        found = _on_number(exercise_text, problem, marks, stage, mark, level)
    if level == "solution" and mark.verdict != "correct":
        return Comment(
            joined([found.happened, _right_answer(exercise_text, problem, stage)]),
            found.advice,
        )
    return found


def feedback_text(
    exercise_text: ExerciseText,
    problem: Problem,
    marks: ProblemMarks,
    stage: str,
    level: FeedbackLevel,
) -> str:
    """The verdict and the comment as one piece of plain text, for JSON and LMS comments."""
    mark = marks.stages[stage]
    verdict = _as_sentence(exercise_text, mark.verdict)
    if mark.verdict == "correct" and mark.other_reading is None:
        return verdict
    return " ".join(
        [verdict, *filter(None, map(plain, comment(exercise_text, problem, marks, stage, level)))]
    )


@lru_cache(1000)
def _as_sentence(exercise_text: ExerciseText, verdict: str) -> str:
    return exercise_text.text(f"verdicts.{verdict}") + "."


def marked(
    exercise_text: ExerciseText,
    problem: Problem,
    marks: ProblemMarks,
    level: FeedbackLevel,
    templates: Templates | None = None,
) -> list[Marked]:
    """Without templates, a line that the student drew can be shown only in the terminal."""
    blocks = []
    short = exercise_text.numerals.short
    for stage, mark in marks.stages.items():
        weight = marks.weights.get(stage, 1.0)
        points = f"{short(weight * mark.credit, 4)} / {short(weight, 4)}"
        typed = mark.typed if mark.option is None else ascii_uppercase[mark.option]
        longest = _LONGEST_SHOWN.get(exercise_text.stages[stage].kind, LONGEST)
        word = exercise_text.text(f"verdicts.{mark.verdict}")
        blocks.append(
            Marked(
                *(
                    exercise_text.question_number(stage),
                    exercise_text.title(stage),
                    typed[:longest],
                ),
                *(mark.verdict, word, points),
                *comment(exercise_text, problem, marks, stage, level),
                plot=_drawing(templates, exercise_text, problem, stage, mark, level),
            )
        )
    return blocks


def feedback(
    templates: Templates,
    exercise_texts: Sequence[ExerciseText],
    title: str,
    student: Student,
    marks: Sequence[ProblemMarks],
    level: FeedbackLevel,
    score: float | None = None,
    notes: Sequence[str] = (),
) -> Document:
    """A student's page. Where `score` is not the sum of the marks, `notes` should say why."""
    short = exercise_texts[0].numerals.short
    score = sum(each.score for each in marks) if score is None else score
    out_of = sum(each.out_of for each in marks)
    total = exercise_texts[0].say("feedback.score", score=short(score, 5), out_of=short(out_of, 5))
    blocks: list[Block] = [Paragraph(total, "result"), *(Paragraph((n,), "note") for n in notes)]
    for exercise_text, problem, problem_marks in zip(
        exercise_texts, student.problems, marks, strict=True
    ):
        blocks.append(heading(exercise_text))
        blocks += marked(exercise_text, problem, problem_marks, level, templates)
        if level == "solution":
            blocks.append(Heading(exercise_text.say("feedback.solution"), 3))
            blocks += statement(exercise_text, problem)[1:]
            blocks += worked(templates, exercise_text, problem)
    title = templates.wording.text("feedback.title", title=title)
    return Document(title, details(templates.wording, student), blocks)


def _on_written(
    exercise_text: ExerciseText, problem: Problem, stage: str, mark: StageMark, level: FeedbackLevel
) -> Comment:
    """The rubric says what the answer is, so it waits for the solution."""
    if mark.verdict == "unmarked":
        return Comment(exercise_text.say("written.waits"))
    if level == "verdict":
        return Comment()
    if mark.verdict == "missing":
        return Comment(advice=exercise_text.hint(problem, stage))
    said: list[Text] = [(mark.comment,)] if mark.comment else []
    if mark.unmet and level == "solution":
        said.append(exercise_text.say("written.unmet", lines="; ".join(mark.unmet)))
    return Comment(joined(said))


def _as_chosen(exercise_text: ExerciseText, problem: Problem, stage: str, mark: StageMark) -> Text:
    """The question and the option behind a wrong letter, for a reader with no sheet at hand."""
    if mark.option is None or mark.verdict == "correct":
        return ()
    question = next(each for each in questions(exercise_text, problem) if each.stage == stage)
    letter, option = ascii_uppercase[mark.option], question.options[mark.option]
    return exercise_text.say("chosen.wrong", question=question.prompt, letter=letter, option=option)


def _on_choice(
    exercise_text: ExerciseText, problem: Problem, stage: str, mark: StageMark, level: FeedbackLevel
) -> Comment:
    chosen = _as_chosen(exercise_text, problem, stage, mark)
    if mark.follows:
        how = "soundly" if mark.credit == 1 else "carried"
        why, advice = (_following(exercise_text, each, mark.follows) for each in (how, "next"))
        return Comment(joined([chosen, why]), advice)
    if mark.verdict != "mistake" or mark.option is None:
        return Comment(chosen)
    why, advice = option_feedback(exercise_text, problem, stage, mark.option, level == "solution")
    return Comment(joined([chosen, why]), advice)


def _on_drawing(
    exercise_text: ExerciseText, problem: Problem, marks: ProblemMarks, stage: str
) -> Comment:
    mark = marks.stages[stage]
    if mark.follows or not mark.points:
        return _on_number(exercise_text, problem, marks, stage, mark, "hint")
    if mark.verdict == "correct":
        return Comment()
    explained = (
        what_went_wrong if exercise_text.stages[stage].kind == "points" else what_is_misplotted
    )
    return Comment(*explained(exercise_text, problem, stage, mark))


def _drawing(
    templates: Templates | None,
    exercise_text: ExerciseText,
    problem: Problem,
    stage: str,
    mark: StageMark,
    level: FeedbackLevel,
) -> Plot | None:
    """The student's answer as a picture, where it is a drawing."""
    if mark.points and exercise_text.stages[stage].kind == "scatter":
        compared = level != "verdict" and mark.verdict != "correct"
        return plotted_points(templates, exercise_text, problem, mark.points, compared)
    return students_plot(templates, exercise_text, problem, mark, level == "solution")


def _on_equation(
    exercise_text: ExerciseText,
    problem: Problem,
    marks: ProblemMarks,
    parts: dict[str, StageMark],
    level: FeedbackLevel,
) -> Comment:
    found = {
        name: _on_number(exercise_text, problem, marks, name, part, level)
        for name, part in parts.items()
        if part.verdict != "correct" or part.other_reading is not None
    }
    if len(found) == len(parts) and len(set(found.values())) == 1:
        return found["slope"]  # both only carry the same fault forward
    # Once each, where the two coefficients call for the same advice.
    advice = joined(list({plain(said.advice): said.advice for said in found.values()}.values()))
    if len(found) == len(parts) and not any(map(_has_its_own_story, parts.values())):
        if all(part.verdict == "wrong" and not part.follows for part in parts.values()):
            values = {name: quoted(exercise_text, part) for name, part in parts.items()}
            return Comment(exercise_text.say("feedback.both_unexplained", **values), advice)
        hows = {tuple(_how_it_follows(marks, p)) if p.follows else () for p in parts.values()}
        if len(hows) == 1 and (how := hows.pop()):
            sources = tuple(dict.fromkeys(s for part in parts.values() for s in part.follows))
            carried = joined([_following(exercise_text, each, sources) for each in how])
            return Comment(carried, _following(exercise_text, "next", sources))
    happened: list[Text] = []
    for name, said in found.items():
        value = quoted(exercise_text, parts[name])
        opening = exercise_text.say(
            "feedback.coefficient", stage=exercise_text.name(name), value=value
        )
        happened += opening, said.happened
    return Comment(joined(happened), advice)


def _has_its_own_story(part: StageMark) -> bool:
    """Whether there is more to say of a coefficient than that it is wrong, or follows."""
    return bool(part.causes or part.charged_at) or part.other_reading is not None


def _on_number(
    exercise_text: ExerciseText,
    problem: Problem,
    marks: ProblemMarks,
    stage: str,
    mark: StageMark,
    level: FeedbackLevel,
) -> Comment:
    if mark.verdict == "missing":
        return Comment(advice=exercise_text.hint(problem, stage))
    happened, advice = [_as_read(exercise_text, mark)], []
    reasons = [cause for cause in mark.causes if cause.mistake != "impossible_value"]
    if mark.follows:
        for how in _how_it_follows(marks, mark):
            happened.append(_following(exercise_text, how, mark.follows))
        if not reasons:
            advice.append(_following(exercise_text, "next", mark.follows))
    elif mark.verdict == "wrong":
        if not mark.causes:
            happened.append(
                exercise_text.say("feedback.unexplained", value=quoted(exercise_text, mark))
            )
        advice.append(exercise_text.hint(problem, stage))
    for place, cause in enumerate(mark.causes):
        what, action = explain(
            exercise_text, problem, marks, stage, mark, cause, level == "solution"
        )
        if place and cause in reasons:
            happened.append(exercise_text.say("feedback.and" if mark.compound else "feedback.or"))
        happened.append(what)
        advice.append(action)
    if mark.charged_at:
        how = "same_slip" if mark.credit == 1 else "same_slip_in_part"
        happened.append(_following(exercise_text, how, (mark.charged_at,)))
    return Comment(joined(happened), joined(advice))


def _how_it_follows(marks: ProblemMarks, mark: StageMark) -> list[str]:
    """The entries that say what an answer carries forward, and what that does to its credit."""
    if mark.barred:
        return [mark.barred]
    if any(cause.mistake != "impossible_value" for cause in mark.causes):
        return ["also"]
    if mark.credit == 1:
        return ["soundly"]
    sources = (marks.stages[stage] for stage in mark.follows if stage in marks.stages)
    unexplained = any(source.verdict == "wrong" for source in sources)
    if mark.causes:  # it is impossible, which its own sentence says, and so not done correctly
        return ["carries"]
    return ["carried", "part_credit" if unexplained else "set_credit"]


@lru_cache(1000)
def _following(exercise_text: ExerciseText, how: str, stages: tuple[str, ...]) -> Text:
    sources = exercise_text.listed([_source(exercise_text, stage) for stage in stages])
    return exercise_text.say(f"feedback.follows.{how}", sources=sources)


def _source(exercise_text: ExerciseText, stage: str) -> Text:
    number = exercise_text.question_number(stage)
    name = exercise_text.name(stage)
    return exercise_text.say("feedback.question", stage=name, number=number) if number else name


def _as_read(exercise_text: ExerciseText, mark: StageMark) -> Text:
    if mark.other_reading is None:
        return ()
    other = exercise_text.numerals.short(mark.other_reading)
    return exercise_text.say("feedback.reading", value=quoted(exercise_text, mark), other=other)


def _right_answer(exercise_text: ExerciseText, problem: Problem, stage: str) -> Text:
    if stage in problem.choices:
        return exercise_text.say(
            "feedback.right", answer=right_option(exercise_text, problem, stage)[0], units=""
        )
    if exercise_text.stages[stage].kind == "points":
        return exercise_text.say("drawing.right", points=model_points(exercise_text, problem))
    if exercise_text.stages[stage].kind == "scatter":
        return ()  # the table is the answer, and the plots show it
    if stage == EQUATION:
        steps = Steps(exercise_text, problem, COEFFICIENTS)
        return exercise_text.say(
            "feedback.right", answer=fitted_line(exercise_text, steps), units=""
        )
    answer = Steps(exercise_text, problem, (stage,)).answer(stage)
    units = exercise_text.units(stage)
    return exercise_text.say("feedback.right", answer=answer, units=f" {units}" if units else "")
