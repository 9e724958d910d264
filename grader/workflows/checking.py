"""Hints on a student's numeric answers, with nothing handed in."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from grader.files.answer_lines import POINT, is_number
from grader.files.answers import point_in
from grader.files.pairs import Pairs
from grader.marking.labels import Labels
from grader.marking.problem import mark_problem
from grader.marking.results import ProblemMarks
from grader.marking.scheme import Scheme
from grader.regression.problem import Figure
from grader.regression.stages import CHOICE_STAGES, DEFAULT_STAGES, EQUATION, NUMERIC_STAGES
from grader.rendering.kit import Kit
from grader.workflows.homework import Answers, Homework, Unplaced
from grader.workflows.own_data import own_problem

_AT = NUMERIC_STAGES.index("intercept") + 1
CHECKABLE = (*NUMERIC_STAGES[:_AT], EQUATION, *NUMERIC_STAGES[_AT:])
# The stages that are for one x, and the choice of `own_problem` that gives it.
_POINTS = {"prediction": "predict_at", "residual": "residual_at"}
# Bare data have no sheet, so a question's number says nothing.
_NUMBERING = re.compile(r"^\W*(?:(?:problem|question|part|q) ?)?\d[\d.):_ ]*", re.IGNORECASE)


def check_answers(homework: Homework, answers: Mapping[str, str]) -> list[ProblemMarks]:
    """Marks for each problem, less its choice stages: trying every letter would answer those."""
    marks = []
    for voice, problem, scheme in zip(
        homework.voices, homework.problems, homework.schemes, strict=True
    ):
        ask = tuple(stage for stage in scheme.ask if stage not in CHOICE_STAGES)
        typed = {stage: answers.get(voice.label(stage), "") for stage in ask}
        marks.append(mark_problem(problem, replace(scheme, ask=ask), typed))
    return marks


def data_homework(data: Pairs, ask: Iterable[str] | None, **choices: Any) -> Homework:
    """Without `ask`, the usual stages and any whose x is among the choices."""
    extra = (stage for stage, point in _POINTS.items() if choices.get(point) is not None)
    voice, problem = own_problem(Kit(), data, tuple(ask or (*DEFAULT_STAGES, *extra)), **choices)
    return Homework([voice], [problem])


def homework_answered(
    data: Pairs, pairs: Iterable[tuple[str, str]], **choices: Any
) -> tuple[Homework, Answers, list[Unplaced]]:
    """Bare data, asking just the stages that the (label, text) pairs answer."""
    usual = data_homework(data, None, **choices)
    scheme: Scheme = replace(usual.schemes[0], ask=CHECKABLE)
    labels = Labels([scheme], usual.wording.stage_titles())
    pairs = [(label, text) for label, text in pairs if text]
    names = tuple(POINT.sub("", _NUMBERING.sub("", label)) for label, _ in pairs)
    kept, unplaced = [], []
    for (label, text), name, place in zip(pairs, names, labels.places(names), strict=True):
        if isinstance(place, str):
            unplaced.append(Unplaced(label, text, place))
            continue
        stage, point = place[1], _figure(point_in(label))
        # "ŷ" is the line, unless it is one number.
        if stage == EQUATION and len(name.strip()) < 6 and is_number(text) and _one_number(text):
            stage = "prediction"
        if stage in _POINTS:
            if choices.get(_POINTS[stage]) is None:
                choices[_POINTS[stage]] = point
            chosen = choices[_POINTS[stage]]
            if chosen is None or point not in (None, chosen):
                unplaced.append(
                    Unplaced(label, text, "no_point" if point is None else "other_point")
                )
                continue
        kept.append((stage, text))
    answers = labels.place(kept).answers[0]
    return data_homework(data, [s for s in CHECKABLE if s in answers], **choices), answers, unplaced


def _one_number(text: str) -> bool:
    return re.search(r"\d ?\*?x\b", text) is None


def _figure(text: str | None) -> Figure | None:
    """None too where a comma could be either mark, as in "1,500"."""
    if text is None or len(text) > 30 or re.search(r",\d{3}$", text):
        return None
    figure = Decimal(re.sub("[−–—]", "-", text).replace(",", "."))
    return int(figure) if figure == int(figure) else figure
