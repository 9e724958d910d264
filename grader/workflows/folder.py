"""An assignment folder, opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.authoring.settings import Exceptions
from grader.authoring.settings_files import read_settings
from grader.marking.labels import Labels
from grader.rendering.kit import Kit
from grader.store.database import Database, open_database
from grader.store.identity import fold
from grader.store.records import Person

DATABASE = "assignment.db"
SETTINGS = "assignment.toml"
TEMPLATES = "templates"
SHEETS = "sheets"
SOLUTIONS = "solutions"
RESULTS = "results"

_NO_EXCEPTIONS = Exceptions()


class Folder:
    """What was issued, and the settings as they stood when the folder was opened."""

    def __init__(self, path: Path, database: Database) -> None:
        self.path = path
        self.database = database
        self.assignment, self.seed = database.issue()
        self.settings = read_settings(path / SETTINGS, self.assignment)
        self.title = self.settings.title or self.assignment.title
        self.schemes = self.assignment.schemes(self.settings)
        self._exceptions = {fold(key): own for key, own in self.settings.students.items()}
        self.kit = Kit(path / TEMPLATES)
        self.voices = self.kit.voices(self.assignment)

    def exceptions_for(self, person: Person) -> Exceptions:
        """What assignment.toml sets for one student, under any of their ids."""
        found = (self._exceptions.get(fold(each)) for each in person.ids if self._exceptions)
        return next(filter(None, found), _NO_EXCEPTIONS)

    def labels(self) -> Labels:
        """Reads labels in our words, and as this assignment's sheets print them."""
        return Labels(self.schemes, self.kit.wording.stage_titles())


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    with open_database(path / DATABASE) as database:
        yield Folder(path, database)
