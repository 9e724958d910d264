"""Reading a class list: any LMS's gradebook, or a plain table."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from grader.errors import InstructorError
from grader.files.tables import Table, read_table
from grader.lms import moodle
from grader.lms.columns import Identity, role_of
from grader.lms.systems import as_gradebook
from grader.store.identity import fold
from grader.store.records import Person


def read_roster(path: Path) -> list[Person]:
    people: dict[str, tuple[str, Person]] = {}
    table = read_table(path)
    if not table.rows:
        raise InstructorError(f"{path}: the file is empty")
    for place, person in _listed(table):
        if not person.id:
            raise InstructorError(f"{place}: {person.name or 'this row'} has no id or e-mail")
        first_place, first = people.setdefault(fold(person.id), (place, person))
        # Someone in two sections is listed twice.
        if (first.name, first.ids) != (person.name, person.ids):
            raise InstructorError(
                f"{place}: the id {person.id} is on {first_place.rpartition(', ')[2]} too; "
                "each student needs their own"
            )
    if not people:
        raise InstructorError(f"{path}: there are no students in it")
    return [person for _, person in people.values()]


def _listed(table: Table) -> Iterator[tuple[str, Person]]:
    gradebook = as_gradebook(table)
    if gradebook is None:
        yield from _plain(table)
        return
    for line in gradebook.lines:
        person = line.account.person
        if gradebook.system == moodle.NAME and line.key:
            if not person.id:
                raise InstructorError(
                    f"{line.source}: this worksheet does not say who the participants are. Use "
                    "Moodle's gradebook export as the roster, and give this file to grade"
                )
            person = replace(person, other_ids=(*person.other_ids, moodle.participant_id(line.key)))
        yield line.source, person


def _plain(whole: Table) -> Iterator[tuple[str, Person]]:
    def names_an_id(cells: list[str]) -> bool:
        return any(found[0] in ("id", "email") for found in map(role_of, cells) if found)

    def wide_header(cells: list[str]) -> bool:
        return sum(map(bool, cells)) > 1 and names_an_id(cells)

    def names_a_name(cells: list[str]) -> bool:
        return any(found[0] in ("name", "last") for found in map(role_of, cells) if found)

    tests = wide_header, names_an_id, names_a_name
    table = next(filter(None, map(whole.from_header, tests)), whole)
    header = table.rows[0].cells
    rows = table.rows[1:]
    identity = Identity(header, rows)
    named = identity.columns["name"] or identity.columns["last"]
    if not (identity.has_id or named) or any("@" in cell for cell in header):
        raise InstructorError(
            f"{table.source}: no column is headed id, email or name; "
            "start the roster with a row of headers, such as id,name,email"
        )
    # Moodle's list of participants, in a language whose headers we do not know.
    translated = not any(map(role_of, header[:2])) and identity.columns["email"] == [2]
    names: set[str] = set()
    for row in rows:
        if any(row.cells[len(header) :]):
            raise InstructorError(
                f"{table.place(row)}: {len(row.cells)} cells, in a table of {len(header)}; "
                "put quotes round a name that has a comma"
            )
        person = identity.person(row.cells)
        if translated:
            person = replace(person, name=" ".join(row.cells[:2]).strip())
        if row.cells == header:
            continue
        if not identity.has_id:
            if fold(person.name) in names:
                raise InstructorError(
                    f"{table.place(row)}: two students are called {person.name}; "
                    "add a column headed id or email, to tell them apart"
                )
            names.add(fold(person.name))
            person = replace(person, id=person.name)
        yield table.place(row), person
