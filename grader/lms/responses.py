"""A table with a row for each attempt: from a form, a quiz report, or typed in from paper."""

import re
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from grader.errors import InstructorError
from grader.files.answers import pairs_in
from grader.files.tables import Row, Table
from grader.lms import paper
from grader.lms.columns import IdentityColumns, Role, all_match, cell_at, filled, heading, role_of
from grader.lms.systems import SYSTEMS
from grader.lms.times import read_times, zone_letters
from grader.parsing.labels import Labels
from grader.store.records import Submission

# What forms and quizzes add. Some of it quotes a question, and must not pass for the answer.
_NOT_ANSWERS = re.compile(
    r"(?:points|feedback|punkte|puntos) - .*|.* \[(?:score|feedback)\]|(?:total |quiz )?"
    r"(?:score|points|feedback)|(?:start|last modified) time|started(?: on)?|status|state"
    r"|duration|time taken|attempt|grade/.*|right answer \d+|n (?:in)?correct|root_account"
    r"|section_(?:sis_)?id|institution|department",
    re.IGNORECASE | re.DOTALL,
)
_DATE_AND_TIME = re.compile(r"-|(?=.{10,60}$)(?=.*\d:\d\d)(?=.*(?:\d{4}|\d[-/.]\d\d?[-/.]\d))[^=]*")
# A spreadsheet shows #### for a time that does not fit its cell.
_MEANT_AS_TIME = re.compile(r"[\d#]")
_COUNTED = re.compile(r"(.{0,300}[^\d\s._(])(?:[ ._]?\d| ?\(\d\))", re.DOTALL)
# In any language, Microsoft Forms puts Last modified time here, after the sender's name.
_EDITED_AT = 5
_WHO: tuple[Role, ...] = ("id", "email", "name", "last", "code")


class Responses(NamedTuple):
    """A table's rows with answers, its `blank` rows, and `notes` for the instructor."""

    submissions: list[Submission]
    blank: list[Submission]
    notes: list[str]
    # Whether it has a column for each answer, and not one in which students typed them all.
    headed: bool


def from_header(table: Table, labels: Labels) -> Table | None:
    """The table from its header on, if it says who each row is from."""
    found = table.from_header(lambda cells: _says_who(cells) and _has_stages(cells, labels))
    found = found or table.from_header(lambda cells: _says_who(cells) and sum(map(bool, cells)) > 1)
    if found is None and (found := table.from_header(lambda cells: _has_stages(cells, labels))):
        return found if IdentityColumns(found.rows[0].cells, found.rows[1:]).has_id else None
    return found


def _says_who(cells: list[str]) -> bool:
    return any(found[0] in _WHO for found in map(role_of, cells) if found)


def _has_stages(cells: list[str], labels: Labels) -> bool:
    places = labels.places(tuple(cells)) if sum(map(bool, cells)) > 1 else []
    return any(not isinstance(place, str) for place in places)


def holds_our_marks(table: Table) -> bool:
    """Whether it is the grades.csv of some run, whose points would pass for answers."""
    return table.from_header({"status", "score", "out_of", "percent"}.issubset) is not None


def has_answer_columns(table: Table, labels: Labels) -> bool:
    """Whether a table that starts at its header has a column for any question."""
    return any(not isinstance(place, str) for place in labels.places(tuple(table.rows[0].cells)))


def read_responses(table: Table, labels: Labels, asked: list[list[str]], origin: str) -> Responses:
    """The rows of a table that starts at its header. `asked` holds each problem's labels."""
    # Downloads that are pasted one below another each have a header, and may differ in columns.
    heads = set(filter(None, table.rows[0].cells))
    starts = [
        at
        for at, (_, cells) in enumerate(table.rows)
        if at == 0
        or cells == table.rows[0].cells
        or (not heads.isdisjoint(cells) and _says_who(cells) and _has_stages(cells, labels))
    ]
    first, *others = (
        _read_under_header(table._replace(rows=table.rows[start:end]), labels, asked, origin)
        for start, end in pairwise([*starts, len(table.rows)])
    )
    for each in others:
        first.submissions.extend(each.submissions)
        first.blank.extend(each.blank)
        first.notes.extend(note for note in each.notes if note not in first.notes)
    return first


def _read_under_header(
    table: Table, labels: Labels, asked: list[list[str]], origin: str
) -> Responses:
    header, rows = list(table.rows[0].cells), table.rows[1:]
    header = _without_counters(header, labels)
    words = list(map(heading, header))
    system = paper.NAME if tuple(words[: len(paper.HEADER)]) == paper.HEADER else ""
    newest_first = False
    for lms in SYSTEMS:
        if report := lms.read_quiz_report(table):
            system, header, newest_first = lms.name, report.header, report.newest_first
    if newest_first:
        rows = rows[::-1]
    identity = IdentityColumns(header, rows)
    clocks = _columns_of_times(header, rows, labels)
    # A form puts its times before the sender. Elsewhere they could be those of marking.
    sender = max((at for role in _WHO for at in identity.columns[role]), default=0)
    leading = [at for at in clocks if at < sender and not _NOT_ANSWERS.fullmatch(header[at])]
    identity.columns["time"] = identity.columns["time"] or leading[::-1]
    taken = {at for columns in identity.columns.values() for at in columns}
    # In Microsoft Forms, ID numbers the responses.
    microsoft = words[0] == "id" and all(all_match(r".*\d:\d\d.*", rows, at) for at in (1, 2))
    if microsoft and len(identity.columns["id"] + identity.columns["email"]) > 1:
        identity.columns["id"].remove(0)
    edited = _EDITED_AT if microsoft and _EDITED_AT in clocks else None
    edited = words.index("lastmodifiedtime") if "lastmodifiedtime" in words else edited
    taken.update(filter(None, [edited]))
    shown = any(re.fullmatch(r"response\d+", word) for word in words)
    columns = [
        at
        for at, cell in enumerate(header)
        if at not in taken and not _NOT_ANSWERS.fullmatch(cell)
        if not (shown and re.fullmatch(r"question\d+", words[at]))
    ]
    heads = tuple(header[at] for at in columns)
    places = labels.places(heads)
    free_text = all(isinstance(place, str) for place in places)
    if free_text and rows and not any("=" in c for at in columns for c in filled(rows, at)):
        wanted = ", ".join(label for each in asked for label in each)
        raise InstructorError(f"{table.source}: no column is headed as an answer ({wanted})")
    stated, times, guessed = _times(identity.columns["time"], clocks, edited, rows)
    unused = [head for head, at in zip(heads, places, strict=True) if head and isinstance(at, str)]
    note = f"{table.source}: these columns are not marked: {', '.join(map(repr, unused))}."
    responses = Responses([], [], [note] if unused and not free_text else [], headed=not free_text)
    width = len(header)
    order = _order(rows, stated, words.index("attempt") if "attempt" in words else None)
    for row, when, time in zip(rows, stated, times, strict=True):
        cells = row.cells if len(row.cells) >= width else row.cells + [""] * width
        texts = [cells[at] for at in columns]
        answers = pairs_in("\n".join(texts)) if free_text else zip(heads, texts, strict=True)
        spilt = len(cells) > width and any(cells[width:])
        ids = identity.ids(cells)
        submission = Submission(
            source=table.place(row),
            ids=tuple(each for each in ids if each != "anonymous") if "anonymous" in ids else ids,
            name=identity.name(cells),
            code=identity.cell("code", cells),
            answers=(*answers, *(("", c) for c in cells[width:] if c)) if spilt else tuple(answers),
            time=time,
            zone_letters=zone_letters(when),
            # A quiz's report gives an unfinished attempt a start, and a dash for its end.
            draft=when == "-" and any(cells[at] not in _EMPTY for at in clocks),
            trouble=_SPILT.format(len(row.cells), width) if spilt else "",
            guessed=guessed if time else bool(_MEANT_AS_TIME.search(when)),
            system=system,
            origin=origin,
            spare_cells=len(row.cells) - width,
            row=-row.number if newest_first else order.get(row.number, row.number),
        )
        answered = spilt or not _EMPTY.issuperset(texts)
        (responses.submissions if answered else responses.blank).append(submission)
    return responses


_EMPTY = frozenset(("", "-"))
_SPILT = (
    "the row has {} cells in a table of {}, so its answers may be under the wrong headers; "
    "a number with a comma needs quotes"
)


def _without_counters(header: list[str], labels: Labels) -> list[str]:
    """The header as it was written. A form or a spreadsheet calls the second Slope "Slope2"."""
    plain = list(header)
    for at, place in enumerate(labels.places(tuple(header))):
        found = _COUNTED.fullmatch(header[at]) if place == "unknown" else None
        if found and not role_of(header[at]) and heading(found[1]) in map(heading, header):
            plain[at] = found[1]
    return plain


def _times(
    columns: list[int], clocks: list[int], edited: int | None, rows: list[Row]
) -> tuple[list[str], list[datetime | None], bool]:
    """Each row's time as written and as read, and whether day and month were guessed.

    It is in the first of the `columns` that holds times. A response that was `edited` has only its
    last answers, so it goes by that time.
    """

    def stated(at: int | None) -> list[str]:
        return [cell_at(row.cells, edited) or cell_at(row.cells, at) for row in rows]

    for cells in map(stated, columns):
        times, guessed = read_times(cells)
        if any(times):
            return cells, times, guessed
    return stated(next(iter(columns + clocks[::-1]), None)), [None] * len(rows), False


def _order(rows: list[Row], stated: list[str], attempt: int | None) -> dict[int, int]:
    """Each row's number, were the table sorted by its attempts' numbers or else by its dates.

    It is empty if the table has neither. Times of day, where there are any, outrank it.
    """
    counts = [cell_at(row.cells, attempt) for row in rows]
    keys: list[float] = []
    if all(re.fullmatch("[0-9]{1,4}", each) for each in counts):
        keys = list(map(float, counts))
    elif all(when and ":" not in when for when in stated):
        days, guessed = read_times([f"{when} 0:00" for when in stated])
        keys = [] if guessed else [day.toordinal() for day in days if day]
    if len(keys) < len(rows):
        return {}
    numbers = [row.number for row in rows]
    ranked = (number for _, number in sorted(zip(keys, numbers, strict=True)))
    return dict(zip(ranked, numbers, strict=True))


def _columns_of_times(header: list[str], rows: list[Row], labels: Labels) -> list[int]:
    """Those that hold dates with times of day, whatever the language of their headers."""
    return [
        at
        for at, place in enumerate(labels.places(tuple(header)))
        if isinstance(place, str) and all_match(_DATE_AND_TIME, rows, at)
    ]
