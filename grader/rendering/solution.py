"""What a worked solution says."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import takewhile

from grader.regression.formula import Formula
from grader.regression.problem import Problem
from grader.regression.stages import CENTRED, COEFFICIENTS, EQUATION, ROUTES, TOTALS, numeric_stages
from grader.regression.surd import Exact
from grader.rendering.choices import line_caveat, right_option
from grader.rendering.document import (
    Beside,
    Block,
    Document,
    Paragraph,
    Plot,
    Text,
    Working,
    joined,
)
from grader.rendering.kit import Kit
from grader.rendering.maths import Maths, number
from grader.rendering.plots import Line, best_line, residual_plot, scatterplot
from grader.rendering.sheet import details, line_equation, statement, tables
from grader.rendering.voice import Voice
from grader.rendering.working import Steps
from grader.store.records import Student

_SLOPE_FROM_SUMS = ROUTES["slope"][1]
_THROUGH_R = {"r", "sd_x", "sd_y"}
_ABOUT_THE_LINE = {"line_suitable", "outlier_effect", "residual_pattern"}


def solution(kit: Kit, voices: Sequence[Voice], title: str, student: Student) -> Document:
    blocks: list[Block] = []
    for voice, problem in zip(voices, student.problems, strict=True):
        blocks += statement(voice, problem, title)
        blocks += worked(kit, voice, problem)
    title = kit.wording.text("solution.title", title=title)
    return Document(title, details(kit.wording, student), blocks)


def worked(kit: Kit | None, voice: Voice, problem: Problem) -> list[Block]:
    """The whole solution to one problem. Without a kit there are no plots, as in a terminal."""
    stages = numeric_stages(voice.exercise.ask)
    formulas = taught_steps(voice, problem)
    checked = problem.table and "slope" in formulas and formulas["slope"] is not _SLOPE_FROM_SUMS
    # The deviations table is always whole, though a sheet may ask for one column of it.
    values = problem.exact((*formulas, *(CENTRED if problem.table and stages else ())))
    steps = Steps(voice, problem, values)
    has_line = all(name in values for name in COEFFICIENTS)
    numeric = _numeric_steps(voice, steps, formulas, checked)
    shown: list[Block] = [] if problem.table and numeric else [*tables(voice, problem)]
    if kit:
        line = (float(values["slope"]), float(values["intercept"])) if has_line else None
        shown += _plots(kit, voice, problem, line, "sse" in formulas)
    ask = voice.exercise.ask
    chosen = [_choice(voice, problem, stage) for stage in ask if stage in problem.choices]
    # Choices that the sheet asks before any number come first here too, under their plots.
    first = len(list(takewhile(problem.choices.__contains__, ask)))
    blocks: list[Block] = [*chosen[:first], *numeric, *chosen[first:]]
    blocks.insert(0 if first else len(numeric), Beside(shown))
    if has_line:
        blocks.append(Paragraph(_in_context(voice, problem, steps, values["slope"]), "result"))
    return blocks


def taught_steps(voice: Voice, problem: Problem) -> dict[str, Formula]:
    """The working, in order. It reaches the slope through r only if the sheet goes that way."""
    stages = numeric_stages(voice.exercise.ask)
    formulas = problem.graph.steps(stages, shortcut=voice.exercise.method == "totals")
    if not problem.table or "slope" not in formulas or not _THROUGH_R.isdisjoint(stages):
        return formulas
    formulas["slope"] = _SLOPE_FROM_SUMS
    needed = set(stages)
    for step in reversed(formulas):
        needed.update(formulas[step].inputs if step in needed else ())
    return {step: formula for step, formula in formulas.items() if step in needed}


def _choice(voice: Voice, problem: Problem, stage: str) -> Working:
    letter, option, why = right_option(voice, problem, stage)
    answer = voice.say("solution.choice", letter=letter, option=option, why=why)
    return Working(_title(voice, stage), (), answer)


def _plots(
    kit: Kit, voice: Voice, problem: Problem, line: Line | None, sums_residuals: bool
) -> list[Plot]:
    exercise = voice.exercise
    if not problem.x or {"data", "plot", "residual_plot"}.isdisjoint(exercise.gives):
        return []
    if line is None and not _ABOUT_THE_LINE.isdisjoint(exercise.ask):
        line = best_line(problem)
    plots = [scatterplot(kit, voice, problem, line)]
    if "residual_plot" in exercise.gives or (sums_residuals and problem.table):
        plots.append(residual_plot(kit, voice, problem, readable=True))
    return plots


def _numeric_steps(
    voice: Voice, steps: Steps, formulas: dict[str, Formula], checked: bool
) -> list[Block]:
    """Each step in order, with each working table before the first step that sums it."""
    blocks: list[Block] = []
    by_totals = not {"sum_xx", "sum_yy", "sum_xy"}.isdisjoint(formulas)
    by_deviations = any({"xs", "ys"} & set(formulas[s].inputs) for s in CENTRED if s in formulas)
    if by_totals or ({"sum_x", "sum_y"} & formulas.keys() and not by_deviations):
        blocks.append(steps.totals_table())
    for step, formula in formulas.items():
        if step in CENTRED and by_deviations:
            blocks.append(steps.deviations_table())
            by_deviations = False
        if step == "sse" and "xs" in formula.inputs:
            blocks.append(steps.residuals_table())
        if step not in TOTALS or step in voice.exercise.ask:
            blocks.append(steps.working(step, formula, _title(voice, step)))
        if step == "slope" and checked:
            blocks.append(steps.working(step, _SLOPE_FROM_SUMS, voice.say("solution.cross_check")))
        if step == "intercept" and EQUATION in voice.exercise.ask:
            blocks.append(Working(_title(voice, EQUATION), [fitted_line(voice, steps)]))
    return blocks


def _title(voice: Voice, stage: str) -> Text:
    question = voice.question_number(stage)
    if not question:
        return voice.title(stage)
    return voice.say("solution.question", number=question, title=voice.title(stage))


def fitted_line(voice: Voice, steps: Steps) -> Maths:
    return line_equation(voice, *(number(steps.answer(name)) for name in COEFFICIENTS))


def _in_context(voice: Voice, problem: Problem, steps: Steps, slope: Exact) -> Text:
    way = "flat" if slope == Fraction(0) else "rising" if float(slope) > 0 else "falling"
    experiment = voice.exercise.data.design == "experiment"
    named = voice.exercise.x.label.lower() != "x"
    sentences = [
        voice.say("solution.line" if named else "sheet.line", line=fitted_line(voice, steps)),
        line_caveat(voice, problem)
        or voice.say(f"solution.{way}", size=steps.answer("slope").lstrip("−")),
        voice.say("solution.experiment" if experiment else "solution.description_only"),
    ]
    return joined(sentences)
