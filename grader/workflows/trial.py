"""Trying an exercise on many seeds before any student sees it."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import NamedTuple

from msgspec import Struct

from grader.authoring.assignment import Assignment
from grader.authoring.exercise import Exercise
from grader.authoring.exercise_files import request_for
from grader.generation.generator import Generator
from grader.generation.patterns import Pattern
from grader.regression.problem import Problem
from grader.regression.stages import numeric_stages
from grader.rendering.screening import screening_notes
from grader.store.records import Person, Student
from grader.workflows.edition import Edition
from grader.workflows.parallel import Progress, in_batches, no_progress
from grader.workflows.promises import broken_promises
from grader.workflows.student_files import StudentFiles

# Every variant is written as a page; a PDF takes long enough that only the first few are.
_PRINTED = 2
_NAMES_THE_ROLES = {"mean_x", "mean_y", "sum_x", "sum_y", "sd_x", "sd_y", "prediction"}


class Spread(Struct, frozen=True):
    lowest: float
    median: float
    highest: float


class Trial(Struct, frozen=True, kw_only=True):
    """`difficulty` counts the digits in a variant's working, where it has any."""

    exercise: str
    variants: int
    different: int
    r: Spread
    difficulty: Spread | None
    # How often each option is the right one, by stage.
    right_options: dict[str, dict[str, int]]
    # In how many variants each promise was broken.
    failures: dict[str, int]
    notes: list[str]


class _Variant(NamedTuple):
    fingerprint: int
    r: float
    digits: int
    right: dict[str, str]
    failures: set[str]


def try_exercise(
    exercise: Exercise, seeds: int, processes: int = 1, progress: Progress = no_progress
) -> Trial:
    generator = Generator(request_for(exercise))
    tick = partial(progress, f"Testing {exercise.name}")
    tester = partial(_tester, exercise, generator)
    variants = list(in_batches(tester, range(seeds), processes, 200, tick))
    digits = [each.digits for each in variants]
    return Trial(
        exercise=exercise.name,
        variants=seeds,
        different=len({each.fingerprint for each in variants}),
        r=_spread([round(each.r, 3) for each in variants]),
        difficulty=_spread(digits) if any(digits) else None,
        right_options={
            stage: dict(Counter(each.right[stage] for each in variants).most_common())
            for stage in variants[0].right
        },
        failures=Counter(failure for each in variants for failure in sorted(each.failures)),
        notes=screening_notes(generator) + _giveaways(exercise),
    )


def _tester(exercise: Exercise, generator: Generator) -> Callable[[int], _Variant]:
    assignment = Assignment(title=exercise.title, exercises=(exercise,))
    pages = StudentFiles(None, assignment, Edition(formats=("html",), paper="a4"))
    printed = StudentFiles(None, assignment, Edition(formats=("html", "md", "pdf"), paper="a4"))

    def test(seed: int) -> _Variant:
        problem = generator.draw(f"test/{seed}")
        student = Student(Person("test"), "AAA-AAA", (problem,), "test")
        (printed if seed < _PRINTED else pages).try_out(student)
        unseen = not generator.request.shows_points and "residual_plot" not in exercise.gives
        return _Variant(
            hash(tuple(problem.given.values()) if unseen else (problem.x, problem.y)),
            Pattern(problem.x, problem.y).r,
            _digits(exercise, problem),
            {s: o.key for s, options in problem.choices.items() for o in options if not o.mistake},
            set(broken_promises(generator, pages.voices[0], problem)),
        )

    return test


def _digits(exercise: Exercise, problem: Problem) -> int:
    """The digits that a student writes: each step, and the table of deviations if there is one."""
    steps = problem.graph.steps(numeric_stages(exercise.ask))
    values = problem.floats(tuple(steps))
    written = [values[step] for step in steps]
    if problem.table and "sxy" in steps:
        centre = (0, 0) if exercise.method == "totals" else (values["mean_x"], values["mean_y"])
        for x, y in zip(values["xs"], values["ys"], strict=True):
            dx, dy = x - centre[0], y - centre[1]
            written += dx, dy, dx * dx, dy * dy, dx * dy
    return sum(len(f"{abs(value):.3f}".rstrip("0")) - 1 for value in written)


def _giveaways(exercise: Exercise) -> list[str]:
    """Questions that the rest of the sheet answers."""
    ask, gives = set(exercise.ask), set[str](exercise.gives)
    telling: dict[str, set[str]] = {
        "roles": (gives & {"plot", "residual_plot"}) | (ask & _NAMES_THE_ROLES),
        "units": ask & {"slope_meaning", "intercept_meaning"},
        "slope_sign": gives & {"line"},
    }
    return [
        f"{exercise.name}: the sheet helps to answer {stage}, through {', '.join(sorted(others))}."
        for stage, others in telling.items()
        if stage in ask and others
    ]


def _spread(values: list[float] | list[int]) -> Spread:
    return Spread(min(values), round(median(values), 3), max(values))
