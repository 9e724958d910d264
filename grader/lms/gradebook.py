"""A gradebook from any LMS: its people, its columns of marks, and the file that fills one."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from grader.files.tables import Row, Table
from grader.lms.columns import cell_at
from grader.store.records import LmsAccount, Person, Submission


class GradeColumn(NamedTuple):
    """An assignment's column in a gradebook. One with no place (`at`) is yet to be made."""

    at: int | None
    header: str
    title: str
    points: float | None
    # Where its comments are.
    comments: int | None = None
    # Why marks cannot be written to it.
    obstacle: str = ""
    # What to tell an instructor who has to supply its `points`.
    why_no_points: str = "the file does not say what it is out of, or says 0; give --points"


class GradebookRow(NamedTuple):
    """A person's row in a gradebook. `key` is what the LMS's zip calls them, if the row says."""

    source: str
    cells: list[str]
    account: LmsAccount
    key: str = ""
    handed_in: bool = False
    locked: bool = False


class MarkToUpload(NamedTuple):
    """A score as the gradebook writes numbers, and a comment in HTML."""

    row: GradebookRow
    score: str
    comment: str


class UploadFile(NamedTuple):
    """A file for the LMS, and where in the LMS it goes."""

    name: str
    content: bytes
    where: str


class Gradebook(ABC):
    """A table of people and marks, as one LMS exports it. `table` starts at its header."""

    # The name of its LMS.
    system: str
    decimal_mark = "."
    takes_comments = False
    # Cells that stand for no mark.
    unmarked: tuple[str, ...] = ("",)
    # What to say when it may be older than marks that we have uploaded, if that matters.
    stale_advice = ""
    # Whether the LMS may take some rows of an upload, and pass over others in silence.
    skips_rows = False
    # Whether it is the LMS itself, over a connection.
    is_live = False
    # Whether an empty cell in an upload file clears the mark. Most LMSs pass over one.
    blank_clears = False

    def __init__(self, table: Table) -> None:
        self.table = table
        self.header = table.rows[0].cells
        self.rows: list[GradebookRow] = []
        self.columns: list[GradeColumn] = []
        # What the instructor should know before uploading.
        self.advice: list[str] = []

    @abstractmethod
    def upload_file(self, column: GradeColumn, marks: Sequence[MarkToUpload]) -> UploadFile:
        """The file that puts marks into one column."""

    def padded(self, row: Row) -> list[str]:
        """A row's cells, with one for every header."""
        return row.cells + [""] * (len(self.header) - len(row.cells))

    def roster_entry(self, row: GradebookRow) -> Person:
        """The person on a row, as a roster keeps them."""
        return row.account.person

    def account(self, row: GradebookRow, column: GradeColumn) -> LmsAccount:
        """What it says of a person and one assignment."""
        return row.account

    def new_column(self, title: str, points: float) -> GradeColumn:
        """A column that the upload is to make."""
        return GradeColumn(None, title, title, points)

    def stand_in_column(self, column: GradeColumn) -> tuple[GradeColumn, str] | None:
        """A column to fill in place of one whose points are unknown, and a note that says so."""
        return None

    def existing_mark(self, row: GradebookRow, column: GradeColumn) -> str:
        """The mark that the LMS holds, or ""."""
        cell = cell_at(row.cells, column.at)
        return "" if cell in self.unmarked else cell

    def shows_work(self, row: GradebookRow, column: GradeColumn) -> bool:
        """Whether it shows that the person has handed something in."""
        return row.handed_in

    def refusal(self, row: GradebookRow, column: GradeColumn) -> str:
        """Why the LMS would not take a mark for this row, to go before a list of names; or ""."""
        locked = "The LMS does not let these marks be changed; unlock them there:"
        return locked if row.locked else ""

    def why_no_comments(self, column: GradeColumn) -> str:
        """Why this column's upload must hold none, though the gradebook takes them; or ""."""
        return ""

    def numbers_otherwise(self, other: "Gradebook") -> bool:
        """Whether the two show, by their keys for the same people, that they are not for one."""
        return False

    def is_for_another_assignment(
        self, work: Sequence[tuple[Submission, GradebookRow | None]]
    ) -> bool:
        """Whether its LMS's submissions, each with its sender's row, show that it is."""
        return False


def as_points(cell: str) -> float | None:
    """A gradebook's number, in which the last point or comma is the decimal mark."""
    found = re.fullmatch(r"(-?[0-9][0-9.,\s]{0,20}?)(?:[.,]([0-9]{1,20}))?", cell)
    return float(re.sub(r"[.,\s]", "", found[1]) + f".{found[2] or 0}") if found else None


def decimal_mark_in(cells: Sequence[str]) -> str:
    """The decimal mark that a gradebook's numbers use."""
    return "," if any(re.fullmatch(r"[\d.]+,\d+", cell) for cell in cells) else "."
