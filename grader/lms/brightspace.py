"""D2L Brightspace: the grade export and import, and the submissions zip."""

import re
from collections.abc import Sequence

from grader.files.spreadsheets import Cell, Verbatim, csv_bytes
from grader.files.tables import Table
from grader.lms.columns import Identity, all_match, filled, heading, person_of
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

NAME = "Brightspace"
GRADES = "brightspace-grades.csv"
# The zip's own table of contents.
INDEX = "index.html"

_END = "endoflineindicator"
_ITEM = re.compile(r"(.*?)(?: Points Grade)? <[^<>:]*: ?(\d[\d.,]*)[^<>]*>|(.*) Points Grade")
_NOT_POINTS = re.compile(r" (?:Weighted Grade|Grade Symbol|Scheme Symbol|Text Grade)$| Subtotal ")
_FILE = re.compile(
    r"(?:^|/)([0-9]{1,12})-[0-9]{1,12} - ([^/]{1,200}?) ?- ([^/]{0,24}?[0-9]{4}),? "
    r"([0-9]{1,2})[:_]?([0-9]{2})(\s?[AP]M)?(?:/| - )",
    re.IGNORECASE,
)


def read_gradebook(whole: Table) -> Gradebook | None:
    """Every row ends in #, and the ids start with it."""
    english = whole.from_header(lambda cells: _END in map(heading, cells))
    table = english or whole
    if len(table.rows) < 2:
        return None
    header, rows = table.rows[0].cells, table.rows[1:]
    words = list(map(heading, header))
    end = words.index(_END) if english else max(at for at, cell in enumerate(header) if cell)
    if not english and not all_match("#", rows, end):
        return None
    identity = Identity(header, rows)
    ids_at = identity.columns["id"]
    keys = [at for at in range(len(header)) if at in ids_at or all_match("#.+", rows, at)]
    lines = []
    for row in rows:
        cells = row.cells + [""] * (len(header) - len(row.cells))
        # The username comes after the student number, and is the better known.
        ids = [cells[at].removeprefix("#") for at in reversed(keys)]
        email, section = identity.cell("email", cells), identity.cell("section", cells)
        person = person_of(ids, identity.name(cells), email, section)
        lines.append(Line(table.place(row), cells, Account(person)))
    columns = [
        Column(at, cell, found[1] or found[3] or "", as_points(found[2] or ""))
        for at, cell in enumerate(header)
        if (found := _ITEM.fullmatch(cell)) and not _NOT_POINTS.search(found[1] or "")
    ]

    def write(column: Column, marks: Sequence[Mark]) -> Upload:
        title = f"{column.title} Points Grade" if column.at is None else Verbatim(column.header)
        out: list[list[Cell]] = [[*(header[at] for at in keys), title, header[end]]]
        out += ([*(mark.line.cells[at] for at in keys), mark.score, "#"] for mark in marks)
        return Upload(GRADES, csv_bytes(out, table.separator, "utf-8"), "Grades > Import")

    cells = [cell for column in columns for cell in filled(rows, column.at or 0)]
    return Gradebook(NAME, lines, columns, write, decimal_mark_in(cells))


def read_name(path: str) -> Entry | None:
    """The numbers are in no grade export, so only the name says whose it is."""
    found = _FILE.search(path)
    if found is None:
        return None
    time = read_time(f"{found[3]} {found[4]}:{found[5]}{found[6] or ''}")
    return Entry(found[1], found[2].strip(), time=time)


SYSTEM = System(NAME, read_gradebook, read_name, (GRADES,))
