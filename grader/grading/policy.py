"""The rules of an assignment, which every interface asks and none decides for itself.

Whose exception applies, when work is due and how late it was, whether handing in is open, which
attempt counts, which choices are fixed, and who may see right answers.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from datetime import UTC, datetime, timedelta
from itertools import chain
from math import ceil
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from grader.authoring.settings import Exceptions, FeedbackLevel, Settings
from grader.folder import AssignmentFolder
from grader.grading.attempts import Attempt
from grader.grading.fixed_choices import FixedChoices
from grader.grading.rulings import Rulings
from grader.lms.systems import lms_named, typed_from_paper
from grader.lms.times import in_lettered_zone
from grader.parsing.labels import QuestionKey
from grader.store.history import Facts, FeedbackShown, History
from grader.store.outcomes import Withheld
from grader.store.records import Student
from grader.store.roster import Roster
from grader.store.submissions import Stored

Closure = Literal["released", "solution_seen", "past_due", "no_attempts"]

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


class Policy:
    """The rules as they stand at the moment `now`.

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

    def under(self, settings: Settings, rulings: Rulings) -> "Policy":
        """The policy at the same moment, were these the settings. They must mark alike."""
        policy = copy(self)
        policy.settings, policy._rulings = settings, rulings
        return policy

    def with_exceptions(self, key: str, own: Exceptions) -> "Policy":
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

    # Handing in.

    def attempts_left(self, student: Student) -> int | None:
        allowed = self.terms(student).attempts
        used = self.facts.link_attempts.get(student.person.id, 0)
        return None if allowed is None else max(0, allowed - used)

    def closed(self, student: Student) -> Closure | None:
        """Why their link takes no more. Late work is taken only where it has a penalty."""
        if self.solution_is_open(student):
            return "solution_seen"
        if self._released(student):
            return "released"
        if self.is_late(student, self.now) and not self.settings.late.per_day:
            return "past_due"
        return "no_attempts" if self.attempts_left(student) == 0 else None

    def expects_more(self, student: Student) -> bool:
        """Whether their link is open, or their due date is still to come."""
        if self._released(student) or self.exceptions(student).excused:
            return False
        return self.still_has_time(student) or self._link_is_open(student)

    def still_has_time(self, student: Student) -> bool:
        """Whether they have a due date that is still to come, so that no work is missing yet."""
        if self._released(student) or self.terms(student).due is None:
            return False
        return not self.is_late(student, self.now)

    def solution_is_open(self, student: Student) -> bool:
        """Whether they have pressed the button for it, and have not been let back in since."""
        return self._in_force(self.facts.solution_opened.get(student.person.id), student)

    def _released(self, student: Student) -> bool:
        return self._in_force(self.facts.released, student)

    def _in_force(self, closed: datetime | None, student: Student) -> bool:
        reopened = self.facts.reopened.get(student.person.id)
        return closed is not None and (reopened is None or reopened < closed)

    def _link_is_open(self, student: Student) -> bool:
        return student.person.id in self.facts.linked and self.closed(student) is None

    # Which attempt counts.

    def contenders(self, attempts: Sequence[Attempt]) -> list[Attempt]:
        """The attempts that may count: one, unless the best is to be kept."""
        ruled = [each for each in attempts if each.decision.counts]
        standing = [each for each in attempts if not each.replaced]
        by_setting = {"last": standing[-1:], "first": standing[:1], "best": standing}
        return ruled[-1:] or by_setting[self.settings.keep]

    def counting(
        self, student: Student, attempts: Sequence[Attempt], score: Callable[[Attempt], float]
    ) -> Attempt | None:
        """Of equals, the latest that need not wait for the instructor."""
        contenders = self.contenders(attempts)
        if len(contenders) < 2:
            return next(iter(contenders), None)
        return max(
            reversed(contenders),
            key=lambda each: (score(each), not self.came_after_solution(student, each)),
        )

    def unfair_to_prefer(
        self, student: Student, attempt: Attempt, higher: Attempt
    ) -> Literal["emptier", "late", "order_unknown"] | None:
        """Why the attempt that counts should perhaps give way to one that scores more."""
        if higher.replaced:
            corrected = higher.arrived < attempt.arrived
            return "emptier" if corrected and attempt.leaves_out_any_of(higher) else None
        if self.settings.keep == "last" and attempt.leaves_out_any_of(higher):
            return "emptier"
        if self.settings.keep == "last" and self.seems_late(student, attempt):
            return "late"
        # The server's clock cannot be set beside a file that has no time.
        apart = higher.direct != attempt.direct and higher.clock() != attempt.clock()
        return "order_unknown" if apart else None

    def keeps_bare_score(
        self, student: Student, attempt: Attempt, earlier: float, score: float, emptier: bool
    ) -> bool:
        """Whether an `earlier` score, whose answers are lost, counts in place of the attempt's."""
        if self.terms(student).score is not None:
            return False
        unfair = emptier or self.seems_late(student, attempt)
        keep = self.settings.keep
        return keep == "first" or (score < earlier and (keep == "best" or unfair))

    def fixed_choices(self, student: Student, attempts: Sequence[Attempt]) -> FixedChoices:
        """The choices whose verdicts this student has been shown."""
        return FixedChoices(self._schemes, attempts, self.history(student).feedback)

    def tried_in_turn(
        self, student: Student, attempts: Sequence[Attempt], counted: Attempt
    ) -> dict[QuestionKey, str]:
        """The choices for which the best attempt has credit, and the letters given for them last.

        No verdict need be seen between attempts for the best of several guesses to be kept.
        """
        contenders = self.contenders(attempts)
        later = contenders[contenders.index(counted) + 1 :] if counted in contenders else []
        if not later:
            return {}
        changed = self.fixed_choices(student, attempts).taken_back(counted, later)
        return {q: last for q, last in changed.items() if _points(counted, q)}

    def came_after_solution(self, student: Student, attempt: Attempt) -> bool:
        """Whether it was handed in by someone who had been given the right answers."""
        given = [each.time for each in self.history(student).feedback if each.solution]
        return bool(given) and self.handed_in_by(attempt) > min(given)

    def came_after_release(self, student: Student, attempt: Attempt) -> bool:
        """Only a certain time says so, since a download may be graded after the release."""
        time, released = self._certain_time(attempt), self.facts.released
        if not (time and released and self._released(student)):
            return False
        return min(time, self.arrived(attempt)) > released

    def with_feedback(self, student: Student, shown: FeedbackShown) -> tuple[FeedbackShown, ...]:
        """Their feedback so far, and this too if it tells them anything new."""
        earlier = self.history(student).feedback
        marked = {reference for each in earlier for reference in each.marked}
        solved = any(each.solution for each in earlier)
        new = not marked.issuperset(shown.marked) or (shown.solution and not solved)
        return (*earlier, shown) if new else earlier

    # Who may see right answers.

    def level(self, solution: bool) -> FeedbackLevel:
        """What the settings let a student be told, with right answers or without."""
        level = self.settings.feedback
        return "hint" if level == "solution" and not solution else level

    def withheld(
        self,
        student: Student,
        has_work: Callable[[Student], bool],
        *,
        sheet: Student | None = None,
        on_request: bool = False,
    ) -> Withheld | None:
        """Why right answers must wait, if they must. `has_work` says who has handed in.

        `sheet` is the one that their work is marked on, whose answers are the ones to be shown.
        A late student may have them `on_request`, since asking ends their handing in.
        """
        due, past_due = self.terms(student).due, self.is_late(student, self.now)
        if not self._released(student):
            if due and not past_due:
                return "not_due"
            if self._link_is_open(student) and not (on_request and past_due):
                return "link_open"
        others = self._sharing_data(student, sheet or student)
        return "shared_data" if any(self._still_working(e, has_work) for e in others) else None

    def may_open_solution(self, student: Student, has_work: Callable[[Student], bool]) -> bool:
        """Whether their link offers the button that shows it."""
        if self.settings.feedback != "solution" or self.solution_is_open(student):
            return False
        return self.withheld(student, has_work, on_request=True) is None

    def _still_working(self, student: Student, has_work: Callable[[Student], bool]) -> bool:
        done = self._released(student) or self.is_late(student, self.now)
        if done or self.exceptions(student).excused or self.has_dropped(student):
            return False
        return not has_work(student) or self._link_is_open(student)

    def _sharing_data(self, student: Student, sheet: Student) -> Iterator[Student]:
        """Everyone else whom the right answers for this sheet would serve."""
        served = self._roster.with_data_of(sheet)
        # Any version's code is taken, so one version's answers would serve the whole class.
        if self._takes_any_version(sheet):
            served = chain(filter(self._takes_any_version, self._roster.students), served)
        return (each for each in served if each.person.id != student.person.id)

    def _takes_any_version(self, student: Student) -> bool:
        return bool(student.version) and not self._versions.on_a_make_up(student)

    def may_show_at(self, student: Student, time: datetime) -> bool:
        """Whether right answers can be let out then, for an LMS that does so on a date.

        Not where data are shared, since such an LMS does not tell us of classmates' extensions.
        """
        due = self.terms(student).due
        alone = next(self._sharing_data(student, student), None) is None
        return alone and (due is None or due <= time)


def _points(attempt: Attempt, question: QuestionKey) -> float:
    marks = attempt.marks[question.problem]
    return marks.stages[question.stage].credit * marks.weights.get(question.stage, 1.0)
