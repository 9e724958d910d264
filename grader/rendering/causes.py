"""One named mistake, told in the student's own numbers."""

from grader.marking.mistakes import MISTAKES
from grader.marking.results import Cause, ProblemMarks, StageMark
from grader.marking.spans import sweep
from grader.regression.formula import MIRROR, Formula
from grader.regression.problem import Problem
from grader.regression.stages import STEPS
from grader.rendering.document import Text, joined
from grader.rendering.maths import equals, number
from grader.rendering.symbols import written
from grader.rendering.voice import Voice
from grader.rendering.wording import Value


def explain(
    voice: Voice,
    problem: Problem,
    marks: ProblemMarks,
    stage: str,
    mark: StageMark,
    cause: Cause,
    reveal: bool,
) -> tuple[Text, Text]:
    """What happened, and what to do. Right values are quoted only if `reveal` is set."""
    step = cause.stages[0] if cause.stages else stage
    values = _slots(voice, problem, stage, step, mark, cause)
    formulas = MISTAKES[cause.mistake].formulas
    sentences: list[Text] = []
    if cause.stages and step in formulas:
        if step == stage:
            wrong = formulas[step][cause.variant]
            sentences.append(_reproduced(voice, problem, marks, stage, mark, wrong, reveal))
        else:
            wrongs = [(voice.formula(formulas[s][cause.variant]),) for s in cause.stages]
            sentences.append(voice.say("feedback.unasked", wrong=voice.listed(wrongs), **values))
    key = f"mistakes.{cause.mistake}"
    what = "what"
    if cause.mistake == "impossible_value":
        what = "negative" if "high" not in cause.facts else "mean" if stage in MIRROR else what
    sentences.append(voice.say(f"{key}.{what}", **values))
    return joined(sentences), voice.say(f"{key}.next", **values)


def _slots(
    voice: Voice, problem: Problem, stage: str, step: str, mark: StageMark, cause: Cause
) -> dict[str, Value]:
    short = voice.numerals.short
    column = cause.facts.get("column") or ("y" if step.endswith("y") else "x")
    values: dict[str, Value] = {"variable": voice.slots[str(column)]}
    values["value"] = short(mark.value or 0.0)
    values["n"] = str(problem.given.get("n") or len(problem.x))
    values["stage"] = voice.name(stage)
    values["steps"] = voice.listed([(voice.symbols[s],) for s in cause.stages or (stage,)])
    # A prediction that goes wrong inside a residual is mended at the fitted value.
    inner = step == "residual" and MISTAKES[cause.mistake].group == "prediction"
    mended = "fitted" if inner else step
    if mended in problem.graph.definitions:
        sound = voice.formula(problem.graph.definitions[mended])
        values["right"] = equals(voice.symbols[mended], sound)
    for name, fact in cause.facts.items():
        values[f"the_{name}"] = fact if isinstance(fact, str) else short(fact)
    if "power" in cause.facts:
        values["factor"] = str(10 ** abs(int(cause.facts["power"])))
    if "places" in cause.facts:
        places = int(cause.facts["places"])
        values["nearest"] = short(10.0**-places)
        values["precision"] = voice.how_precise(voice.precision(stage))
    return values


def _reproduced(
    voice: Voice,
    problem: Problem,
    marks: ProblemMarks,
    stage: str,
    mark: StageMark,
    wrong: Formula,
    reveal: bool,
) -> Text:
    """The wrong formula, with numbers in it where they can be shown and do give the answer."""
    symbolic, answer = voice.formula(wrong), mark.value or 0.0
    typed = {s: m.value for s, m in marks.stages.items() if m.value is not None and s != stage}
    known = problem.known(float)
    candidates = [known | typed]
    if reveal and not candidates[0].keys() >= set(wrong.inputs):
        keys = problem.graph.evaluate(known, tuple(s for s in wrong.inputs if s in STEPS))
        candidates += keys | typed, keys
    short = voice.numerals.short
    # A formula that is one bare symbol has nothing to put numbers into.
    for held in candidates if symbolic is not voice.symbols[wrong.inputs[0]] else ():
        if all(isinstance(held.get(name), float) for name in wrong.inputs):
            results = sweep(wrong, [(held[name],) for name in wrong.inputs])
            if results and abs(results[0] - answer) <= 0.003 * abs(answer) + 0.001:
                figures = {
                    name: number(short(held[name], 10 if name in typed else 7))
                    for name in wrong.inputs
                }
                symbolic = equals(symbolic, written(wrong, figures))
                break
    return voice.say("feedback.reproduced", value=short(answer), wrong=symbolic)
