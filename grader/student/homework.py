"""Problems as a student has them: what they ask, and how an answer to each question is read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from string import ascii_uppercase
from typing import NamedTuple

from grader.authoring.assignment import scheme_of
from grader.authoring.settings import Settings
from grader.files.answers import pairs_in
from grader.grading.answers import AnswerReader, by_label
from grader.marking.choices import read_choice
from grader.marking.problem import read_answer
from grader.parsing.labels import SheetAnswers
from grader.parsing.points import TypedPoint, read_plotted_points, read_points
from grader.parsing.reading import Reading, Unreadable
from grader.regression.problem import Problem
from grader.rendering.document import Question, plain
from grader.rendering.exercise_text import ExerciseText, exercise_texts_of, labels_for
from grader.rendering.plots import point_text
from grader.rendering.sheet import questions
from grader.rendering.wording import Wording
from grader.store.public import PublicSheet

# The text typed for each question, by its label: "slope", or "2.slope" among several problems.
Answers = dict[str, str]


class Asked(NamedTuple):
    """A question, and the place from 0 of the problem that it belongs to."""

    problem: int
    question: Question


class Echo(NamedTuple):
    """What to keep of a typed answer, or None if it is unreadable; and what to tell the student."""

    kept: str | None
    said: str


class Homework:
    """A student's own problems, without their answers.

    `options` words the choice stages of problems that have lost their own, as a sheet's have.
    """

    def __init__(
        self,
        exercise_texts: Sequence[ExerciseText],
        problems: Sequence[Problem],
        options: Sequence[Mapping[str, Sequence[str]]] = (),
        title: str = "",
        code: str = "",
        may_check: bool = True,
        student_id: str = "",
        id_check: str = "",
    ) -> None:
        self.exercise_texts = exercise_texts
        self.problems = problems
        self.title = title
        self.code = code
        # Set only where classmates share the code.
        self.student_id = student_id
        self.id_check = id_check
        self.wording = exercise_texts[0].wording
        self.schemes = [
            scheme_of(exercise_text.exercise, Settings()) for exercise_text in exercise_texts
        ]
        self._options = options
        self._may_check = may_check

    @classmethod
    def of_sheet(cls, sheet: PublicSheet) -> "Homework":
        exercise_texts = exercise_texts_of(sheet.assignment, Wording(sheet.wording))
        return cls(
            exercise_texts,
            sheet.problems,
            sheet.options,
            sheet.assignment.title,
            sheet.code,
            sheet.assignment.check,
            sheet.student_id if sheet.version else "",
            sheet.id_check,
        )

    @cached_property
    def asked(self) -> list[Asked]:
        found = []
        for at, (exercise_text, problem) in enumerate(
            zip(self.exercise_texts, self.problems, strict=True)
        ):
            for question in questions(exercise_text, problem):
                if self._options and (texts := self._options[at].get(question.stage)):
                    question = replace(question, options=[(text,) for text in texts])
                found.append(Asked(at, question))
        return found

    @cached_property
    def checked(self) -> list[Asked]:
        """The questions that `check` gives hints on."""
        return [
            asked
            for asked in self.asked
            if self.schemes[asked.problem].stages[asked.question.stage].has_formula
        ]

    @cached_property
    def reader(self) -> AnswerReader:
        return AnswerReader(self.schemes, labels_for(self.exercise_texts, self.schemes))

    def read(self, pairs: Iterable[tuple[str, str]]) -> SheetAnswers:
        """The (label, text) pairs sorted by question, as they will be when they are graded."""
        return self.reader.read([list(pairs)], self.problems if self._may_check else None)

    def by_label(self, answers: SheetAnswers) -> Answers:
        return by_label(self.exercise_texts, answers)

    def echo(self, asked: Asked, text: str) -> Echo:
        """How the text is read. This says nothing of whether it is right."""
        exercise_text, question = self.exercise_texts[asked.problem], asked.question
        if question.written:
            words = text.split()
            return Echo(" ".join(words), exercise_text.text("written.kept", count=str(len(words))))
        if question.options:
            place = read_choice(text, len(question.options))
            if place is None:
                return Echo(None, exercise_text.text("unreadable.not_an_option"))
            letter = ascii_uppercase[place]
            option = f"{letter}) {plain(question.options[place])}"
            return Echo(letter, exercise_text.text("asking.read_as", value=option))
        # What is echoed must be what the handed-in file will be read as.
        (_, text), *others = pairs_in(f"{question.stage} = {text}")
        if any(label for label, _ in others):
            return Echo(None, exercise_text.text("unreadable.several"))
        if exercise_text.stages[question.stage].kind == "points":
            return _echo_points(exercise_text, text, read_points(text))
        if exercise_text.stages[question.stage].kind == "scatter":
            rows = len(self.problems[asked.problem].x)
            return _echo_points(exercise_text, text, read_plotted_points(text, rows))
        read = read_answer(question.stage, text, self.schemes[asked.problem])
        if isinstance(read, Unreadable):
            return Echo(None, exercise_text.text(f"unreadable.{read.reason}"))
        if isinstance(read, dict):
            parts = {
                name: " / ".join(_shown(exercise_text, r) for r in each)
                for name, each in read.items()
            }
            value = exercise_text.text("asking.read_line", **parts)
            return Echo(text, exercise_text.text("asking.read_as", value=value))
        value, *other = (_shown(exercise_text, reading) for reading in read)
        if other:
            return Echo(text, exercise_text.text("asking.read_either", value=value, other=other[0]))
        return Echo(
            text, exercise_text.text("asking.read_as", value=f"{value} {question.units}".strip())
        )


def _echo_points(
    exercise_text: ExerciseText, text: str, read: list[list[TypedPoint]] | Unreadable
) -> Echo:
    if isinstance(read, Unreadable):
        return Echo(None, exercise_text.text(f"unreadable.{read.reason}"))
    points = [(" / ".join(point_text(exercise_text, p.values) for p in each),) for each in read]
    return Echo(text, exercise_text.text("asking.read_as", value=exercise_text.listed(points)))


def _shown(exercise_text: ExerciseText, reading: Reading) -> str:
    """A decimal with all its digits, and anything else to seven."""
    if reading.places is not None:
        return exercise_text.numerals.short(reading.value, 15)
    short = exercise_text.numerals.short(reading.value, 7)
    return short if short == exercise_text.numerals.short(reading.value, 12) else f"{short}…"
