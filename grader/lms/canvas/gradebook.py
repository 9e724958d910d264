"""Canvas's gradebook export, and the file that its import takes."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from grader.files.spreadsheets import Cell, Verbatim, csv_bytes
from grader.files.tables import Table
from grader.lms.columns import cell_at, heading, person_of
from grader.lms.gradebook import (
    Gradebook,
    GradebookRow,
    GradeColumn,
    MarkToUpload,
    UploadFile,
    as_points,
    decimal_mark_in,
)
from grader.store.records import LmsAccount

GRADES = "canvas-gradebook.csv"

_ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)
# The import drops any column whose header has these words. It finds the rest by their numbers.
_LIKE_A_TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade|Status)")
_EXCUSED, _NOT_SHOWN = "EX", "N/A"


class CanvasGradebook(Gradebook):
    """The export: who each student is as far as Section, then assignments, then totals."""

    system = "Canvas"
    blank_clears = True

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        words = list(map(heading, self.header))
        at = {word: words.index(word) for word in words}
        self._identity_width = at["section"] + 1
        self._points: list[str] = []
        for row in table.rows[1:]:
            cells = self.padded(row)
            user, number, login = (
                cell_at(cells, at.get(word)) for word in ("id", "sisuserid", "sisloginid")
            )
            name = _first_name_first(", ".join(filter(None, cells[: at["id"]])))
            if not (user or number or login):
                # Of the rows that are about nobody, only that of the points has a name.
                if name and not self.rows:
                    self._points = cells
            elif number or name != "Test Student":
                person = person_of((login, number, user), name, section=cells[at["section"]])
                self.rows.append(GradebookRow(table.place(row), cells, LmsAccount(person), user))
        self.columns = [
            GradeColumn(place, header, found[1], as_points(cell_at(self._points, place)))
            for place, header in enumerate(self.header)
            if place >= self._identity_width and (found := _ASSIGNMENT.fullmatch(header))
        ]
        self.decimal_mark = decimal_mark_in(self._points)
        self._anonymous = {
            column.at
            for column in self.columns
            if all(cell_at(row.cells, column.at) == _NOT_SHOWN for row in self.rows)
        }

    @classmethod
    def read(cls, whole: Table) -> "CanvasGradebook | None":
        """The gradebook, unless the table is a plain roster that happens to start like one."""
        table = whole.from_header(_is_header)
        if table is None:
            return None
        book = cls(table)
        has_logins = "sisloginid" in map(heading, book.header)
        return book if book.columns or book._points or has_logins else None

    def account(self, row: GradebookRow, column: GradeColumn) -> LmsAccount:
        cell = cell_at(row.cells, column.at)
        unassigned = cell == _NOT_SHOWN and column.at not in self._anonymous
        return replace(row.account, excused=cell == _EXCUSED or unassigned)

    def refusal(self, row: GradebookRow, column: GradeColumn) -> str:
        if column.at not in self._anonymous:
            return ""
        return (
            "Canvas imports no marks for an anonymous assignment until it is posted. Post its "
            "grades, export the gradebook again, and give that as --gradebook. These wait:"
        )

    def upload_file(self, column: GradeColumn, marks: Sequence[MarkToUpload]) -> UploadFile:
        width = self._identity_width
        # Canvas sets the assignment's points from this row, so it goes back as it came.
        possible = column.points if column.at is None else cell_at(self._points, column.at)
        rows: list[list[Cell]] = [
            [*self.header[:width], Verbatim(_LIKE_A_TOTAL.sub(r"\1-\2", column.header))],
            ["    Points Possible", *[""] * (width - 1), possible],
        ]
        rows += ([*mark.row.cells[:width], mark.score] for mark in marks)
        return UploadFile(GRADES, csv_bytes(rows, self.table.separator, "utf-8"), "Grades > Import")


def _is_header(cells: list[str]) -> bool:
    words = list(map(heading, cells[:8]))
    starts = words[:2] == ["student", "id"] or words[:3] == ["lastname", "firstname", "id"]
    return starts and "section" in words


def _first_name_first(sortable: str) -> str:
    """Turns "Abara, Ada" into "Ada Abara"."""
    last, _, first = sortable.partition(", ")
    return f"{first} {last}" if first and "," not in first else sortable
