"""Decisions about students and rules, from what was typed. Commands and pages both use these.

Where a value may be None, that takes the earlier decision out.
"""

import math
import tomllib
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Any

from grader.authoring.settings_files import key_text, value_text
from grader.authoring.toml_files import no_such
from grader.errors import InstructorError
from grader.folder import AssignmentFolder
from grader.grading.deciding.decisions import Edit, Proposal
from grader.grading.overridden_marks import answer_key
from grader.grading.review.items import who
from grader.marking.results import ProblemMarks
from grader.marking.written import mark_key, rubric_points
from grader.parsing.labels import QuestionKey
from grader.store.records import Student

_END_OF_DAY = time(23, 59)
_MOST_NAMED = 3


def typed_number(text: str) -> int | float:
    """A mark or a count, with a point or a comma before any decimals."""
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number < 1e9:
        raise InstructorError(f"{text[:40]!r} is not a number of 0 or more, such as 2 or 0.5")
    return int(number) if number.is_integer() else number


def typed_date(text: str) -> datetime:
    """A due date. A day with no time runs to 23:59."""
    text = text.strip()
    try:
        if ":" in text:
            return datetime.fromisoformat(text)
        return datetime.combine(date.fromisoformat(text), _END_OF_DAY)
    except ValueError:
        raise InstructorError(
            f"{text[:40]!r} is not a date such as 2027-01-31, or 2027-01-31 17:00"
        ) from None


def question_called(folder: AssignmentFolder, name: str) -> QuestionKey:
    """The question that a label or a number means."""
    (place,) = folder.labels().places((name,))
    if isinstance(place, str):
        texts = folder.exercise_texts
        labels = [text.label(stage) for text in texts for stage in text.exercise.ask]
        raise InstructorError(no_such("question", name, labels))
    return QuestionKey(*place)


def extend(students: Sequence[Student], due: datetime | None) -> Proposal:
    words = f"Due {due:%Y-%m-%d %H:%M}" if due else "No extension"
    return _for_each(students, "due", due, words)


def allow_attempts(students: Sequence[Student], attempts: float | None) -> Proposal:
    words = "The usual attempts" if attempts is None else f"Attempts in all: {attempts:g},"
    return _for_each(students, "attempts", attempts, words)


def set_days_late(students: Sequence[Student], days: float | None) -> Proposal:
    words = "Lateness by the times" if days is None else f"Days late: {days:g},"
    return _for_each(students, "days_late", days, words)


def excuse(students: Sequence[Student], excused: bool = True) -> Proposal:
    return _for_each(students, "excused", excused or None, "Excusal" if excused else "No excusal")


def keep_in_course(students: Sequence[Student]) -> Proposal:
    """Whatever a roster or a gradebook has said of their dropping it."""
    return _for_each(students, "dropped", False, "A place in the course")


def set_score(students: Sequence[Student], score: float | None) -> Proposal:
    words = "The marked score" if score is None else f"A score of {score:g}"
    return _for_each(students, "score", score, words)


def comment(students: Sequence[Student], text: str) -> Proposal:
    text = " ".join(text.split())
    return _for_each(students, "comment", text or None, "A comment" if text else "No comment")


def _for_each(students: Sequence[Student], setting: str, value: Any, words: str) -> Proposal:
    edits = [Edit(("students", each.person.id, setting), value) for each in students]
    return Proposal(edits, f"{words} for {named(students)}")


def named(students: Sequence[Student]) -> str:
    """A few students by name, or many by their number."""
    few = len(students) <= _MOST_NAMED
    return ", ".join(map(who, students)) if few else f"{len(students)} students"


class Answer:
    """One student's answer to one question, in the attempt that has these `marks`.

    Where a method's `comment` is None, any earlier comment stays.
    """

    def __init__(
        self,
        folder: AssignmentFolder,
        student: Student,
        marks: Sequence[ProblemMarks],
        question: QuestionKey,
    ) -> None:
        text, problem = folder.exercise_texts[question.problem], marks[question.problem]
        stage, student_id = text.stages[question.stage], student.person.id
        self.student = student
        self.label = text.label(question.stage)
        self.present = problem.stages[question.stage]
        # A blank has nothing for a rubric to judge, so it is marked as any other answer is.
        self.rubric = stage.rubric if self.present.typed.strip() else ()
        # What the settings know this very answer by, and the whole path to that.
        self.key: str
        self.keys: tuple[str, ...]
        if self.rubric:
            self.key = mark_key(student_id, self.label, self.present.typed)
            self.keys = ("written", self.key)
            self.out_of = rubric_points(stage)
        else:
            self.key = answer_key(self.present)
            self.keys = ("students", student_id, "marks", self.label, self.key)
            self.out_of = problem.weights.get(question.stage, 1.0)

    def mark(self, points: float | None, comment: str | None = None) -> Proposal:
        """A written answer's points are out of its rubric's."""
        if points is not None and (points > self.out_of or not self.out_of):
            raise InstructorError(
                f"{self.label} is out of {self.out_of:g}, so it cannot be given {points:g}"
            )
        words = "No mark by hand" if points is None else f"{points:g} of {self.out_of:g}"
        if self.rubric:
            return self._proposal(words, comment, points=points, met=None)
        # A share, so that it keeps its meaning if the question's weight changes.
        credit = None if points is None else round(points / self.out_of, 12)
        return self._proposal(words, comment, credit=credit)

    def mark_by_rubric(self, met: Sequence[float], comment: str | None = None) -> Proposal:
        """`met` holds the numbers, from 1, of the lines that the answer meets."""
        if not self.rubric:
            raise InstructorError(f"{self.label} has no written answer to mark; give it points")
        if not set(met) <= set(range(1, len(self.rubric) + 1)):
            raise InstructorError(f"the rubric of {self.label} has lines 1 to {len(self.rubric)}")
        points = sum(worth for line, (_, worth) in enumerate(self.rubric, 1) if line in met)
        words = f"{points:g} of {self.out_of:g}"
        return self._proposal(words, comment, points=None, met=sorted(set(met)))

    def comment(self, text: str) -> Proposal:
        return self._proposal("A comment" if text.strip() else "No comment", text)

    def _proposal(self, words: str, comment: str | None, **values: Any) -> Proposal:
        if comment is not None:
            values["comment"] = " ".join(comment.split()) or None
        edits = [Edit((*self.keys, key), value) for key, value in values.items()]
        return Proposal(edits, f"{words} on {self.label} for {who(self.student)}")


def change_rule(key: str, typed: str | None) -> Proposal:
    """Set any key of assignment.toml. Text needs no quotes, and a date needs no seconds."""
    try:
        table = tomllib.loads(f"{key} = 0")
    except (tomllib.TOMLDecodeError, RecursionError):
        table = {}
    keys: tuple[str, ...] = ()
    while isinstance(table, dict):
        if len(table) != 1:
            raise InstructorError(f"{key!r} is not a key such as keep or late.per_day")
        name, table = next(iter(table.items()))
        keys += (name,)
    if typed is None:
        return Proposal([Edit(keys, None)], f"Took out {key_text(keys)}")
    value = _rule_value(keys, typed)
    return Proposal([Edit(keys, value)], f"Set {key_text(keys)} to {value_text(value)}")


def _rule_value(keys: tuple[str, ...], typed: str) -> Any:
    if keys[-1] == "due":
        return typed_date(typed)
    if keys[-1] in ("title", "comment"):
        return typed
    try:
        return tomllib.loads(f"value = {typed}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        return typed
