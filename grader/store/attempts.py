"""A student's attempts on the class server, and what the settings still allow them."""

from datetime import datetime, timedelta
from hashlib import sha256
from typing import Literal, NamedTuple

import msgspec

from grader.authoring.deadlines import attempts_for, due_for
from grader.authoring.settings import Exceptions, FeedbackLevel, Settings
from grader.store.database import Database
from grader.store.notes import Notes
from grader.store.records import Student, Submission
from grader.store.submissions import Stored, save_submissions, stored_submissions

Closure = Literal["solution_seen", "past_due", "no_attempts"]

_SOURCE = "server, attempt "
_SOLUTIONS_SEEN = Notes("solution seen", datetime)


class Attempt(NamedTuple):
    """`answers` holds the text as typed, under the labels that the sheet uses."""

    number: int
    digest: str
    time: datetime
    answers: dict[str, str]


class Standing(NamedTuple):
    """Where a student stands at one moment."""

    student: Student
    settings: Settings
    now: datetime
    attempts: list[Attempt]
    allowed: int | None
    due: datetime | None
    solution_seen: bool

    @property
    def attempts_left(self) -> int | None:
        return None if self.allowed is None else max(0, self.allowed - len(self.attempts))

    def is_late(self, time: datetime) -> bool:
        grace = timedelta(minutes=self.settings.late.grace_minutes)
        return self.due is not None and time - self.due > grace

    @property
    def closed(self) -> Closure | None:
        """Why nothing more can be handed in. Late work is taken only where it has a penalty."""
        if self.solution_seen:
            return "solution_seen"
        if self.is_late(self.now) and not self.settings.late.per_day:
            return "past_due"
        return "no_attempts" if self.attempts_left == 0 else None

    @property
    def may_see_solution(self) -> bool:
        return self.settings.feedback == "solution" and self.is_late(self.now)

    @property
    def level(self) -> FeedbackLevel:
        if self.may_see_solution and self.solution_seen:
            return "solution"
        return "verdict" if self.settings.feedback == "verdict" else "hint"

    def repeated(self, answers: dict[str, str], key: str) -> Attempt | None:
        """The attempt that this is a retry of: the last one over again, or one with this key."""
        if self.attempts and self.attempts[-1].answers == answers:
            return self.attempts[-1]
        digest = _digest(self.student, answers, key)
        return next((each for each in self.attempts if each.digest == digest), None)


def standing_of(
    database: Database, student: Student, settings: Settings, own: Exceptions, now: datetime
) -> Standing:
    attempts: list[Attempt] = []
    for digest, sent, _ in stored_submissions(database, student.person.id):
        if sent.source.startswith(_SOURCE) and sent.time:
            attempts.append(Attempt(len(attempts) + 1, digest, sent.time, dict(sent.answers)))
    due = due_for(settings, own, student.person.section)
    if due and due.tzinfo is None:
        due = due.astimezone()
    seen = _SOLUTIONS_SEEN.get(database, student.person.id) is not None
    return Standing(student, settings, now, attempts, attempts_for(settings, own), due, seen)


def save_attempt(
    database: Database, standing: Standing, answers: dict[str, str], key: str
) -> Attempt:
    """Call this in the transaction that read the standing, or two requests could share a number."""
    student, number = standing.student, len(standing.attempts) + 1
    digest = _digest(student, answers, key or number)
    submission = Submission(
        source=f"{_SOURCE}{number}",
        ids=(student.person.id,),
        code=student.code,
        answers=tuple(answers.items()),
        time=standing.now,
    )
    save_submissions(database, [(Stored(digest, submission, student.person.id), None)])
    return Attempt(number, digest, standing.now, answers)


def save_solution_seen(database: Database, standing: Standing) -> Standing:
    _SOLUTIONS_SEEN.save(database, {standing.student.person.id: standing.now})
    return standing._replace(solution_seen=True)


def _digest(student: Student, answers: dict[str, str], key: str | int) -> str:
    return sha256(msgspec.json.encode((_SOURCE, student.person.id, key, answers))).hexdigest()
