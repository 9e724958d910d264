"""An assignment folder, opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from grader.authoring.settings import Settings
from grader.authoring.settings_files import assignment_points, read_settings
from grader.errors import InstructorError
from grader.parsing.labels import Labels
from grader.rendering.exercise_text import labels_for
from grader.rendering.templates import Templates
from grader.store.database import Database, open_database
from grader.store.identity import as_code
from grader.store.records import Student
from grader.store.settings_copy import keep_settings_copy, settings_copy
from grader.store.spare_sheets import all_spares
from grader.store.versions import Versions

DATABASE = "assignment.db"
SETTINGS = "assignment.toml"
TEMPLATES = "templates"
SHEETS = "sheets"
SOLUTIONS = "solutions"
RESULTS = "results"
FEEDBACK = "feedback"
LOCK = ".lock"
_SECONDS_TO_WAIT = 600


class AssignmentFolder:
    """What was issued, and the settings as they stood when the folder was opened."""

    def __init__(self, path: Path, database: Database, settings: Settings | None = None) -> None:
        """`settings` stand in for assignment.toml, to try a change before it is made."""
        self.path = path
        self.database = database
        self.assignment, self.seed = database.issue()
        if settings is None:
            require_settings(path, database)
        self.settings = settings or read_settings(path / SETTINGS, self.assignment)
        self.title = self.settings.title or self.assignment.title
        self.schemes = self.assignment.schemes(self.settings)
        self.versions = Versions(database)
        self.templates = Templates(path / TEMPLATES)
        self.exercise_texts = self.templates.exercise_texts(self.assignment)

    @cached_property
    def out_of(self) -> float:
        """The points for the whole assignment."""
        return assignment_points(self.assignment, self.settings)

    @cached_property
    def spares(self) -> list[Student]:
        """The sheets in the handout that are nobody's."""
        return all_spares(self.database)

    def spare_with_code(self, code: str) -> Student | None:
        """The spare sheet that has this code, however it is typed. A version's has none."""
        wanted = as_code(code)
        spares = self.spares if wanted else ()
        return next((each for each in spares if each.code == wanted and not each.version), None)

    def labels(self) -> Labels:
        """Reads labels in our words, and as this assignment's sheets print them."""
        return labels_for(self.exercise_texts, self.schemes)


def require_settings(path: Path, database: Database) -> None:
    """Without assignment.toml no mark can be trusted, since it holds every decision."""
    if (path / SETTINGS).exists():
        return
    advice = f"`grader generate --out {path}`, with the class's roster, puts it back"
    if settings_copy(database) is None:
        advice = "put it back from a backup, or make an empty one to start with no settings"
    raise InstructorError(f"{path / SETTINGS}: this file is missing; {advice}")


@contextmanager
def open_folder(path: Path, *, dry_run: bool = False) -> Iterator[AssignmentFolder]:
    """For reading. A job that changes settings, sheets or results takes `sole_writer` first.

    A `dry_run` leaves a folder of an older format as it is.
    """
    with open_database(path / DATABASE, dry_run=dry_run) as database:
        yield AssignmentFolder(path, database)


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Wait until no other job is writing to the folder, and keep the others out meanwhile.

    A thread that has the lock may take it again. Students' hand-ins never take it: each is one
    transaction in the database. The system frees the lock when a process dies. A job that ends
    well leaves a copy of the settings in the database.
    """
    from filelock import FileLock, Timeout

    if not (path / DATABASE).is_file():
        yield  # opening it will say what is wrong, and no lock file is left in a stray folder
        return
    lock = FileLock(path.resolve() / LOCK, timeout=_SECONDS_TO_WAIT, is_singleton=True)
    try:
        lock.acquire()
    except Timeout:
        cause = "another run is still writing to this folder; try again when it has ended"
        raise InstructorError(f"{path}: {cause}") from None
    try:
        yield
        if lock.lock_counter == 1:
            with open_database(path / DATABASE) as database:
                keep_settings_copy(database, path / SETTINGS)
    finally:
        lock.release()
