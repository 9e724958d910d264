"""Marks in the form that `--json` prints."""

from collections.abc import Sequence
from typing import Any

from grader.authoring.settings import FeedbackLevel
from grader.marking.results import ProblemMarks
from grader.regression.problem import Problem
from grader.rendering.feedback import feedback_text
from grader.rendering.voice import Voice


def student_entry(
    voices: Sequence[Voice],
    problems: Sequence[Problem],
    marks: Sequence[ProblemMarks],
    level: FeedbackLevel,
    *,
    student_id: str | None,
    status: str,
    score: float | None,
    out_of: float,
) -> dict[str, Any]:
    """One of the "students". `marks` is empty where nothing was marked."""
    stages = [_problem_entry(*each, level) for each in zip(voices, problems, marks, strict=False)]
    return {
        "id": student_id,
        "status": status,
        "score": score,
        "out_of": out_of,
        "problems": stages,
    }


def _problem_entry(
    voice: Voice, problem: Problem, marks: ProblemMarks, level: FeedbackLevel
) -> dict[str, Any]:
    stages: dict[str, dict[str, Any]] = {}
    for stage, mark in marks.stages.items():
        entry = stages[stage] = {
            "typed": mark.typed,
            "read_as": mark.value,
            "verdict": mark.verdict,
            "mistakes": mark.mistakes if mark.causes else (),
            "credit": mark.credit,
            "feedback": feedback_text(voice, problem, marks, stage, level),
        }
        if mark.follows:
            entry["follows"] = mark.follows
    return {"stages": stages}
