"""What a worked solution says."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from grader.generation.choices import CHOICE_RULES
from grader.generation.recipe import reveals_pairs
from grader.generation.story_facts import with_own_design, y_explains
from grader.regression.formula import Formula, formula, sqrt
from grader.regression.printouts import Cell
from grader.regression.problem import Problem
from grader.regression.stages.line import COEFFICIENTS, EQUATION, R_FROM_COVARIANCE, SLOPE_FROM_SUMS
from grader.regression.stages.summaries import CENTRED, MEANS
from grader.rendering.choices import line_caveat, right_option
from grader.rendering.document import (
    Block,
    DataTable,
    Document,
    Paragraph,
    Plot,
    Text,
    Working,
    joined,
    plain,
)
from grader.rendering.drawn_line import how_to_draw, line_to_draw
from grader.rendering.drawn_scatterplot import how_to_plot
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.maths.expression import Maths, link, number
from grader.rendering.plots import Line, best_line, residual_plot, scatterplot
from grader.rendering.sheet import details, line_equation, side_by_side, statement, tables
from grader.rendering.software_output import cell_read, software_output, where_it_is
from grader.rendering.templates import Templates
from grader.rendering.working import Steps
from grader.store.records import Student

_THROUGH_R = {"r", "sd_x", "sd_y"}
# r from R² as a teacher writes it, for a rising line and for a falling one.
_ROOT = formula(lambda r_squared: sqrt(r_squared))
_NEGATIVE_ROOT = formula(lambda r_squared: -sqrt(r_squared))


def solution(
    templates: Templates, exercise_texts: Sequence[ExerciseText], title: str, student: Student
) -> Document:
    blocks: list[Block] = []
    for exercise_text, problem in zip(exercise_texts, student.problems, strict=True):
        blocks += statement(exercise_text, problem, title)
        blocks += worked(templates, exercise_text, problem)
    title = templates.wording.text("solution.title", title=title)
    return Document(title, details(templates.wording, student), blocks)


def worked(
    templates: Templates | None, exercise_text: ExerciseText, problem: Problem
) -> list[Block]:
    """The whole solution to one problem. Without templates there are no plots."""
    formulas = taught_steps(exercise_text, problem)
    by_hand = problem.table and not problem.printed
    checked = by_hand and "slope" in formulas and formulas["slope"] is not SLOPE_FROM_SUMS
    # The deviations table is always whole, though a sheet may ask for one column of it.
    means = MEANS if problem.table and not formulas.keys().isdisjoint(CENTRED) else ()
    steps = Steps(exercise_text, problem, (*formulas, *means))
    values = steps.values
    has_line = all(name in formulas or name in problem.given for name in COEFFICIENTS)
    numeric = _numeric_steps(exercise_text, problem, steps, formulas, checked)
    tabled = any(isinstance(block, DataTable) for block in numeric)
    shown: list[Block] = [] if tabled else [*tables(exercise_text, problem)]
    if templates:
        line = (float(values["slope"]), float(values["intercept"])) if has_line else None
        shown += _plots(templates, exercise_text, problem, line, "sse" in formulas)
    ask = exercise_text.exercise.ask
    in_words = [s for s in ask if exercise_text.stages[s].kind not in ("number", "line")]
    chosen = [_in_words(exercise_text, problem, stage) for stage in in_words]
    # Choices that the sheet asks before any number come first here too, under their plots.
    first = len(list(takewhile(in_words.__contains__, ask)))
    blocks: list[Block] = [*chosen[:first], *numeric, *chosen[first:]]
    at = 0 if first else len(numeric)
    blocks[at:at] = side_by_side(shown)
    blocks[:0] = software_output(exercise_text, problem)
    if has_line:
        blocks.append(Paragraph(_in_context(exercise_text, problem, steps), "result"))
    return blocks


def taught_steps(exercise_text: ExerciseText, problem: Problem) -> dict[str, Formula]:
    """The working, in order. It goes through r, or the covariance, only if the sheet does."""
    stages = exercise_text.exercise.numeric
    formulas = exercise_text.graph(problem).steps(
        stages, shortcut=exercise_text.exercise.method == "totals"
    )
    if problem.table and not problem.printed:
        if "slope" in formulas and _THROUGH_R.isdisjoint(stages):
            formulas["slope"] = SLOPE_FROM_SUMS
        if "r" in formulas and "covariance" in stages:
            at_hand = (each for each in R_FROM_COVARIANCE if formulas.keys() >= set(each.inputs))
            formulas["r"] = next(at_hand, formulas["r"])
        needed = set(stages)
        for step in reversed(formulas):
            needed.update(formulas[step].inputs if step in needed else ())
        formulas = {step: route for step, route in formulas.items() if step in needed}
    return _in_the_sheets_order(exercise_text, formulas)


def _in_the_sheets_order(
    exercise_text: ExerciseText, formulas: dict[str, Formula]
) -> dict[str, Formula]:
    """The working with the questions as the sheet has them, each after the steps that it needs."""
    parts = (exercise_text.stages[stage].parts or (stage,) for stage in exercise_text.exercise.ask)
    asked = list(dict.fromkeys(step for each in parts for step in each if step in formulas))
    if asked == [step for step in formulas if step in asked]:
        return formulas
    ordered: dict[str, Formula] = {}

    def add(step: str) -> None:
        # The table of deviations, which comes before the first centred sum, takes both means.
        needed = (*formulas[step].inputs, *(MEANS if step in CENTRED else ()))
        for earlier in formulas:
            if earlier in needed and earlier not in ordered:
                add(earlier)
        ordered[step] = formulas[step]

    for step in (*asked, *formulas):
        add(step)
    return ordered


def model_answer(exercise_text: ExerciseText, problem: Problem, stage: str) -> Text:
    """What a written answer should say: the author's own answer, if any, and the rubric."""
    short = exercise_text.numerals.short
    lines = [
        exercise_text.say("written.line", line=line, points=short(points))
        for line, points in exercise_text.stages[stage].rubric
    ]
    rubric = exercise_text.say("written.rubric", lines=joined(lines, "; "))
    return joined([_why(exercise_text, problem, stage), rubric])


def _why(exercise_text: ExerciseText, problem: Problem, stage: str) -> Text:
    key = f"stages.{stage}.why"
    if not exercise_text.wording.entries.get(key):
        return ()
    return exercise_text.say(key, **exercise_text.quoted(problem, reveal=True))


def _in_words(exercise_text: ExerciseText, problem: Problem, stage: str) -> Working:
    if exercise_text.stages[stage].kind == "points":
        return Working(_title(exercise_text, stage), (), how_to_draw(exercise_text, problem))
    if exercise_text.stages[stage].kind == "scatter":
        return Working(_title(exercise_text, stage), (), how_to_plot(exercise_text, problem))
    if stage not in problem.choices:
        return Working(
            _title(exercise_text, stage), (), model_answer(exercise_text, problem, stage)
        )
    letter, option, why = right_option(exercise_text, problem, stage)
    if plain(why) and not plain(option).endswith((".", "?", "!", "”")):
        option = (*option, ".")  # or a bare word or number would run into the reason
    answer = exercise_text.say("solution.choice", letter=letter, option=option, why=why)
    if problem.pictures_of(stage):  # the option's wording is only its letter again
        answer = joined([option, why])
    if (own := exercise_text.exercise.questions.get(stage)) and own.text:
        # An author's question may bring in facts that the story above does not have.
        asked = exercise_text.say(f"stages.{stage}.ask", **exercise_text.quoted(problem))
        answer = exercise_text.say("solution.asked", question=asked, answer=answer)
    return Working(_title(exercise_text, stage), (), answer)


def _plots(
    templates: Templates,
    exercise_text: ExerciseText,
    problem: Problem,
    line: Line | None,
    sums_residuals: bool,
) -> list[Plot]:
    exercise = exercise_text.exercise
    picked = any(map(problem.pictures_of, exercise.ask))
    if not problem.x or not (picked or reveals_pairs(exercise.gives)):
        return []
    if line is None and any(exercise.stages[stage].kind == "points" for stage in exercise.ask):
        line = line_to_draw(exercise_text, problem).line
    if y_explains(exercise.stages, problem):  # a plot of y against x would contradict the story
        return []
    asked = (exercise.stages[stage].built_in_name for stage in exercise.ask)
    rules = (CHOICE_RULES[stage] for stage in asked if stage in CHOICE_RULES)
    if line is None and any(rule.about_the_line for rule in rules):
        line = best_line(problem)
    plots = [scatterplot(templates, exercise_text, problem, line)]
    if "residual_plot" in exercise.gives or (sums_residuals and problem.table):
        plots.append(residual_plot(templates, exercise_text, problem, readable=True))
    return plots


def _numeric_steps(
    exercise_text: ExerciseText,
    problem: Problem,
    steps: Steps,
    formulas: dict[str, Formula],
    checked: bool,
) -> list[Block]:
    """Each step in order, with each working table before the first step that sums it."""
    blocks: list[Block] = []
    by_totals = not {"sum_xx", "sum_yy", "sum_xy"}.isdisjoint(formulas)
    by_deviations = any({"xs", "ys"} & set(formulas[s].inputs) for s in CENTRED if s in formulas)
    if by_totals or ({"sum_x", "sum_y"} & formulas.keys() and not by_deviations):
        blocks.append(steps.totals_table(with_products=by_totals))
    for step, route in formulas.items():
        if step in CENTRED and by_deviations:
            of_y = not formulas.keys().isdisjoint(("mean_y", "syy", "sxy"))
            blocks.append(steps.deviations_table(of_y=of_y))
            by_deviations = False
        if step == "sse" and "xs" in route.inputs:
            blocks.append(steps.residuals_table())
        if exercise_text.stages[step].row_formulas:
            blocks.append(steps.rows_table(step))
        if cell := cell_read(exercise_text, route):
            blocks.append(_reading(exercise_text, problem, step, cell))
        elif not exercise_text.stages[step].is_total or step in exercise_text.exercise.ask:
            blocks.append(_calculation(exercise_text, problem, steps, step, route))
        if step == "slope" and checked:
            blocks.append(
                steps.working(step, SLOPE_FROM_SUMS, exercise_text.say("solution.cross_check"))
            )
        if step == "intercept" and EQUATION in exercise_text.exercise.ask:
            blocks.append(
                Working(_title(exercise_text, EQUATION), [fitted_line(exercise_text, steps)])
            )
    return blocks


def _calculation(
    exercise_text: ExerciseText, problem: Problem, steps: Steps, step: str, route: Formula
) -> Working:
    why = _why(exercise_text, problem, step)
    if exercise_text.is_from_r_squared(problem, step):
        route = _NEGATIVE_ROOT if float(steps.values[step]) < 0 else _ROOT
        why = why or exercise_text.say("stages.r.from_r_squared.aside")
    working = steps.working(step, route, _title(exercise_text, step))
    return replace(working, after=joined([working.after, _aside(why)]))


def _aside(text: Text) -> Text:
    return ("(", *text, ")") if text else ()


def _reading(exercise_text: ExerciseText, problem: Problem, step: str, cell: Cell) -> Working:
    """A step that is only read from the output."""
    printed, units = problem.printed[cell.name], exercise_text.units(step)
    value = number(exercise_text.numerals.figure(problem.given[cell.given]))
    place = where_it_is(exercise_text, cell)
    read = exercise_text.say("output.read", place=place)
    if not printed.lstrip("-").replace(".", "").isdigit() or not problem.given[cell.given]:
        shown = printed.replace(".", exercise_text.numerals.mark)
        read = exercise_text.say("output.read_as", place=place, printed=shown)
    # A p-value that is printed as 0.000, or as a bound, is only known to be small.
    if step == "p_value" and (printed.startswith("<") or not problem.given[cell.given]):
        return Working(
            _title(exercise_text, step), (), joined([read, exercise_text.say("output.tiny_p")])
        )
    chain = [exercise_text.symbols[step], link(value)]
    return Working(
        _title(exercise_text, step), chain, joined([(units,) * bool(units), _aside(read)])
    )


def _title(exercise_text: ExerciseText, stage: str) -> Text:
    question = exercise_text.question_number(stage)
    if not question:
        return exercise_text.title(stage)
    return exercise_text.say("solution.question", number=question, title=exercise_text.title(stage))


def fitted_line(exercise_text: ExerciseText, steps: Steps) -> Maths:
    return line_equation(exercise_text, *(number(steps.answer(name)) for name in COEFFICIENTS))


def _in_context(exercise_text: ExerciseText, problem: Problem, steps: Steps) -> Text:
    slope = steps.values["slope"].numerator
    way = "flat" if slope == 0 else "rising" if slope > 0 else "falling"
    recipe = with_own_design(exercise_text.exercise.data, exercise_text.stages, problem)
    experiment = recipe.design == "experiment"
    named = exercise_text.exercise.x.label.lower() != "x"
    sentences = [
        exercise_text.say(
            "solution.line" if named else "sheet.line", line=fitted_line(exercise_text, steps)
        ),
        line_caveat(exercise_text, problem)
        or exercise_text.say(f"solution.{way}", size=steps.answer("slope").lstrip("−")),
    ]
    if problem.inference:
        sentences.append(exercise_text.say("inference.caveat"))
        sentences.append(() if experiment else exercise_text.say("inference.no_cause"))
    else:
        entry = "solution.experiment" if experiment else "solution.description_only"
        sentences.append(exercise_text.say(entry))
    return joined(sentences)
