"""What can be wrong with an exercise's own questions and drawn values, short of drawing data."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from grader.authoring.exercise import Exercise
from grader.authoring.questions.formula_parser import (
    COLUMNS,
    FUNCTIONS,
    KEYWORDS,
    FormulaError,
    Node,
    parse_formula,
)
from grader.authoring.questions.formulas import as_formula
from grader.authoring.questions.records import DrawnValue, Keys, OwnQuestion, ValueTable, in_full
from grader.authoring.questions.stages import POINTS, depends_on, points_of, value_set
from grader.authoring.toml_files import Fault, no_such
from grader.parsing.answer_lines import IDENTITY
from grader.regression.formula import why_undefined
from grader.regression.problem import Problem
from grader.regression.stages import built_in_stages

STORY_SLOTS = ("x", "y", "x_unit", "x_units", "y_unit", "y_units", "case", "cases")

_MOST_QUESTIONS = 60
_MOST_OPTIONS = 8
_MOST_TO_OFFER_FROM = 40
_MOST_MISTAKES = 20
# Marking tries every corner of a formula's worked-out inputs.
_MOST_INPUTS = 8
_LARGEST_VALUE = 10**9
_NAME = re.compile(r"[A-Za-z](?:_?[A-Za-z0-9]){0,39}")
_NUMBERING = re.compile(r"(?:q|question|problem|part|answer|response|no)_?\d.*|[ab]", re.IGNORECASE)
# The stages of the first release. This list never grows: a name that an author could once use
# stays theirs, whatever built-in stage takes it later.
_FIRST_STAGES = (
    *("sum_x", "sum_y", "sum_xx", "sum_yy", "sum_xy", "mean_x", "mean_y", "sxx", "syy", "sxy"),
    *("sd_x", "sd_y", "r", "slope", "intercept", "equation", "prediction", "fitted", "residual"),
    *("sse", "r_squared", "std_error", "data_suitable", "roles", "direction", "strength", "form"),
    *("outlier", "outlier_effect", "line_suitable", "slope_sign", "units", "slope_meaning"),
    *("intercept_meaning", "least_squares_meaning", "residual_meaning", "residual_pattern"),
    *("r_squared_meaning", "std_error_meaning", "prediction_trust", "causation", "pairing"),
)
_TAKEN = (
    *(*STORY_SLOTS, *FUNCTIONS, *KEYWORDS, *POINTS),
    *(
        "n",
        "xs",
        "ys",
        "cell",
        "term",
        "divisor",
        "other_divisor",
        "refit_n",
        "refit_divisor",
        "inside",
        "outside",
    ),
)
# Marking treats these in a way of its own, wherever they are found.
_SPECIAL_MISTAKES = ("too_few_digits", "rounded_too_early", "decimal_slip", "impossible_value")
_KEYS_OF_KIND = {
    "answer": ("mistakes", "units", "precision"),
    "stage": ("mistakes", "units", "precision", "predict_at", "residual_at"),
    "options": ("shuffle", "rests_on", "offer"),
    "rubric": (),
    "a rewording": ("mistakes", "units", "precision"),
}


def faults_in_questions(exercise: Exercise) -> Iterator[Fault]:
    """Take only the first: each check relies on those before it, as `exercise.stages` does."""
    if len(exercise.questions) + len(exercise.values) > _MOST_QUESTIONS:
        yield ("questions",), f"an exercise can have {_MOST_QUESTIONS} questions and values at most"
    for name, value in exercise.values.items():
        for cause in (*_in_name(name), *_in_value(value)):
            yield ("values", name), cause
    for name in exercise.values:
        for cause in _in_goes_with(exercise.values, name):
            yield ("values", name, "goes_with"), cause
    for name, question in exercise.questions.items():
        for keys, cause in _in_question(exercise, name, question):
            yield ("questions", name, *keys), cause
    numbers = _numbers(exercise)
    for name, question in exercise.questions.items():
        for keys, text in question.formulas():
            for cause in _in_formula(exercise, keys, text, numbers):
                yield ("questions", name, *keys), cause
        for used in question.rests_on or ():
            if used not in numbers:
                yield ("questions", name, "rests_on"), no_such("number", used, numbers)
    try:
        TopologicalSorter(depends_on(exercise.questions)).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        cause = f"this goes in a circle: {' needs '.join(circle)}"
        yield ("questions", circle[0], "answer"), cause


def faults_on_the_sheet(exercise: Exercise, problem: Problem) -> Iterator[Fault]:
    """What the questions use and quote, against a problem that states what the sheet will."""
    stages = exercise.stages
    graph = stages.graph(problem)
    available = {*graph.known, *graph.definitions, *(COLUMNS if problem.table else ())}
    in_use = {*exercise.ask, *stages.needed_by(exercise.ask)}
    stated = [*problem.given, *["n"] * problem.table]
    worked_out = [name for name in graph.definitions if "__" not in name]
    for name, question in exercise.questions.items():
        if name not in in_use:
            continue
        for keys, text in question.formulas():
            for used in parse_formula(text).names:
                if used not in available:
                    cause = f"{used} cannot be worked out from what the exercise gives"
                    yield ("questions", name, *keys), cause
        for passage in question.passages():
            known = [*STORY_SLOTS, *(f"${s}" for s in (*COLUMNS, "n", "equation", *worked_out))]
            known.append("beta")  # the population's slope, in the assignment's notation
            # A symbol says nothing of a value, so any can be spoken of.
            known += (f"${name}" for name in (*stated, *stages.of_kind("number")))
            if passage.shown != "heading":
                known += *stated, *stages[name].points
            if passage.shown == "feedback":
                known += *worked_out, *["value"] * (passage.keys[0] == "mistakes")
            for slot in passage.slots:
                if slot not in known:
                    yield ("questions", name, *passage.keys), _not_quotable(slot, known)


def _not_quotable(slot: str, known: list[str]) -> str:
    if f"${slot}" in known:
        return (
            f"{{{slot}}} cannot be quoted here, where it could give an answer away or differ "
            f"between students; write {{${slot}}} for its symbol"
        )
    return no_such("slot", slot, [name for name in known if name[0] != "$" or slot[0] == "$"])


def _in_name(name: str) -> Iterator[str]:
    if not _NAME.fullmatch(name):
        yield "a name has up to 40 letters and digits, with single _ between them, and no spaces"
    elif name.lower() in _FIRST_STAGES:
        yield f"{name} is a built-in question; choose another name"
    elif name in _TAKEN or name.endswith(tuple(f"_{point}" for point in POINTS)):
        yield f"{name} has a meaning of its own in formulas and text; choose another name"


def _in_value(value: DrawnValue) -> Iterator[str]:
    table = in_full(value)
    numbers = [n for n in (*(table.range or ()), *table.one_of) if not isinstance(n, str)]
    if bool(table.range) == bool(table.one_of) or (table.step and not table.range):
        yield "give [lowest, highest], a list of words, or { one_of = [...] }"
    elif not isinstance(value, ValueTable) and not table.range and len(numbers) > 1:
        yield "a range is [lowest, highest]; to pick from a list, write { one_of = [...] }"
    elif 0 < len(numbers) < len(table.one_of):
        yield "list either numbers or words, and not both"
    elif table.range and table.range[0] > table.range[1]:
        yield "give the lowest value and then a higher one"
    elif any(abs(n) > _LARGEST_VALUE or round(n, 9) != n for n in (*numbers, table.step or 1)):
        yield "values are limited to a thousand million, and to 9 decimals"


def _in_goes_with(values: dict[str, DrawnValue], name: str) -> Iterator[str]:
    own = value_set(values[name])
    if not own.goes_with:
        return
    drawn = [other for other, value in values.items() if not in_full(value).goes_with]
    if own.goes_with in values and own.goes_with not in drawn:
        yield f"{own.goes_with} goes with another value itself; name one that is drawn"
    elif own.goes_with not in drawn:
        yield no_such("value", own.goes_with, drawn)
    elif (size := value_set(values[own.goes_with]).size) != own.size:
        yield f"{own.goes_with} has {size} possible values, and this has {own.size}"


def _in_question(exercise: Exercise, name: str, question: OwnQuestion) -> Iterator[Fault]:
    built_in = built_in_stages()
    kind, *others = question.kinds or ["a rewording"]
    if others:
        yield (others[0],), f"a question has {kind} or {others[0]}, and not both"
    if question.kinds:
        yield from (((), cause) for cause in (*_in_name(name), *_as_a_label(exercise, name)))
    elif name not in built_in.askable or name in exercise.values:
        about = no_such("question", name, built_in.askable).partition("; use one of")[0]
        yield (), f"give it an answer, options, a rubric or a stage. As a rewording: {about}"
    if kind in ("answer", "options", "rubric") and not question.text.strip():
        yield (), 'missing the key `text`, which asks the question: text = "..."'
    for key in dict.fromkeys(key for keys in _KEYS_OF_KIND.values() for key in keys):
        if key not in _KEYS_OF_KIND[kind] and getattr(question, key) != getattr(OwnQuestion(), key):
            yield (key,), f"{key} does not go with {kind}"
    if kind in ("answer", "rubric") and getattr(question, kind) in ((), {}):
        yield (kind,), "this cannot be empty"
    if question.stage is not None:
        yield from _in_stage_again(question, question.stage)
    original = question.stage or ("" if question.kinds else name)
    if original and built_in[original].kind != "number" and question.mistakes:
        yield ("mistakes",), f"{original} is not one number, so it has no wrong formulas"
    if question.options is not None:
        yield from _in_options(question)
    if len(question.mistakes) > _MOST_MISTAKES:
        yield ("mistakes",), f"a question can have {_MOST_MISTAKES} mistakes at most"
    for mistake, own in question.mistakes.items():
        yield from ((("mistakes", mistake), cause) for cause in _in_mistake_id(mistake))
        if own.answer == ():
            yield ("mistakes", mistake, "answer"), "this cannot be empty"


def _as_a_label(exercise: Exercise, name: str) -> Iterator[str]:
    """The name labels the answer in a student's file, where it must not read as anything else."""
    others = [each for each in exercise.questions if each != name] + list(exercise.values)
    if IDENTITY.fullmatch(name):
        yield f"in an answers file, {name} says who the student is; choose another name"
    elif _NUMBERING.fullmatch(name):
        meaning = "a coefficient" if len(name) == 1 else "a question's number"
        yield f"in an answers file, {name} would be read as {meaning}; name it for what it asks"
    elif name.lower() in map(str.lower, others):
        yield f"another question or value is called {name} too"


def _in_mistake_id(mistake: str) -> Iterator[str]:
    if not _NAME.fullmatch(mistake):
        yield "a mistake's name has up to 40 letters and digits, with single _ between them"
    elif mistake in _SPECIAL_MISTAKES:
        yield f"{mistake} is looked for in every number already; choose another name"


def _in_stage_again(question: OwnQuestion, stage: str) -> Iterator[Fault]:
    possible = built_in_stages().of_kind("number", "choice")
    if stage not in possible:
        yield ("stage",), no_such("question to ask again", stage, possible)
    for key, point in (("predict_at", "predict_at"), ("residual_at", "residual_x")):
        if getattr(question, key) is not None and point not in points_of(stage):
            yield (key,), f"{stage} does not take {key}"
    if question.residual_at in ("inside", "outside"):
        yield ("residual_at",), "this has to be the x of exactly one pair"


def _in_options(question: OwnQuestion) -> Iterator[Fault]:
    options = question.options or ()
    always = sum(option.right is True for option in options)
    texts = [" ".join(option.text.split()) for option in options]
    if question.offer and question.offer > min(len(options), _MOST_OPTIONS):
        yield ("offer",), f"offer {_MOST_OPTIONS} options at most, and no more than you list"
    elif question.offer and len(options) > _MOST_TO_OFFER_FROM:
        yield ("options",), f"list {_MOST_TO_OFFER_FROM} options at most"
    elif not question.offer and not 2 <= len(options) <= _MOST_OPTIONS:
        yield ("options",), f"a choice has from 2 to {_MOST_OPTIONS} options"
    elif not any(option.right for option in options):
        yield ("options",), "no option is right; give one right = true, or give each a condition"
    elif always > 1 and not question.offer:
        yield ("options",), f"{always} options are right; a choice has exactly one"
    elif not all(texts) or len(set(texts)) < len(texts):
        yield ("options",), "each option needs a text of its own"
    for number, option in enumerate(options, 1):
        for cause in _in_mistake_id(option.mistake) if option.mistake else ():
            yield ("options", f"#{number}", "mistake"), cause


def _numbers(exercise: Exercise) -> list[str]:
    """The names that a formula can use."""
    stages = built_in_stages()
    own = {name: each for name, each in exercise.questions.items() if each.kinds}
    names = [s for s in stages if stages[s].kind == "number" and s not in (*own, *exercise.values)]
    names += "n", "alpha", *COLUMNS, *POINTS
    for name, value in exercise.values.items():
        names += [name] * (not any(isinstance(each, str) for each in in_full(value).one_of))
    for name, question in own.items():
        if question.answer is not None or (question.stage and stages[question.stage].routes):
            names.append(name)
        names += (f"{name}_{point}" for point in points_of(question.stage or ""))
    return names


def _in_formula(exercise: Exercise, keys: Keys, text: str, numbers: list[str]) -> Iterator[str]:
    try:
        tree = parse_formula(text)
    except FormulaError as error:
        yield str(error)
        return
    for name in tree.names:
        if name not in numbers:
            exists = name in (*exercise.questions, *exercise.values, *built_in_stages())
            yield f"{name} is not a number" if exists else no_such("name", name, numbers)
    if keys[-1] == "right" and not tree.is_condition:
        yield "right is true, or a comparison such as slope > 0"
    if keys[-1] != "right" and tree.is_condition:
        yield "this is a comparison, and a number is needed; for yes or no, use options"
    worked_out = set(tree.names) - {"n", *COLUMNS, *POINTS, *exercise.values}
    if keys[-1].endswith("_at") and (worked_out or set(POINTS) & set(tree.names)):
        yield 'a point is a number, "inside", "outside", or a formula in [values], n, x and y'
    if len(worked_out) > _MOST_INPUTS:
        yield f"this uses over {_MOST_INPUTS} results; make part of it a question of its own"
    yield from _in_constant_parts(tree)


def _in_constant_parts(tree: Node) -> Iterator[str]:
    """A part such as 10^999 or 1/0 is wrong whatever the data."""
    if tree.names:
        for part in tree.parts:
            yield from _in_constant_parts(part)
        return
    try:
        as_formula(tree).compute(1.0)
    except (ArithmeticError, ValueError) as error:
        yield f"this {why_undefined(error)}"
