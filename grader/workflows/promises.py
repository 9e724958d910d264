"""Checking one drawn problem against what its exercise promises, by marking made-up answers."""

from collections.abc import Iterator
from fractions import Fraction
from string import ascii_uppercase

from msgspec.structs import replace

from grader.generation.generator import Generator
from grader.generation.recipe import Recipe
from grader.marking.findings import usable_variants
from grader.marking.mistakes import MISTAKES
from grader.marking.problem import mark_problem
from grader.marking.scheme import Scheme
from grader.marking.spans import sweep
from grader.marking.theories import rearranged
from grader.regression.problem import Problem
from grader.regression.stages import EQUATION, numeric_stages
from grader.rendering.choices import option_feedback, option_texts
from grader.rendering.document import plain
from grader.rendering.voice import Voice


def broken_promises(generator: Generator, voice: Voice, problem: Problem) -> Iterator[str]:
    """Each way in which the problem falls short, worded alike for every problem."""
    request = generator.request
    if not request.recipe.x:
        yield from _in_the_data(request.recipe, problem)
    scheme = request.scheme
    values = problem.floats(tuple(problem.graph.definitions))
    marks = mark_problem(problem, scheme, right_answers(problem, scheme))
    for stage, mark in marks.stages.items():
        if mark.verdict != "correct":
            yield f"the key's {stage} is marked {mark.verdict}"
    yield from _in_formulas(generator, problem, values)
    yield from _in_the_dataset(generator, problem)
    for stage in problem.choices:
        yield from _in_options(voice, problem, scheme, stage)


def right_answers(problem: Problem, scheme: Scheme) -> dict[str, str]:
    """The key, as a student would type it."""
    answers = _typed(problem.floats(numeric_stages(scheme.ask)), scheme)
    for stage, options in problem.choices.items():
        answers[stage] = ascii_uppercase[[option.mistake for option in options].index(None)]
    return answers


def _typed(values: dict[str, float], scheme: Scheme) -> dict[str, str]:
    answers = {}
    for stage in filter(values.__contains__, numeric_stages(scheme.ask)):
        places = scheme.precision_of(stage).carried_places(values[stage])
        answers[stage] = f"{values[stage]:.{max(places, 0)}f}"
    if EQUATION in scheme.ask and "slope" in answers and "intercept" in answers:
        answers[EQUATION] = f"y = {answers['intercept']} + {answers['slope']}x".replace("+ -", "- ")
    return answers


def _numbers_only(scheme: Scheme) -> Scheme:
    """The equation is marked as its coefficients, so they stand in for it."""
    return replace(scheme, ask=numeric_stages(scheme.ask))


def _in_the_data(recipe: Recipe, problem: Problem) -> Iterator[str]:
    limits = {"pairs": (len(problem.x),), "x_range": problem.x, "y_range": problem.y}
    for key, values in limits.items():
        low, high = getattr(recipe, key)
        if not low <= min(values) <= max(values) <= high:
            yield f"the data are outside data.{key}"
    if recipe.numbers != "free":
        exact = Problem(problem.x, problem.y).exact(("intercept",))
        ends = 1000 if recipe.numbers == "tidy" else 0
        multiples = {"mean_x": 1, "mean_y": 1, "r": ends, "slope": ends, "intercept": ends}
        for stage, multiple in multiples.items():
            value = exact[stage]
            if not isinstance(value, Fraction) or multiple % value.denominator:
                yield f"{stage} is not as data.numbers promises"


def _in_formulas(generator: Generator, problem: Problem, values: dict[str, float]) -> Iterator[str]:
    """Each screened wrong formula, after right answers at the stages before it."""
    scheme = _numbers_only(generator.request.scheme)
    waived = {(name, c.stage) for c in generator.waived for name in (c.mistake, c.other)}
    earlier: dict[str, float] = {}
    for stage in scheme.ask:
        for mistake, _, formula in usable_variants(problem.graph, stage):
            if not MISTAKES[mistake].screened or (mistake, stage) in waived:
                continue
            for wrong in sweep(formula, [(values[name],) for name in formula.inputs]):
                answers = _typed(earlier | {stage: wrong}, scheme)
                mark = mark_problem(problem, scheme, answers).stages[stage]
                if mark.credit:
                    yield f"{mistake} at {stage} earns marks"
                elif mistake not in mark.mistakes:
                    yield f"{mistake} at {stage} is not named"
        earlier[stage] = values[stage]


def _in_the_dataset(generator: Generator, problem: Problem) -> Iterator[str]:
    scheme = _numbers_only(generator.request.scheme)
    known = problem.known(float)
    if not problem.table or "sxy" not in problem.graph.steps(scheme.ask):
        return
    waived = {clash.mistake for clash in generator.waived if not clash.stage}
    for mistake, (xs, ys) in rearranged(known["xs"], known["ys"]).items():
        if mistake not in waived:
            try:
                values = problem.graph.evaluate(known | {"xs": xs, "ys": ys}, scheme.ask)
            except ValueError:
                continue  # so changed that the working cannot be finished
            marks = mark_problem(problem, scheme, _typed(values, scheme))
            if all(mark.verdict == "correct" for mark in marks.stages.values()):
                yield f"{mistake} earns full marks"


def _in_options(voice: Voice, problem: Problem, scheme: Scheme, stage: str) -> Iterator[str]:
    options = problem.choices[stage]
    if [option.mistake for option in options].count(None) != 1:
        yield f"{stage} does not have exactly one right option"
    if len(set(map(plain, option_texts(voice, problem, stage)))) < len(options):
        yield f"two options of {stage} read the same"
    for place, option in enumerate(options):
        if option.mistake:
            mark = mark_problem(problem, scheme, {stage: ascii_uppercase[place]}).stages[stage]
            told = all(map(plain, option_feedback(voice, problem, stage, place)))
            if mark.credit or mark.mistakes != [option.mistake] or not told:
                yield f"the option {option.key} of {stage} is not marked as {option.mistake}"
