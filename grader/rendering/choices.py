"""The wording of choice stages: their options, and why the right one is right."""

from string import ascii_uppercase

from grader.generation.patterns import Pattern
from grader.regression.problem import Option, Problem
from grader.rendering.document import Text
from grader.rendering.voice import Voice
from grader.rendering.wording import Value


def option_texts(voice: Voice, problem: Problem, stage: str) -> list[Text]:
    """Each option, in the order shown."""
    return [_say(voice, problem, o, _entry(stage, o, "text")) for o in problem.choices[stage]]


def right_option(voice: Voice, problem: Problem, stage: str) -> tuple[str, Text, Text]:
    """The right option's letter, its wording, and the reason for it."""
    place, option = next(each for each in enumerate(problem.choices[stage]) if not each[1].mistake)
    own = _entry(stage, option, "why")
    why = _say(voice, problem, option, own if own in voice.wording else f"stages.{stage}.why")
    return ascii_uppercase[place], option_texts(voice, problem, stage)[place], why


def option_feedback(voice: Voice, problem: Problem, stage: str, place: int) -> tuple[Text, Text]:
    """What choosing a wrong option shows, and what to do about it.

    A mistake can be made at several stages, so an option's own comment comes before the mistake's.
    """
    option = problem.choices[stage][place]
    what, advice = _entry(stage, option, "what"), f"stages.{stage}.hint"
    if what not in voice.wording:
        what, advice = (f"mistakes.{option.mistake}.{part}" for part in ("what", "next"))
    return _say(voice, problem, option, what), _say(voice, problem, option, advice)


def line_caveat(voice: Voice, problem: Problem) -> Text:
    """Why the fitted line should not be read at face value; empty where it can be."""
    if not problem.x or {"data", "plot", "residual_plot"}.isdisjoint(voice.exercise.gives):
        return ()
    fit = Pattern(problem.x, problem.y)
    if fit.bent:
        return voice.say("caveats.curved")
    if fit.outlier is not None:
        return voice.say("caveats.outlier")
    return voice.say("caveats.weak") if abs(fit.r) < 0.3 else ()


def _entry(stage: str, option: Option, part: str) -> str:
    return f"options.{stage}.{option.key}.{part}"


def _say(voice: Voice, problem: Problem, option: Option, key: str) -> Text:
    """A coefficient is quoted if the sheet states it, and otherwise goes by its symbol."""
    values: dict[str, Value] = {name: voice.symbols[name] for name in ("slope", "intercept")}
    for name, figure in (problem.given | option.figures).items():
        values[name] = voice.numerals.figure(figure)
    return voice.say(key, **values)
