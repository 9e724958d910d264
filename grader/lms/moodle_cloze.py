"""A Moodle question bank: one cloze question for each variant of the sheet.

Questions hold plain HTML, formulas as text and plots as attached files, which is what Moodle's
editor and its HTML cleaning leave alone. Plots are PNG, since Moodle serves SVG as a download.
"""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import Any

from grader.authoring.settings import FeedbackLevel
from grader.lms.anticipation import Anticipation
from grader.lms.cloze_fields import as_html, multiple_choice, numerical, whole_weights
from grader.marking.scheme import Scheme
from grader.regression.problem import Problem
from grader.regression.stages import COEFFICIENTS, EQUATION
from grader.rendering import sheet
from grader.rendering.document import (
    Beside,
    Block,
    Heading,
    Paragraph,
    Plot,
    Question,
    Table,
    Text,
    Working,
    joined,
    plain,
)
from grader.rendering.kit import Kit
from grader.rendering.pictures import as_png
from grader.rendering.plots import HEIGHT, WIDTH
from grader.rendering.solution import worked
from grader.rendering.terminal import printable
from grader.rendering.voice import Voice
from grader.rendering.wording import Wording

# A block for the template, with every string in it already escaped.
Part = dict[str, Any]


class ClozeBank:
    """`source` names the settings, for a fault in their weights."""

    def __init__(
        self,
        kit: Kit,
        voices: Sequence[Voice],
        schemes: Sequence[Scheme],
        level: FeedbackLevel,
        source: str,
    ) -> None:
        self._kit, self._schemes, self._level = kit, schemes, level
        entries = kit.wording.entries
        in_decimals = {f"sheet.{k}": entries[f"cloze.{k}"] for k in ("precision", "own_precision")}
        wording = Wording(kit.wording.changes | in_decimals)
        self._voices = [Voice(v.exercise, wording, v.numerals, v.number) for v in voices]
        shares = {
            voice.label(stage): scheme.weight_of(stage) / len(_fields(stage))
            for voice, scheme in zip(voices, schemes, strict=True)
            for stage in scheme.ask
        }
        self._weights = dict(zip(shares, whole_weights(list(shares.values()), source), strict=True))

    def question(self, number: int, code: str, problems: Sequence[Problem]) -> str:
        """Only the question's name has the sheet code, since students do not see names."""
        kit, name = self._kit, f"v{number:03}"
        text, solution = _Page(kit), _Page(kit)
        text.add([Paragraph((kit.wording.text("cloze.dataset", name=name),))])
        for voice, scheme, problem in zip(self._voices, self._schemes, problems, strict=True):
            text.add(sheet.statement(voice, problem))
            text.add([*sheet.tables(voice, problem), *sheet.plots(kit, voice, problem)])
            text.add(sheet.instructions(voice))
            level: FeedbackLevel = "verdict" if self._level == "verdict" else "hint"
            expected = Anticipation(voice, problem, scheme, level)
            text.parts += (self._asked(voice, q, expected) for q in sheet.questions(voice, problem))
            if self._level == "solution":
                solution.add([sheet.heading(voice), *worked(kit, voice, problem)])
        return kit.render(
            "moodle-question.xml",
            name=f"{name} {code}",
            text=text.rendered(),
            solution=solution.rendered(),
        )

    def _asked(self, voice: Voice, question: Question, expected: Anticipation) -> Part:
        stage, weight = question.stage, self._weights[question.label]
        if question.options:
            options = (
                (plain(text), *expected.judged(stage, letter))
                for letter, text in zip(ascii_uppercase, question.options, strict=False)
            )
            fields = [("", multiple_choice(weight, options), "")]
        else:
            fields = [
                (
                    _html(voice.title(name)) if stage == EQUATION else "",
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


def question_bank(kit: Kit, title: str, questions: Iterable[str]) -> str:
    # A slash starts a subcategory unless it is doubled.
    category = printable(title).strip("/ ").replace("/", "//")[:200].rstrip("/")
    return kit.render("moodle-bank.xml", category=category or "Regression", questions=questions)


class _Page:
    """One HTML field of a question, and the files that it shows."""

    def __init__(self, kit: Kit) -> None:
        self._kit = kit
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
                case Table():
                    self.parts.append(_table(block))
                case Plot():
                    self.parts.append(self._attached(block))
                case Beside():
                    self.add(block.blocks)

    def _attached(self, plot: Plot) -> Part:
        name = f"plot{len(self._files) + 1}.png"
        size = {"width": WIDTH, "height": HEIGHT}
        self._files[name] = b64encode(as_png(printable(plot.svg), self._kit.folder)).decode()
        description = as_html(plot.description).replace('"', "&quot;")
        return {"kind": plot.kind, "file": name, "text": description, **size}

    def rendered(self) -> dict[str, Any]:
        html = self._kit.render("moodle-text.html", parts=self.parts)
        return {"html": html.strip(), "files": self._files}


def _fields(stage: str) -> tuple[str, ...]:
    return COEFFICIENTS if stage == EQUATION else (stage,)


def _html(text: Text) -> str:
    return as_html(plain(text))


def _table(table: Table) -> Part:
    rows = [*table.rows, table.foot] if table.foot else table.rows
    return {
        "kind": table.kind,
        "text": _html(table.caption),
        "head": list(map(_html, table.head)),
        "rows": [list(map(as_html, row)) for row in rows],
    }
