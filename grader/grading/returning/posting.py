"""Posting marks over a connection, one at a time, so that a rerun finishes whatever was begun.

Each mark waits in the outbox. The LMS is read before it is sent, to see that nobody has marked the
student meanwhile and that it is not there already; and after, since only that shows it was taken.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import ceil, isclose
from sqlite3 import Error as DatabaseError
from typing import NamedTuple

from grader.lms.connection import Connection, HeldMark, LmsError, LmsRefusal, Posting, TokenRefused
from grader.lms.fetched import mark_text
from grader.parallel import Progress
from grader.store import outbox
from grader.store.database import Database
from grader.store.history import WRITTEN
from grader.store.outbox import OutgoingScore

# With so many failures in a row that are no answer at all, the LMS is taken to be down.
_MOST_FAILURES = 3


class MarkChange(NamedTuple):
    """A final mark, beside what the LMS held when the plan was made."""

    name: str
    posting: Posting
    held: HeldMark
    destination: str
    out_of: float
    # What the outbox had for this student.
    last: OutgoingScore | None
    # Why it is not to be sent: the LMS would make another mark of it.
    obstacle: str = ""

    @property
    def outgoing(self) -> OutgoingScore:
        return OutgoingScore(
            destination=self.destination,
            student=self.posting.student,
            score=self.posting.score,
            out_of=self.out_of,
            feedback=self.posting.file_name,
            queued=datetime.now(UTC),
        )

    @property
    def content(self) -> tuple[object, ...]:
        """What an instructor agrees to in agreeing to it."""
        posting = self.posting
        return posting.key, posting.score, posting.file_name, posting.seconds_late, self.obstacle

    @property
    def was(self) -> str:
        """The LMS's mark, or ""."""
        return mark_text(self.held)

    @property
    def feedback_only(self) -> bool:
        return _has_score(self.posting, self.held) and _has_lateness(self.posting, self.held)

    @property
    def lateness(self) -> str:
        """What the LMS is to be told of lateness, or ""."""
        seconds = self.posting.seconds_late
        if seconds is None:
            return ""
        return f"counted as {ceil(seconds / 3600)} h late" if seconds else "counted as on time"

    @property
    def stuck(self) -> str:
        """Why it cannot be posted, or why an earlier sync could not post it."""
        return self.obstacle or (self.last.error if self.last else "")


class NotPosted(NamedTuple):
    """A mark that the LMS is not known to have, and why."""

    change: MarkChange
    reason: str


@dataclass
class PostingReport:
    """What was and was not posted."""

    posted: list[MarkChange] = field(default_factory=list)
    # Found to be in the LMS when their turn came.
    already_there: list[MarkChange] = field(default_factory=list)
    not_posted: list[NotPosted] = field(default_factory=list)
    # Why it ended early, if it did.
    stopped: str = ""

    @property
    def summary(self) -> str:
        said = f"Posted: {len(self.posted)}."
        said += f" Already there: {len(self.already_there)}." if self.already_there else ""
        return said + (f" Not posted: {len(self.not_posted)}." if self.not_posted else "")

    def names_by_reason(self) -> dict[str, list[str]]:
        """Those who were not posted."""
        names: dict[str, list[str]] = {}
        for each in self.not_posted:
            names.setdefault(each.reason, []).append(each.change.name)
        return names


class _MarkedMeanwhile(Exception):
    """Someone has changed the student's mark since the plan was made."""


def is_delivered(connection: Connection, change: MarkChange, held: HeldMark) -> bool:
    """Whether there is nothing to send. Feedback that a teacher has since edited is left so."""
    sent = (
        change.last is not None and change.last.taken and change.outgoing.says_the_same(change.last)
    )
    shown = not held.unseen and connection.shows_feedback(change.posting, held)
    posting = change.posting
    return _has_score(posting, held) and _has_lateness(posting, held) and bool(sent or shown)


def record_delivered(database: Database, change: MarkChange, receipt: str) -> None:
    with database.transaction():
        outbox.queue_scores(database, [change.outgoing])
        outbox.record_taken(database, change.outgoing, receipt)
        # The LMS holds no earlier number of ours now, so one that turns up there is a person's.
        # So is this one, if a person entered it before we came to the same.
        student, score = change.posting.student, change.posting.score
        written = WRITTEN.get(database, student) or ()
        WRITTEN.save(database, {student: [each for each in written if each == score]})


def post_marks(
    database: Database, connection: Connection, changes: Sequence[MarkChange], progress: Progress
) -> PostingReport:
    """Post marks that wait in the outbox. A failure is reported, and never raised."""
    poster = _Poster(database, connection)
    for done, change in enumerate(changes):
        progress(f"Posting to {connection.page.system}", done, len(changes))
        poster.take_turn(change)
    return poster.report


class _Poster:
    """One run down a list of marks."""

    def __init__(self, database: Database, connection: Connection) -> None:
        self._database = database
        self._connection = connection
        self._failures = 0
        self.report = PostingReport()

    def take_turn(self, change: MarkChange) -> None:
        report = self.report
        if report.stopped:
            report.not_posted.append(NotPosted(change, "not tried"))
            return
        try:
            self._post_and_record(change)
        except DatabaseError as error:
            report.stopped = f"the folder's database could not be written: {error}"

    def _post_and_record(self, change: MarkChange) -> None:
        report = self.report
        try:
            held = self._connection.held(change.posting.key)
            if is_delivered(self._connection, change, held):
                report.already_there.append(change)
            else:
                held = self._post(change, held)
                report.posted.append(change)
        except _MarkedMeanwhile:
            reason = "someone changed the mark in the LMS just now, and that is kept"
            report.not_posted.append(NotPosted(change, reason))
            outbox.cancel_scores(self._database, [change.outgoing])
        except LmsError as error:
            report.not_posted.append(NotPosted(change, str(error)))
            self._failures = 0 if isinstance(error, LmsRefusal) else self._failures + 1
            if isinstance(error, TokenRefused) or self._failures >= _MOST_FAILURES:
                report.stopped = str(error)
            outbox.record_failure(self._database, change.outgoing, str(error))
        else:
            self._failures = 0
            record_delivered(self._database, change, held.unseen)

    def _post(self, change: MarkChange, held: HeldMark) -> HeldMark:
        """Send one mark, and return what the LMS then holds."""
        connection, posting, planned = self._connection, change.posting, change.held
        moved = mark_text(held) != mark_text(planned) and not _has_score(posting, held)
        if posting.seconds_late is not None and held.lateness != planned.lateness:
            moved = moved or not _has_lateness(posting, held)
        if moved or held.unseen not in ("", planned.unseen):
            raise _MarkedMeanwhile
        if change.obstacle:
            raise LmsRefusal(change.obstacle)
        cause = f"{connection.page.system} did not keep it; it may be locked or overridden there"
        failure: LmsError = LmsRefusal(f"{connection.page.host}: {cause}")
        try:
            connection.post(posting, held)
        except TokenRefused:
            raise
        except LmsError as error:
            # Only the reply may be lost. It is not sent again now, as it may still be on its way.
            failure = error
        now = connection.held(posting.key)
        saved = now.unseen != held.unseen or not _has_score(posting, held)
        has_feedback = saved if now.unseen else connection.shows_feedback(posting, now)
        if not (_has_score(posting, now) and _has_lateness(posting, now) and has_feedback):
            raise failure
        return now


def _has_lateness(posting: Posting, held: HeldMark) -> bool:
    return posting.seconds_late in (None, held.lateness and held.lateness.seconds)


def _has_score(posting: Posting, held: HeldMark) -> bool:
    if held.excused or held.score is None or posting.score is None:
        return not held.excused and held.score == posting.score
    return isclose(held.score, posting.score, abs_tol=1e-4)
