"""Making an LMS's own late penalty fit the attempt that counts.

An LMS goes by its latest attempt and its own due date. Where the attempt that counts is more or
less late than that, the LMS is told so. If it cannot be, the mark is not posted.
"""

import shlex
from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from grader.folder import AssignmentFolder
from grader.grading.attempts import Attempt
from grader.grading.outcomes import StudentResult
from grader.grading.policy import Policy
from grader.lms.connection import Connection, LmsAssignment, LmsLateness, Posting, seconds_late
from grader.store.database import Database, as_json
from grader.store.notes import Notes
from grader.store.records import Student

_DAY = int(timedelta(days=1).total_seconds())
# By destination and student: the seconds late that we have set there. Any others are a teacher's.
_OURS = Notes("lateness set", list[int])


class Fitted(NamedTuple):
    """What goes with a mark, or else why it cannot go."""

    seconds_late: int | None = None
    obstacle: str = ""


class LmsPenalties:
    """The late penalties of one assignment in an LMS, beside our own rules."""

    def __init__(
        self,
        folder: AssignmentFolder,
        policy: Policy,
        connection: Connection,
        assignment: LmsAssignment,
    ) -> None:
        self._folder = folder
        self._policy = policy
        self._connection = connection
        self._assignment = assignment
        self._system = connection.page.system

    def fit(self, result: StudentResult, posting: Posting, held: LmsLateness | None) -> Fitted:
        if held is None or not posting.score:
            return Fitted()
        key = _key(self._connection.page.url, posting.student)
        if held.overruled and held.seconds not in (_OURS.get(self._folder.database, key) or ()):
            return Fitted()
        student, counted = result.outcome.student, result.counted
        wanted = 0  # the instructor's own score is final
        if counted and self._policy.terms(student).score is None:
            contenders = self._policy.contenders(result.attempts)
            late = {each: self._seconds(student, each, held) for each in contenders}
            # Of equally good attempts, the student has the benefit of the least late.
            wanted = min(seconds for a, seconds in late.items() if _score(a) == _score(counted))
            for rival, seconds in late.items():
                if self._may_be_worth_more(rival, seconds, counted, wanted):
                    return Fitted(obstacle=self._which_is_best(rival, counted))
        if wanted == held.seconds:
            return Fitted()
        if self._connection.sets_lateness:
            return Fitted(wanted)
        return Fitted(
            obstacle=f"{self._system} would penalise this mark by its own latest attempt and due "
            "date, which are not those that count. Enter the mark in its gradebook, where it takes "
            "no penalty from it"
        )

    def _seconds(self, student: Student, attempt: Attempt, held: LmsLateness) -> int:
        """How late it is. A date in assignment.toml can put off the LMS's, and do no more."""
        terms = self._policy.terms(student)
        if attempt.time and attempt.time.tzinfo and not attempt.guessed and terms.days_late is None:
            return seconds_late(attempt.time, max(held.due, terms.due or held.due))
        days = self._policy.days_late(student, attempt)
        return held.seconds if days is None else days * _DAY

    def _may_be_worth_more(self, rival: Attempt, seconds: int, counted: Attempt, late: int) -> bool:
        """The best attempt was chosen before the LMS's penalty, which may change which it is."""
        if seconds >= late or not _score(rival):
            return False
        if (penalty := self._assignment.penalty) is None:
            return True
        ours, theirs = (_score(each) / self._folder.out_of for each in (counted, rival))
        return penalty.after(theirs, seconds) > penalty.after(ours, late) + 1e-9

    def _which_is_best(self, rival: Attempt, counted: Attempt) -> str:
        def command(attempt: Attempt) -> str:
            path = shlex.quote(str(self._folder.path))
            return f"`grader decide rule {path} submissions.{attempt.reference}.counts true`"

        earlier = f"an earlier attempt, which scored {_score(rival):g} of {self._folder.out_of:g},"
        if self._assignment.penalty:
            return (
                f"{earlier} is worth more once {self._system} has taken its late penalty from this "
                f"one. To count it, run {command(rival)}"
            )
        return (
            f"{earlier} may be worth more once {self._system} has taken its late penalty from this "
            f"one. If so, enter its mark in the gradebook; if not, run {command(counted)}"
        )


def record_lateness(
    database: Database, destination: str, postings: Iterable[tuple[Posting, LmsLateness | None]]
) -> None:
    """Do this before posting. If a post fails, what the LMS held stays ours too."""
    for posting, held in postings:
        if posting.seconds_late is not None:
            before = [held.seconds] if held and held.overruled else []
            _OURS.save(
                database, {_key(destination, posting.student): [*before, posting.seconds_late]}
            )


def _key(destination: str, student: str) -> str:
    return as_json((destination, student))


def _score(attempt: Attempt) -> float:
    return attempt.marked.score if attempt.marked else 0.0
