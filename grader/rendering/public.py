"""A student's sheet with everything taken out that could give an answer away."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.authoring.assignment import Assignment
from grader.authoring.exercise import Exercise
from grader.generation.recipe import Recipe
from grader.regression.problem import Problem
from grader.rendering.choices import option_texts
from grader.rendering.document import plain
from grader.rendering.voice import Voice
from grader.store.public import PublicSheet
from grader.store.records import Student

# Entries that say which option is right, or why.
_TELLING = (".why", "options.", "caveats.")
_EITHER_WAY_ROUND = {"data_suitable", "roles", "pairing"}
# What a student's copy of an exercise keeps. A field stays private unless it is named here.
_PUBLIC_FIELDS = (
    *("title", "story", "case", "cases", "x", "y", "gives", "ask"),
    *("method", "notation", "sd_divisor", "precision", "stage_precision", "weights"),
)


def public_sheet(voices: Sequence[Voice], assignment: Assignment, student: Student) -> PublicSheet:
    exercises = tuple(map(_public_exercise, assignment.exercises))
    pairs = list(zip(voices, student.problems, strict=True))
    changes = voices[0].wording.changes
    return PublicSheet(
        code=student.code,
        student_id=student.person.id,
        assignment=replace(assignment, exercises=exercises),
        problems=tuple(_public_problem(voice, problem) for voice, problem in pairs),
        options=tuple(
            {s: tuple(map(plain, option_texts(voice, problem, s))) for s in problem.choices}
            for voice, problem in pairs
        ),
        wording={k: v for k, v in changes.items() if not any(part in k for part in _TELLING)},
    )


def _public_exercise(exercise: Exercise) -> Exercise:
    public = Exercise(data=Recipe(), **{name: getattr(exercise, name) for name in _PUBLIC_FIELDS})
    return replace(public, x=public.y, y=public.x) if _exchanged(exercise) else public


def _exchanged(exercise: Exercise) -> bool:
    """Which variable is x answers `roles`, so where nothing else needs it they go by alphabet."""
    hidden = "roles" in exercise.ask and _EITHER_WAY_ROUND.issuperset(exercise.ask)
    return hidden and exercise.gives == ("data",) and exercise.y.label < exercise.x.label


def _public_problem(voice: Voice, problem: Problem) -> Problem:
    if {"data", "plot", "residual_plot"}.isdisjoint(voice.exercise.gives):
        return replace(problem, x=(), y=(), choices={})
    if _exchanged(voice.exercise):
        return replace(problem, x=problem.y, y=problem.x, choices={})
    return replace(problem, choices={})
