"""Blackboard: the gradebook download, and the assignment zip with its receipts."""

import re
from collections.abc import Sequence

from grader.files.answers import Pairs, pairs_in, pairs_in_html
from grader.files.spreadsheets import Cell, Verbatim, csv_bytes
from grader.files.tables import Table
from grader.files.text import decode
from grader.lms.columns import cell_at, filled, heading, person_of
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
from grader.lms.times import read_time
from grader.store.records import Account

NAME = "Blackboard"
WITH_COMMAS, WITH_TABS = "blackboard-gradebook.csv", "blackboard-gradebook.xls"

_COLUMN = re.compile(r"(.*?) ?(?:\[([^\[\]]*)\])? ?\|\d+", re.DOTALL)
_POINTS = re.compile(r":(\D*)(\d[\d.,]*)(.*)")
_TOTALS = {"total", "weightedtotal", "overallgrade", "finalgrade"}
_NOT_POINTS = {"percentage", "letter", "text", "completeincomplete"}
_WAITING = ("Needs Grading", "Needs Marking", "In Progress", "Ready to Grade")
_USERNAME = 2
_FILE = re.compile(
    r"(.{1,300}?)_[^\W\d_]{2,20}_([0-9]{4}-[0-9]{2}-[0-9]{2})((?:-[0-9]{2}){3})(\.txt|_.+)",
    re.DOTALL,
)


def _is_header(cells: list[str]) -> bool:
    english = [*map(heading, cells[:4])] == ["lastname", "firstname", "username", "studentid"]
    return english or any(map(_COLUMN.fullmatch, cells[_USERNAME + 1 :]))


def read_gradebook(whole: Table) -> Gradebook | None:
    table = whole.from_header(_is_header)
    if table is None:
        return None
    header, rows = table.rows[0].cells, table.rows[1:]
    items = {at: found for at, cell in enumerate(header) if (found := _COLUMN.fullmatch(cell))}
    if not items and "lastaccess" not in map(heading, header):
        return None
    width = min(items, default=len(header))
    lines = []
    for row in rows:
        cells = row.cells + [""] * (len(header) - len(row.cells))
        last, first, *ids = cells[: min(width, 4)]
        person = person_of(ids, f"{first} {last}".strip())
        lines.append(Line(table.place(row), cells, Account(person)))
    columns = []
    for at, found in items.items():
        points = _POINTS.search(found[2] or "")
        # A calculated column has words before its points: "up to 100".
        if heading(found[1]) in _TOTALS or (points and points[1].strip()):
            continue
        shown = points[3].strip() if points else ""
        obstacle = f"it shows {shown}; make it show Score" if heading(shown) in _NOT_POINTS else ""
        # Notes, their format, feedback and its format follow the column, if they were asked for.
        end = min((other for other in items if other > at), default=len(header))
        comments = end - 2 if end - at in (3, 5) else None
        possible = as_points(points[2]) if points else None
        columns.append(Column(at, header[at], found[1], possible, comments, obstacle))

    def write(column: Column, marks: Sequence[Mark]) -> Upload:
        notes = range((column.at or 0) + 1, column.comments or 0)
        feedback = ["Feedback to Learner", "Feedback Format"]
        if column.comments:
            feedback = header[notes.start : column.comments + 2]
        out: list[list[Cell]] = [[*header[:width], Verbatim(column.header), *feedback]]
        for line, score, comment in marks:
            who: list[Cell] = [*line.cells[:width]]
            who[_USERNAME] = Verbatim(line.cells[_USERNAME])
            out.append([*who, score, *(line.cells[at] for at in notes), comment, "SMART_TEXT"])
        name, encoding = (WITH_COMMAS, "utf-8-sig")
        if table.separator == "\t":
            name, encoding = (WITH_TABS, "utf-16")
        content = csv_bytes(out, table.separator, encoding, quote_all=True)
        return Upload(name, content, "Gradebook > Upload (Grade Center > Work Offline > Upload)")

    mark = decimal_mark_in([cell for at in items for cell in filled(rows, at)])
    return Gradebook(NAME, lines, columns, write, mark, ("", "-", *_WAITING), True)


def awaits_marking(line: Line, column: Column) -> bool:
    return cell_at(line.cells, column.at) in _WAITING


def read_name(path: str) -> Entry | None:
    found = _FILE.fullmatch(path.rpartition("/")[2])
    if found is None or "_" not in found[1]:
        return None
    # The title and the username may both hold _, so any tail could be the username.
    pieces = found[1].split("_")
    tails = tuple("_".join(pieces[at:]) for at in range(1, len(pieces)))
    time = read_time(f"{found[2]} {found[3][1:].replace('-', ':')}")
    return Entry(found[1], "", tails, time, unwrap=_receipt if found[4] == ".txt" else None)


def _receipt(data: bytes) -> tuple[Pairs, str]:
    """After the particulars come three headings: the typed submission, comments and files."""
    lines = decode(data).splitlines()
    username = re.search(r"\(([^()]+)\)\s*$", lines[0][-300:]) if lines else None
    headings = [at for at, line in enumerate(lines) if re.fullmatch(r"\S[^:]*:\s*", line)]
    starts = [at for at, line in enumerate(lines) if line.startswith("Submission Field:")]
    ends = [at for at, line in enumerate(lines) if line.startswith("Comments:")]
    start = (starts or headings or [0])[0]
    end = (ends or headings[1:][-2:-1] or [len(lines)])[-1]
    typed = "\n".join(lines[start:end]).partition(":")[2]
    if typed.strip().startswith("There is no student submission text"):
        typed = ""
    marked_up = re.search(r"</?(?:p|br|div|span|td|li)\b[^<>]*>", typed)
    return (pairs_in_html if marked_up else pairs_in)(typed), username[1] if username else ""


SYSTEM = System(NAME, read_gradebook, read_name, (WITH_COMMAS, WITH_TABS))
