"""An assignment folder in use by a class: many threads, and settings that may change meanwhile."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from sqlite3 import Error as DatabaseError
from threading import Lock

from grader.errors import GraderError
from grader.folder import DATABASE, SETTINGS, AssignmentFolder
from grader.grading.class_marks import ClassWork
from grader.grading.marked_class import marking_rules
from grader.grading.outcomes import KnownMarks, Marker
from grader.grading.review.holds import ruling_times
from grader.store.commits import SharedCommits
from grader.store.database import Database, open_database
from grader.store.direct_submissions import SERVER, direct_submission, retried
from grader.store.history import SOLUTION_OPENED, FeedbackShown, History, add_to_histories
from grader.store.links import holder_of
from grader.store.records import Student
from grader.store.roster import Roster
from grader.store.settings_copy import keep_settings_copy
from grader.store.submissions import Stored, save_submissions, stored_submissions
from grader.web.student.class_work import SortedClass, read_work
from grader.web.student.enrolled import issue_stamp
from grader.web.student.waiting import PacedMarker


class Classroom:
    """The folder as the server's threads share it.

    `warn` is told, once, of each edit to the settings that is faulty or doubtful.
    """

    def __init__(self, path: Path, warn: Callable[[Sequence[str]], None]) -> None:
        self.path = path
        # Whether assignment.toml, as it now stands, is one that `grade` would take.
        self.sound = True
        # Held while marking, since a marker fills in its index of the class as it goes.
        self.marking = Lock()
        self._warn = warn
        # SQLite's own waiting is by sleeping, which under load leaves some requests waiting long.
        self._database_lock = Lock()
        self._commits = SharedCommits(self.database)
        self._marker_lock = Lock()
        self._sorted = SortedClass()
        self._rules = ""
        self._known: KnownMarks = {}
        with self.database() as database:
            self._settings_seen, self._people_seen = self._settings_file(), issue_stamp(database)
            self._marker = self._new_marker(AssignmentFolder(path, database), Roster.of(database))
        warn(_zone_notes(self._marker.folder))

    def marker(self) -> Marker:
        """For the present class and the last sound settings. Its folder's `database` is closed."""
        with self._marker_lock:
            written = self._settings_file()
            # An editor may empty the file on its way to saving it, which must lift no limit.
            if written != self._settings_seen and written != b"":
                self._settings_seen = written
                with self.database() as database:
                    self._reload(database)
            return self._marker

    def _reload(self, database: Database) -> None:
        roster = Roster.of(database)
        try:
            self._marker = self._new_marker(AssignmentFolder(self.path, database), roster)
            self.sound = True
            self._warn(_zone_notes(self._marker.folder))
        except GraderError as error:
            self.sound = False
            self._warn([f"{error}. The server keeps to the settings that it had."])
            with suppress(GraderError):  # those may not fit the new roster either
                self._marker = PacedMarker(self._marker.folder, roster, {})

    def _new_marker(self, folder: AssignmentFolder, roster: Roster) -> Marker:
        """It keeps the marks that are known, unless a rule of marking has changed."""
        if (rules := marking_rules(folder)) != self._rules:
            self._rules, self._known = rules, {}
        marker = PacedMarker(folder, roster, self._known)
        with suppress(DatabaseError):  # a full disk must not keep out an extension
            keep_settings_copy(folder.database, self.path / SETTINGS)
        return marker

    @contextmanager
    def database(self) -> Iterator[Database]:
        with self._database_lock, open_database(self.path / DATABASE) as database:
            yield database

    def holder(self, token: str) -> str | None:
        """Whose link this is. From here on, `marker` knows of any change to the roster."""
        with self._marker_lock, self.database() as database:
            holder = holder_of(database, token)
            if holder:
                self._notice_changes(database)
            return holder

    def notice_changes(self) -> None:
        """For a student who came by another link than this assignment's own."""
        with self._marker_lock, self.database() as database:
            self._notice_changes(database)

    def _notice_changes(self, database: Database) -> None:
        if (people := issue_stamp(database)) != self._people_seen:
            self._people_seen = people
            self._reload(database)

    def work(self, marker: Marker, student: Student) -> tuple[ClassWork, list[Stored]]:
        """All that bears on the student's grade, and their attempts on the server."""
        with self.database() as database:
            attempts = _not_left_out(marker, _attempts(database, student))
            return self._sorted.work(database, marker, student), attempts

    def take(
        self, marker: Marker, student: Student, sheet: Student, answers: dict[str, str], key: str
    ) -> Stored | None:
        """Store an attempt, unless it is a retry or handing in has closed. On return it is safe."""

        def store(database: Database) -> Stored | None:
            earlier = _attempts(database, student)
            work = read_work(database, marker, student)
            policy = work.policy
            same = retried(sheet, _not_left_out(marker, earlier), answers, key)
            if same or policy.closed(student):
                return same
            stored = direct_submission(sheet, SERVER, len(earlier) + 1, answers, policy.now, key)
            save_submissions(database, [(stored, None)])
            _record(database, work, student, FeedbackShown(policy.now, (stored.reference,)))
            return stored

        return self._commits.run(store)

    def open_solution(self, marker: Marker, student: Student) -> None:
        """Where it is allowed, note that the solution is being shown, which ends handing in."""
        with self.database() as database, database.transaction():
            work = read_work(database, marker, student)
            if self.offers_solution(work, student):
                self._sorted.forget()
                SOLUTION_OPENED.save(database, {student.person.id: work.policy.now})
                _record(database, work, student, FeedbackShown(work.policy.now, solution=True))

    def offers_solution(self, work: ClassWork, student: Student) -> bool:
        # An edit that could not be read may have been an extension.
        return self.sound and work.policy.may_open_solution(student, work.has_work)

    def _settings_file(self) -> bytes | None:
        try:
            return (self.path / SETTINGS).read_bytes()
        except OSError:
            return None


def _not_left_out(marker: Marker, attempts: list[Stored]) -> list[Stored]:
    """One that the instructor has left out fills no boxes, and nothing is a retry of it."""
    return [each for each in attempts if not marker.rulings.on_submission(each).ignore]


def _attempts(database: Database, student: Student) -> list[Stored]:
    return stored_submissions(database, student.person.id)


def _record(database: Database, work: ClassWork, student: Student, shown: FeedbackShown) -> None:
    policy = work.policy
    ruled = work.marker.rulings or policy.settings.students
    rulings = ruling_times(policy, student, work.attempts(student)) if ruled else {}
    feedback, uploaded = policy.with_feedback(student, shown), policy.history(student).uploaded
    add_to_histories(database, {student.person.id: History(feedback, uploaded, rulings)})


def _zone_notes(folder: AssignmentFolder) -> list[str]:
    settings = folder.settings
    dates = [settings.due, *(section.due for section in settings.sections.values())]
    dates += (own.due for own in settings.students.values())
    if settings.time_zone or all(due.tzinfo for due in dates if due):
        return []
    zone = datetime.now().astimezone().tzname()
    return [f"{SETTINGS} sets no time_zone, so due dates are in this computer's: {zone}."]
