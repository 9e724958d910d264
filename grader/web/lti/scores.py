"""Sending final marks to each activity's column, by way of the outbox.

A student's cell is read before a score is sent, to keep what a person wrote there and to send
nothing twice; and after, since only that shows that the LMS has kept it.
"""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from math import isclose
from pathlib import Path
from threading import Event, Lock
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import GraderError, InstructorError, describe
from grader.folder import DATABASE, SETTINGS
from grader.grading.marked_class import MarkedClass, MarkedClassCache
from grader.grading.review.holds import rulings_fingerprint
from grader.grading.review.items import who
from grader.lms.connection import LmsError, LmsRefusal, host_of
from grader.lms.lti_dialects import dialect_of
from grader.store import outbox
from grader.store.course.lti import (
    ACTIVITIES,
    DELIVERIES,
    LMS_COURSES,
    Activity,
    Delivery,
    GradebookEntry,
    LmsCourse,
    LmsUser,
    Platform,
    delivery_key,
    users_of,
)
from grader.store.database import Database, open_database
from grader.store.history import HISTORIES, UploadedMark, add_to_histories
from grader.store.outbox import OutgoingScore
from grader.store.outcomes import Outcome
from grader.web.jobs import LOG
from grader.web.lti.platforms import accepted_platforms, library_registration
from grader.web.lti.services import SCORE_SCOPES, AccessTokens, Column
from grader.web.site import Site

SECONDS_BETWEEN_ROUNDS = 3.0
FIRST_PAUSE = timedelta(seconds=10)
_LONGEST_PAUSE = timedelta(hours=1)
# The class is marked again after so many, so that none goes out long after it was last final.
_MOST_IN_A_ROUND = 25
# Gradebooks round what they are given, at the coarsest to a hundredth of a point.
_SAME_SHARE = 5e-4
_LOCKED = "if the cell is locked or overridden there, lift that"
_SECOND_PENALTY = (
    "this mark has a late penalty, and the LMS could take its own as well, since it was told "
    "earlier when the work came in; see that it takes none from this student, then replace the mark"
)


class _Plan(NamedTuple):
    """The state of the files when an activity's marks were last queued, and what went with them."""

    state: object
    # By student id, where lateness is the LMS's to judge.
    handed_in: dict[str, datetime]
    # The ids of those whose marks have had a late penalty taken here.
    penalised: set[str]
    # Those under review, for whom the gradebook may still hold an earlier mark of ours.
    outdated: list[str]


class ScoreSender:
    """Keeps every activity's column up with the marks."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._classes: dict[Path, MarkedClassCache] = {}
        self._plans: dict[str, _Plan] = {}
        self._tokens: AccessTokens = {}
        self._turn = Lock()
        # By activity: why nothing at all can be sent.
        self.faults: dict[str, str] = {}

    def outdated(self, activity: Activity) -> list[str]:
        """The names of those under review whose earlier mark stays in the gradebook."""
        plan = self._plans.get(activity.key)
        return plan.outdated if plan else []

    def run(self, stopped: Event) -> None:
        while not stopped.wait(SECONDS_BETWEEN_ROUNDS):
            try:
                self.send_round()
            except (GraderError, OSError):  # the course's folder may be on a drive that comes back
                continue
            except Exception:
                LOG.exception("Sending scores failed")

    def send_round(self) -> None:
        """Queue what has become final, and send whatever is due."""
        with self._turn:
            with self._site.course.database() as database:
                activities, courses = ACTIVITIES.all(database), LMS_COURSES.all(database)
                platforms = accepted_platforms(database)
            for activity in activities.values():
                course = courses[activity.course]
                platform = platforms.get(course.platform)
                if platform and course.may_open(activity.assignment) and not activity.paused:
                    try:
                        self._serve(platform, course, activity)
                        self.faults.pop(activity.key, None)
                    except (GraderError, OSError) as error:
                        self.faults[activity.key] = describe(error)

    def _serve(self, platform: Platform, course: LmsCourse, activity: Activity) -> None:
        if not activity.line_item:
            raise InstructorError("it has no column in the gradebook; give it a grade, and open it")
        if not set(SCORE_SCOPES) <= set(activity.scopes):
            raise InstructorError("the LMS does not let this tool both read and write its marks")
        path = self._site.course.assignment(activity.assignment)
        plan = self._queue(path, course, activity)
        with open_database(path / DATABASE) as database:
            waiting = waiting_for(database, activity)
            due = _due(waiting)[:_MOST_IN_A_ROUND]
            if not due:
                return
            with self._site.course.database() as course_database:
                registration = library_registration(course_database, platform)
            column = Column(registration, activity, dialect_of(course.product), self._tokens)
            for place, score in enumerate(due):
                try:
                    if score.score is None:
                        _clear(database, column, score)
                    else:
                        _deliver(database, column, score, plan)
                except LmsRefusal as error:
                    outbox.record_failure(database, score, str(error))
                except LmsError as error:
                    # The LMS is down or busy, so the rest wait as well.
                    with database.transaction():
                        for each in (score, *_due(s for s in waiting if s not in due[: place + 1])):
                            outbox.record_failure(database, each, str(error))
                    return

    def _queue(self, path: Path, course: LmsCourse, activity: Activity) -> _Plan:
        """Make the outbox hold the final marks of this course's students, and no others."""
        with self._site.course.database() as database:
            users = users_of(database, course)
        file, settings = (path / DATABASE).stat(), (path / SETTINGS).read_bytes()
        if not settings:  # an editor may empty it on the way to saving it, which lifts every rule
            raise InstructorError(f"{SETTINGS} is empty")
        state = file.st_mtime_ns, file.st_size, settings, users, activity
        if (plan := self._plans.get(activity.key)) and plan.state == state:
            return plan
        sheets = self._sheets_of(users, activity.assignment)
        present = (u.profile.user for u in users if u.active and u.profile.role == "student")
        accounts = {sheets[account]: account for account in present if sheets[account]}
        marked = self._classes.setdefault(path, MarkedClassCache(path)).current()
        if (path / SETTINGS).read_bytes() != settings:
            raise InstructorError(f"{SETTINGS} is being changed")
        students_here = (each for each in marked.roster.students if each.person.id in accounts)
        outcomes = [marked.result(student).outcome for student in students_here]
        scores = [_outgoing(each, accounts, activity) for each in outcomes if _is_final(each)]
        with open_database(path / DATABASE) as database, database.transaction():
            astray = _astray(database, activity, sheets)
            others = (each for each in outcomes if not _is_final(each) and each.status != "dropped")
            others = (each for each in others if accounts[each.student.person.id] not in astray)
            sent = [o for o in others if _may_hold_ours(database, _outgoing(o, accounts, activity))]
            outdated = [o for o in sent if o.status == "needs_review" and not o.uncounted]
            clearing = [_outgoing(o, accounts, activity) for o in sent if o not in outdated]
            # The account's own mark, if it has one, takes the place of the other.
            unreplaced = astray - {each.feedback for each in scores}
            clearing += [_taking_back(activity, account) for account in sorted(unreplaced)]
            before = outbox.scores_for(database, activity.line_item)
            final = {each.student for each in (*scores, *clearing)}
            gone = (s for s in before.values() if s.student not in final)
            outbox.cancel_scores(database, (s for s in gone if not s.taken or s.feedback in astray))
            new = [each for each in scores if not each.says_the_same(before.get(each.student))]
            outbox.queue_scores(database, new)
            outbox.queue_scores(database, clearing, again=True)
            _record_as_uploaded(database, marked, new)
        self._plans[activity.key] = _Plan(
            state,
            _times_for_the_lms(marked, scores),
            _penalised(marked, scores),
            [who(each.student) for each in outdated],
        )
        return self._plans[activity.key]

    def _sheets_of(self, users: Sequence[LmsUser], assignment: str) -> dict[str, str]:
        """For each account, the id on its student's sheet, or "" if it has none."""
        enrolled = self._site.enrolled.current()
        if assignment not in enrolled.assignments:  # or every mark would seem to be astray
            raise InstructorError("the assignment's sheets cannot be read")
        sheets = {}
        for user in users:
            student = enrolled.roster.by_key.get(user.student)
            sheet = student.sheets.get(assignment) if student else None
            sheets[user.profile.user] = sheet.person.id if sheet else ""
        return sheets


def _astray(database: Database, activity: Activity, sheets: dict[str, str]) -> set[str]:
    """The accounts that may hold our mark for a student whom they are no longer matched with."""
    deliveries, found = DELIVERIES.all(database), set()
    for account, student in sheets.items():
        delivery = deliveries.get(delivery_key(activity.line_item, account))
        if delivery and set(delivery.students) - {student}:
            found.add(account)
    return found


def in_place_of_a_student(account: str) -> str:
    """What the outbox calls an account whose mark is taken back. No id has a line break."""
    return f"account\n{account}"


def _taking_back(activity: Activity, account: str) -> OutgoingScore:
    return OutgoingScore(
        destination=activity.line_item,
        student=in_place_of_a_student(account),
        score=None,
        out_of=1,
        feedback=account,
        queued=datetime.now(UTC),
    )


def _is_final(outcome: Outcome) -> bool:
    graded = outcome.status == "graded" and outcome.score is not None
    return graded and not (outcome.uncounted or outcome.excused)


def _outgoing(outcome: Outcome, accounts: dict[str, str], activity: Activity) -> OutgoingScore:
    """It carries its account as its `feedback`, so that it goes again if that is changed."""
    return OutgoingScore(
        destination=activity.line_item,
        student=outcome.student.person.id,
        score=round(outcome.score or 0.0, 4) if _is_final(outcome) else None,
        out_of=outcome.out_of,
        feedback=accounts[outcome.student.person.id],
        queued=datetime.now(UTC),
    )


def _may_hold_ours(database: Database, score: OutgoingScore) -> bool:
    return any(each.share is not None for each in delivery_of(database, score).replaceable)


def _times_for_the_lms(marked: MarkedClass, scores: Sequence[OutgoingScore]) -> dict[str, datetime]:
    """One side takes a late penalty: where we have one, the LMS is told of no handing in."""
    if marked.policy.settings.late.per_day:
        return {}
    times = {}
    for score in scores:
        student = marked.roster.by_id[score.student]
        attempt, terms = marked.result(student).counted, marked.policy.terms(student)
        ruled = terms.score is not None or terms.days_late is not None
        if attempt and attempt.direct and attempt.time and not ruled:
            times[score.student] = attempt.time
    return times


def _penalised(marked: MarkedClass, scores: Sequence[OutgoingScore]) -> set[str]:
    policy, found = marked.policy, set()
    for score in scores if policy.settings.late.per_day else ():
        student = marked.roster.by_id[score.student]
        attempt = marked.result(student).counted
        if attempt and policy.terms(student).score is None and policy.days_late(student, attempt):
            found.add(score.student)
    return found


def _record_as_uploaded(
    database: Database, marked: MarkedClass, scores: Sequence[OutgoingScore]
) -> None:
    """So that a change of rules does not lower one of these marks unasked."""
    policy, histories = marked.policy, {}
    for score in scores:
        student = marked.roster.by_id[score.student]
        result = marked.result(student)
        rulings = rulings_fingerprint(policy, student, result.attempts)
        mark = UploadedMark(policy.now, result.outcome.score or 0.0, score.out_of, rulings)
        history = HISTORIES.get(database, score.student) or policy.history(student)
        histories[score.student] = replace(history, uploaded=mark)
    add_to_histories(database, histories)


def waiting_for(database: Database, activity: Activity) -> list[OutgoingScore]:
    return [s for s in outbox.waiting_scores(database) if s.destination == activity.line_item]


def next_try(score: OutgoingScore) -> datetime:
    """Each failure doubles the pause."""
    if score.failed is None:
        return score.queued
    pause: timedelta = FIRST_PAUSE * 2 ** min(score.failures - 1, 20)
    return score.failed + min(pause, _LONGEST_PAUSE)


def _due(scores: Iterable[OutgoingScore]) -> list[OutgoingScore]:
    """Those that have failed least come first, so that none holds up the rest for ever."""
    now = datetime.now(UTC)
    return sorted((s for s in scores if next_try(s) <= now), key=lambda each: each.failures)


def delivery_of(database: Database, score: OutgoingScore) -> Delivery:
    return DELIVERIES.get(database, delivery_key(score.destination, score.feedback)) or Delivery()


def _save_delivery(database: Database, score: OutgoingScore, delivery: Delivery) -> None:
    DELIVERIES.save(database, {delivery_key(score.destination, score.feedback): delivery})


def try_again(database: Database, scores: Sequence[OutgoingScore], replacing: bool) -> None:
    """End their pauses. With `replacing`, the entries that were found in their way may go."""
    with database.transaction():
        outbox.cancel_scores(database, scores)
        outbox.queue_scores(
            database, (replace(s, failures=0, failed=None, error="") for s in scores)
        )
        for score in scores:
            delivery = delivery_of(database, score)
            if replacing and delivery.kept:
                # A yes to replacing a person's mark says nothing of a second penalty.
                timed = delivery.timed and delivery.kept != _entry(score)
                replaceable = (*delivery.replaceable, delivery.kept)
                _save_delivery(
                    database, score, Delivery(replaceable, timed=timed, students=delivery.students)
                )


def _entry(score: OutgoingScore) -> GradebookEntry:
    return GradebookEntry(None if score.score is None else score.score / score.out_of)


def _deliver(database: Database, column: Column, score: OutgoingScore, plan: _Plan) -> None:
    user, ours, handed_in = score.feedback, _entry(score), plan.handed_in.get(score.student)
    cell, delivery = column.read(user), delivery_of(database, score)
    timed = delivery.timed
    # A mark that is nearly the same may be our own earlier one, which is then to be replaced.
    if not _same(cell.entry, ours, 1e-5):
        if cell.entry and not any(_same(cell.entry, each) for each in delivery.replaceable):
            _save_delivery(database, score, replace(delivery, kept=cell.entry))
            raise LmsRefusal(_kept(cell.entry, score.out_of))
        if timed and score.student in plan.penalised:
            _save_delivery(database, score, replace(delivery, kept=ours))
            raise LmsRefusal(_SECOND_PENALTY)
        # On record first, since the reply may be lost.
        timed = timed or (handed_in is not None and column.keeps_submissions)
        replaceable = tuple({*delivery.replaceable, ours})
        students = tuple({*delivery.students, score.student})
        _save_delivery(database, score, Delivery(replaceable, timed=timed, students=students))
        # A score without the comment that is there would erase it.
        column.write(user, score.score, score.out_of, cell.comment, handed_in)
        if not _same(column.read(user).entry, ours):
            raise LmsRefusal(f"{host_of(score.destination)}: it did not keep the mark; {_LOCKED}")
    with database.transaction():
        _save_delivery(database, score, Delivery((ours,), timed=timed, students=(score.student,)))
        outbox.record_taken(database, score)


def _clear(database: Database, column: Column, score: OutgoingScore) -> None:
    """Take back our mark for work that no longer counts for this account. A person's mark stays."""
    user, blank, delivery = score.feedback, _entry(score), delivery_of(database, score)
    cell = column.read(user)
    marks = [each for each in delivery.replaceable if each != blank]
    if any(_same(cell.entry, each) for each in marks):
        # The blank that this leaves is ours to fill, unless it hides a comment. That is on record
        # first, since the reply may be lost.
        delivery = replace(delivery, replaceable=(*marks, *([] if cell.comment else [blank])))
        _save_delivery(database, score, delivery)
        column.write(user, None, score.out_of, cell.comment, None)
        if column.read(user).entry not in (None, blank):
            raise LmsRefusal(f"{host_of(score.destination)}: it did not clear the mark; {_LOCKED}")
    left = (blank,) if blank in delivery.replaceable else ()
    with database.transaction():
        _save_delivery(database, score, Delivery(left, timed=delivery.timed))
        outbox.record_taken(database, score)


def _same(one: GradebookEntry | None, other: GradebookEntry, within: float = _SAME_SHARE) -> bool:
    if one is None or one.share is None or other.share is None:
        return one == other
    return isclose(one.share, other.share, abs_tol=within)


def _kept(entry: GradebookEntry, out_of: float) -> str:
    if entry.share is None:
        return "someone has left a comment or cleared the mark in the gradebook, and that is kept"
    mark = f"{round(entry.share * out_of, 2):g} of {out_of:g}"
    return f"someone has entered a mark worth {mark} in the gradebook, and that is kept"
