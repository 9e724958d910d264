"""Moodle: the grading worksheet, the gradebook export, and the zips of submissions and feedback.

Moodle translates its headers, so its tables are known by their shape.
"""

import re
from collections.abc import Sequence

from grader.files.spreadsheets import Cell, Verbatim, csv_bytes
from grader.files.tables import Row, Table
from grader.lms.columns import Identity, all_match, cell_at, filled, heading, person_of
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
from grader.store.records import Account, Person

NAME = "Moodle"
WORKSHEET, GRADES, FEEDBACK = "moodle-worksheet.csv", "moodle-gradebook.csv", "moodle-feedback.zip"
FEEDBACK_GOES = "the assignment's Submissions > Upload multiple feedback files in a zip"

_PARTICIPANT = re.compile(r"[^\d@]{2,30}?([0-9]{1,12})")
_TIME_OR_DASH = r"-|(?=.*\d{4})(?=.*\d[:.h]\d\d)[^=]{10,70}"
_ITEM = re.compile(r"(?:([^:]{1,30}): )?(.+) \(([^()]+)\)", re.DOTALL)
_UNIX_TIME = r"1\d{9}(?:[.,]0+)?|1[.,]\d+E\+09"
_TOTAL = re.compile(r"\b(?:total[e]?|totaal|gesamt|summe)\b", re.IGNORECASE)
_FILE = re.compile(r"(?:^|/)([^/]{0,300}?)_([0-9]{1,12})_assignsubmission_[a-z]+[_/]")
_LATE = re.compile(r"\blate\b|zu spät|verspätet|en retard|tarde|después|in ritardo|te laat")
_DRAFT = re.compile(r"draft|entwurf|brouillon|borrador|bozza", re.IGNORECASE)
_NOTHING = re.compile(r"no submission|keine abgabe", re.IGNORECASE)
_NO = {"no", "nein", "non", "nee", "nao", "nej", "nei", "nie"}


def participant_id(number: str) -> str:
    """How a roster keeps the number, which holds for one of Moodle's assignments only."""
    return f"Participant {number}"


def read_gradebook(table: Table) -> Gradebook | None:
    # A title may stand above the header.
    for start in range(min(len(table.rows) - 1, 6)):
        header, rows = table.rows[start].cells, table.rows[start + 1 :]
        if len(header) > 3 and all(header[:4]):
            return _worksheet(table, header, rows) or _export(table, header, rows)
    return None


def _worksheet(table: Table, header: list[str], rows: list[Row]) -> Gradebook | None:
    """Participant, who they are, status, grade, maximum, whether it can change, times, comment."""
    times = [at for at in range(4, len(header)) if all_match(_TIME_OR_DASH, rows, at)]
    if not times or not all_match(_PARTICIPANT, rows, 0):
        return None
    graded_at = times[-1]
    same = (at for at in range(3, graded_at) if len(set(filled(rows, at))) == 1)
    most = max((at for at in same if as_points(filled(rows, at)[0])), default=None)
    words = list(map(heading, header))
    if "grade" in words and "lastmodifiedgrade" in words:
        most, graded_at = words.index("grade") + 1, words.index("lastmodifiedgrade")
    elif most is None or not all_match(r"\D{1,12}", rows, most + 1):
        return None
    after = [at for at in times if most < at < graded_at]
    sent_at = after[0] if after else None
    changeable = (sent_at or graded_at) - 1
    identity = Identity(["", *header[1 : most - 1]], rows)
    status = words.index("status") if "status" in words else None
    # Blind marking leaves out the name, so that the status comes second.
    named = status != 1 and (identity.has_id or status is not None)
    lines = []
    for row in rows:
        cells = row.cells + [""] * (len(header) - len(row.cells))
        if found := _PARTICIPANT.fullmatch(cells[0]):
            state, sent = cell_at(cells, status), cell_at(cells, sent_at)
            person = _person(identity, cells, cells[1] if named else "")
            late, draft = bool(_LATE.search(state)), bool(_DRAFT.match(state))
            account = Account(person, read_time(sent), late, draft)
            handed_in = sent not in ("", "-") and not _NOTHING.match(state)
            locked = heading(cells[changeable]) in _NO
            lines.append(Line(table.place(row), cells, account, found[1], handed_in, locked))
    maximum = cell_at(rows[0].cells, most)
    comments = graded_at + 1 if graded_at + 1 < len(header) else None
    obstacle = "" if as_points(maximum) else "it is graded on a scale; grade it in points"
    grade = Column(most - 1, header[most - 1], header[most - 1], as_points(maximum), comments)
    # What students typed is left out: Moodle has no use for it.
    kept = [*range((sent_at or changeable) + 1), graded_at, *filter(None, [comments])]

    def write(column: Column, marks: Sequence[Mark]) -> Upload:
        out: list[list[Cell]] = [[header[at] for at in kept]]
        for line, score, comment in marks:
            new = {column.at: score, comments: comment}
            out.append([new.get(at, line.cells[at]) for at in kept])
        where = "the assignment's Submissions > Upload grading worksheet"
        return Upload(WORKSHEET, csv_bytes(out, table.separator), where)

    columns, mark = [grade._replace(obstacle=obstacle)], decimal_mark_in([maximum])
    return Gradebook(NAME, lines, columns, write, mark, ("", "-"), comments is not None)


def _export(table: Table, header: list[str], rows: list[Row]) -> Gradebook | None:
    """First name, last name, ids, the items, and the time of the download in Unix seconds."""
    items = [(at, found) for at, cell in enumerate(header) if (found := _ITEM.fullmatch(cell))]
    after_items = range(items[-1][0] + 1, len(header)) if items else ()
    if not any(all_match(_UNIX_TIME, rows, at) for at in after_items):
        return None
    identity = Identity(header[: items[0][0]], rows)
    if not identity.has_id:
        return None
    key = (identity.columns["email"] or identity.columns["id"])[0]
    lines = [
        Line(
            table.place(row),
            row.cells,
            Account(_person(identity, row.cells, identity.name(row.cells) or _first_two(row))),
        )
        for row in rows
    ]
    columns: dict[str, Column] = {}
    for at, found in items:
        item = header[at][: found.end(2)]
        if item not in columns and (found[1] or not _TOTAL.search(item)):
            columns[item] = Column(at, header[at], found[2], None)
        elif item in columns and heading(found[3]) == "feedback":
            columns[item] = columns[item]._replace(comments=at)

    def write(column: Column, marks: Sequence[Mark]) -> Upload:
        out: list[list[Cell]] = [[header[key], column.header, "Feedback"]]
        out += ([Verbatim(cell_at(m.line.cells, key)), m.score, m.comment] for m in marks)
        target = "New grade item" if column.at is None else column.title
        where = f"Grades > Import > CSV file: identify by {header[key]}, and map to {target}"
        return Upload(GRADES, csv_bytes(out, table.separator, "utf-8"), where)

    mark = decimal_mark_in([cell for at, _ in items for cell in filled(rows, at)])
    return Gradebook(NAME, lines, list(columns.values()), write, mark, ("", "-"), True)


def _first_two(row: Row) -> str:
    return " ".join(filter(None, row.cells[:2]))


def _person(identity: Identity, cells: list[str], name: str) -> Person:
    """The e-mail address comes first, since it is the one id that all of Moodle's tables have."""
    email = identity.cell("email", cells)
    return person_of((email, *identity.ids(cells)), name, email, identity.cell("section", cells))


def read_name(path: str) -> Entry | None:
    found = _FILE.search(path)
    return Entry(found[2], found[1]) if found else None


def feedback_name(number: str, name: str) -> str:
    """Moodle silently drops a file that has _ in the name before the number."""
    bare = " ".join(re.sub(r"[\W_]", " ", name).split()) or "Participant"
    return f"{bare}_{number}_assignsubmission_file/feedback.html"


SYSTEM = System(NAME, read_gradebook, read_name, (WORKSHEET, GRADES, FEEDBACK))
