"""Exact answers, for a class or for any table of pairs, in the form that `--json` prints."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from grader.regression.key import exact_key
from grader.regression.problem import Figure, Problem
from grader.regression.stages import EQUATION, numeric_stages
from grader.rendering.choices import right_option
from grader.rendering.document import plain
from grader.rendering.voice import Voice
from grader.store.students import all_students
from grader.workflows.folder import open_folder


def class_key(path: Path) -> Iterator[dict[str, Any]]:
    """An entry for each student."""
    with open_folder(path) as folder:
        students = all_students(folder.database)
    for student in students:
        person = student.person
        problems = list(map(problem_key, folder.voices, student.problems))
        yield {"id": person.id, "name": person.name, "code": student.code, "problems": problems}


def problem_key(voice: Voice, problem: Problem) -> dict[str, Any]:
    exercise = voice.exercise
    key = exact_key(problem, numeric_stages(exercise.ask))
    numbers = {stage: {"exact": str(value), "value": float(value)} for stage, value in key.items()}
    answers: dict[str, Any] = {}
    for stage in exercise.ask:
        if stage == EQUATION:
            slope, intercept = key["slope"], key["intercept"]
            line = f"y = {intercept} {'-' if slope < 0 else '+'} {abs(slope)}*x"
            answers[stage] = {"exact": line, "value": line}
            answers[stage] |= {name: numbers[name] for name in ("slope", "intercept")}
        elif stage in problem.choices:
            letter, text, _ = right_option(voice, problem, stage)
            answers[stage] = {"exact": letter, "value": letter, "text": plain(text)}
        else:
            answers[stage] = numbers[stage]
    entry: dict[str, Any] = {"exercise": exercise.name}
    entry |= {"x": list(map(_plain, problem.x)), "y": list(map(_plain, problem.y))}
    given: dict[str, Any] = {name: _plain(value) for name, value in problem.given.items()}
    if "residual_x" in given:
        given["residual_at"] = {"x": given.pop("residual_x"), "y": given.pop("residual_y")}
    return entry | ({"given": given} if given else {}) | {"answers": answers}


def _plain(figure: Figure) -> float:
    return float(figure) if isinstance(figure, Decimal) else figure
