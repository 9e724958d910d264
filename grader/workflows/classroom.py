"""An assignment folder in use by a class: many threads, and settings that may change meanwhile."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock

from grader.errors import GraderError
from grader.store.attempts import Attempt, Standing, save_attempt, save_solution_seen, standing_of
from grader.store.commits import SharedCommits
from grader.store.database import Database, open_database
from grader.store.links import holder_of
from grader.store.records import Student
from grader.store.students import student_by_id
from grader.workflows.folder import DATABASE, SETTINGS, Folder, open_folder


class Classroom:
    """`warn` is told, once, of each edit to the settings that is faulty or doubtful."""

    def __init__(self, path: Path, warn: Callable[[Sequence[str]], None]) -> None:
        self.path = path
        self._warn = warn
        # SQLite's own waiting is by sleeping, which under load leaves some requests waiting long.
        self._database_lock = Lock()
        self._commits = SharedCommits(self.database)
        self._settings_lock = Lock()
        self._written = self._settings_file()
        self._sound = True
        with open_folder(path) as self._folder:
            warn(_zone_notes(self._folder))

    def folder(self) -> Folder:
        """The folder under the last settings that could be read. Its `database` is closed."""
        with self._settings_lock:
            written = self._settings_file()
            # An editor may empty the file on its way to saving it, which must lift no limit.
            if written != self._written and written != b"":
                self._written = written
                try:
                    with self.database() as database:
                        self._folder, self._sound = Folder(self.path, database), True
                    self._warn(_zone_notes(self._folder))
                except GraderError as error:
                    self._sound = False
                    self._warn([f"{error}. The server keeps to the settings that it had."])
            return self._folder

    @contextmanager
    def database(self) -> Iterator[Database]:
        with self._database_lock, open_database(self.path / DATABASE) as database:
            yield database

    def holder(self, token: str) -> tuple[str | None, Student | None]:
        """Whose link this is, and the student where it is a student's."""
        with self.database() as database:
            holder = holder_of(database, token)
            return holder, student_by_id(database, holder) if holder else None

    def standing(self, folder: Folder, student: Student) -> Standing:
        with self.database() as database:
            return _standing(database, folder, student)

    def take(
        self, folder: Folder, student: Student, answers: dict[str, str], key: str
    ) -> tuple[Standing, Attempt | None]:
        """Store an attempt, unless it is a retry or handing in has closed. On return it is safe."""

        def store(database: Database) -> tuple[Standing, Attempt | None]:
            standing = _standing(database, folder, student)
            attempt = standing.repeated(answers, key)
            if attempt or standing.closed:
                return standing, attempt
            attempt = save_attempt(database, standing, answers, key)
            return standing._replace(attempts=[*standing.attempts, attempt]), attempt

        return self._commits.run(store)

    def open_solution(self, folder: Folder, student: Student) -> Standing:
        """Where it is allowed, note that the solution is being shown, which ends handing in."""
        with self.database() as database, database.transaction():
            standing = _standing(database, folder, student)
            # An edit that could not be read may have been an extension.
            if standing.may_see_solution and self._sound and not standing.solution_seen:
                return save_solution_seen(database, standing)
            return standing

    def _settings_file(self) -> bytes | None:
        try:
            return (self.path / SETTINGS).read_bytes()
        except OSError:
            return None


def _standing(database: Database, folder: Folder, student: Student) -> Standing:
    own = folder.exceptions_for(student.person)
    return standing_of(database, student, folder.settings, own, datetime.now(UTC))


def _zone_notes(folder: Folder) -> list[str]:
    settings = folder.settings
    dates = [settings.due, *(section.due for section in settings.sections.values())]
    dates += (own.due for own in settings.students.values())
    if settings.time_zone or all(due.tzinfo for due in dates if due):
        return []
    zone = datetime.now().astimezone().tzname()
    return [f"{SETTINGS} sets no time_zone, so due dates are in this computer's: {zone}."]
