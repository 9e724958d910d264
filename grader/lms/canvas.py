"""Canvas: the gradebook CSV, the submissions zip and the zip that re-uploads feedback."""

import re
from collections.abc import Sequence

from grader.files.answers import Pairs, pairs_in_html
from grader.files.spreadsheets import Cell, Verbatim, csv_bytes
from grader.files.tables import Table
from grader.files.text import decode
from grader.lms.columns import cell_at, heading, person_of
from grader.lms.shapes import (
    Column,
    Entry,
    Gradebook,
    Line,
    Mark,
    System,
    Upload,
    as_points,
    decimal_mark_in,
)
from grader.store.records import Account, Submission

NAME = "Canvas"
GRADES, FEEDBACK = "canvas-gradebook.csv", "canvas-feedback.zip"
FEEDBACK_GOES = "the assignment's page > Re-Upload Submissions"

_ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)
_FILE = re.compile(
    r"(?:(?P<early>late_)?anon_(?P<anonymous>[a-z0-9]{5})"
    r"|(?P<name>[^/]*?)_(?P<late>late_)?(?P<user>[0-9]{1,20}))"
    r"_(?:[0-9]{1,20}_.+|(?P<typed>text|link)\.html)",
    re.IGNORECASE | re.DOTALL,
)


def _is_header(cells: list[str]) -> bool:
    words = list(map(heading, cells[:8]))
    starts = words[:2] == ["student", "id"] or words[:3] == ["lastname", "firstname", "id"]
    return starts and "section" in words


def read_gradebook(whole: Table) -> Gradebook | None:
    table = whole.from_header(_is_header)
    if table is None:
        return None
    header = table.rows[0].cells
    words = list(map(heading, header))
    at = {word: words.index(word) for word in words}
    width = at["section"] + 1
    points: list[str] = []
    lines: list[Line] = []
    for row in table.rows[1:]:
        cells = row.cells + [""] * (len(header) - len(row.cells))
        user, number, login = (cell_at(cells, at.get(k)) for k in ("id", "sisuserid", "sisloginid"))
        name = _natural(", ".join(filter(None, cells[: at["id"]])))
        if not (user or number or login):
            # Of the rows that are about nobody, only that of the points has a name.
            points = cells if name and not lines else points
        elif number or name != "Test Student":
            person = person_of((login, number, user), name, section=cells[at["section"]])
            lines.append(Line(table.place(row), cells, Account(person), user))
    columns = [
        Column(place, header[place], found[1], as_points(cell_at(points, place)))
        for place in range(width, len(header))
        if (found := _ASSIGNMENT.fullmatch(header[place]))
    ]
    if not (columns or points or "sisloginid" in at):
        return None

    def write(column: Column, marks: Sequence[Mark]) -> Upload:
        # Canvas sets the assignment's points from this row, so it goes back as it came.
        possible = column.points if column.at is None else cell_at(points, column.at)
        rows: list[list[Cell]] = [
            [*header[:width], Verbatim(column.header)],
            ["    Points Possible", *[""] * (width - 1), possible],
        ]
        rows += ([*mark.line.cells[:width], mark.score] for mark in marks)
        return Upload(GRADES, csv_bytes(rows, table.separator, "utf-8"), "Grades > Import")

    return Gradebook(NAME, lines, columns, write, decimal_mark_in(points))


def _natural(sortable: str) -> str:
    """Turns "Abara, Ada" into "Ada Abara"."""
    last, _, first = sortable.partition(", ")
    return f"{first} {last}" if first and "," not in first else sortable


def read_name(path: str) -> Entry | None:
    found = _FILE.fullmatch(path.rpartition("/")[2])
    if found is None:
        return None
    late, unwrap = bool(found["early"] or found["late"]), _typed if found["typed"] else None
    if found["anonymous"]:
        return Entry(f"anon_{found['anonymous']}", late=late, unwrap=unwrap)
    return Entry(found["user"], found["name"], late=late, unwrap=unwrap)


def _typed(data: bytes) -> tuple[Pairs, str]:
    """The page's heading is left out, or the 3 of "HW 3" would pass for an answer."""
    return pairs_in_html(decode(data).split("</h1>", 1)[-1]), ""


def feedback_name(submissions: Sequence[Submission]) -> str | None:
    """Canvas shows feedback under the name of the student's own file, which has to suit it."""
    for each in submissions:
        name = each.file.rpartition("/")[2]
        found = _FILE.fullmatch(name) if each.system == NAME else None
        attached = found and found["user"] and not found["typed"]
        # Canvas takes any name whose last piece starts so for a link, and drops it.
        link = name.rpartition("_")[2].startswith("link")
        if (
            attached
            and not link
            and name.lower().endswith((".txt", ".md", ".csv", ".html", ".htm"))
        ):
            return name
    return None


SYSTEM = System(NAME, read_gradebook, read_name, (GRADES, FEEDBACK))
