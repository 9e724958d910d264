"""Whose exception applies, when work is due, how late it was, and what that costs."""

from collections.abc import Mapping
from copy import copy
from datetime import UTC, datetime, timedelta
from math import ceil
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from grader.authoring.settings import Exceptions, Settings
from grader.folder import AssignmentFolder
from grader.grading.attempts import Attempt
from grader.grading.rulings import Rulings
from grader.lms.systems import lms_named, typed_from_paper
from grader.lms.times import in_lettered_zone
from grader.store.history import Facts, History
from grader.store.records import Student
from grader.store.roster import Roster
from grader.store.submissions import Stored

# How far behind UTC the clocks of any zone stand.
_BEHIND = timedelta(hours=12)
_NO_HISTORY = History()


class LmsTerms(NamedTuple):
    """What an LMS says of one student."""

    # Used where assignment.toml gives no date.
    due: datetime | None = None
    # Puts off the date that assignment.toml gives, and never brings it forward.
    extension: datetime | None = None
    # Whether it takes a late penalty of its own from our mark, so that we take none.
    penalised: bool = False


class Terms(NamedTuple):
    """What one student is allowed."""

    # With a zone.
    due: datetime | None
    attempts: int | None
    # The instructor's own word, in place of the marks and of the times.
    score: float | None
    days_late: int | None


class Lateness:
    """Each student's terms as they stand at the moment `now`, and their work set beside the clock.

    `unattended` is for an LMS's own machine, where nobody settles a review and the local time
    zone is not the class's.
    """

    def __init__(
        self,
        folder: AssignmentFolder,
        roster: Roster,
        rulings: Rulings,
        facts: Facts,
        now: datetime,
        lms_terms: Mapping[str, LmsTerms] | None = None,
        unattended: bool = False,
    ) -> None:
        self.settings = folder.settings
        self.facts = facts
        self.now = now
        self.unattended = unattended
        self.out_of = folder.out_of
        self._schemes = folder.schemes
        self._roster = roster
        self._versions = folder.versions
        self._rulings = rulings
        self._lms_terms = lms_terms or {}

    def under(self, settings: Settings, rulings: Rulings) -> Self:
        """The policy at the same moment, were these the settings. They must mark alike."""
        policy = copy(self)
        policy.settings, policy._rulings = settings, rulings
        return policy

    def with_exceptions(self, key: str, own: Exceptions) -> Self:
        """The policy at the same moment, were these the exceptions written under that id."""
        settings = replace(self.settings, students=self.settings.students | {key: own})
        return self.under(settings, self._rulings.under(settings))

    # One student's terms.

    def terms(self, student: Student) -> Terms:
        own = self.exceptions(student)
        attempts = own.attempts or self.settings.attempts
        return Terms(self._due(student, own), attempts, own.score, own.days_late)

    def exceptions(self, student: Student) -> Exceptions:
        return self._rulings.exceptions(student)

    def exception_key(self, student: Student) -> str:
        """The id that assignment.toml has for them, which may be any that the roster matches."""
        return self._rulings.student_keys.get(student.person.id, student.person.id)

    def has_dropped(self, student: Student) -> bool:
        """Whether they have left the course. The instructor's word outranks any roster's."""
        ruled = self.exceptions(student).dropped
        return student.person.id in self.facts.dropped if ruled is None else ruled

    def history(self, student: Student) -> History:
        return self.facts.histories.get(student.person.id, _NO_HISTORY)

    def _due(self, student: Student, own: Exceptions) -> datetime | None:
        """The student's own date, or else their section's, the class's or the LMS's."""
        due = self.settings.due_for(student.person.section, own)
        if due and due.tzinfo is None:
            due = None if self.unattended else due.astimezone()
        lms = self._lms_terms.get(student.person.id)
        if lms is None:
            return due
        return max(filter(None, (due or lms.due, lms.extension)), default=None)

    # Lateness. A penalty never rests on a guess.

    def is_late(self, student: Student, time: datetime) -> bool:
        return self._days_after(time, self.terms(student).due) > 0

    def days_late(self, student: Student, attempt: Attempt) -> int | None:
        """Days or parts of days. None where it may have been late, but how late is not known."""
        ruled = self.terms(student).days_late
        return self.days_late_by_the_clock(student, attempt) if ruled is None else ruled

    def days_late_by_the_clock(self, student: Student, attempt: Attempt) -> int | None:
        due = self.terms(student).due
        if due is None:
            return None if attempt.late else 0
        if time := self._certain_time(attempt):
            return self._days_after(time, due)
        # An LMS's flag goes by its own date, and may know nothing of an extension here.
        if not self._days_after(self.handed_in_by(attempt), due):
            return 0
        # Only a table's time is the time of handing in. A zip's may be that of the download.
        timed = attempt.time is not None and not (attempt.guessed and attempt.last.bundle)
        return None if attempt.late or timed else 0

    def seems_late(self, student: Student, attempt: Attempt) -> bool:
        """A guess, which takes a time with no zone to be on the due date's clock."""
        days, due = self.days_late(student, attempt), self.terms(student).due
        if days is None and due and attempt.time and not attempt.late:
            return self._days_after(attempt.time.replace(tzinfo=due.tzinfo), due) > 0
        return days != 0

    def time_is_missing(self, student: Student, attempt: Attempt) -> bool:
        """Whether it escapes a penalty only because its file does not say, or not readably."""
        # A zip's own times may be those of the download.
        untimed = attempt.time is None or (attempt.guessed and attempt.last.bundle)
        if not (self._takes_penalty(student) and untimed):
            return False
        sent = attempt.last
        # Paper is typed in after the due date as a rule, by someone who saw what came late.
        if typed_from_paper(sent) and not attempt.guessed:
            return False
        # Where the LMS flags late work, its silence means that the work was on time.
        if attempt.late or (sent.account and lms_named(sent.system).flags_late_work):
            return False
        ruled = self.terms(student).days_late is not None
        return not ruled and self.is_late(student, self.handed_in_by(attempt))

    def _takes_penalty(self, student: Student) -> bool:
        lms = self._lms_terms.get(student.person.id)
        return bool(self.settings.late.per_day) and not (lms and lms.penalised)

    def after_penalty(self, student: Student, attempt: Attempt, marks: float) -> float:
        if not self._takes_penalty(student):
            return marks
        return max(0.0, round(marks - self._penalty(self.days_late(student, attempt) or 0), 9))

    def late_cost(self, student: Student) -> float:
        """The points that work would lose here if it were handed in now."""
        terms = self.terms(student)
        days = self._days_after(self.now, terms.due) if terms.days_late is None else terms.days_late
        return self._penalty(days) if self._takes_penalty(student) else 0.0

    def _penalty(self, days: int) -> float:
        late = self.settings.late
        return min(days * late.per_day, late.most) * self.out_of

    def _days_after(self, time: datetime, due: datetime | None) -> int:
        if due is None:
            return 0
        over = time - due.astimezone(UTC) - timedelta(minutes=self.settings.late.grace_minutes)
        return max(0, ceil(over / timedelta(days=1)))

    def _certain_time(self, attempt: Attempt) -> datetime | None:
        time, zone = attempt.time, self.settings.download_time_zone
        if time is None or attempt.guessed:
            return None
        time = in_lettered_zone(time, attempt.last.zone_letters, (self.settings.time_zone, zone))
        if time.tzinfo is None:
            return time.replace(tzinfo=ZoneInfo(zone)) if zone else None
        return time

    def first_held(self, stored: Stored) -> datetime:
        """When a submission reached the folder."""
        if stored.student is not None and stored.submission.time:
            return stored.submission.time
        return self.facts.first_read.get(stored.reference, self.now)

    def arrived(self, attempt: Attempt) -> datetime:
        """When the folder first held this work. An instructor's correction does not renew it."""
        first_read = self.facts.first_read
        times = [self.first_held(part) for part in attempt.parts]
        # Pieces with nothing to date them are the instructor's typing, and go by the first.
        dated = attempt.time is not None or attempt.last.account
        corrected = (first_read.get(reference, self.now) for reference in attempt.corrects)
        return min([max(times) if dated else min(times), *corrected])

    def handed_in_by(self, attempt: Attempt) -> datetime:
        """The latest moment at which the student can have handed it in."""
        bound = self._certain_time(attempt)
        if bound is None and attempt.time and not attempt.guessed:
            bound = attempt.time.replace(tzinfo=UTC) + _BEHIND
        if bound and not attempt.direct:
            # A file gives the time only to the second, or to the minute.
            bound += timedelta(seconds=1 if bound.second else 60, microseconds=-1)
        return min(filter(None, (bound, self.arrived(attempt))))
