"""Marks in the form that `--json` prints."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from grader.authoring.settings import FeedbackLevel
from grader.marking.results import ProblemMarks
from grader.regression.problem import Problem
from grader.rendering.feedback import feedback_text
from grader.rendering.voice import Voice


class _StageEntry(Struct, omit_defaults=True, gc=False):
    typed: str
    read_as: float | None
    verdict: str
    mistakes: Sequence[str]
    credit: float
    feedback: str
    follows: tuple[str, ...] = ()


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
    stages = {
        stage: _StageEntry(
            mark.typed,
            mark.value,
            mark.verdict,
            mark.mistakes if mark.causes else (),
            mark.credit,
            feedback_text(voice, problem, marks, stage, level),
            mark.follows,
        )
        for stage, mark in marks.stages.items()
    }
    return {"stages": stages}
