"""The wording of choice stages: their options, and why the right one is right."""

from string import ascii_uppercase

from grader.regression.problem import Option, Problem
from grader.rendering.document import Text
from grader.rendering.voice import Voice


def option_texts(voice: Voice, problem: Problem, stage: str) -> list[Text]:
    """Each option, in the order shown."""
    return [_say(voice, f"options.{stage}.{o.key}", o) for o in problem.choices[stage]]


def right_option(voice: Voice, problem: Problem, stage: str) -> tuple[str, Text, Text]:
    """The right option's letter, its wording, and the reason for it."""
    place, option = next(each for each in enumerate(problem.choices[stage]) if not each[1].mistake)
    wording = _say(voice, f"options.{stage}.{option.key}", option)
    return ascii_uppercase[place], wording, _say(voice, f"stages.{stage}.why", option)


def option_feedback(voice: Voice, problem: Problem, stage: str, place: int) -> tuple[Text, Text]:
    """What choosing a wrong option shows, and what to do about it."""
    option = problem.choices[stage][place]
    what, advice = (f"mistakes.{option.mistake}.{part}" for part in ("what", "next"))
    return _say(voice, what, option), _say(voice, advice, option)


def _say(voice: Voice, key: str, option: Option) -> Text:
    return voice.say(key, **{name: voice.numerals.figure(v) for name, v in option.figures.items()})
