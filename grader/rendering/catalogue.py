"""The named mistakes explained, for `grader mistakes` and for the manual."""

from collections.abc import Iterator
from typing import NamedTuple

from grader.authoring.exercise import Exercise, Variable
from grader.generation.recipe import Recipe
from grader.marking.mistakes import MISTAKES
from grader.marking.scheme import Credit
from grader.regression.stages import ROUTES
from grader.rendering.document import plain
from grader.rendering.maths import equals
from grader.rendering.numerals import Numerals
from grader.rendering.voice import Voice
from grader.rendering.wording import Wording

_GROUPS = {
    "dataset": "The whole dataset",
    "means": "Means and totals",
    "sums": "Sums of squares and products",
    "deviations": "Standard deviations",
    "r": "Correlation",
    "slope": "Slope",
    "intercept": "Intercept",
    "prediction": "Prediction",
    "residual": "Residual",
    "sse": "SSE",
    "r_squared": "R squared",
    "std_error": "Standard error",
    "number": "Any number",
    "choices": "Choice stages",
}


class Entry(NamedTuple):
    id: str
    group: str
    title: str
    formulas: list[str]
    screened: bool
    credit: float
    what: str
    advice: str
    teach: str


def entries(wording: Wording) -> Iterator[Entry]:
    x, y = (Variable(name=v, label=v, unit=f"unit of {v}", units=f"units of {v}") for v in "xy")
    exercise = Exercise(title="", story="", x=x, y=y, data=Recipe())
    voice = Voice(exercise, wording, Numerals())
    for name, mistake in MISTAKES.items():
        # A formula for y is the same as its twin for x.
        formulas = [
            plain((voice.symbols[stage], " as ", voice.formula(wrong)))
            for stage, variants in mistake.formulas.items()
            if stage not in ("sum_yy", "mean_y", "syy", "sd_y")
            for wrong in variants
        ]
        texts = [_in_general(voice, name, part) for part in ("title", "what", "next", "teach")]
        credit = Credit().for_mistake(name)
        yield Entry(
            name, _GROUPS[mistake.group], texts[0], formulas, mistake.screened, credit, *texts[1:]
        )


def _in_general(voice: Voice, mistake: str, part: str) -> str:
    """An entry with <slot> wherever a student's own number would stand."""
    sound = [
        equals(voice.symbols[stage], voice.formula(ROUTES[stage][0]))
        for stage in MISTAKES[mistake].formulas
    ]
    text = voice.text(f"mistakes.{mistake}.{part}", right=tuple(sound[:1]), variable="x", n="n")
    return text.replace("{the_", "<").replace("{", "<").replace("}", ">")


def as_markdown(wording: Wording) -> str:
    lines = [
        "# Named mistakes",
        "",
        "This page is the output of `grader mistakes --markdown`. `grader mistakes ID` shows the",
        "feedback for one mistake. Every dataset is [screened](marking.md#screening) for those",
        "marked ★. What is said of x holds for y too.",
    ]
    group = None
    for entry in entries(wording):
        if entry.group != group:
            group = entry.group
            lines += (
                "",
                f"## {group}",
                "",
                "| Id | The student | Gives | Credit |",
                "|---|---|---|---|",
            )
        gives = "; ".join(entry.formulas).replace("|", "\\|")
        star = " ★" if entry.screened else ""
        lines.append(f"| `{entry.id}`{star} | {entry.title} | {gives} | {entry.credit:g} |")
    return "\n".join(lines)
