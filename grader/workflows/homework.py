"""Problems as a student has them: what they ask, and how an answer to each question is read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from string import ascii_uppercase
from typing import NamedTuple

from grader.authoring.assignment import scheme_of
from grader.authoring.settings import Settings
from grader.files.answers import pairs_in
from grader.marking.choices import read_choice
from grader.marking.labels import Labels
from grader.marking.problem import read_answer
from grader.marking.reading import Reading, Unreadable
from grader.regression.problem import Problem
from grader.rendering.document import Question, plain
from grader.rendering.sheet import questions
from grader.rendering.voice import Voice, voices_of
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


class Unplaced(NamedTuple):
    """A line of an answers file that was not used. `reason` is a key of [unplaced] wording."""

    label: str
    text: str
    reason: str

    @property
    def line(self) -> str:
        return f"{self.label} = {self.text}" if self.label else self.text


class Homework:
    """`options` words the choice stages of problems that have lost their own, as a sheet's have."""

    def __init__(
        self,
        voices: Sequence[Voice],
        problems: Sequence[Problem],
        options: Sequence[Mapping[str, Sequence[str]]] = (),
        title: str = "",
        code: str = "",
    ) -> None:
        self.voices = voices
        self.problems = problems
        self.title = title
        self.code = code
        self.wording = voices[0].wording
        self.schemes = [scheme_of(voice.exercise, Settings()) for voice in voices]
        self._options = options

    @classmethod
    def of_sheet(cls, sheet: PublicSheet) -> "Homework":
        voices = voices_of(sheet.assignment, Wording(sheet.wording))
        return cls(voices, sheet.problems, sheet.options, sheet.assignment.title, sheet.code)

    @cached_property
    def asked(self) -> list[Asked]:
        found = []
        for at, (voice, problem) in enumerate(zip(self.voices, self.problems, strict=True)):
            for question in questions(voice, problem):
                if self._options and (texts := self._options[at].get(question.stage)):
                    question = replace(question, options=[(text,) for text in texts])
                found.append(Asked(at, question))
        return found

    def place(self, pairs: Iterable[tuple[str, str]]) -> tuple[Answers, list[Unplaced]]:
        """The answers among (label, text) pairs, and the lines that answer no one question."""
        placed = Labels(self.schemes, self.wording.stage_titles()).place(list(pairs))
        answers = {
            voice.label(stage): text
            for voice, texts in zip(self.voices, placed.answers, strict=True)
            for stage, text in texts.items()
        }
        return answers, [Unplaced(*stray) for stray in placed.strays]

    def echo(self, asked: Asked, text: str) -> Echo:
        """How the text is read. This says nothing of whether it is right."""
        voice, question = self.voices[asked.problem], asked.question
        if question.options:
            place = read_choice(text, len(question.options))
            if place is None:
                return Echo(None, voice.text("unreadable.not_an_option"))
            letter = ascii_uppercase[place]
            option = f"{letter}) {plain(question.options[place])}"
            return Echo(letter, voice.text("asking.read_as", value=option))
        # What is echoed must be what the handed-in file will be read as.
        (_, text), *others = pairs_in(f"{question.stage} = {text}")
        if any(label for label, _ in others):
            return Echo(None, voice.text("unreadable.several"))
        read = read_answer(question.stage, text, self.schemes[asked.problem])
        if isinstance(read, Unreadable):
            return Echo(None, voice.text(f"unreadable.{read.reason}"))
        if isinstance(read, dict):
            parts = {
                name: " / ".join(_shown(voice, r) for r in each) for name, each in read.items()
            }
            value = voice.text("asking.read_line", **parts)
            return Echo(text, voice.text("asking.read_as", value=value))
        value, *other = (_shown(voice, reading) for reading in read)
        if other:
            return Echo(text, voice.text("asking.read_either", value=value, other=other[0]))
        return Echo(text, voice.text("asking.read_as", value=f"{value} {question.units}".strip()))


def _shown(voice: Voice, reading: Reading) -> str:
    """A decimal with all its digits, and anything else to seven."""
    if reading.places is not None:
        return voice.numerals.short(reading.value, 15)
    short = voice.numerals.short(reading.value, 7)
    return short if short == voice.numerals.short(reading.value, 12) else f"{short}…"
