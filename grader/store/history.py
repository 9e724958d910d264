"""What has happened to an assignment since it was issued: the facts that the policy goes by."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from msgspec import Struct

from grader.store.database import Database
from grader.store.leavers import dropped_students
from grader.store.links import linked_students
from grader.store.lms_marks import MARKS_IN_DOUBT, MarksInDoubt
from grader.store.notes import Notes
from grader.store.outcomes import Status
from grader.store.received import ReceivedFile
from grader.store.records import Student
from grader.store.submissions import Stored


class FeedbackShown(Struct, frozen=True, omit_defaults=True):
    """One occasion on which a student was given marks, or right answers."""

    time: datetime
    # The references of the submissions whose verdicts it held.
    marked: tuple[str, ...] = ()
    solution: bool = False


class UploadedMark(Struct, frozen=True):
    """The last score that was put in a file for the LMS."""

    time: datetime
    score: float
    # Either of these may be unknown, for a mark from release 0.1.0.
    out_of: float | None = None
    # A fingerprint of what the instructor had ruled on this student's work.
    rulings: str | None = None


class History(Struct, frozen=True, omit_defaults=True):
    """What has been done with one student's work."""

    feedback: tuple[FeedbackShown, ...] = ()
    uploaded: UploadedMark | None = None
    # When each ruling that could silence later work was first seen.
    rulings: dict[str, datetime] = {}


class WrittenMark(Struct, frozen=True, array_like=True, gc=False):
    """A student's row of grades.csv, as it was last written."""

    status: Status = "no_submission"
    score: float | None = None


HISTORIES = Notes("history", History)
LAST_WRITTEN = Notes("marks", WrittenMark)
# By student: every number that we have put in an upload file, any of which the LMS may now hold.
WRITTEN = Notes("written", list[float])
# By reference: when `grade` first read a submission.
FIRST_READ = Notes("first read", datetime)
# By student: when they last opened the solution, and when the instructor last reopened their link.
SOLUTION_OPENED = Notes("solution seen", datetime)
REOPENED = Notes("reopened", datetime)
# By student: each score that the instructor has set, with the total when it was first set.
SET_SCORES = Notes("set scores", list[tuple[float, float]])
# Likewise each number of days late, with their due date.
SET_DAYS = Notes("set days", list[tuple[int, datetime]])
# Under the key "".
RELEASED = Notes("released", datetime)


@dataclass
class Facts:
    """The stored facts at one moment. Of the tables, all but `first_read` go by student id."""

    released: datetime | None = None
    linked: set[str] = field(default_factory=set)
    link_attempts: dict[str, int] = field(default_factory=dict)
    solution_opened: dict[str, datetime] = field(default_factory=dict)
    reopened: dict[str, datetime] = field(default_factory=dict)
    histories: dict[str, History] = field(default_factory=dict)
    first_read: dict[str, datetime] = field(default_factory=dict)
    # When a list last showed that they had left.
    dropped: dict[str, datetime] = field(default_factory=dict)
    set_scores: dict[str, list[tuple[float, float]]] = field(default_factory=dict)
    set_days: dict[str, list[tuple[int, datetime]]] = field(default_factory=dict)
    marks_in_doubt: MarksInDoubt | None = None


def read_facts(
    database: Database,
    students: Sequence[Student],
    stored: Iterable[Stored],
    files: Sequence[ReceivedFile],
    now: datetime,
) -> Facts:
    """Only these `students` get histories. Any of `stored` not yet saved is first read `now`."""
    counts = "SELECT student, count(*) FROM submissions WHERE student IS NOT NULL GROUP BY student"
    facts = Facts(
        released=RELEASED.get(database, ""),
        linked=linked_students(database),
        link_attempts=dict(database.connection.execute(counts).fetchall()),
        solution_opened=SOLUTION_OPENED.all(database),
        reopened=REOPENED.all(database),
        dropped=dropped_students(database, files),
        set_scores=SET_SCORES.all(database),
        set_days=SET_DAYS.all(database),
        marks_in_doubt=MARKS_IN_DOUBT.get(database, ""),
    )
    for student in students:
        facts.histories[student.person.id] = HISTORIES.get(database, student.person.id) or History()
    if from_files := [each.reference for each in stored if each.student is None]:
        facts.first_read = dict.fromkeys(from_files, now) | FIRST_READ.all(database)
    return facts


def note_set_scores(database: Database, scores: Mapping[str, float], out_of: float) -> None:
    """Record the total for any of the instructor's `scores`, by student id, that is new."""
    known = SET_SCORES.all(database)
    for student_id, score in scores.items():
        # The earlier ones stay, since undoing a decision brings one back.
        if score not in dict(earlier := known.get(student_id, [])):
            SET_SCORES.save(database, {student_id: [*earlier, (score, out_of)]})


def note_set_days(database: Database, student_id: str, days: int, due: datetime) -> datetime:
    """Record the due date for a number of days late that is new. Returns the one on record."""
    earlier = SET_DAYS.get(database, student_id) or []
    if days not in dict(earlier):
        SET_DAYS.save(database, {student_id: [*earlier, (days, due)]})
    return dict(earlier).get(days, due)


def add_to_histories(database: Database, histories: Mapping[str, History]) -> None:
    """Save histories, keeping any feedback that another process has recorded meanwhile."""
    with database.transaction():
        merged = {}
        for student_id, history in histories.items():
            saved = HISTORIES.get(database, student_id)
            shown = {*history.feedback, *(saved.feedback if saved else ())}
            in_order = tuple(sorted(shown, key=lambda each: each.time))
            if (new := History(in_order, history.uploaded, history.rulings)) != saved:
                merged[student_id] = new
        HISTORIES.save(database, merged)
