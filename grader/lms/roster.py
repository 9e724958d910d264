"""Reading a class list."""

from pathlib import Path

from grader.errors import InstructorError
from grader.files.tables import read_table
from grader.store.records import Person


def read_roster(path: Path) -> list[Person]:
    table = read_table(path).from_header(lambda cells: "id" in map(str.lower, cells))
    if table is None:
        raise InstructorError(f"{path}: no column is headed id")
    header = [cell.lower() for cell in table.rows[0].cells]
    rows = (dict(zip(header, row.cells, strict=False)) for row in table.rows[1:])
    return [Person(row["id"], row.get("name", ""), row.get("email", "")) for row in rows]
