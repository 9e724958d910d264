"""One named mistake, told in the student's own numbers."""

from grader.marking.results import Cause, ProblemMarks, StageMark
from grader.marking.spans import sweep
from grader.regression.formula import Formula
from grader.regression.problem import Problem
from grader.rendering.document import Text, joined
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.maths.expression import equals, number
from grader.rendering.maths.symbols import written
from grader.rendering.software_output import cell_read, where_it_is
from grader.rendering.wording import Value


def explain(
    exercise_text: ExerciseText,
    problem: Problem,
    marks: ProblemMarks,
    stage: str,
    mark: StageMark,
    cause: Cause,
    reveal: bool,
) -> tuple[Text, Text]:
    """What happened, and what to do. Right values are quoted only if `reveal` is set."""
    step = cause.stages[0] if cause.stages else stage
    values = _slots(exercise_text, problem, stage, step, mark, cause)
    stages = exercise_text.stages
    methods = (stages[each].wrong_method(cause.mistake) for each in cause.stages)
    formulas = [method.formulas[cause.variant] for method in methods if method]
    sentences: list[Text] = []
    if cell := formulas and cell_read(exercise_text, formulas[0]):
        values["quantity"] = exercise_text.name(step)
        values["place"] = where_it_is(exercise_text, cell)
        values["meaning"] = exercise_text.say(f"output.cells.{cell.name}")
    elif formulas:
        if step == stage:
            wrong = formulas[0]
            sentences.append(_reproduced(exercise_text, problem, marks, stage, mark, wrong, reveal))
        else:
            wrongs = [(exercise_text.formula(each),) for each in formulas]
            sentences.append(
                exercise_text.say("feedback.unasked", wrong=exercise_text.listed(wrongs), **values)
            )
    key = exercise_text.mistake_entry(cause.mistake, *cause.stages)
    values |= exercise_text.quoted(problem, reveal=reveal)
    what = "what"
    if cause.mistake == "impossible_value":
        what = (
            "negative"
            if "high" not in cause.facts
            else "mean"
            if stages[stage].within_column
            else what
        )
    if cause.mistake == "rounded_too_early" and not cause.stages:
        what = "somewhere"
    sentences.append(exercise_text.say(f"{key}.{what}", **values))
    return joined(sentences), exercise_text.say(f"{key}.next", **values)


def quoted(exercise_text: ExerciseText, mark: StageMark) -> str:
    """The student's number, to follow "Your"; or a word for it, where it is not known."""
    if mark.value is None:
        return exercise_text.text("feedback.answer")
    return exercise_text.numerals.short(mark.value)


def _slots(
    exercise_text: ExerciseText,
    problem: Problem,
    stage: str,
    step: str,
    mark: StageMark,
    cause: Cause,
) -> dict[str, Value]:
    short = exercise_text.numerals.short
    column = cause.facts.get("column") or exercise_text.stages[step].variable or "x"
    values: dict[str, Value] = {"variable": exercise_text.slots[str(column)]}
    values["value"] = quoted(exercise_text, mark)
    values["n"] = str(problem.given.get("n") or len(problem.x))
    values["stage"] = exercise_text.name(stage)
    values["steps"] = exercise_text.listed(
        [(exercise_text.symbols[s],) for s in cause.stages or (stage,)]
    )
    method = exercise_text.stages[step].wrong_method(cause.mistake)
    mended = (method and method.mended_at) or step
    if mended in exercise_text.graph(problem).definitions:
        sound = exercise_text.formula(exercise_text.graph(problem).definitions[mended])
        values["right"] = equals(exercise_text.symbols[mended], sound)
    for name, fact in cause.facts.items():
        values[f"the_{name}"] = fact if isinstance(fact, str) else short(fact)
    if "power" in cause.facts:
        values["factor"] = str(10 ** abs(int(cause.facts["power"])))
    if "places" in cause.facts:
        places = int(cause.facts["places"])
        values["nearest"] = short(10.0**-places)
        values["precision"] = exercise_text.how_precise(exercise_text.precision(stage))
    return values


def _reproduced(
    exercise_text: ExerciseText,
    problem: Problem,
    marks: ProblemMarks,
    stage: str,
    mark: StageMark,
    wrong: Formula,
    reveal: bool,
) -> Text:
    """The wrong formula, with numbers in it where they can be shown and do give the answer."""
    symbolic, answer = exercise_text.formula(wrong), mark.value or 0.0
    typed = {s: m.value for s, m in marks.stages.items() if m.value is not None and s != stage}
    known = problem.known(float)
    candidates = [known | typed]
    if reveal and not candidates[0].keys() >= set(wrong.inputs):
        keys = exercise_text.graph(problem).evaluate(known, wrong.inputs)
        candidates += keys | typed, keys
    short = exercise_text.numerals.short
    # A formula that is one bare symbol has nothing to put numbers into.
    for held in candidates if symbolic is not exercise_text.symbols[wrong.inputs[0]] else ():
        if all(isinstance(held.get(name), float) for name in wrong.inputs):
            results = sweep(wrong, [(held[name],) for name in wrong.inputs])
            if results and abs(results[0] - answer) <= 0.003 * abs(answer) + 0.001:
                figures = {
                    name: number(short(held[name], 10 if held[name] == typed.get(name) else 7))
                    for name in wrong.inputs
                }
                symbolic = equals(
                    symbolic, written(wrong, figures).with_mark(exercise_text.numerals.mark)
                )
                break
    return exercise_text.say(
        "feedback.reproduced", value=quoted(exercise_text, mark), wrong=symbolic
    )
