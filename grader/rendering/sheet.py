"""What a problem sheet says."""

from collections.abc import Sequence

from grader.generation.givens import POINT_NAMES
from grader.regression.printouts import is_printed
from grader.regression.problem import Problem
from grader.regression.stages import COEFFICIENTS
from grader.rendering.choices import option_texts
from grader.rendering.data_text import y_comes_first
from grader.rendering.document import (
    Beside,
    Block,
    DataTable,
    Document,
    Heading,
    Paragraph,
    Question,
    Text,
    joined,
)
from grader.rendering.exercise_text import ExerciseText, in_units
from grader.rendering.maths import expression as maths
from grader.rendering.maths.symbols import line
from grader.rendering.plots import (
    on_grid,
    option_plots,
    point_text,
    residual_plot,
    scatterplot,
    stated_line,
)
from grader.rendering.software_output import software_output
from grader.rendering.templates import Templates
from grader.rendering.wording import Wording, fill
from grader.store.records import Student

_EXAMPLE = ((1, 2), (3, 4))
# The stages whose divisor each entry states.
_DIVIDED = {
    "divisor": {"sd_x", "sd_y"},
    "variance_divisor": {"variance_x", "variance_y", "covariance"},
}


def sheet(
    templates: Templates, exercise_texts: Sequence[ExerciseText], title: str, student: Student
) -> Document:
    blocks: list[Block] = []
    for exercise_text, problem in zip(exercise_texts, student.problems, strict=True):
        blocks += statement(exercise_text, problem, title)
        blocks += evidence(templates, exercise_text, problem)
        blocks += instructions(exercise_text)
        blocks += questions(exercise_text, problem, templates)
    if any(problem.choices for problem in student.problems):
        blocks.append(Paragraph(exercise_texts[0].say("grading.choices_fix"), "note"))
    blocks.append(hand_in_note(exercise_texts[0], student))
    return Document(title, details(templates.wording, student), blocks)


def hand_in_note(exercise_text: ExerciseText, student: Student) -> Paragraph:
    """What to hand in with the answers, so that they can be marked."""
    entry = "sheet.hand_in_version" if student.version else "sheet.hand_in"
    return Paragraph(exercise_text.say(entry, code=student.code), "note")


def details(wording: Wording, student: Student) -> list[tuple[str, str]]:
    """Whose page this is."""
    person = student.person
    version = str(student.version or "")
    pairs = (("name", person.name), ("id", person.id), ("version", version), ("code", student.code))
    return [(wording.text(f"sheet.{key}"), value) for key, value in pairs if value]


def heading(exercise_text: ExerciseText) -> Heading:
    if exercise_text.number is None:
        return Heading((exercise_text.exercise.title,))
    return Heading(
        exercise_text.say(
            "sheet.problem", number=str(exercise_text.number), title=exercise_text.exercise.title
        )
    )


def statement(
    exercise_text: ExerciseText, problem: Problem, page_title: str = ""
) -> list[Heading | Paragraph]:
    """The title, unless the page's has said it, the story, and the values that the sheet states."""
    said = (
        page_title
        and exercise_text.number is None
        and page_title.endswith(exercise_text.exercise.title)
    )
    blocks: list[Heading | Paragraph] = [] if said else [heading(exercise_text)]
    count = {"n": str(problem.given.get("n") or len(problem.x))}
    count |= exercise_text.drawn_values(problem)
    paragraphs = filter(None, map(str.strip, exercise_text.exercise.story.split("\n\n")))
    blocks += (Paragraph(fill(paragraph, count)) for paragraph in paragraphs)
    if "roles" not in exercise_text.exercise.ask and not problem.table:
        x, y = in_units(exercise_text.exercise.x), in_units(exercise_text.exercise.y)
        blocks.append(Paragraph(exercise_text.say("sheet.variables", x_in_units=x, y_in_units=y)))
    figures = {k: maths.number(exercise_text.numerals.figure(v)) for k, v in problem.given.items()}
    if problem.printed:
        told = ("n",) if "{n}" in exercise_text.exercise.story or problem.table else ()
        figures = {k: v for k, v in figures.items() if not is_printed(k) and k not in told}
    whole_line = all(name in figures for name in COEFFICIENTS)
    # An author's drawn values and points stand in the story or in their questions.
    elsewhere = {*exercise_text.stages.own_givens(exercise_text.exercise.ask)}
    elsewhere.update(COEFFICIENTS if whole_line else ())
    stated = [
        (maths.equals(exercise_text.symbols[name], figures[name]),)
        for name in ("n", *exercise_text.stages)
        if name in figures and name not in elsewhere
    ]
    if stated:
        values = joined(stated, ", " if exercise_text.numerals.mark == "." else "; ")
        blocks.append(Paragraph(exercise_text.say("sheet.summaries", values=values)))
    if whole_line:
        equation = line_equation(exercise_text, figures["slope"], figures["intercept"])
        blocks.append(Paragraph(exercise_text.say("sheet.line", line=equation)))
    else:
        # Textbooks differ over which letter is which, and there is no equation here to show it.
        lone = (name for name in COEFFICIENTS if name in figures)
        blocks += (Paragraph(exercise_text.say(f"own_data.{name}_is")) for name in lone)
    return [*blocks, *terms_of_inference(exercise_text, problem)]


def terms_of_inference(exercise_text: ExerciseText, problem: Problem) -> list[Paragraph]:
    """What the test asks, and at what level; or else the level of the intervals."""
    if problem.inference is None:
        return []
    stages, ask = exercise_text.stages, exercise_text.exercise.ask
    used = {*ask, *(name for stage in stages.own_in_use(ask) for name in stage.needs)}
    kinds = {stages[name].inference for name in used if name in stages}
    # A critical value is the test's, unless the sheet has only two-sided intervals to use it in.
    for_intervals = "interval" in kinds and problem.inference.alternative == "two-sided"
    # A built-in stage says what it needs. Beside output, even the slope has a route through α.
    own = (stage.name for stage in stages.own_in_use(ask))
    at_a_level = "alpha" in {*used, *stages.needed_by(own)}
    tests = "test" in kinds or (at_a_level and "interval" not in kinds)
    tests |= "t_critical" in used and not for_intervals
    entries = ["test"] * tests + ["intervals"] * ("interval" in kinds)
    slots = exercise_text.quoted(problem)
    said = [exercise_text.say(f"inference.{entry}", **slots) for entry in entries]
    return [Paragraph(joined(said))] if said else []


def line_equation(
    exercise_text: ExerciseText, slope: maths.Maths, intercept: maths.Maths
) -> maths.Maths:
    right = line(exercise_text.exercise.notation, slope, intercept, exercise_text.symbols["x"])
    return maths.equals(exercise_text.symbols["prediction"], right)


def evidence(
    templates: Templates | None, exercise_text: ExerciseText, problem: Problem
) -> list[Block]:
    """The table, plots and output that a sheet gives. Without templates, for the terminal."""
    shown = [*tables(exercise_text, problem), *plots(templates, exercise_text, problem)]
    return [*side_by_side(shown), *software_output(exercise_text, problem)]


def side_by_side(blocks: Sequence[Block]) -> list[Block]:
    """A long table takes the whole width, and the rest stand beside each other."""
    wide = [block for block in blocks if isinstance(block, DataTable) and block.is_long]
    return [*(Beside([each]) for each in wide), Beside([b for b in blocks if b not in wide])]


def tables(exercise_text: ExerciseText, problem: Problem) -> list[DataTable]:
    if not problem.table:
        return []
    figure, exercise = exercise_text.numerals.figure, exercise_text.exercise
    head: list[Text] = [(exercise_text.axis(exercise.x),), (exercise_text.axis(exercise.y),)]
    rows = [(figure(x), figure(y)) for x, y in zip(problem.x, problem.y, strict=True)]
    # Where the student is to say which variable explains, the table must not say it for them.
    if "roles" not in exercise.ask:
        head = [(*text, ", ", exercise_text.symbols[v]) for text, v in zip(head, "xy", strict=True)]
    elif y_comes_first(exercise, problem):
        head, rows = head[::-1], [(y, x) for x, y in rows]
    return [DataTable(exercise_text.say("sheet.table"), head, rows)]


def plots(
    templates: Templates | None, exercise_text: ExerciseText, problem: Problem
) -> list[Block]:
    gives = exercise_text.exercise.gives
    shown: list[Block] = []
    if "plot" in gives:
        to_draw = any(exercise_text.stages[s].kind == "points" for s in exercise_text.exercise.ask)
        line = None if to_draw else stated_line(problem)
        shown.append(scatterplot(templates, exercise_text, problem, line))
    if "residual_plot" in gives:
        asked = (exercise_text.stages[stage] for stage in exercise_text.exercise.ask)
        readable = not any(stage.shown_by_residuals for stage in asked)
        shown.append(residual_plot(templates, exercise_text, problem, readable=readable))
    return shown


def instructions(exercise_text: ExerciseText) -> list[Paragraph]:
    exercise = exercise_text.exercise
    stages = exercise.numeric
    if not stages:
        return []
    sentences = [
        exercise_text.say(
            "sheet.precision", precision=exercise_text.how_precise(exercise.precision)
        )
    ]
    sentences.append(exercise_text.say("sheet.carry"))
    sentences.append(exercise_text.say("output.as_printed") if exercise.printout else ())
    # Three figures of a large total, or of a mean year, are too few.
    coarse = any(
        p.figures or p.absolute or p.relative for p in map(exercise_text.precision, stages)
    )
    if coarse and exercise.gives != ():
        sentences.append(exercise_text.say("sheet.carry_whole"))
        # Nor does a large intercept of three figures fit any slope but the one it came with.
        along_line = {each for each in stages if exercise.stages[each].sensitivity == "along_line"}
        if along_line - {"intercept"} and "intercept" in stages:
            sentences.append(exercise_text.say("sheet.carry_line"))
    # Books differ over the divisor, and the other one loses marks.
    for entry, divided in _DIVIDED.items():
        if not divided.isdisjoint(stages):
            sentences.append(exercise_text.say(f"sheet.{entry}"))
    records = [exercise.stages[stage] for stage in stages]
    printout = exercise.printout
    worked_out = [each for each in records if not (printout and printout.cells_for(each.name))]
    conveniences = {
        "tables": any(each.typed_as == "size" or each.end_of for each in worked_out),
        "small_p": any(each.typed_as == "probability" for each in records),
        "whole_interval": any(each.end_of and set(each.end_of) <= set(stages) for each in records),
    }
    sentences += (exercise_text.say(f"inference.{key}") for key, so in conveniences.items() if so)
    return [Paragraph(joined(sentences), "note")]


def questions(
    exercise_text: ExerciseText, problem: Problem, templates: Templates | None = None
) -> list[Question]:
    """Without templates, options that are plots can be drawn only in the terminal."""
    figure, given = exercise_text.numerals.figure, problem.given
    points = {name: figure(given[name]) for name in POINT_NAMES if name in given}
    asked, printout = [], exercise_text.exercise.printout
    for stage in exercise_text.exercise.ask:
        prompt = exercise_text.say(f"stages.{stage}.ask", **points | exercise_text.quoted(problem))
        if (
            exercise_text.stages[stage].kind in ("number", "line")
            and exercise_text.precision(stage) != exercise_text.exercise.precision
        ):
            precision = exercise_text.how_precise(exercise_text.precision(stage))
            prompt = joined([prompt, exercise_text.say("sheet.own_precision", precision=precision)])
        if exercise_text.stages[stage].kind == "points":
            example = exercise_text.listed([(point_text(exercise_text, p),) for p in _EXAMPLE])
            prompt = joined([prompt, exercise_text.say("drawing.format", example=example)])
        if stage == "slope_meaning" and "slope" not in given and exercise_text.exercise.numeric:
            prompt = joined([prompt, exercise_text.say("stages.slope_meaning.rough")])
        options = (
            option_texts(exercise_text, problem, stage)
            if stage in (*problem.choices, *problem.pictures)
            else ()
        )
        # Units beside a box would answer a question about units or roles.
        telling = stage in COEFFICIENTS and not {"units", "roles"}.isdisjoint(
            exercise_text.exercise.ask
        )
        number, units = (
            exercise_text.question_number(stage),
            "" if telling else exercise_text.units(stage),
        )
        label = exercise_text.label(stage)
        kind = exercise_text.stages[stage].kind
        by_table = "term" in exercise_text.stages.needed_by((stage,))
        tabulated = (
            problem.table and not problem.printed and by_table and kind in ("number", "line")
        )
        plotted = kind == "scatter"
        asked.append(
            Question(
                number,
                label,
                stage,
                prompt,
                units,
                options,
                tabulated,
                written=kind == "written",
                copied=bool(printout and printout.cells_for(stage)),
                pictures=option_plots(templates, exercise_text, problem.pictures_of(stage)),
                grid=on_grid(templates, exercise_text, problem) if plotted else None,
                how_to_type=_how_to_type(exercise_text) if plotted else (),
            )
        )
    return asked


def _how_to_type(exercise_text: ExerciseText) -> Text:
    example = " ".join(point_text(exercise_text, point) for point in _EXAMPLE)
    return exercise_text.say("plotting.format", example=example)
