"""What a problem sheet says."""

from collections.abc import Sequence

from grader.regression.problem import Problem
from grader.regression.stages import CHOICE_STAGES, COEFFICIENTS, numeric_stages
from grader.rendering import maths
from grader.rendering.choices import option_texts
from grader.rendering.document import (
    Beside,
    Block,
    Document,
    Heading,
    Paragraph,
    Question,
    Table,
    Text,
    joined,
)
from grader.rendering.kit import Kit
from grader.rendering.plots import residual_plot, scatterplot, stated_line
from grader.rendering.symbols import line
from grader.rendering.voice import Voice, in_units
from grader.rendering.wording import Wording, fill
from grader.store.records import Student

_SUMMARIES = ("n", "mean_x", "mean_y", "sd_x", "sd_y", "r")
_POINTS = ("predict_at", "residual_x", "residual_y")
# Answers that could be read off a residual plot with a scale.
_FROM_RESIDUALS = {"residual", "sse", "std_error"}


def sheet(kit: Kit, voices: Sequence[Voice], title: str, student: Student) -> Document:
    blocks: list[Block] = []
    for voice, problem in zip(voices, student.problems, strict=True):
        blocks += statement(voice, problem, title)
        blocks.append(Beside([*tables(voice, problem), *plots(kit, voice, problem)]))
        blocks += instructions(voice)
        blocks += questions(voice, problem)
    blocks.append(Paragraph(voices[0].say("sheet.hand_in", code=student.code), "note"))
    return Document(title, details(kit.wording, student), blocks)


def details(wording: Wording, student: Student) -> list[tuple[str, str]]:
    """Whose page this is."""
    person = student.person
    pairs = (("name", person.name), ("id", person.id), ("code", student.code))
    return [(wording.text(f"sheet.{key}"), value) for key, value in pairs if value]


def heading(voice: Voice) -> Heading:
    if voice.number is None:
        return Heading((voice.exercise.title,))
    return Heading(voice.say("sheet.problem", number=str(voice.number), title=voice.exercise.title))


def statement(voice: Voice, problem: Problem, page_title: str = "") -> list[Heading | Paragraph]:
    """The title, unless the page's has said it, the story, and the values that the sheet states."""
    said = page_title and voice.number is None and page_title.endswith(voice.exercise.title)
    blocks: list[Heading | Paragraph] = [] if said else [heading(voice)]
    count = {"n": str(problem.given.get("n") or len(problem.x))}
    paragraphs = filter(None, map(str.strip, voice.exercise.story.split("\n\n")))
    blocks += (Paragraph(fill(paragraph, count)) for paragraph in paragraphs)
    if "roles" not in voice.exercise.ask and not problem.table:
        x, y = in_units(voice.exercise.x), in_units(voice.exercise.y)
        blocks.append(Paragraph(voice.say("sheet.variables", x_in_units=x, y_in_units=y)))
    figures = {k: maths.number(voice.numerals.figure(v)) for k, v in problem.given.items()}
    stated = [(maths.equals(voice.symbols[k], figures[k]),) for k in _SUMMARIES if k in figures]
    if stated:
        values = joined(stated, ", " if voice.numerals.mark == "." else "; ")
        blocks.append(Paragraph(voice.say("sheet.summaries", values=values)))
    if "slope" in figures:
        equation = line_equation(voice, figures["slope"], figures["intercept"])
        blocks.append(Paragraph(voice.say("sheet.line", line=equation)))
    return blocks


def line_equation(voice: Voice, slope: maths.Maths, intercept: maths.Maths) -> maths.Maths:
    right = line(voice.exercise.notation, slope, intercept, voice.symbols["x"])
    return maths.equals(voice.symbols["prediction"], right)


def tables(voice: Voice, problem: Problem) -> list[Table]:
    if not problem.table:
        return []
    figure, exercise = voice.numerals.figure, voice.exercise
    head: list[Text] = [(voice.axis(exercise.x),), (voice.axis(exercise.y),)]
    rows = [(figure(x), figure(y)) for x, y in zip(problem.x, problem.y, strict=True)]
    # Where the student is to say which variable explains, the table must not say it for them.
    if "roles" not in exercise.ask:
        head = [(*text, ", ", voice.symbols[v]) for text, v in zip(head, "xy", strict=True)]
    elif int(sum(problem.x)) % 2:
        head, rows = head[::-1], [(y, x) for x, y in rows]
    return [Table(voice.say("sheet.table"), head, rows)]


def plots(kit: Kit, voice: Voice, problem: Problem) -> list[Block]:
    gives = voice.exercise.gives
    shown: list[Block] = []
    if "plot" in gives:
        shown.append(scatterplot(kit, voice, problem, stated_line(problem)))
    if "residual_plot" in gives:
        readable = _FROM_RESIDUALS.isdisjoint(voice.exercise.ask)
        shown.append(residual_plot(kit, voice, problem, readable=readable))
    return shown


def instructions(voice: Voice) -> list[Paragraph]:
    exercise = voice.exercise
    stages = numeric_stages(exercise.ask)
    if not stages:
        return []
    sentences = [voice.say("sheet.precision", precision=voice.how_precise(exercise.precision))]
    sentences.append(voice.say("sheet.carry"))
    # Three figures of a large total, or of a mean year, are too few.
    if any(p.figures or p.absolute or p.relative for p in map(voice.precision, stages)):
        sentences.append(voice.say("sheet.carry_whole"))
    if "data" in exercise.gives and not {"sd_x", "sd_y"}.isdisjoint(stages):
        sentences.append(voice.say("sheet.divisor"))
    return [Paragraph(joined(sentences), "note")]


def questions(voice: Voice, problem: Problem) -> list[Question]:
    figure, given = voice.numerals.figure, problem.given
    points = {name: figure(given[name]) for name in _POINTS if name in given}
    asked = []
    for stage in voice.exercise.ask:
        prompt = voice.say(f"stages.{stage}.ask", **points)
        if stage not in CHOICE_STAGES and voice.precision(stage) != voice.exercise.precision:
            precision = voice.how_precise(voice.precision(stage))
            prompt = joined([prompt, voice.say("sheet.own_precision", precision=precision)])
        options = option_texts(voice, problem, stage) if stage in problem.choices else ()
        # Units beside a box would answer a question about units or roles.
        telling = stage in COEFFICIENTS and not {"units", "roles"}.isdisjoint(voice.exercise.ask)
        number, units = voice.question_number(stage), "" if telling else voice.units(stage)
        asked.append(Question(number, voice.label(stage), stage, prompt, units, options))
    return asked
