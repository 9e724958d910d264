"""The Python API, for scripts and notebooks: generate, solve and mark."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import SupportsFloat

import sympy

from grader.authoring.assignment import scheme_of
from grader.authoring.settings import FeedbackLevel, Settings
from grader.authoring.toml_files import no_such
from grader.errors import DataError
from grader.files.pairs import Pairs
from grader.marking.precision import Precision
from grader.marking.problem import mark_problem
from grader.marking.results import Verdict
from grader.regression.key import exact_key
from grader.regression.problem import Divisor, Figure, Problem, as_figure, require_fit
from grader.regression.stages import EQUATION, NUMERIC_STAGES
from grader.rendering.document import Document
from grader.rendering.feedback import feedback_text
from grader.rendering.kit import Kit
from grader.rendering.pages import html_page
from grader.rendering.solution import worked
from grader.rendering.terminal import as_text
from grader.rendering.voice import Voice
from grader.workflows.generate import generate
from grader.workflows.own_data import own_problem

__all__ = ["Mark", "Solution", "generate", "mark", "solve"]

Value = SupportsFloat | str


@dataclass(frozen=True)
class Solution:
    """`answers` holds each stage's exact value. Printing it shows the working."""

    answers: dict[str, sympy.Expr]
    text: str = field(repr=False)
    html: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Mark:
    verdict: Verdict
    mistakes: list[str]
    credit: float
    feedback: str


def solve(
    x: Iterable[Value],
    y: Iterable[Value],
    *,
    predict_at: Value | None = None,
    residual_at: Value | None = None,
    sd_divisor: Divisor = "n-1",
) -> Solution:
    """The exact answers and the worked solution for a table of pairs."""
    kit = Kit()
    voice, problem = _posed(kit, x, y, None, predict_at, residual_at, sd_divisor, Precision())
    page = html_page(kit, Document(voice.exercise.title, (), worked(kit, voice, problem)))
    text = as_text(worked(None, voice, problem))
    return Solution(exact_key(problem, voice.exercise.ask), text, page)


def mark(
    x: Iterable[Value],
    y: Iterable[Value],
    answers: Mapping[str, Value],
    *,
    predict_at: Value | None = None,
    residual_at: Value | None = None,
    sd_divisor: Divisor = "n-1",
    decimals: int | None = None,
    figures: int | None = None,
    feedback: FeedbackLevel = "hint",
) -> dict[str, Mark]:
    """Mark answers, keyed by stage, just as a class's would be."""
    stages = (*NUMERIC_STAGES, EQUATION)
    for stage in answers:
        if stage not in stages:
            raise DataError(no_such("stage", stage, stages))
    precision = Precision(decimals=decimals, figures=figures)
    ask = tuple(answers)
    voice, problem = _posed(Kit(), x, y, ask, predict_at, residual_at, sd_divisor, precision)
    typed = {stage: str(answer) for stage, answer in answers.items()}
    marks = mark_problem(problem, scheme_of(voice.exercise, Settings()), typed)
    return {
        stage: Mark(
            m.verdict, m.mistakes, m.credit, feedback_text(voice, problem, marks, stage, feedback)
        )
        for stage, m in marks.stages.items()
    }


def _posed(
    kit: Kit,
    x: Iterable[Value],
    y: Iterable[Value],
    ask: tuple[str, ...] | None,
    predict_at: Value | None,
    residual_at: Value | None,
    sd_divisor: Divisor,
    precision: Precision,
) -> tuple[Voice, Problem]:
    pairs = Pairs("x", "y", tuple(map(_figure, x)), tuple(map(_figure, y)))
    require_fit(pairs.x, pairs.y, "x and y")
    return own_problem(
        kit,
        pairs,
        ask,
        predict_at=None if predict_at is None else _figure(predict_at),
        residual_at=None if residual_at is None else _figure(residual_at),
        precision=precision,
        sd_divisor=sd_divisor,
    )


def _figure(value: Value) -> Figure:
    """Through its text, so that 0.1 is a tenth and not the float nearest to that."""
    try:
        return as_figure(str(value))
    except ValueError as error:
        raise DataError(str(error)) from None
