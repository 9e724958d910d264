"""Personal links to the class server, and the files that hand them out."""

from pathlib import Path

from grader.errors import InstructorError
from grader.files.atomic import write_file
from grader.files.spreadsheets import csv_bytes
from grader.store.database import Database, open_database
from grader.store.identity import fold
from grader.store.links import INSTRUCTOR, all_tokens, issue_tokens
from grader.store.notes import Notes
from grader.store.records import Person
from grader.store.students import all_students
from grader.workflows.folder import DATABASE

LINKS = "links.csv"
INSTRUCTOR_LINK = "instructor-link.txt"

_SERVER = Notes("server", str)


def write_links(path: Path, url: str) -> dict[str, str]:
    """Give a link to whoever has none, and write both files. Returns each holder's link."""
    with open_database(path / DATABASE) as database:
        people = _people(database)
        with database.transaction():
            _SERVER.save(database, {"url": url})
            tokens = all_tokens(database)
            holders = (INSTRUCTOR, *(person.id for person in people))
            tokens |= issue_tokens(database, [each for each in holders if each not in tokens])
    links = {holder: f"{url}/{token}" for holder, token in tokens.items()}
    rows = [[person.id, person.name, person.email, links[person.id]] for person in people]
    write_file(path / INSTRUCTOR_LINK, f"{links[INSTRUCTOR]}\n")
    write_file(path / LINKS, csv_bytes([["id", "name", "email", "link"], *rows]))
    return links


def reissue(path: Path, identifier: str, url: str | None = None) -> str:
    """End a student's link, or that of `INSTRUCTOR`, and return the new one. Attempts are kept."""
    with open_database(path / DATABASE) as database:
        url = url or _SERVER.get(database, "url")
        if url is None:
            raise InstructorError(f"{path}: it has no links yet; `grader serve` makes them")
        holder = identifier and _student_called(identifier, _people(database), path)
        issue_tokens(database, [holder])
    return write_links(path, url)[holder]


def _people(database: Database) -> list[Person]:
    return [student.person for student in all_students(database)]


def _student_called(identifier: str, people: list[Person], path: Path) -> str:
    wanted = fold(identifier)
    found = [person.id for person in people if fold(person.id) == wanted]
    found = found or [person.id for person in people if wanted in map(fold, person.ids)]
    if len(found) != 1:
        who = f"{' and '.join(found[:2])} share" if found else "no student has"
        raise InstructorError(f"{path}: {who} the id {identifier!r}; use one from {LINKS}")
    return found[0]
