"""A Moodle question bank: one cloze question for each variant of the sheet.

Questions hold plain HTML, formulas as text and plots as attached files, which is what Moodle's
editor and its HTML cleaning leave alone. Plots are PNG, since Moodle serves SVG as a download.
"""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from string import ascii_uppercase
from typing import Any

from grader.authoring.settings import FeedbackLevel
from grader.lms.expected_windows import ExpectedWindows, coordinate_of, heights_at
from grader.lms.moodle.cloze_fields import as_html, multiple_choice, numerical, whole_weights
from grader.marking.drawn_line import LineToDraw
from grader.marking.drawn_scatterplot import TableToPlot
from grader.marking.scheme import Scheme
from grader.regression.problem import Problem
from grader.regression.stages import COEFFICIENTS, EQUATION
from grader.rendering import sheet
from grader.rendering.document import (
    Beside,
    Block,
    DataTable,
    Heading,
    Output,
    Paragraph,
    Plot,
    Question,
    Text,
    Working,
    joined,
    plain,
)
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.formats.png import as_png
from grader.rendering.formats.terminal import printable
from grader.rendering.plots import HEIGHT, SMALL_SIZE, WIDTH, on_grid
from grader.rendering.solution import worked
from grader.rendering.templates import Templates
from grader.rendering.wording import Wording

# A block for the template, with every string in it already escaped.
Part = dict[str, Any]

# A field takes one decimal, so whatever a sheet says of other forms is replaced or left out.
# Nor can it see the line that was typed, so students are not told to go on with that.
_REWORDED = {
    "sheet.precision": "cloze.precision",
    "sheet.own_precision": "cloze.own_precision",
    "sheet.carry_line": None,
    "inference.small_p": "cloze.small_p",
    "inference.whole_interval": None,
}


class ClozeBank:
    """Writes sheets as cloze questions. `source` names the settings, for a fault in weights."""

    def __init__(
        self,
        templates: Templates,
        exercise_texts: Sequence[ExerciseText],
        schemes: Sequence[Scheme],
        level: FeedbackLevel,
        source: str,
    ) -> None:
        self._templates, self._schemes, self._level = templates, schemes, level
        entries = templates.wording.entries
        in_decimals = {usual: entries[ours] if ours else "" for usual, ours in _REWORDED.items()}
        wording = Wording(templates.wording.changes | in_decimals)
        self._exercise_texts = [
            ExerciseText(v.exercise, wording, v.numerals, v.number) for v in exercise_texts
        ]
        shares = {
            exercise_text.label(stage): scheme.weight_of(stage)
            / (2 if scheme.stages[stage].kind in ("line", "points", "scatter") else 1)
            for exercise_text, scheme in zip(exercise_texts, schemes, strict=True)
            for stage in scheme.ask
            if scheme.stages[stage].kind != "written"
        }
        self._weights = dict(zip(shares, whole_weights(list(shares.values()), source), strict=True))

    def question(self, number: int, code: str, problems: Sequence[Problem]) -> str:
        """Only the question's name has the sheet code, since students do not see names."""
        templates, name = self._templates, f"v{number:03}"
        text, solution = _Page(templates), _Page(templates)
        text.add([Paragraph((templates.wording.text("cloze.dataset", name=name),))])
        for exercise_text, scheme, problem in zip(
            self._exercise_texts, self._schemes, problems, strict=True
        ):
            text.add(sheet.statement(exercise_text, problem))
            text.add(sheet.evidence(templates, exercise_text, problem))
            text.add(sheet.instructions(exercise_text))
            if len(scheme.numeric) > 1:
                text.add([Paragraph(exercise_text.say("cloze.unrounded"))])
            level: FeedbackLevel = "verdict" if self._level == "verdict" else "hint"
            expected = ExpectedWindows(exercise_text, problem, scheme, level)
            for question in sheet.questions(exercise_text, problem, templates):
                pictures = question.pictures
                if question.grid:
                    asked, plot = self._missing_point(exercise_text, question, problem, level)
                    pictures = [plot]
                elif exercise_text.stages[question.stage].kind == "points":
                    asked = self._heights(
                        exercise_text, question, LineToDraw(problem, scheme), level
                    )
                else:
                    asked = self._asked(exercise_text, question, expected)
                text.parts.append(asked | {"pictures": list(map(text.attached, pictures))})
            if self._level == "solution":
                solution.add(
                    [sheet.heading(exercise_text), *worked(templates, exercise_text, problem)]
                )
        return templates.render(
            "moodle-question.xml",
            name=f"{name} {code}",
            text=text.rendered(),
            solution=solution.rendered(),
        )

    def _heights(
        self,
        exercise_text: ExerciseText,
        question: Question,
        target: LineToDraw,
        level: FeedbackLevel,
    ) -> Part:
        """A drawing as the line's height at two set places, since Moodle marks each box alone."""
        fields = []
        for x, _ in target.model_points():
            at = exercise_text.numerals.short(x)
            windows, otherwise = heights_at(exercise_text, question.stage, target, x, level)
            field = numerical(self._weights[question.label], windows, otherwise)
            label = _html(exercise_text.say("drawing.height_at", at=at))
            fields.append((label, field, as_html(exercise_text.units("prediction"))))
        prompt = _html(exercise_text.say("drawing.in_moodle"))
        return {"kind": "question", "number": question.number, "text": prompt, "fields": fields}

    def _missing_point(
        self,
        exercise_text: ExerciseText,
        question: Question,
        problem: Problem,
        level: FeedbackLevel,
    ) -> tuple[Part, Plot]:
        """A scatterplot as one that lacks a point, since Moodle has no grid to plot on."""
        table, fields = TableToPlot(problem), []
        point = table.middle_pair()
        for at, (axis, allowed) in enumerate(zip("xy", table.allowance, strict=True)):
            answers = coordinate_of(exercise_text, question.stage, point, at, allowed, level)
            label = _html(exercise_text.say(f"plotting.moodle_{axis}"))
            fields.append((label, numerical(self._weights[question.label], *answers), ""))
        prompt = _html(exercise_text.say("plotting.in_moodle"))
        others = [pair for pair in table.pairs if pair != point]
        asked = {"kind": "question", "number": question.number, "text": prompt, "fields": fields}
        return asked, on_grid(self._templates, exercise_text, problem, others)

    def _asked(
        self, exercise_text: ExerciseText, question: Question, expected: ExpectedWindows
    ) -> Part:
        if question.written:
            prompt = _html(joined([question.prompt, exercise_text.say("written.in_essay")]))
            return {"kind": "question", "number": question.number, "text": prompt, "fields": []}
        stage, weight = question.stage, self._weights[question.label]
        if question.options:
            # Feedback and the solution name an option by its letter, which Moodle does not add.
            options = (
                (f"{letter}. {plain(text)}", *expected.judged(stage, letter))
                for letter, text in zip(ascii_uppercase, question.options, strict=False)
            )
            fields = [("", multiple_choice(weight, options), "")]
        else:
            fields = [
                (
                    _html(exercise_text.title(name)) if stage == EQUATION else "",
                    numerical(
                        weight,
                        [*expected.right(name), *expected.mistaken(name)],
                        otherwise=expected.judged(name, "")[1],
                    ),
                    as_html(question.units),
                )
                for name in _fields(stage)
            ]
        prompt = _html(question.prompt)
        return {"kind": "question", "number": question.number, "text": prompt, "fields": fields}


def essays(
    templates: Templates, exercise_texts: Sequence[ExerciseText], schemes: Sequence[Scheme]
) -> Iterator[str]:
    """An essay question for each written answer. The variant asks it, in the student's numbers."""
    for exercise_text, scheme in zip(exercise_texts, schemes, strict=True):
        for stage in scheme.ask:
            if rubric := scheme.stages[stage].rubric:
                number, title = exercise_text.question_number(stage), exercise_text.title(stage)
                yield templates.render(
                    "moodle-essay.xml",
                    name=printable(f"{number}. {plain(title)}"),
                    text=_html(exercise_text.say("written.essay", number=number, title=title)),
                    points=f"{scheme.weight_of(stage):.7g}",
                    rubric=as_html("; ".join(f"{line} ({points:g})" for line, points in rubric)),
                )


def question_bank(
    templates: Templates, title: str, questions: Iterable[str], written: Sequence[str] = ()
) -> str:
    # A slash starts a subcategory unless it is doubled.
    category = printable(title).strip("/ ").replace("/", "//")[:200].rstrip("/")
    return templates.render(
        "moodle-bank.xml", category=category or "Regression", questions=questions, essays=written
    )


class _Page:
    """One HTML field of a question, and the files that it shows."""

    def __init__(self, templates: Templates) -> None:
        self._templates = templates
        self.parts: list[Part] = []
        self._files: dict[str, str] = {}

    def add(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            match block:
                case Heading() | Paragraph():
                    self.parts.append({"kind": block.kind, "text": _html(block.text)})
                case Working():
                    text = joined([*((link,) for link in block.chain), block.after])
                    title = _html(block.title)
                    self.parts.append({"kind": block.kind, "title": title, "text": _html(text)})
                case DataTable():
                    self.parts.append(_table(block))
                case Plot():
                    self.parts.append(self.attached(block))
                case Output():
                    lines = "<br>".join(map(as_html, block.as_text.splitlines()))
                    self.parts.append(
                        {"kind": block.kind, "title": as_html(block.caption), "text": lines}
                    )
                case Beside():
                    self.add(block.blocks)

    def attached(self, plot: Plot) -> Part:
        name = f"plot{len(self._files) + 1}.png"
        width, height = SMALL_SIZE if plot.scatter.small else (WIDTH, HEIGHT)
        size = {"width": width, "height": height, "caption": as_html(plot.caption)}
        self._files[name] = b64encode(as_png(printable(plot.svg), self._templates.folder)).decode()
        description = as_html(plot.description).replace('"', "&quot;")
        return {"kind": plot.kind, "file": name, "text": description, **size}

    def rendered(self) -> dict[str, Any]:
        html = self._templates.render("moodle-text.html", parts=self.parts)
        return {"html": html.strip(), "files": self._files}


def _fields(stage: str) -> tuple[str, ...]:
    return COEFFICIENTS if stage == EQUATION else (stage,)


def _html(text: Text) -> str:
    return as_html(plain(text))


def _table(table: DataTable) -> Part:
    rows = [*table.rows, table.foot] if table.foot else table.rows
    return {
        "kind": table.kind,
        "text": _html(table.caption),
        "head": list(map(_html, table.head)),
        "rows": [list(map(as_html, row)) for row in rows],
    }
